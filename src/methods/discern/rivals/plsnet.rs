//! PLSNet (Gill et al. 2010): each gene is regressed on all others by partial least squares.

use ndarray::{Array2, ArrayView2};

use super::correlation::condition;
use crate::{
    methods::discern::conditions::Conditions,
    numeric::{
        product::{Packed, gram},
        vector::{add_scaled, dot, row, row_mut},
    },
};

/// The cost of each permutation grows with the cube of the genes.
pub const MAX_GENES: usize = 1000;
const COMPONENTS: usize = 3;
/// A component with less covariance or variance than this is rounding: the gene is already explained.
const NOTHING_LEFT: f32 = 1e-5;

/// For each gene, the mean absolute change in its connectivity to the others.
pub fn statistic(data: &Conditions) -> Vec<f64> {
    let change = connectivity(condition(data, 0)) - connectivity(condition(data, 1));
    let genes = change.nrows();
    let total = |gene: usize| -> f64 {
        change
            .row(gene)
            .iter()
            .zip(change.column(gene))
            .map(|(forward, mirror)| f64::from((forward + mirror).abs()))
            .sum()
    };
    (0..genes).map(|gene| total(gene) / (2.0 * (genes as f64 - 1.0))).collect()
}

/// Row g is the sum over the components of coefficient times direction, for standardised gene g.
///
/// Deflating the correlations in place of the data lets one matrix product serve all genes.
fn connectivity(values: ArrayView2<f32>) -> Array2<f32> {
    let mut covariances = gram(values, 1.0 / values.ncols() as f32);
    let correlations = Packed::new(covariances.view());
    covariances.diag_mut().fill(0.0);
    let mut connectivity = Array2::zeros(covariances.dim());
    let mut earlier: Vec<(Array2<f32>, Vec<f32>)> = Vec::new();
    for _ in 0..COMPONENTS {
        let mut directions = covariances.clone();
        for mut direction in directions.rows_mut() {
            let length = direction.as_slice().map_or(0.0, |values| dot(values, values).sqrt());
            direction *= if length > NOTHING_LEFT { 1.0 / length } else { 0.0 };
        }
        let mut loadings = correlations.dot_rows(directions.view(), 1.0);
        loadings.diag_mut().fill(0.0);
        let mut inverse_variances = vec![0.0; loadings.nrows()];
        for (gene, inverse_variance) in inverse_variances.iter_mut().enumerate() {
            let (direction, loading) = (row(&directions, gene), row_mut(&mut loadings, gene));
            for (loadings, inverse_variances) in &earlier {
                let before = row(loadings, gene);
                add_scaled(loading, -dot(before, direction) * inverse_variances[gene], before);
            }
            let variance = dot(direction, loading);
            *inverse_variance = if variance > NOTHING_LEFT { 1.0 / variance } else { 0.0 };
            let coefficient = dot(direction, row(&covariances, gene)) * *inverse_variance;
            add_scaled(row_mut(&mut connectivity, gene), coefficient, direction);
            add_scaled(row_mut(&mut covariances, gene), -coefficient, loading);
        }
        earlier.push((loadings, inverse_variances));
    }
    connectivity
}
