//! What a study has measured besides expression.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{job::wire, numeric::vector::submatrix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum AssayKind {
    Mutations,
    CopyNumber,
}

impl AssayKind {
    pub const ALL: [Self; 2] = [Self::Mutations, Self::CopyNumber];

    /// What recipes call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mutations => "mutations",
            Self::CopyNumber => "copy-number",
        }
    }
}

/// A value for each of some genes, in each of the study's samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assay {
    /// In order of name. They need not be genes of the expression matrix.
    pub genes: Vec<String>,
    /// Genes by samples; NaN where a sample was not measured.
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
}

impl Assay {
    pub fn select(&self, samples: &[usize]) -> Self {
        let genes: Vec<usize> = (0..self.genes.len()).collect();
        Self { genes: self.genes.clone(), values: submatrix(&self.values, &genes, samples) }
    }

    /// Whether both have the same genes with the same values, to the bit.
    pub fn is_same(&self, other: &Self) -> bool {
        let [bits, other_bits] = [self, other].map(|assay| assay.values.iter().map(|value| value.to_bits()));
        std::ptr::eq(self, other) || self.genes == other.genes && bits.eq(other_bits)
    }
}
