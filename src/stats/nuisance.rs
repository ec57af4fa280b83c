//! Taking strata and covariates out of values, by least squares.

use serde::{Deserialize, Serialize};

use super::basic::{members, sum_of_products};
use crate::numeric::vector::Moments;

/// What keeps less than this share of its sum of squares follows from the rest, and only rounding is left of it.
const NOTHING_LEFT: f64 = 1e-9;

/// A level for each stratum, and a slope for each covariate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Nuisance {
    /// The positions in each stratum.
    pub strata: Vec<Vec<usize>>,
    /// Of length 1, at right angles to each other and to the strata. A redundant covariate has none.
    axes: Vec<Vec<f64>>,
}

impl Nuisance {
    /// For `count` values. Without labels, all are in one stratum.
    pub fn new(count: usize, strata: &[usize], covariates: &[Vec<f64>]) -> Self {
        let mut nuisance = Self { strata: members(strata, count), axes: Vec::new() };
        for covariate in covariates {
            let mut axis = covariate.clone();
            nuisance.remove(&mut axis);
            let length = sum_of_products(&axis, &axis).sqrt();
            if length > 0.0 {
                nuisance.axes.push(axis.iter().map(|value| value / length).collect());
            }
        }
        nuisance
    }

    /// The degrees of freedom that it takes.
    pub fn degrees(&self) -> usize {
        self.strata.len() + self.axes.len()
    }

    /// Replaces values by their residuals. Missing values stay missing, and count as their stratum's mean.
    pub fn remove(&self, values: &mut [f64]) {
        let before = Moments::of(values);
        for stratum in &self.strata {
            let present = || stratum.iter().map(|&at| values[at]).filter(|value| !value.is_nan());
            let mean = present().sum::<f64>() / present().count() as f64;
            stratum.iter().for_each(|&at| values[at] -= mean);
        }
        for axis in &self.axes {
            let slope = sum_of_products(values, axis);
            values.iter_mut().zip(axis).for_each(|(value, along)| *value -= slope * along);
        }
        let squares_before = before.count as f64 * before.sd * before.sd;
        if before.sd == 0.0 || sum_of_products(values, values) <= NOTHING_LEFT * squares_before {
            values.iter_mut().filter(|value| !value.is_nan()).for_each(|value| *value = 0.0);
        }
    }

    /// Replaces a row by its residuals, with mean 0 and variance 1. Missing values become 0.
    pub fn standardise(&self, row: &mut [f32]) {
        if self.degrees() > 1 {
            let mut values: Vec<f64> = row.iter().map(|&value| value.into()).collect();
            self.remove(&mut values);
            row.iter_mut().zip(values).for_each(|(value, residual)| *value = residual as f32);
        }
        let mut moments = Moments::of(row);
        moments.sd *= (moments.count as f64 / row.len() as f64).sqrt();
        moments.standardise(row);
    }
}
