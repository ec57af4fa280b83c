//! The four-parameter dose-response curve, by bounded Levenberg-Marquardt.

use std::{array::from_fn, f64::consts::LN_10};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    numeric::vector::Moments,
    stats::{
        linear::Cholesky,
        tails::{LEVEL, f_upper},
    },
};

const CEILING: f64 = 1.5;
const MAX_STEPS: usize = 200;
/// A fit starts from the midpoint at each dose, or at this many of them.
const MAX_STARTS: usize = 12;

/// Viability as it falls from `high` to `low`, by log10 dose.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sigmoid {
    pub low: f64,
    pub high: f64,
    pub slope: f64,
    pub midpoint: f64,
}

type Parameters = [f64; 4];

struct Bounds {
    least: Parameters,
    most: Parameters,
}

impl Sigmoid {
    /// Fits (log10 dose, viability) in order of dose; there must be five points or more.
    /// The curve is flat unless a sigmoid does better by the F test at 0.05.
    pub fn fit(points: &[(f64, f64)]) -> Self {
        let ((first, _), (last, _)) = (points[0], points[points.len() - 1]);
        let bounds = Bounds { least: [0.0, 0.0, 0.1, first - 1.0], most: [CEILING, CEILING, 10.0, last + 1.0] };
        let viabilities: Vec<f64> = points.iter().map(|&(_, viability)| viability).collect();
        let (low, high) =
            viabilities.iter().fold((CEILING, 0.0), |(low, high), viability| (viability.min(low), viability.max(high)));
        let mut doses: Vec<f64> = points.iter().map(|&(dose, _)| dose).collect();
        doses.dedup();
        let starts = doses.iter().step_by(doses.len().div_ceil(MAX_STARTS));
        let fits = starts.map(|&dose| Self::within([low, high, 1.0, dose], &bounds).descend(points, &bounds));
        let (best, error) = fits.min_by(|(_, a), (_, b)| a.total_cmp(b)).expect("there is a dose");

        let level = Moments::of(&viabilities).mean;
        let (flat, degrees) = (Self::within([level, level, 1.0, first], &bounds), (points.len() - 4) as f64);
        let gain = flat.error(points) - error;
        let is_better =
            gain > 1e-12 && f_upper(gain / 3.0 / (error.max(1e-20) / degrees), 3.0, degrees).is_below(LEVEL);
        if is_better { best } else { flat }
    }

    pub fn is_flat(&self) -> bool {
        self.low == self.high
    }

    pub fn at(&self, dose: f64) -> f64 {
        self.low + (self.high - self.low) * self.share(dose)
    }

    /// The dose at which viability is `level`: infinite if it always stays above, minus infinity if always below.
    pub fn dose_at(&self, level: f64) -> f64 {
        match () {
            _ if self.low >= level => f64::INFINITY,
            _ if self.high <= level => f64::NEG_INFINITY,
            _ => self.midpoint + libm::log10((self.high - level) / (level - self.low)) / self.slope,
        }
    }

    /// The mean viability between two doses.
    pub fn mean(&self, first: f64, last: f64) -> f64 {
        let rate = LN_10 * self.slope;
        let integral = |dose: f64| -libm::log1p(libm::exp(rate * (self.midpoint - dose))) / rate;
        self.low + (self.high - self.low) * (integral(last) - integral(first)) / (last - first)
    }

    pub fn error(&self, points: &[(f64, f64)]) -> f64 {
        points.iter().map(|&(dose, viability)| viability - self.at(dose)).map(|residual| residual * residual).sum()
    }

    fn share(&self, dose: f64) -> f64 {
        1.0 / (1.0 + libm::exp(LN_10 * self.slope * (dose - self.midpoint)))
    }

    fn within(parameters: Parameters, bounds: &Bounds) -> Self {
        let [low, high, slope, midpoint] = from_fn(|at| parameters[at].clamp(bounds.least[at], bounds.most[at]));
        let middle = (low + high) / 2.0;
        Self { low: low.min(middle), high: high.max(middle), slope, midpoint }
    }

    fn descend(mut self, points: &[(f64, f64)], bounds: &Bounds) -> (Self, f64) {
        let (mut error, mut damping) = (self.error(points), 1e-2);
        for _ in 0..MAX_STEPS {
            let next = self.step(points, bounds, damping);
            let next_error = next.error(points);
            if next_error < error {
                let is_done = error - next_error < 1e-9 * error;
                (self, error, damping) = (next, next_error, damping / 5.0);
                if is_done {
                    break;
                }
            } else if damping > 1e6 {
                break;
            } else {
                damping *= 8.0;
            }
        }
        (self, error)
    }

    fn step(self, points: &[(f64, f64)], bounds: &Bounds, damping: f64) -> Self {
        let (mut curvature, mut pull) = ([[0.0; 4]; 4], [0.0; 4]);
        for &(dose, viability) in points {
            let (share, span) = (self.share(dose), self.high - self.low);
            let bend = span * share * (1.0 - share) * LN_10;
            let derivatives = [1.0 - share, share, bend * (self.midpoint - dose), bend * self.slope];
            for ((pull, curvature), derivative) in pull.iter_mut().zip(&mut curvature).zip(derivatives) {
                *pull += derivative * (viability - self.low - span * share);
                *curvature = from_fn(|other| curvature[other] + derivative * derivatives[other]);
            }
        }
        // A parameter that is pressed against its bound stays there, and the others move without it.
        let now = [self.low, self.high, self.slope, self.midpoint];
        let is_free: [bool; 4] =
            from_fn(|at| now[at] != if pull[at] < 0.0 { bounds.least[at] } else { bounds.most[at] });
        let system = Array2::from_shape_fn((4, 4), |(a, b)| match () {
            _ if a == b => curvature[a][a] + damping * (curvature[a][a] + 1e-6),
            _ => curvature[a][b] * f64::from(is_free[a] && is_free[b]),
        });
        let Ok(factor) = Cholesky::new(&system) else { return self };
        let moves = factor.solve(&from_fn::<_, 4, _>(|at| pull[at] * f64::from(is_free[at])));
        Self::within(from_fn(|at| now[at] + moves[at]), bounds)
    }
}
