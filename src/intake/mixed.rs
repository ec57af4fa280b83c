//! A row for each patient, with genes and clinical columns side by side: telling which numbers are which.

use super::{
    layout::{Column, ENTREZ_COLUMNS, SYMBOL_COLUMNS},
    peek::Peek,
};
use crate::{
    formats::{cells::number, gene_names::GeneNames},
    study::prepare::LARGEST_LOG,
};

/// In a wider table an unknown heading is more likely a gene than not.
pub const NARROW: usize = 300;
const MEASURE_WORDS: &str =
    "expression expr exp gene mrna rna level levels log log2 tpm fpkm rpkm cpm normalised normalized";

/// The gene in a heading such as `ESR1 expression (log2)`, or else the heading.
fn gene_in(heading: &str) -> &str {
    let is_measure = |word: &str| MEASURE_WORDS.split(' ').any(|own| own.eq_ignore_ascii_case(word));
    let words = heading.split([' ', '_', '.', ',', '(', ')']).filter(|word| !word.is_empty() && !is_measure(word));
    if let [word] = words.collect::<Vec<_>>()[..] { word } else { heading }
}

#[derive(Clone, Copy, Default)]
struct Profile {
    largest: f64,
    has_fractions: bool,
}

impl Profile {
    fn of(peek: &Peek, columns: impl Iterator<Item = usize>) -> Self {
        let numbers = columns.flat_map(|at| peek.body().iter().filter_map(move |line| number(line.cell(at))));
        numbers.fold(Self::default(), |all, number| Self {
            largest: all.largest.max(number.abs()),
            has_fractions: all.has_fractions || number.fract() != 0.0,
        })
    }

    /// Such as a mutation, or a stain from 0 to 3.
    fn is_code(self) -> bool {
        !self.has_fractions && (1.0..=3.0).contains(&self.largest)
    }

    fn resembles(self, genes: Self) -> bool {
        let is_large = |own: Self| own.largest > f64::from(LARGEST_LOG);
        !self.is_code() && (self.has_fractions || !genes.has_fractions) && (!is_large(self) || is_large(genes))
    }
}

/// The columns of genes with their ids, if some stand beside clinical columns. The other numbers are clinical.
pub fn gene_columns(peek: &Peek, columns: &[Column], names: &GeneNames) -> Option<Vec<(usize, String)>> {
    if !columns.contains(&Column::Clinical) || peek.column(&SYMBOL_COLUMNS).or(peek.column(&ENTREZ_COLUMNS)).is_some() {
        return None;
    }
    let (is_narrow, id) = (columns.len() <= NARROW, |at: usize| gene_in(peek.header.cell(at)));
    let (numeric, profile) =
        ((0..columns.len()).filter(|&at| columns[at] == Column::Value), |at| Profile::of(peek, at..at + 1));
    let is_sure = |at: &usize| names.is_surely_gene(id(*at)) && !(is_narrow && profile(*at).is_code());
    let sure: Vec<usize> = numeric.clone().filter(is_sure).take(NARROW).collect();
    let genes = Profile::of(peek, sure.iter().copied());
    let is_gene = |&at: &usize| {
        let is_word = !id(at).contains(' ');
        let could_be =
            names.find(id(at)).is_some() || is_word && id(at).contains(|letter: char| letter.is_ascii_digit());
        let resembles = || profile(at).resembles(genes);
        is_sure(&at) || if is_narrow { could_be && resembles() } else { could_be || is_word && resembles() }
    };
    (!sure.is_empty()).then(|| numeric.filter(is_gene).map(|at| (at, id(at).into())).collect())
}
