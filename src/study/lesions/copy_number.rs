//! Each gene's copy number in each sample.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    job::wire,
    numeric::vector::{row, submatrix},
};

/// A log2 ratio above this is an amplification, and one below its negative is a deletion. One copy more or less, in a
/// tumour mixed with normal cells, stays within it.
pub const HIGH_LEVEL: f32 = 0.8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CopyNumberAssay {
    /// In order of name. They need not be genes of the expression matrix.
    pub genes: Vec<String>,
    /// Log2 ratios to the tumour's usual copy number, as genes by samples; NaN where not measured.
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
}

impl CopyNumberAssay {
    /// A gene's log2 ratio in each sample.
    pub fn of_gene(&self, name: &str) -> Option<&[f32]> {
        let gene = self.genes.binary_search_by(|gene| gene.as_str().cmp(name)).ok()?;
        Some(row(&self.values, gene))
    }

    pub fn is_measured(&self, sample: usize) -> bool {
        self.values.column(sample).iter().any(|value| !value.is_nan())
    }

    pub fn select(&self, samples: &[usize]) -> Self {
        let genes: Vec<usize> = (0..self.genes.len()).collect();
        Self { genes: self.genes.clone(), values: submatrix(&self.values, &genes, samples) }
    }
}

/// To the bit, so that missing values are equal too.
impl PartialEq for CopyNumberAssay {
    fn eq(&self, other: &Self) -> bool {
        let [bits, other_bits] = [self, other].map(|assay| assay.values.iter().map(|value| value.to_bits()));
        self.genes == other.genes && bits.eq(other_bits)
    }
}

impl Eq for CopyNumberAssay {}
