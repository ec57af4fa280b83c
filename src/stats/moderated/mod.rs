//! One linear model for each row of a matrix, with variances that borrow strength from all rows.
//!
//! The moderation is Smyth's (Stat Appl Genet Mol Biol 3:3, 2004), and the weights for counts are those of Law et al.
//! (Genome Biol 15:R29, 2014).

mod kernels;
mod lowess;
mod model;
mod prior;

use ndarray::Array2;

pub use lowess::Curve;
pub use model::{Model, ModeratedFit, Solver};
use prior::Prior;

use super::tails::{LnP, f_upper, student_two_sided};
use crate::numeric::vector::row;

/// The share of the rows that each point of the counts' trend is smoothed over.
const SPAN: f64 = 0.5;
/// With fewer rows, a trend would follow chance.
const LEAST_FOR_TREND: usize = 10;

/// What a row's variance is expected to be.
#[derive(Clone, Copy)]
pub enum Variances<'a> {
    /// The same in all rows.
    Alike,
    /// A smooth function of the row's mean.
    Trend,
    /// A smooth function of each value's expected count. A value becomes a log2 count by adding its column's offset.
    Counts { offsets: &'a [f64] },
}

/// The test of one row. Its numbers are NaN if the row could not be tested.
#[derive(Clone)]
pub struct Test {
    pub fit: ModeratedFit,
    /// The moderated t statistic of the last tested column.
    pub t: f64,
    pub p: LnP,
    /// The moderated F statistic of all tested columns.
    pub f: f64,
    pub joint_p: LnP,
    /// The residual standard deviation without weights, and what the other rows lead one to expect of it.
    pub sd: f64,
    pub expected_sd: f64,
}

pub struct Tests {
    pub rows: Vec<Test>,
    /// How many observations the other rows are worth to each variance. It can be infinite.
    pub prior_degrees: f64,
}

pub fn test_rows(matrix: &Array2<f32>, rows: &[usize], model: &Model, variances: Variances) -> Tests {
    let mut solver = Solver::new(model);
    let mut fits: Vec<ModeratedFit> = rows.iter().map(|&index| solver.fit(row(matrix, index))).collect();
    let sds: Vec<f64> = fits.iter().map(|fit| fit.variance().sqrt()).collect();
    let mut trend_sds = None;
    if let Variances::Counts { offsets } = variances
        && let Some(trend) = CountTrend::new(&fits, model.arranged(offsets))
    {
        trend_sds = Some(fits.iter().map(|fit| trend.sd(fit.mean + trend.mean_offset)).collect::<Vec<f64>>());
        let mut weights = vec![0.0; trend.offsets.len()];
        for (fit, &index) in fits.iter_mut().zip(rows).filter(|(fit, _)| fit.is_testable()) {
            solver.fit(row(matrix, index));
            solver.write_fitted(&mut weights);
            trend.weigh(&mut weights);
            *fit = solver.refit(&weights);
        }
    }

    let prior = Prior::estimate(&fits, matches!(variances, Variances::Trend));
    let all_degrees: f64 = fits.iter().filter(|fit| fit.is_testable()).map(|fit| fit.degrees).sum();
    let test = |(index, fit): (usize, ModeratedFit)| {
        let variance = prior.moderate(index, &fit);
        let degrees = (fit.degrees + prior.degrees).min(all_degrees);
        let t = fit.estimate() / (fit.unit_error * variance.sqrt());
        let f = fit.explained / fit.tested_degrees / variance;
        let p = student_two_sided(t, degrees);
        let is_only_column = fit.estimates.len() == 1;
        let joint_p = if is_only_column { p } else { f_upper(f, fit.tested_degrees, degrees) };
        let expected_sd = trend_sds.as_ref().map_or(prior.variances[index].sqrt(), |sds| sds[index]);
        Test { fit, t, p, f, joint_p, sd: sds[index], expected_sd }
    };
    Tests { rows: fits.into_iter().enumerate().map(test).collect(), prior_degrees: prior.degrees }
}

/// The square root of the standard deviation of log-CPM values, by their log2 count.
struct CountTrend {
    curve: Curve,
    offsets: Vec<f64>,
    mean_offset: f64,
}

impl CountTrend {
    fn new(fits: &[ModeratedFit], offsets: Vec<f64>) -> Option<Self> {
        let mean_offset = offsets.iter().sum::<f64>() / offsets.len() as f64;
        let point = |fit: &ModeratedFit| (fit.mean + mean_offset, fit.variance().sqrt().sqrt());
        let points: Vec<(f64, f64)> = fits.iter().filter(|fit| fit.is_testable()).map(point).collect();
        if points.len() < LEAST_FOR_TREND {
            return None;
        }
        let curve = Curve::lowess(points, SPAN);
        curve.is_positive().then_some(Self { curve, offsets, mean_offset })
    }

    #[inline]
    fn sd(&self, log_count: f64) -> f64 {
        let root = self.curve.at(log_count);
        root * root
    }

    /// Turns fitted values into their weights.
    #[inline(never)]
    fn weigh(&self, values: &mut [f64]) {
        for (value, offset) in values.iter_mut().zip(&self.offsets) {
            *value = self.sd(*value + offset);
        }
        // A loop of its own, so that the divisions become vector instructions.
        for value in values {
            *value = 1.0 / (*value * *value);
        }
    }
}
