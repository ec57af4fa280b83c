//! The distribution that the rows' variances come from, by the moments of their logarithms.

use libm::{exp, log};

use super::ModeratedFit;
use crate::{
    numeric::rank::{median, quantile, sorted},
    stats::{basic::sum_of_products, nuisance::Nuisance},
};

/// A variance counts as at least this share of the median, since the logarithm of 0 would decide the prior alone.
const LEAST_SHARE: f64 = 1e-5;
/// With fewer rows, each keeps its own variance.
const LEAST_ROWS: usize = 3;
/// From here on, the asymptotic series below are exact to 64 bits.
const LARGE: f64 = 20.0;

pub struct Prior {
    pub degrees: f64,
    /// For each row; NaN if it cannot be tested.
    pub variances: Vec<f64>,
}

impl Prior {
    pub fn estimate(fits: &[ModeratedFit], follows_mean: bool) -> Self {
        let testable: Vec<&ModeratedFit> = fits.iter().filter(|fit| fit.is_testable()).collect();
        let observed: Vec<f64> = testable.iter().map(|fit| fit.variance()).collect();
        let floor = LEAST_SHARE * median(&observed);
        if testable.len() < LEAST_ROWS || floor == 0.0 {
            return Self { degrees: 0.0, variances: fits.iter().map(ModeratedFit::variance).collect() };
        }
        let unbiased = |fit: &&ModeratedFit| log(fit.variance().max(floor)) - log_bias(fit.degrees);
        let logs: Vec<f64> = testable.iter().map(unbiased).collect();
        let means: Vec<f64> = testable.iter().map(|fit| fit.mean).collect();
        let trend = Nuisance::new(logs.len(), &[], &if follows_mean { spline(&means) } else { Vec::new() });
        let mut residuals = logs.clone();
        trend.remove(&mut residuals);

        let count = logs.len() as f64;
        let spread = sum_of_products(&residuals, &residuals) / (count - trend.degrees() as f64);
        let by_chance = testable.iter().map(|fit| trigamma(fit.degrees / 2.0)).sum::<f64>() / count;
        let degrees = if spread > by_chance { 2.0 * inverse_trigamma(spread - by_chance) } else { f64::INFINITY };
        let bias = if degrees.is_finite() { log_bias(degrees) } else { 0.0 };
        let mut expected = logs.iter().zip(&residuals).map(|(log, residual)| exp(log - residual + bias));
        let variance =
            |fit: &ModeratedFit| if fit.is_testable() { expected.next().unwrap_or(f64::NAN) } else { f64::NAN };
        Self { degrees, variances: fits.iter().map(variance).collect() }
    }

    /// The posterior variance of the row at `index`.
    pub fn moderate(&self, index: usize, fit: &ModeratedFit) -> f64 {
        if self.degrees.is_infinite() {
            return self.variances[index];
        }
        (self.degrees * self.variances[index] + fit.squares) / (self.degrees + fit.degrees)
    }
}

/// The columns of a natural cubic spline with up to four knots at quantiles, without the constant.
fn spline(values: &[f64]) -> Vec<Vec<f64>> {
    let knot_count = match values.len() {
        ..6 => 2,
        6..30 => 3,
        _ => 4,
    };
    let ordered = sorted(values);
    let mut knots: Vec<f64> =
        (0..knot_count).map(|knot| quantile(&ordered, f64::from(knot) / f64::from(knot_count - 1))).collect();
    knots.dedup();
    let mut columns = vec![values.to_vec()];
    if let [others @ .., last_inner, highest] = &knots[..] {
        let cubic = |value: f64, knot: f64| {
            let beyond = (value - knot).max(0.0);
            beyond * beyond * beyond / (highest - knot)
        };
        for &knot in others {
            columns.push(values.iter().map(|&value| cubic(value, knot) - cubic(value, *last_inner)).collect());
        }
    }
    columns
}

/// The mean logarithm of a chi-square variable over its degrees of freedom.
fn log_bias(degrees: f64) -> f64 {
    digamma(degrees / 2.0) - log(degrees / 2.0)
}

fn digamma(mut x: f64) -> f64 {
    let mut sum = 0.0;
    while x < LARGE {
        sum -= 1.0 / x;
        x += 1.0;
    }
    let square = 1.0 / (x * x);
    sum + log(x) - 0.5 / x - square * (1.0 / 12.0 - square * (1.0 / 120.0 - square * (1.0 / 252.0 - square / 240.0)))
}

fn trigamma(mut x: f64) -> f64 {
    let mut sum = 0.0;
    while x < LARGE {
        sum += 1.0 / (x * x);
        x += 1.0;
    }
    let square = 1.0 / (x * x);
    sum + (1.0 + 0.5 / x + square * (1.0 / 6.0 - square * (1.0 / 30.0 - square * (1.0 / 42.0 - square / 30.0)))) / x
}

/// By bisection: the function lies between 1/x and 1/x + 1/x².
fn inverse_trigamma(value: f64) -> f64 {
    let (mut low, mut high) = (1.0 / value, 1.0 / value + 1.0);
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        if trigamma(middle) > value {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}
