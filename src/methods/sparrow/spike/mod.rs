//! Variational Bayes spike regression (Logsdon et al. 2012), with restarts and model averaging.
//!
//! Each coefficient is either zero or has a flat prior. A restart updates one regulator at a time, in an order of its
//! own, until it rests in a local optimum. The optima are then averaged by their evidence.

mod average;
mod block;
pub mod exact;
pub mod fast;
mod fit;
mod logistic;
mod polish;
mod search;
mod sweep;

use std::f64::consts::{LN_2, LOG2_E, TAU};

pub use average::Posterior;
use libm::log;
pub use logistic::Logistic;

use crate::{
    numeric::random::Random,
    stats::tails::{LnP, chi_square_upper, critical_value},
};

/// Less noise than this means that the target is a copy of some regulators, and no test is possible.
pub const EXACT_FIT: f64 = 1e-6;

/// A gene to be explained.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// Mean 0 and variance 1 (divisor n).
    pub values: &'a [f32],
    /// Its own place among the regulators.
    pub excluded: Option<usize>,
    /// From [`penalty`].
    pub penalty: f64,
}

impl Target<'_> {
    /// The fit is not scale-free, and the method takes the response with divisor n - 1.
    fn scale(&self) -> f64 {
        (1.0 - 1.0 / self.values.len() as f64).sqrt()
    }
}

/// Twice the prior log odds of inclusion. A regulator at the Bonferroni level is then included with probability 0.95.
pub fn penalty(samples: usize, regulators: usize) -> f64 {
    let z = z_cutoff(0.05 / (regulators + 1) as f64);
    log(samples as f64) - z * z + 2.0 * log(0.95 / 0.05)
}

/// The size of Z that has this two-sided p-value.
pub fn z_cutoff(level: f64) -> f64 {
    critical_value(LnP::of(level), |statistic| chi_square_upper(statistic, 1.0)).sqrt()
}

/// The order in which each restart visits the regulators. All targets share them.
pub fn orders(seed: u64, restarts: usize, regulators: usize) -> Vec<Vec<usize>> {
    (0..restarts).map(|restart| Random::new(seed, "sparrow order", restart).permutation(regulators)).collect()
}

/// One regulator's part in a fit.
#[derive(Clone, Copy, Default)]
pub struct Term {
    /// The coefficient if the regulator is included.
    pub effect: f64,
    pub inclusion: f64,
}

impl Term {
    /// A start for updates, which look at the coefficient alone.
    fn certain(coefficient: f32) -> Self {
        Self { effect: coefficient.into(), inclusion: f64::from(coefficient != 0.0) }
    }

    pub fn coefficient(&self) -> f64 {
        self.effect * self.inclusion
    }

    /// The coefficient's posterior variance, which counts as noise.
    fn spread(&self, variance: f64) -> f64 {
        self.inclusion * ((1.0 - self.inclusion) * self.effect * self.effect + variance)
    }
}

/// Where a restart came to rest.
pub struct Optimum {
    pub terms: Vec<Term>,
    pub residual: Vec<f64>,
    /// The variance of an effect in the last sweep.
    pub variance: f64,
    pub noise: f64,
    /// The lower bound on the log evidence.
    pub bound: f64,
}

/// The log odds of inclusion as a function of the effect, which is fixed for the length of a sweep.
#[derive(Clone, Copy)]
pub struct Odds {
    variance: f64,
    slope: f64,
    offset: f64,
}

impl Odds {
    fn new(noise: f64, samples: usize, penalty: f64) -> Self {
        let variance = noise / samples as f64;
        Self { variance, slope: 0.5 / variance, offset: 0.5 * (penalty + log(variance)) }
    }

    #[inline(always)]
    fn log_odds(&self, effect: f64) -> f64 {
        self.slope * effect * effect + self.offset
    }

    fn logistic(&self) -> Logistic {
        Logistic::new(self.slope, self.offset)
    }

    /// The size of effect that has these log odds.
    fn effect_at(&self, log_odds: f64) -> f32 {
        ((log_odds - self.offset) / self.slope).max(0.0).sqrt() as f32
    }

    /// The bound, from the new noise variance and the sums of entropy and of inclusion probabilities.
    fn bound(&self, noise: f64, samples: usize, entropy: f64, included: f64) -> f64 {
        -0.5 * samples as f64 * (1.0 + log(TAU * noise)) + entropy + included * (self.offset + 0.5 * log(TAU))
    }
}

/// `exp(-size)` to eleven digits. Without branches or calls it overlaps with its neighbours, which `libm` cannot.
#[inline(always)]
const fn decay(size: f64) -> f64 {
    // Adding this leaves the nearest whole number in the lowest bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let exponent = if size < 60.0 { -size } else { -60.0 };
    let shifted = exponent * LOG2_E + ROUNDER;
    let x = exponent - (shifted - ROUNDER) * LN_2;
    let square = x * x;
    let low = (1.0 + x) + square * (1.0 / 2.0 + x * (1.0 / 6.0));
    let middle = (1.0 / 24.0 + x * (1.0 / 120.0)) + square * (1.0 / 720.0 + x * (1.0 / 5040.0));
    let (high, fourth) = (1.0 / 40320.0 + x * (1.0 / 362880.0), square * square);
    (low + fourth * (middle + fourth * high)) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}
