//! Cox regression by Newton's method.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{RiskSets, Z_95, risk_sets::Hazards};
use crate::{
    numeric::vector::Moments,
    stats::{
        linear::Cholesky,
        tails::{LnP, chi_square_upper, normal_two_sided},
    },
};

const MAX_STEPS: usize = 25;
/// In log hazard per standard deviation. The step is still taken, which leaves an error of about its square.
const SMALLEST_STEP: f64 = 1e-6;

/// A log hazard ratio with its standard error.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Estimate {
    pub log_hr: f64,
    pub se: f64,
}

impl Estimate {
    /// Wald's test.
    pub fn p(&self) -> LnP {
        normal_two_sided(self.log_hr / self.se)
    }

    /// The hazard ratio and the ends of its 95% interval.
    pub fn hazard_ratio(&self) -> [f64; 3] {
        [0.0, -Z_95, Z_95].map(|z| libm::exp(self.log_hr + z * self.se))
    }
}

/// Cochran's test that independent estimates are of one hazard ratio.
pub fn heterogeneity(estimates: &[Estimate]) -> LnP {
    if estimates.len() < 2 {
        return LnP::MISSING;
    }
    let weight = |estimate: &Estimate| 1.0 / (estimate.se * estimate.se);
    let total: f64 = estimates.iter().map(weight).sum();
    let mean = estimates.iter().map(|estimate| weight(estimate) * estimate.log_hr).sum::<f64>() / total;
    let squares =
        estimates.iter().map(|estimate| weight(estimate) * (estimate.log_hr - mean) * (estimate.log_hr - mean));
    chi_square_upper(squares.sum(), estimates.len() as f64 - 1.0)
}

/// Why there is no fit, with the covariate at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoFit {
    /// It is constant among those at risk, or follows from the covariates before it.
    Redundant(usize),
    /// The likelihood rises without end along it, as when a group has no events.
    Diverges(usize),
}

#[derive(Clone, Debug)]
pub struct CoxFit {
    /// One for each covariate, per unit of it.
    pub estimates: Vec<Estimate>,
    pub log_likelihood: f64,
}

impl CoxFit {
    /// Each patient's linear predictor.
    pub fn risk(&self, covariates: &[impl AsRef<[f64]>]) -> Vec<f64> {
        let count = covariates.first().map_or(0, |values| values.as_ref().len());
        combine(covariates, &self.coefficients(), count)
    }

    pub fn coefficients(&self) -> Vec<f64> {
        self.estimates.iter().map(|estimate| estimate.log_hr).collect()
    }
}

impl RiskSets {
    /// Fits a Cox model. Each covariate has a value for every patient, on any scale.
    pub fn cox(&self, covariates: &[impl AsRef<[f64]>]) -> Result<CoxFit, NoFit> {
        self.cox_from(covariates, &[])
    }

    /// Like [`Self::cox`], with a guess at the first coefficients.
    pub fn cox_from(&self, covariates: &[impl AsRef<[f64]>], guess: &[f64]) -> Result<CoxFit, NoFit> {
        let (columns, scales) = self.standardised(covariates)?;
        let mut weights: Vec<f64> = (0..scales.len()).map(|at| guess.get(at).unwrap_or(&0.0) * scales[at]).collect();
        let (mut step, mut best) = (vec![0.0; scales.len()], f64::NEG_INFINITY);
        for round in 0..MAX_STEPS {
            let tried: Vec<f64> = weights.iter().zip(&step).map(|(weight, step)| weight + step).collect();
            let hazards = self.hazards(&combine(&columns, &tried, self.order.len()));
            if !hazards.log_likelihood.is_finite() || hazards.log_likelihood < best - 1e-9 {
                step.iter_mut().for_each(|step| *step /= 4.0);
                continue;
            }
            (weights, best) = (tried, hazards.log_likelihood);
            let (score, information) = self.derivatives(&hazards, &columns);
            // Rounding leaves a trace of information where there is none.
            let empty = (0..scales.len()).find(|&at| information[[at, at]] < 1e-10);
            let fault = if round == 0 { NoFit::Redundant } else { NoFit::Diverges };
            let factor = empty.map_or_else(|| Cholesky::new(&information), Err).map_err(fault)?;
            step = factor.solve(&score);
            if step.iter().all(|step| step.abs() < SMALLEST_STEP) {
                let covariance = factor.inverse();
                let estimate = |at: usize| Estimate {
                    log_hr: (weights[at] + step[at]) / scales[at],
                    se: covariance[[at, at]].sqrt() / scales[at],
                };
                return Ok(CoxFit { estimates: (0..scales.len()).map(estimate).collect(), log_likelihood: best });
            }
        }
        Err(NoFit::Diverges((0..step.len()).max_by(|&a, &b| step[a].abs().total_cmp(&step[b].abs())).unwrap_or(0)))
    }

    /// The covariates by place with mean 0 and variance 1, and their standard deviations.
    pub(super) fn standardised(&self, covariates: &[impl AsRef<[f64]>]) -> Result<(Vec<Vec<f64>>, Vec<f64>), NoFit> {
        let standardise = |(at, values): (usize, &[f64])| match Moments::of(values) {
            Moments { mean, sd, .. } if sd > 0.0 => {
                Ok((self.order.iter().map(|&patient| (values[patient] - mean) / sd).collect::<Vec<_>>(), sd))
            }
            _ => Err(NoFit::Redundant(at)),
        };
        covariates.iter().map(AsRef::as_ref).enumerate().map(standardise).collect()
    }

    /// The score, and the lower triangle of the information matrix.
    fn derivatives(&self, hazards: &Hazards, columns: &[Vec<f64>]) -> (Vec<f64>, Array2<f64>) {
        let means: Vec<Vec<f64>> = columns.iter().map(|column| self.means(hazards, column)).collect();
        let residuals = self.residuals(hazards);
        let score = columns.iter().map(|column| inner(column, &residuals)).collect();
        (score, covariation(columns, &hazards.expected, &means, &vec![1.0; self.events.len()]))
    }
}

/// The lower triangle of the weighted sum, over events, of the covariance among those at risk. `exposure` is each
/// patient's expected events under the same `weights`.
pub(super) fn covariation(columns: &[Vec<f64>], exposure: &[f64], means: &[Vec<f64>], weights: &[f64]) -> Array2<f64> {
    let mut matrix = Array2::zeros((columns.len(), columns.len()));
    for row in 0..columns.len() {
        let (values, centres) = (multiply(&columns[row], exposure), multiply(&means[row], weights));
        for column in 0..=row {
            matrix[[row, column]] = inner(&values, &columns[column]) - inner(&centres, &means[column]);
        }
    }
    matrix
}

pub(super) fn combine(columns: &[impl AsRef<[f64]>], weights: &[f64], count: usize) -> Vec<f64> {
    let mut sums = vec![0.0; count];
    for (column, weight) in columns.iter().zip(weights) {
        sums.iter_mut().zip(column.as_ref()).for_each(|(sum, value)| *sum += weight * value);
    }
    sums
}

pub(super) fn multiply(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// A dot product in four running sums, which the compiler turns into vector instructions.
pub(super) fn inner(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let add = |sums: [f64; 4], (a, b): (&[f64; 4], &[f64; 4])| std::array::from_fn(|at| sums[at] + a[at] * b[at]);
    let sums = a_blocks.iter().zip(b_blocks).fold([0.0; 4], add);
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
