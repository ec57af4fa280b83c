//! Values replaced by the normal quantiles of their ranks, so that no outlier decides a test.

use ndarray::Array2;

use super::tails::{LnP, normal_size};
use crate::numeric::{
    rank::mid_ranks,
    vector::{row_mut, standardise_rows},
};

/// Each row ends with mean 0 and variance 1, or all 0 if it is constant. A missing value takes the mean.
pub fn normal_scores(matrix: &mut Array2<f32>) {
    for index in 0..matrix.nrows() {
        replace_by_quantiles(row_mut(matrix, index));
    }
    standardise_rows(matrix);
}

#[inline(never)]
fn replace_by_quantiles(values: &mut [f32]) {
    let known: Vec<f32> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    for (value, rank) in values.iter_mut().filter(|value| !value.is_nan()).zip(mid_ranks(&known)) {
        let below = (rank - 0.5) / known.len() as f64;
        let size = normal_size(LnP::of(2.0 * below.min(1.0 - below)));
        *value = size.copysign(below - 0.5) as f32;
    }
}
