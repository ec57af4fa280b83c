//! Judging a regression by samples that it was not fitted to.

use ndarray::Array2;

use crate::numeric::vector::{Moments, add_scaled, dot, row, row_mut, submatrix};

/// Some rows in the held-out samples, centred and scaled by the moments that they had in the training samples.
pub fn like_training(values: &Array2<f32>, rows: &[usize], held_out: &[usize], moments: &[Moments]) -> Array2<f32> {
    let mut values = submatrix(values, rows, held_out);
    for (index, moments) in moments.iter().enumerate() {
        moments.standardise(row_mut(&mut values, index));
    }
    values
}

/// The sum of squares that is left of `target` when the weighted rows of `predictors` are taken from it.
pub fn squared_error(target: &[f32], predictors: &Array2<f32>, weights: &[(u32, f32)]) -> f32 {
    let mut residuals = target.to_vec();
    for &(predictor, weight) in weights {
        add_scaled(&mut residuals, -weight, row(predictors, predictor as usize));
    }
    dot(&residuals, &residuals)
}
