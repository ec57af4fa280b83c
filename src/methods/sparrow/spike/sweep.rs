//! The exact route's sweeps, for several fits at once so that each regulator is read from memory once.
//!
//! Regulators go four at a time. One pass over a residual applies the last four changes and takes the next four
//! products; the correlations within the four then make the updates the same as if they were made one by one.

use std::array::from_fn;

use fearless_simd::{f64x4, prelude::*};
use ndarray::Array2;

use super::{
    Odds, Term, decay,
    fit::{SpikeFit, SweepTotals},
};
use crate::numeric::{simd::widest, vector::row};

const WIDTH: usize = 4;
/// Two blocks of regulators are read in strips of at most this size, which stay in the first-level cache.
const STRIP_BYTES: usize = 10_000;

/// Four samples.
type Quad = [f64; 4];

#[inline(always)]
fn total([a, b, c, d]: Quad) -> f64 {
    (a + b) + (c + d)
}

/// The values in 64 bits, times `scale`, and padded to whole quads.
pub fn padded(values: &[f32], scale: f64) -> Vec<f64> {
    let mut padded: Vec<f64> = values.iter().map(|&value| f64::from(value) * scale).collect();
    padded.resize(values.len().next_multiple_of(4), 0.0);
    padded
}

/// The regulators in one order of visit, laid out for sweeps.
pub struct Layout {
    order: Vec<usize>,
    samples: usize,
    blocks: Vec<[Quad; WIDTH]>,
    /// For each block, the correlations below the diagonal.
    within: Vec<[[f64; WIDTH]; WIDTH]>,
}

impl Layout {
    /// `regulators` has one standardised row for each.
    pub fn new(regulators: &Array2<f32>, order: &[usize]) -> Self {
        let samples = regulators.ncols();
        let mut blocks = vec![[[0.0; 4]; WIDTH]; order.len().div_ceil(WIDTH) * samples.div_ceil(4)];
        let mut within = Vec::new();
        for (members, block) in order.chunks(WIDTH).zip(blocks.chunks_mut(samples.div_ceil(4))) {
            for (place, &member) in members.iter().enumerate() {
                let values = padded(row(regulators, member), 1.0);
                block.iter_mut().zip(values.as_chunks().0).for_each(|(step, &quad)| step[place] = quad);
            }
            let correlation = |a: usize, b: usize| {
                total(from_fn(|lane| block.iter().map(|step| step[a][lane] * step[b][lane]).sum())) / samples as f64
            };
            within.push(from_fn(|a| from_fn(|b| if b < a { correlation(a, b) } else { 0.0 })));
        }
        Self { order: order.to_vec(), samples, blocks, within }
    }

    /// Updates every regulator of every fit once, then each fit's noise and bound.
    pub fn sweep(&self, fits: &mut [SpikeFit<f64>]) {
        let mut states: Vec<SweepState> = fits.iter().map(SweepState::new).collect();
        let length = self.samples.div_ceil(4);
        let mut last = &self.blocks[..length];
        for ((members, next), within) in self.order.chunks(WIDTH).zip(self.blocks.chunks(length)).zip(&self.within) {
            pass(fits, &mut states, last, next);
            update(fits, &mut states, members, within, 1.0 / self.samples as f64);
            last = next;
        }
        pass(fits, &mut states, last, last);
        for (fit, SweepState { totals, entropy_factor, .. }) in fits.iter_mut().zip(states) {
            fit.end_sweep(SweepTotals { entropy: totals.entropy + libm::log(entropy_factor), ..totals });
        }
    }
}

/// What one fit carries through a sweep.
struct SweepState {
    odds: Odds,
    products: [Quad; WIDTH],
    /// How far the block's coefficients fell.
    falls: [f64; WIDTH],
    totals: SweepTotals,
    /// Its logarithm is the rest of the entropy: one logarithm a sweep, not one for each regulator.
    entropy_factor: f64,
}

impl SweepState {
    fn new(fit: &SpikeFit<f64>) -> Self {
        let (products, falls, totals) = Default::default();
        Self { odds: fit.odds(), products, falls, totals, entropy_factor: 1.0 }
    }
}

#[inline(never)]
fn pass(fits: &mut [SpikeFit<f64>], states: &mut [SweepState], last: &[[Quad; WIDTH]], next: &[[Quad; WIDTH]]) {
    let strip = next.len().div_ceil(size_of_val(next).div_ceil(STRIP_BYTES));
    states.iter_mut().for_each(|state| state.products = Default::default());
    for (index, (last, next)) in last.chunks(strip).zip(next.chunks(strip)).enumerate() {
        for (fit, state) in fits.iter_mut().zip(states.iter_mut()) {
            let residual = &mut fit.residual.as_chunks_mut().0[index * strip..];
            widest!(simd => pass_strip(simd, residual, state, last, next));
        }
    }
}

#[inline(always)]
fn pass_strip<S: Simd>(
    simd: S,
    residual: &mut [Quad],
    state: &mut SweepState,
    last: &[[Quad; WIDTH]],
    next: &[[Quad; WIDTH]],
) {
    let load = |quad: Quad| f64x4::load_array(simd, quad);
    let ([a, b, c, d], mut sums) = (state.falls, state.products.map(load));
    for ((residual, last), next) in residual.iter_mut().zip(last).zip(next) {
        let value =
            load(*residual) + ((load(last[0]) * a + load(last[1]) * b) + (load(last[2]) * c + load(last[3]) * d));
        value.store_array(residual);
        for place in 0..WIDTH {
            sums[place] += value * load(next[place]);
        }
    }
    state.products = sums.map(f64x4::to_array);
}

#[inline(never)]
fn update(
    fits: &mut [SpikeFit<f64>],
    states: &mut [SweepState],
    members: &[usize],
    within: &[[f64; WIDTH]; WIDTH],
    per_sample: f64,
) {
    // Fits are the inner loop because they do not wait for each other.
    for (place, (&member, correlations)) in members.iter().zip(within).enumerate() {
        for (fit, state) in fits.iter_mut().zip(states.iter_mut()) {
            if fit.target.excluded == Some(member) {
                state.falls[place] = 0.0;
                continue;
            }
            let earlier = (correlations[0] * state.falls[0] + correlations[1] * state.falls[1])
                + correlations[2] * state.falls[2];
            let before = fit.terms[member].coefficient();
            let effect = before + total(state.products[place]) * per_sample + earlier;
            let log_odds = state.odds.log_odds(effect);
            let odds = decay(log_odds.abs());
            let lesser = odds / (1.0 + odds);
            let term = Term { effect, inclusion: if log_odds > 0.0 { 1.0 - lesser } else { lesser } };
            fit.terms[member] = term;
            state.falls[place] = before - term.coefficient();
            state.totals.included += term.inclusion;
            state.totals.spread += lesser * (1.0 - lesser) * effect * effect;
            state.totals.entropy += lesser * log_odds.abs();
            state.entropy_factor *= 1.0 + odds;
        }
    }
}
