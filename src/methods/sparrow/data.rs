//! The data that the workers of SPARROW and its rivals hold.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::{
    job::{block, block_count, wire},
    stats::nuisance::Nuisance,
};

#[derive(Serialize, Deserialize)]
pub struct Data {
    /// Genes by samples, each row with mean 0 and variance 1.
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
    /// The rows that may explain others, in rising order.
    pub regulators: Vec<usize>,
    /// The rows to be explained, in rising order.
    pub targets: Vec<usize>,
    /// The p-value below which a pair is an edge.
    pub level: f64,
    pub seed: u64,
    /// What was removed from the rows, and so must be from shuffled ones.
    pub nuisance: Nuisance,
}

impl Data {
    pub fn samples(&self) -> usize {
        self.values.ncols()
    }

    pub fn rows(&self, rows: &[usize]) -> Array2<f32> {
        self.values.select(Axis(0), rows)
    }

    pub fn regulator_values(&self) -> Array2<f32> {
        self.rows(&self.regulators)
    }

    /// A row's own place among the regulators, where it must not explain itself.
    pub fn as_regulator(&self, row: usize) -> Option<usize> {
        self.regulators.binary_search(&row).ok()
    }

    /// The rows that are targets or regulators, in rising order.
    pub fn rows_in_use(&self) -> Vec<usize> {
        let is_used = |row: &usize| self.targets.binary_search(row).is_ok() || self.as_regulator(*row).is_some();
        (0..self.values.nrows()).filter(is_used).collect()
    }

    /// The number of tasks that take `size` targets each.
    pub fn task_count(&self, size: usize) -> usize {
        block_count(self.targets.len(), size)
    }

    pub fn task_targets(&self, index: usize, size: usize) -> &[usize] {
        &self.targets[block(index, self.targets.len(), size)]
    }

    /// How often each regulator occurs among these.
    pub fn count_edges(&self, regulators: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let mut counts = vec![0.0; self.regulators.len()];
        regulators.into_iter().for_each(|regulator| counts[regulator] += 1.0);
        counts
    }

    /// Bytes for a worker that holds this much for each pair of regulators, and so many copies of their rows.
    pub fn memory(&self, per_pair: u64, copies: u64) -> u64 {
        let [cells, width, samples] = [self.values.len(), self.regulators.len(), self.samples()].map(|n| n as u64);
        8 * cells + per_pair * width * width + 4 * copies * width * samples
    }
}
