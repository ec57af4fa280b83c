//! JASPAR's count matrices: four rows for each motif, with or without a header, letters and brackets.

use std::io::BufRead;

use crate::{
    Result, fail,
    formats::{gene_names::GeneNames, source::Source},
    study::{LONGEST_MOTIF, Motif, Motifs},
};

/// A matrix of shares says nothing of how many sites made it. The pseudocount needs some number.
const SITES_BEHIND_SHARES: f64 = 20.0;
const MAX_MOTIFS: usize = 10_000;
const REMEDY: &str = "Give count matrices in JASPAR's format.";

pub fn looks_like(head: &str) -> bool {
    let mut lines = head.lines().filter(|line| !line.trim().is_empty());
    lines.next().is_some_and(|line| line.starts_with('>'))
        && lines.next().and_then(read_row).is_some_and(|(_, counts)| !counts.is_empty())
}

/// The row's base, if it names one, and its counts.
fn read_row(line: &str) -> Option<(Option<usize>, Vec<f64>)> {
    let is_gap = |letter: char| letter.is_whitespace() || "[]|:".contains(letter);
    let mut words = line.split(is_gap).filter(|word| !word.is_empty()).peekable();
    let base =
        ["A", "C", "G", "T"].iter().position(|base| words.next_if(|word| word.eq_ignore_ascii_case(base)).is_some());
    let count = |word: &str| word.parse().ok().filter(|count| (0.0..1e15).contains(count));
    Some((base, words.map(count).collect::<Option<_>>()?))
}

/// A motif while its rows come in.
struct Draft {
    factor: String,
    line: u64,
    rows: [Vec<f64>; 4],
}

impl Draft {
    fn finish(self, source: &Source) -> Result<Motif> {
        let (length, fault) = (self.rows[0].len(), |problem: String| Err(source.fault(self.line, 1, problem)));
        if length == 0 || self.rows.iter().any(|row| row.len() != length) {
            return fault(format!("this motif needs four rows of one length, for A, C, G and T. {REMEDY}"));
        } else if length > LONGEST_MOTIF {
            return fault(format!("this motif has {length} positions, and the limit is {LONGEST_MOTIF}. Trim it."));
        }
        let counts: Vec<[f64; 4]> = (0..length).map(|at| self.rows.each_ref().map(|row| row[at])).collect();
        let are_shares = counts.iter().all(|position| position.iter().sum::<f64>() < 1.05);
        let scale = if are_shares { SITES_BEHIND_SHARES } else { 1.0 };
        Ok(Motif {
            factor: self.factor,
            counts: counts.iter().map(|column| column.map(|count| count * scale)).collect(),
        })
    }
}

pub fn read(source: &Source, _: &GeneNames) -> Result<Motifs> {
    let draft = |factor: &str, line| Draft { factor: factor.to_uppercase(), line, rows: Default::default() };
    let mut drafts = Vec::new();
    for (line, text) in (1..).zip(source.text()?.lines()) {
        let text = text.map_err(|cause| source.unreadable(cause))?;
        let text = text.trim();
        if let Some(header) = text.strip_prefix('>') {
            // `>MA0002.2 RUNX1`: the name follows the id.
            drafts.push(draft(header.split_whitespace().take(2).last().unwrap_or("unnamed"), line));
            if drafts.len() > MAX_MOTIFS {
                fail!("{} has over {MAX_MOTIFS} motifs, which is the limit. Give fewer.", source.name);
            }
        } else if !text.is_empty() && !text.starts_with('#') {
            let (base, counts) =
                read_row(text).ok_or_else(|| source.fault(line, 1, format!("this is no row of counts. {REMEDY}")))?;
            if drafts.is_empty() {
                let stem = source.file_name().trim_end_matches(".gz");
                drafts.push(draft(stem.rsplit_once('.').map_or(stem, |(name, _)| name), line));
            }
            let rows = &mut drafts.last_mut().expect("one was just added").rows;
            match base.or_else(|| rows.iter().position(Vec::is_empty)).filter(|&base| rows[base].is_empty()) {
                Some(base) => rows[base] = counts,
                None => {
                    return Err(source.fault(
                        line,
                        1,
                        format!("a motif has one row for each of A, C, G and T. {REMEDY}"),
                    ));
                }
            }
        }
    }
    let mut motifs = drafts.into_iter().map(|draft| draft.finish(source)).collect::<Result<Vec<_>>>()?;
    if motifs.is_empty() {
        fail!("{} has no motifs. {REMEDY}", source.name);
    }
    motifs.sort_by(|a, b| a.partial_cmp(b).expect("counts are finite"));
    Ok(Motifs { motifs })
}
