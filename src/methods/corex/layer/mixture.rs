//! The likelihood of an input on its own: a mixture over the factor's states.
//!
//! Only its sum over the samples is needed. Where the states hardly differ, as for idle factors and permuted ones, the
//! summand is smooth, and a few weighted points stand in for all samples.

use std::f64::consts::{LN_2, PI};

use serde::{Deserialize, Serialize};
use wide::f32x4;

use super::{
    STATES,
    inputs::Inputs,
    lanes::{exp2, ln, splat},
    marginals::Odds,
};

const POINTS: usize = 24;
/// The largest slope of the odds, times half the input's range, at which the points are as accurate as [`exp2`].
const GENTLE: f32 = 3.5;

/// Chebyshev points over an input's range, weighted to give the exact sum over its values of any polynomial of degree 23.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quadrature {
    /// Falling.
    points: [f32; POINTS],
    weights: [f32; POINTS],
}

impl Quadrature {
    /// One for each list of values, in which NaN is skipped.
    pub fn of_each<'a>(inputs: impl Iterator<Item = &'a [f32]>) -> Vec<Self> {
        let at_point =
            |degree: usize, point: usize| libm::cos(PI * degree as f64 * (point as f64 + 0.5) / POINTS as f64);
        let polynomials: [[f64; POINTS]; POINTS] =
            std::array::from_fn(|degree| std::array::from_fn(|point| at_point(degree, point)));
        inputs.map(|values| Self::new(values, &polynomials)).collect()
    }

    #[inline(never)]
    fn new(values: &[f32], polynomials: &[[f64; POINTS]; POINTS]) -> Self {
        let observed = || values.iter().filter(|value| !value.is_nan()).map(|&value| f64::from(value));
        let (low, high) = (observed().fold(-0.1, f64::min), observed().fold(0.1, f64::max));
        let (centre, reach) = ((low + high) / 2.0, (high - low) / 2.0);
        let mut current: Vec<f64> = observed().map(|value| (value - centre) / reach).collect();
        let (scaled, mut previous) = (current.clone(), vec![1.0; current.len()]);
        let mut weights = [scaled.len() as f64; POINTS];
        for polynomial in &polynomials[1..] {
            let moment: f64 = current.iter().sum();
            weights.iter_mut().zip(polynomial).for_each(|(weight, coefficient)| *weight += 2.0 * moment * coefficient);
            previous.iter_mut().zip(&current).zip(&scaled).for_each(|((old, now), x)| *old = 2.0 * x * now - *old);
            std::mem::swap(&mut previous, &mut current);
        }
        Self {
            points: polynomials[1].map(|coefficient| (centre + reach * coefficient) as f32),
            weights: weights.map(|weight| (weight / POINTS as f64) as f32),
        }
    }

    fn suits(&self, odds: &Odds) -> bool {
        let (high, low) = (self.points[0], self.points[POINTS - 1]);
        let is_gentle = |linear: f32, square: f32| {
            (linear.abs() + 2.0 * square.abs() * high.max(-low)) * (high - low) <= 2.0 * GENTLE
        };
        let [[_, b1, c1], [_, b2, c2]] = *odds;
        is_gentle(b1, c1) && is_gentle(b2, c2) && is_gentle(b1 - b2, c1 - c2)
    }
}

#[derive(Clone, Copy)]
pub struct LogPrior(pub [f32; STATES]);

/// For the second and the third state, the terms of its posterior odds in bits.
type Bits = [[f32x4; 3]; 2];

impl LogPrior {
    pub fn new(prior: [f32; STATES]) -> Self {
        Self(prior.map(|share| libm::logf(share).max(-1e30)))
    }

    /// The sum over an input's observed samples of `ln sum_state prior * likelihood`, relative to the first state.
    #[inline(never)]
    pub fn mixture(&self, inputs: &Inputs, input: usize, odds: &Odds) -> f64 {
        let terms = |state: usize| {
            let [constant, linear, square] = odds[state - 1];
            [constant + (self.0[state] - self.0[0]), linear, square].map(|term| splat(term * std::f32::consts::LOG2_E))
        };
        let (bits, quadrature) = ([terms(1), terms(2)], &inputs.quadratures[input]);
        let (fours, observed) = (inputs.fours(input), f64::from(inputs.profiles[input].count));
        let sum = if inputs.samples > 2 * POINTS && quadrature.suits(odds) {
            weighted_sum(&bits, quadrature)
        } else {
            // Each factor of a product is at most 3, so one logarithm serves 64 of them.
            let with_zeros: f64 = fours.chunks(64).map(|fours| plain_sum(&bits, fours)).sum();
            let zeros = 4.0 * fours.len() as f64 - observed;
            if zeros > 0.0 { with_zeros - zeros / 4.0 * plain_sum(&bits, &[[0.0; 4]]) } else { with_zeros }
        };
        sum + observed * f64::from(self.0[0])
    }
}

/// `1 + 2^one(x) + 2^other(x)`, as the largest exponent and what is left when that power is divided out.
#[inline(always)]
fn split_total(bits: &Bits, x: [f32; 4]) -> (f32x4, f32x4) {
    let x = f32x4::from_array(x);
    let evaluate = |[constant, linear, square]: [f32x4; 3]| (square * x + linear) * x + constant;
    let (one, other) = (evaluate(bits[0]), evaluate(bits[1]));
    let (higher, lower) = (one.fast_max(other), one.fast_min(other));
    let peak = higher.fast_max(f32x4::ZERO);
    (peak, exp2(lower - peak) + exp2(-higher.abs()) + 1.0)
}

#[inline(always)]
fn plain_sum(bits: &Bits, fours: &[[f32; 4]]) -> f64 {
    let (mut peaks, mut product) = (f32x4::ZERO, f32x4::ONE);
    for &x in fours {
        let (peak, rest) = split_total(bits, x);
        peaks += peak;
        product *= rest;
    }
    in_nats(peaks, ln(product))
}

#[inline(always)]
fn weighted_sum(bits: &Bits, Quadrature { points, weights }: &Quadrature) -> f64 {
    let (mut peaks, mut logs) = (f32x4::ZERO, f32x4::ZERO);
    for (&x, &weight) in points.as_chunks().0.iter().zip(weights.as_chunks().0) {
        let ((peak, rest), weight) = (split_total(bits, x), f32x4::from_array(weight));
        peaks += weight * peak;
        logs += weight * ln(rest);
    }
    in_nats(peaks, logs)
}

#[inline(always)]
fn in_nats(bits: f32x4, nats: f32x4) -> f64 {
    let sum = |lanes: f32x4| lanes.to_array().into_iter().map(f64::from).sum::<f64>();
    sum(bits) * LN_2 + sum(nats)
}
