//! Score tests of whether a trait that samples have or lack goes with some features, given a background.
//!
//! The null model is logistic: a sample's odds are in proportion to its exposure, bent by the covariates. Unlike least
//! squares, it knows that the samples with the most exposure carry most of a rare trait's variance.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    basic::sum_of_products,
    linear::Cholesky,
    nuisance::Nuisance,
    tails::{LnP, chi_square_upper},
};
use crate::numeric::{
    product::{dot_rows, gram},
    vector::{dot, row},
};

/// The precision of a normal prior on each covariate's log odds ratio per standard deviation. It keeps the fit of a
/// trait with five carriers finite.
const RIDGE: f64 = 2.0;
const MOST_STEPS: usize = 50;
/// Newton's method overshoots where chances are near 0 or 1, so no step moves a log odds further than this.
const LONGEST_STEP: f64 = 2.0;
const SETTLED_STEP: f64 = 1e-4;
/// A feature that keeps less than this share of its variance follows from the background.
const NOTHING_LEFT: f64 = 1e-3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Background {
    /// The centred logarithm of each sample's exposure.
    offsets: Vec<f64>,
    /// The intercept and then the covariates, at right angles and with a mean square of 1.
    columns: Vec<Vec<f64>>,
}

impl Background {
    /// Exposures must be above 0. A covariate that follows from the others is passed over.
    pub fn new(exposures: &[f64], covariates: &[Vec<f64>]) -> Self {
        let count = exposures.len();
        let mut offsets: Vec<f64> = exposures.iter().map(|&exposure| libm::log(exposure)).collect();
        Nuisance::new(count, &[], &[]).remove(&mut offsets);
        let mut columns = vec![vec![1.0; count]];
        for covariate in covariates {
            let mut column = covariate.clone();
            Nuisance::new(count, &[], &columns[1..]).remove(&mut column);
            let spread = (sum_of_products(&column, &column) / count as f64).sqrt();
            if spread > 0.0 {
                columns.push(column.iter().map(|value| value / spread).collect());
            }
        }
        Self { offsets, columns }
    }

    /// Samples whose status is unknown play no part. There is no model unless some have the trait and some lack it.
    pub fn fit(&self, status: &[Option<bool>]) -> Option<NullModel> {
        let [with, without] = [true, false].map(|has| status.iter().filter(|&&known| known == Some(has)).count());
        if with == 0 || without == 0 {
            return None;
        }
        let size = self.columns.len();
        let mut coefficients = vec![0.0; size];
        coefficients[0] = libm::log(with as f64 / without as f64);
        let mut log_odds: Vec<f64> = self.offsets.iter().map(|offset| offset + coefficients[0]).collect();
        for _ in 0..MOST_STEPS {
            let Errors { residuals, variances, .. } = Errors::new(status, &log_odds);
            let mut gradient = vec![0.0; size];
            let mut information = Array2::zeros((size, size));
            for (at, column) in self.columns.iter().enumerate() {
                let ridge = if at == 0 { 0.0 } else { RIDGE };
                let weighted: Vec<f64> = column.iter().zip(&variances).map(|(value, weight)| value * weight).collect();
                gradient[at] = sum_of_products(column, &residuals) - ridge * coefficients[at];
                for other in 0..=at {
                    information[[at, other]] = sum_of_products(&weighted, &self.columns[other]);
                }
                information[[at, at]] += ridge;
            }
            let step = Cholesky::new(&information).ok()?.solve(&gradient);
            let move_of = |sample: usize| self.columns.iter().zip(&step).map(|(column, by)| column[sample] * by).sum();
            let moves: Vec<f64> = (0..status.len()).map(move_of).collect();
            let longest = moves.iter().fold(0.0, |longest: f64, length| longest.max(length.abs()));
            let share = (LONGEST_STEP / longest).min(1.0);
            coefficients.iter_mut().zip(step).for_each(|(coefficient, by)| *coefficient += share * by);
            log_odds.iter_mut().zip(moves).for_each(|(log_odds, by)| *log_odds += share * by);
            if longest < SETTLED_STEP {
                break;
            }
        }
        Some(NullModel::new(Errors::new(status, &log_odds), &self.columns))
    }
}

/// By sample. Residual and variance are 0 where the status is unknown.
struct Errors {
    chances: Vec<f64>,
    residuals: Vec<f64>,
    variances: Vec<f64>,
}

impl Errors {
    fn new(status: &[Option<bool>], log_odds: &[f64]) -> Self {
        let chances: Vec<f64> = log_odds.iter().map(|log_odds| 1.0 / (1.0 + libm::exp(-log_odds))).collect();
        let pairs = || status.iter().zip(&chances);
        let residuals = pairs().map(|(known, chance)| known.map_or(0.0, |has| f64::from(has) - chance)).collect();
        let variances = pairs().map(|(known, chance)| known.map_or(0.0, |_| chance * (1.0 - chance))).collect();
        Self { chances, residuals, variances }
    }
}

/// One trait, fitted to the background alone.
pub struct NullModel {
    /// Each sample's chance of having the trait.
    pub chances: Vec<f64>,
    variances: Vec<f32>,
    /// A feature's product with the first row is its score. Those with the other rows are the parts of its standard
    /// deviation that the background explains.
    probes: Array2<f32>,
}

/// Several features tested together, and one more given those.
pub struct Stepwise {
    pub together: LnP,
    /// Signed, and standard normal under the null; NaN if the others explain this feature.
    pub last_z: f64,
}

impl NullModel {
    fn new(Errors { chances, mut residuals, variances }: Errors, columns: &[Vec<f64>]) -> Self {
        let weigh = |values: &[f64]| -> Vec<f64> { values.iter().zip(&variances).map(|(a, b)| a * b).collect() };
        // Gram and Schmidt's method, with the variances as weights.
        let mut axes: Vec<Vec<f64>> = Vec::new();
        for column in columns {
            let mut axis = column.clone();
            let before = sum_of_products(&weigh(&axis), &axis);
            for earlier in &axes {
                let overlap = sum_of_products(&weigh(earlier), &axis);
                axis.iter_mut().zip(earlier).for_each(|(value, along)| *value -= overlap * along);
            }
            let square = sum_of_products(&weigh(&axis), &axis);
            if square > 1e-9 * before {
                axes.push(axis.iter().map(|value| value / square.sqrt()).collect());
            }
        }
        // The fit had a ridge penalty, which leaves a little of each covariate in the residuals. That is taken out here.
        for axis in &axes {
            let overlap = sum_of_products(axis, &residuals);
            residuals.iter_mut().zip(weigh(axis)).for_each(|(residual, along)| *residual -= overlap * along);
        }
        let rows: Vec<Vec<f64>> = [residuals].into_iter().chain(axes.iter().map(|axis| weigh(axis))).collect();
        let probes = Array2::from_shape_fn((rows.len(), chances.len()), |(probe, sample)| rows[probe][sample] as f32);
        Self { chances, variances: variances.iter().map(|&variance| variance as f32).collect(), probes }
    }

    /// Each feature's own z, above 0 if it is higher with the trait. Features are rows, with no missing value.
    pub fn each(&self, features: &Array2<f32>) -> Vec<f64> {
        let products = dot_rows(features.view(), self.probes.view());
        let z = |feature: usize| {
            let squares: Vec<f32> = row(features, feature).iter().map(|value| value * value).collect();
            let total = f64::from(dot(&squares, &self.variances));
            let (score, explained) = row(&products, feature).split_at(1);
            let variance = total - f64::from(dot(explained, explained));
            if variance > NOTHING_LEFT * total { f64::from(score[0]) / variance.sqrt() } else { f64::NAN }
        };
        (0..features.nrows()).map(z).collect()
    }

    /// Tests all features but the last together, and then the last. The two tests are independent.
    pub fn stepwise(&self, features: &Array2<f32>) -> Stepwise {
        let products = dot_rows(features.view(), self.probes.view());
        let roots = ndarray::Array1::from_iter(self.variances.iter().map(|variance| variance.sqrt()));
        let totals = gram((features * &roots).view(), 1.0);
        let covariance = |a: usize, b: usize| {
            f64::from(totals[[a, b]]) - f64::from(dot(&row(&products, a)[1..], &row(&products, b)[1..]))
        };
        // Cholesky's method, which turns the scores into independent z values and passes over redundant features.
        let mut steps: Vec<Feature> = Vec::new();
        for feature in 0..features.nrows() {
            let mut loadings: Vec<f64> = Vec::new();
            for step in &steps {
                loadings.push(
                    (covariance(feature, step.feature) - sum_of_products(&loadings, &step.loadings)) / step.spread,
                );
            }
            let variance = covariance(feature, feature) - sum_of_products(&loadings, &loadings);
            if variance > NOTHING_LEFT * f64::from(totals[[feature, feature]]) {
                let explained: f64 = loadings.iter().zip(&steps).map(|(loading, step)| loading * step.z).sum();
                let z = (f64::from(products[[feature, 0]]) - explained) / variance.sqrt();
                steps.push(Feature { feature, loadings, spread: variance.sqrt(), z });
            }
        }
        let last_z = steps.pop_if(|step| step.feature + 1 == features.nrows()).map_or(f64::NAN, |step| step.z);
        let statistic = steps.iter().map(|step| step.z * step.z).sum();
        let together = if steps.is_empty() { LnP::MISSING } else { chi_square_upper(statistic, steps.len() as f64) };
        Stepwise { together, last_z }
    }
}

/// One feature, given those before it.
struct Feature {
    feature: usize,
    loadings: Vec<f64>,
    spread: f64,
    z: f64,
}

/// The chance of each number of successes, from none to all, in independent trials with these chances.
pub fn success_counts(chances: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut counts = vec![1.0];
    for chance in chances {
        counts.push(0.0);
        for successes in (0..counts.len()).rev() {
            let one_fewer = if successes > 0 { counts[successes - 1] } else { 0.0 };
            counts[successes] = counts[successes] * (1.0 - chance) + one_fewer * chance;
        }
    }
    counts
}
