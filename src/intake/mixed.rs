//! A row for each patient, with genes and clinical columns side by side: telling which numbers are which.

use super::{
    columns::{Column, ENTREZ_COLUMNS, SYMBOL_COLUMNS},
    peek::Peek,
};
use crate::{
    formats::{
        cells::number,
        gene_names::{GeneNames, everyday, is_number},
    },
    study::prepare::LARGEST_LOG,
};

/// In a wider table an unknown heading is more likely a gene than not.
pub const NARROW: usize = 300;
const MEASURE_WORDS: &str =
    "expression expr exp gene mrna rna level levels log log2 tpm fpkm rpkm cpm normalised normalized";

/// The gene in a heading such as `ESR1 expression (log2)`, or else the heading.
pub fn gene_in(heading: &str) -> &str {
    let is_measure = |word: &str| MEASURE_WORDS.split(' ').any(|measure| measure.eq_ignore_ascii_case(word));
    let words = heading.split([' ', '_', '.', ',', '(', ')', '%']).filter(|word| !word.is_empty() && !is_measure(word));
    match words.collect::<Vec<_>>()[..] {
        [word] => word,
        // "Ki 67 expression" is one name in two words.
        [first, second] => everyday(&format!("{first}{second}")).unwrap_or(heading),
        _ => heading,
    }
}

/// `ER` or `p53`, but not `P53`, which is as likely a patient.
pub fn is_everyday_name(name: &str) -> bool {
    everyday(name).is_some() && !name.strip_prefix('P').is_some_and(is_number)
}

#[derive(Clone, Copy, Default)]
struct Profile {
    largest: f64,
    has_fractions: bool,
    count: usize,
    negative: usize,
}

impl Profile {
    fn of(peek: &Peek, columns: impl Iterator<Item = usize>) -> Self {
        let numbers = columns.flat_map(|at| peek.body().iter().filter_map(move |line| number(line.cell(at))));
        numbers.fold(Self::default(), |all, number| Self {
            largest: all.largest.max(number.abs()),
            has_fractions: all.has_fractions || number.fract() != 0.0,
            count: all.count + 1,
            negative: all.negative + usize::from(number < 0.0),
        })
    }

    /// Such as a mutation, or a stain from 0 to 3.
    fn is_code(self) -> bool {
        !self.has_fractions && (1.0..=3.0).contains(&self.largest)
    }

    fn resembles(self, genes: Self) -> bool {
        let is_large = |profile: Self| profile.largest > f64::from(LARGEST_LOG);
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
    let mut sure: Vec<usize> = numeric.clone().filter(is_sure).collect();
    if sure.is_empty() {
        sure = numeric.clone().filter(|&at| is_everyday_name(id(at)) && !profile(at).is_code()).collect();
    }
    let among_genes = *sure.first()?..=*sure.last()?;
    let genes = Profile::of(peek, sure.iter().copied().take(NARROW));
    let is_gene = |&at: &usize| {
        let (is_word, has_digit) = (!id(at).contains(' '), id(at).contains(|letter: char| letter.is_ascii_digit()));
        let is_known = names.find(id(at)).is_some() || is_everyday_name(id(at));
        let resembles = || profile(at).resembles(genes);
        // Before or after the genes, a long name or a column without the others' negative values is a clinical score.
        let stands_apart = || {
            let is_wordy =
                id(at).split(['_', '.']).filter(|word| word.len() > 3 && word.chars().all(char::is_alphabetic)).count()
                    > 1;
            let lacks_negatives =
                4 * genes.negative > genes.count && profile(at).negative == 0 && profile(at).count >= 8;
            !among_genes.contains(&at) && (is_wordy || lacks_negatives || !has_digit && id(at).len() > 10)
        };
        match () {
            _ if sure.binary_search(&at).is_ok() => true,
            _ if is_narrow => (is_known || is_word && has_digit && !stands_apart()) && resembles(),
            _ => is_known || is_word && (has_digit || resembles()) && !stands_apart(),
        }
    };
    Some(numeric.filter(is_gene).map(|at| (at, id(at).into())).collect())
}
