//! The likelihood of an input on its own: a mixture over the factor's states.
//!
//! Only its sum over the samples is needed. Where the states hardly differ, as for idle factors and permuted ones, the
//! summand is smooth, and a few weighted points stand in for all samples.

use std::f64::consts::{LN_2, PI};

use fearless_simd::{f32x8, i32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::{STATES, inputs::Inputs, marginals::Odds};
use crate::numeric::{
    simd::{exp2, larger, ln, widest},
    vector::sum_of_eight,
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
type Bits = [[f32; 3]; 2];

impl LogPrior {
    pub fn new(prior: [f32; STATES]) -> Self {
        Self(prior.map(|share| libm::logf(share).max(-1e30)))
    }

    /// The sum over an input's observed samples of `ln sum_state prior * likelihood`, relative to the first state.
    #[inline(never)]
    pub fn mixture(&self, inputs: &Inputs, input: usize, odds: &Odds) -> f64 {
        let terms = |state: usize| {
            let [constant, linear, square] = odds[state - 1];
            [constant + (self.0[state] - self.0[0]), linear, square].map(|term| term * std::f32::consts::LOG2_E)
        };
        let (bits, quadrature) = ([terms(1), terms(2)], &inputs.quadratures[input]);
        let (eights, observed) = (inputs.eights(input), f64::from(inputs.profiles[input].count));
        let sum = if inputs.samples > 2 * POINTS && quadrature.suits(odds) {
            widest!(simd => weighted_sum(simd, &bits, quadrature))
        } else {
            let plain_sum = |eights: &[[f32; 8]]| widest!(simd => plain_sum(simd, &bits, eights));
            // Each factor of a product is at most 3, so one logarithm serves 72 of them.
            let with_zeros: f64 = eights.chunks(72).map(plain_sum).sum();
            let zeros = 8.0 * eights.len() as f64 - observed;
            if zeros > 0.0 { with_zeros - zeros / 8.0 * plain_sum(&[[0.0; 8]]) } else { with_zeros }
        };
        sum + observed * f64::from(self.0[0])
    }
}

/// `1 + 2^one(x) + 2^other(x)`, as the largest exponent and what is left when that power is divided out.
#[inline(always)]
fn split_total<S: Simd>(simd: S, &[[a, b, c], [d, e, f]]: &Bits, x: &[f32; 8]) -> (f32x8<S>, f32x8<S>) {
    let x = f32x8::load_array_ref(simd, x);
    let (one, other) = ((x * c + b) * x + a, (x * f + e) * x + d);
    let higher = larger(one, other);
    // Both of these work on the bits, which takes fewer instructions than choosing.
    let lower = f32x8::from_bits(one.to_bits() ^ other.to_bits() ^ higher.to_bits());
    #[expect(clippy::disallowed_methods, reason = "integers compare alike on every platform")]
    let peak: f32x8<S> = higher.bitcast::<i32x8<S>>().max(i32x8::splat(simd, 0)).bitcast();
    (peak, exp2(simd, lower - peak) + exp2(simd, -higher.abs()) + 1.0)
}

#[inline(always)]
fn plain_sum<S: Simd>(simd: S, bits: &Bits, eights: &[[f32; 8]]) -> f64 {
    let (mut peaks, mut product) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    for x in eights {
        let (peak, rest) = split_total(simd, bits, x);
        peaks += peak;
        product *= rest;
    }
    in_nats(peaks, ln(product))
}

#[inline(always)]
fn weighted_sum<S: Simd>(simd: S, bits: &Bits, Quadrature { points, weights }: &Quadrature) -> f64 {
    let [mut peaks, mut logs] = [f32x8::splat(simd, 0.0); 2];
    for (x, weight) in points.as_chunks().0.iter().zip(weights.as_chunks().0) {
        let ((peak, rest), weight) = (split_total(simd, bits, x), f32x8::load_array_ref(simd, weight));
        peaks += weight * peak;
        logs += weight * ln(rest);
    }
    in_nats(peaks, logs)
}

#[inline(always)]
fn in_nats<S: Simd>(bits: f32x8<S>, nats: f32x8<S>) -> f64 {
    f64::from(sum_of_eight(bits)) * LN_2 + f64::from(sum_of_eight(nats))
}
