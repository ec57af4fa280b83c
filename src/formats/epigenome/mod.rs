//! Peaks, motifs, sequence and start sites.

mod fasta;
mod motifs;
mod peaks;
pub mod starts;

use super::{
    cells::{Notation, number},
    reader::Reader,
};

/// Leaves room in 32 bits to look some way past the last base.
const MAX_POSITION: u32 = 4_000_000_000;

pub fn readers() -> Vec<Reader> {
    vec![
        Reader::new(|name, _| has_ending(name, &["bed", "narrowpeak", "broadpeak"]), peaks::read),
        Reader::new(|name, head| has_ending(name, &["jaspar", "pfm"]) || motifs::looks_like(head), motifs::read),
        Reader::new(|name, head| has_ending(name, &["fa", "fasta", "fna"]) || fasta::looks_like(head), fasta::read),
        Reader::new(|_, head| starts::looks_like(head), starts::read),
    ]
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    let bare = [".gz", ".bgz", ".txt"].into_iter().fold(name, |name, outer| name.strip_suffix(outer).unwrap_or(name));
    bare.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&ending))
}

/// A place on a chromosome, also as R writes it (`1e+05`) and with its thousands grouped.
fn position(cell: &str) -> Option<u32> {
    let unusual = || {
        let number = if Notation::is_doubtful(cell) { number(&cell.replace(['.', ','], "")) } else { number(cell) };
        number.filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as u32)
    };
    cell.parse().ok().or_else(unusual).filter(|&position| position <= MAX_POSITION)
}
