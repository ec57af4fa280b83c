//! FASTA, in pieces: a whole genome passes through a small buffer, even with each chromosome on one line.

use std::{collections::BTreeSet, io::BufRead};

use super::MAX_POSITION;
use crate::{
    Result, error, fail,
    formats::{gene_names::GeneNames, source::Source},
    study::{Genome, Visit, chromosome_name},
};

const PIECE: usize = 1 << 16;
const LONGEST_HEADER: usize = 256;

pub fn looks_like(head: &str) -> bool {
    let is_sequence = |line: &str| !line.is_empty() && line.bytes().all(|base| b"ACGTNacgtn".contains(&base));
    head.starts_with('>') && head.lines().nth(1).is_some_and(is_sequence)
}

pub fn read(source: &Source, _: &GeneNames) -> Result<Genome> {
    let file = source.clone();
    let genome = Genome::new(move |visit| stream(&file, visit))?;
    if genome.lengths.is_empty() {
        fail!("{} has no sequence. Give the genome as a FASTA file.", source.name);
    }
    Ok(genome)
}

struct Record<'a> {
    source: &'a Source,
    seen: BTreeSet<String>,
    chromosome: Option<String>,
    position: u32,
    bases: Vec<u8>,
}

impl Record<'_> {
    fn begin(&mut self, header: &[u8]) -> Result<()> {
        let name = chromosome_name(String::from_utf8_lossy(header).split_whitespace().next().unwrap_or_default());
        if !self.seen.insert(name.clone()) {
            fail!("{} has two sequences for chromosome {name}. Keep one.", self.source.name);
        }
        (self.chromosome, self.position) = (Some(name), 0);
        Ok(())
    }

    /// Hands on the bases gathered so far.
    #[inline(never)]
    fn flush(&mut self, visit: Visit) -> Result<()> {
        let are_letters = |bases: &[u8]| bases.iter().fold(true, |all, base| all & base.is_ascii_uppercase());
        self.bases.make_ascii_uppercase();
        let is_sequence = are_letters(&self.bases) || {
            self.bases.retain(|base| !base.is_ascii_whitespace());
            are_letters(&self.bases)
        };
        if self.bases.is_empty() {
            return Ok(());
        }
        let name = &self.source.name;
        let Some(chromosome) = self.chromosome.as_ref().filter(|_| is_sequence) else {
            fail!("{name} is not a FASTA file: it needs a line such as \">chr1\", and then only letters.");
        };
        let end = self.position.checked_add(self.bases.len() as u32).filter(|&end| end <= MAX_POSITION);
        let end =
            end.ok_or_else(|| error!("Chromosome {chromosome} of {name} has over {MAX_POSITION} bases. Split it."))?;
        visit(chromosome, std::mem::replace(&mut self.position, end), &self.bases);
        self.bases.clear();
        Ok(())
    }

    /// Takes the next bytes of the file. `header` holds a header line that has begun and not ended.
    #[inline(never)]
    fn take(&mut self, mut bytes: &[u8], header: &mut Option<Vec<u8>>, visit: Visit) -> Result<()> {
        while !bytes.is_empty() {
            let stop = match header {
                Some(_) => memchr::memchr2(b'\n', b'\r', bytes),
                None => memchr::memchr3(b'\n', b'\r', b'>', bytes),
            };
            let (part, rest) = bytes.split_at(stop.unwrap_or(bytes.len()));
            match header {
                Some(text) => text.extend(part.iter().take(LONGEST_HEADER - text.len())),
                None => self.bases.extend_from_slice(part),
            }
            if rest.first() == Some(&b'>') {
                self.flush(visit)?;
                *header = Some(Vec::new());
            } else if let Some(text) = header.take_if(|_| !rest.is_empty()) {
                self.begin(&text)?;
            } else if self.bases.len() >= PIECE {
                self.flush(visit)?;
            }
            bytes = rest.get(1..).unwrap_or_default();
        }
        Ok(())
    }
}

fn stream(source: &Source, visit: Visit) -> Result<()> {
    let mut record = Record { source, seen: BTreeSet::new(), chromosome: None, position: 0, bases: Vec::new() };
    let (mut text, mut header) = (source.text()?, None);
    loop {
        let bytes = text.fill_buf().map_err(|cause| source.unreadable(cause))?;
        let length = bytes.len();
        if length == 0 {
            return record.flush(visit);
        }
        record.take(bytes, &mut header, visit)?;
        text.consume(length);
    }
}
