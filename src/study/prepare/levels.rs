//! Log values that were never normalised, so that each sample lies higher or lower in all its genes.

use ndarray::Array2;

use crate::{
    numeric::{
        rank::{descending, median},
        vector::{Moments, row},
    },
    stats::basic::pearson,
};

/// Levels are measured on the higher half of this many evenly chosen genes. Low genes rest on the assay's floor.
const GENES: usize = 1000;
const LEAST_MEASURED: usize = 25;
const LEAST_SAMPLES: usize = 4;
/// The standard deviation of the samples' levels beyond which they matter.
const UNEVEN: f64 = 0.2;
/// A level is no biology if this share of the genes follow it so closely. In normalised cohorts, a third to three quarters do.
const FOLLOWING_SHARE: f64 = 0.9;
const FOLLOWS: f64 = 0.3;

/// Each sample's median distance from the genes' means, if nearly all genes rise and fall with it.
pub fn uneven_levels(values: &Array2<f32>) -> Option<Vec<f64>> {
    let genes = (0..values.nrows()).step_by(values.nrows().div_ceil(GENES).max(1)).map(|gene| row(values, gene));
    let complete: Vec<&[f32]> = genes.filter(|gene| gene.iter().all(|value| !value.is_nan())).collect();
    let means: Vec<f64> = complete.iter().map(|gene| Moments::of(gene).mean).collect();
    let higher = &descending(&means)[..complete.len() / 2];
    if higher.len() < LEAST_MEASURED || values.ncols() < LEAST_SAMPLES {
        return None;
    }
    let level = |sample: usize| {
        median(&higher.iter().map(|&gene| f64::from(complete[gene][sample]) - means[gene]).collect::<Vec<_>>()) as f32
    };
    let levels: Vec<f32> = (0..values.ncols()).map(level).collect();
    let following = higher.iter().filter(|&&gene| pearson(complete[gene], &levels) > FOLLOWS).count();
    let is_uneven = Moments::of(&levels).sd > UNEVEN && following as f64 >= FOLLOWING_SHARE * higher.len() as f64;
    is_uneven.then(|| levels.into_iter().map(f64::from).collect())
}

/// Takes each sample's level off its values.
pub fn subtract(values: &mut Array2<f32>, levels: &[f64]) {
    for gene in values.rows_mut() {
        for (value, level) in gene.into_iter().zip(levels) {
            *value = super::scale::one_nan(f64::from(*value) - level);
        }
    }
}
