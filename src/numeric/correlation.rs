//! Correlation matrices of parts of a sample, for the price of the smaller part.
//!
//! Folds and label shuffles split the same samples again and again. The larger part's cross-products are the whole's
//! less the smaller part's.

use ndarray::Array2;

use super::{
    product::gram,
    vector::{Moments, row_mut},
};

/// Below this spread within a part, a standardised row counts as constant there: rounding would swamp it.
pub const CONSTANT_SD: f64 = 0.01;

/// Sums of products between all pairs of rows. Rows should be standardised over the whole sample.
#[derive(Clone)]
pub struct CrossProducts(Array2<f32>);

impl CrossProducts {
    pub fn of(rows: &Array2<f32>) -> Self {
        Self(gram(rows.view(), 1.0))
    }

    /// The cross-products over the samples that are not in `part`.
    pub fn without(&self, part: &Self) -> Self {
        Self(&self.0 - &part.0)
    }

    /// Correlations, given each row's moments over the same samples. A constant row correlates with nothing.
    pub fn into_correlations(mut self, moments: &[Moments]) -> Array2<f32> {
        let inverse = |row: &Moments| if row.sd < CONSTANT_SD { 0.0 } else { 1.0 / row.sd };
        let scales: Vec<f32> = moments.iter().map(|row| (inverse(row) / (row.count as f64).sqrt()) as f32).collect();
        let offsets: Vec<f32> = moments.iter().map(|row| (inverse(row) * row.mean) as f32).collect();
        for (index, (&own_scale, &own_offset)) in scales.iter().zip(&offsets).enumerate() {
            let values = row_mut(&mut self.0, index);
            for ((value, scale), offset) in values.iter_mut().zip(&scales).zip(&offsets) {
                *value = *value * (own_scale * scale) - own_offset * offset;
            }
            values[index] = 1.0;
        }
        self.0
    }
}
