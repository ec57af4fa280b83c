//! The background of a test: the genes that could have been chosen.

use foldhash::HashMap;

use crate::study::Ranking;

/// Distinct genes, each known by its position in the list that was given.
pub struct Universe<'a> {
    pub genes: &'a [String],
    positions: HashMap<&'a str, u32>,
}

impl<'a> Universe<'a> {
    pub fn new(genes: &'a [String]) -> Self {
        Self { genes, positions: genes.iter().map(String::as_str).zip(0..).collect() }
    }

    pub fn position(&self, gene: &str) -> Option<u32> {
        self.positions.get(gene).copied()
    }

    /// The rising, distinct positions of those of the genes that are in the universe.
    pub fn positions(&self, genes: impl IntoIterator<Item: AsRef<str>>) -> Vec<u32> {
        let mut found: Vec<u32> = genes.into_iter().filter_map(|gene| self.position(gene.as_ref())).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Each gene's score in a ranking; NaN where it has none.
    pub fn scores(&self, ranking: &Ranking) -> Vec<f64> {
        self.spread(&ranking.genes, &ranking.scores, f64::NAN)
    }

    /// Each gene's value, from those of some genes; `absent` where it has none.
    pub fn spread<T: Copy>(&self, genes: &[String], values: &[T], absent: T) -> Vec<T> {
        let mut spread = vec![absent; self.genes.len()];
        for (gene, &value) in genes.iter().zip(values) {
            if let Some(position) = self.position(gene) {
                spread[position as usize] = value;
            }
        }
        spread
    }

    /// The first names, for a cell of a table.
    pub fn list(&self, positions: impl ExactSizeIterator<Item = u32>) -> String {
        const LISTED: usize = 30;
        let more = positions.len().saturating_sub(LISTED);
        let names: Vec<&str> = positions.take(LISTED).map(|gene| self.genes[gene as usize].as_str()).collect();
        names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
    }
}
