//! Full sweeps over the regulators, for several fits at once so that each regulator is read from memory once.
//!
//! Regulators go four at a time. One pass over a residual applies the last four changes and takes the next four
//! products; the correlations within the four then make the updates the same as if they were made one by one.

use std::{
    array::from_fn,
    ops::{Add, Mul},
};

use ndarray::Array2;
use wide::{f32x4, f64x4};

use super::{EXACT_FIT, Odds, Optimum, Target, Term, decay};
use crate::numeric::vector::row;

const WIDTH: usize = 4;
/// Two blocks of regulators are read in strips of at most this size, which stay in the first-level cache.
const STRIP_BYTES: usize = 10_000;

/// Four samples, in 32 or 64 bits.
pub trait Quad: Copy + Add<Output = Self> + Mul<Output = Self> {
    fn pack(values: [f64; 4]) -> Self;
    fn unpack(self) -> [f64; 4];
}

impl Quad for f32x4 {
    #[inline(always)]
    fn pack(values: [f64; 4]) -> Self {
        Self::from_array(from_fn(|at| values[at] as f32))
    }

    #[inline(always)]
    fn unpack(self) -> [f64; 4] {
        let values = self.to_array();
        from_fn(|at| values[at].into())
    }
}

impl Quad for f64x4 {
    #[inline(always)]
    fn pack(values: [f64; 4]) -> Self {
        Self::from_array(values)
    }

    #[inline(always)]
    fn unpack(self) -> [f64; 4] {
        self.to_array()
    }
}

#[inline(always)]
fn total(quad: impl Quad) -> f64 {
    let [a, b, c, d] = quad.unpack();
    (a + b) + (c + d)
}

fn quads<Q: Quad>(values: &[f32]) -> impl Iterator<Item = Q> {
    values.chunks(4).map(|four| Q::pack(from_fn(|at| four.get(at).map_or(0.0, |&value| value.into()))))
}

/// The regulators in one order of visit, laid out for sweeps.
pub struct Layout<Q> {
    order: Vec<usize>,
    samples: usize,
    blocks: Vec<[Q; WIDTH]>,
    /// For each block, the correlations below the diagonal.
    within: Vec<[[f64; WIDTH]; WIDTH]>,
}

impl<Q: Quad> Layout<Q> {
    /// `regulators` has one standardised row for each.
    pub fn new(regulators: &Array2<f32>, order: &[usize]) -> Self {
        let (samples, zero) = (regulators.ncols(), Q::pack([0.0; 4]));
        let mut blocks = vec![[zero; WIDTH]; order.len().div_ceil(WIDTH) * samples.div_ceil(4)];
        let mut within = Vec::new();
        for (members, block) in order.chunks(WIDTH).zip(blocks.chunks_mut(samples.div_ceil(4))) {
            for (place, &member) in members.iter().enumerate() {
                block.iter_mut().zip(quads(row(regulators, member))).for_each(|(step, quad)| step[place] = quad);
            }
            let correlation = |a: usize, b: usize| {
                total(block.iter().fold(zero, |sum, step| sum + step[a] * step[b])) / samples as f64
            };
            within.push(from_fn(|a| from_fn(|b| if b < a { correlation(a, b) } else { 0.0 })));
        }
        Self { order: order.to_vec(), samples, blocks, within }
    }

    /// Sweeps until each fit's bound moves by at most `tolerance`, calling `between` on those that go on.
    /// Gives the optima of each of the `targets`.
    pub fn converge(
        &self,
        mut fits: Vec<SpikeFit<Q>>,
        targets: usize,
        tolerance: f64,
        max_sweeps: usize,
        mut between: impl FnMut(&mut SpikeFit<Q>),
    ) -> Vec<Vec<Optimum>> {
        let (mut optima, mut sweeps): (Vec<Vec<Optimum>>, _) = ((0..targets).map(|_| Vec::new()).collect(), 0);
        while !fits.is_empty() {
            self.sweep(&mut fits);
            sweeps += 1;
            for fit in fits.extract_if(.., |fit| fit.is_settled(tolerance) || sweeps == max_sweeps) {
                optima[fit.id].push(fit.into_optimum());
            }
            fits.iter_mut().for_each(&mut between);
        }
        optima
    }

    /// Updates every regulator of every fit once, then each fit's noise and bound.
    fn sweep(&self, fits: &mut [SpikeFit<Q>]) {
        let mut tallies: Vec<SweepSums<Q>> = fits.iter().map(|fit| SweepSums::new(fit, self.samples)).collect();
        let length = self.samples.div_ceil(4);
        let mut last = &self.blocks[..length];
        for ((members, next), within) in self.order.chunks(WIDTH).zip(self.blocks.chunks(length)).zip(&self.within) {
            pass(fits, &mut tallies, last, next);
            update(fits, &mut tallies, members, within, 1.0 / self.samples as f64);
            last = next;
        }
        pass(fits, &mut tallies, last, last);
        for (fit, tally) in fits.iter_mut().zip(tallies) {
            let squares: f64 = fit.residual.iter().flat_map(|quad| quad.unpack()).map(|value| value * value).sum();
            fit.variance = tally.odds.variance;
            fit.noise = squares / self.samples as f64 + tally.spread + tally.included * fit.variance;
            let entropy = tally.entropy + libm::log(tally.entropy_factor);
            let bound = tally.odds.bound(fit.noise, self.samples, entropy, tally.included);
            (fit.moved, fit.bound) = ((bound - fit.bound).abs(), bound);
        }
    }
}

/// A restart on its way to an optimum.
pub struct SpikeFit<'a, Q> {
    /// Its target's place in the batch.
    id: usize,
    pub target: Target<'a>,
    pub terms: Vec<Term>,
    pub residual: Vec<Q>,
    pub noise: f64,
    bound: f64,
    /// How far the bound moved in the last sweep.
    moved: f64,
    pub variance: f64,
}

impl<'a, Q: Quad> SpikeFit<'a, Q> {
    /// Starts with no regulator included.
    pub fn new(id: usize, target: Target<'a>, regulators: usize) -> Self {
        let scale = Q::pack([target.scale(); 4]);
        let residual = quads(target.values).map(|quad: Q| quad * scale).collect();
        let terms = vec![Term::default(); regulators];
        Self { id, target, terms, residual, noise: 1.0, bound: f64::NEG_INFINITY, moved: f64::INFINITY, variance: 0.0 }
    }

    fn is_settled(&self, tolerance: f64) -> bool {
        self.moved <= tolerance || self.noise < EXACT_FIT || !self.bound.is_finite()
    }

    fn into_optimum(self) -> Optimum {
        let residual = self.residual.iter().flat_map(|quad| quad.unpack()).take(self.target.values.len()).collect();
        Optimum { terms: self.terms, residual, variance: self.variance, noise: self.noise, bound: self.bound }
    }
}

/// What one fit carries through a sweep.
struct SweepSums<Q> {
    odds: Odds,
    products: [Q; WIDTH],
    /// How far the block's coefficients fell.
    falls: [f64; WIDTH],
    included: f64,
    spread: f64,
    entropy: f64,
    /// Its logarithm is the rest of the entropy: one logarithm a sweep, not one for each regulator.
    entropy_factor: f64,
}

impl<Q: Quad> SweepSums<Q> {
    fn new(fit: &SpikeFit<Q>, samples: usize) -> Self {
        let (odds, products) = (Odds::new(fit.noise, samples, fit.target.penalty), [Q::pack([0.0; 4]); WIDTH]);
        Self { odds, products, falls: [0.0; WIDTH], included: 0.0, spread: 0.0, entropy: 0.0, entropy_factor: 1.0 }
    }
}

#[inline(never)]
fn pass<Q: Quad>(fits: &mut [SpikeFit<Q>], tallies: &mut [SweepSums<Q>], last: &[[Q; WIDTH]], next: &[[Q; WIDTH]]) {
    let strip = next.len().div_ceil(size_of_val(next).div_ceil(STRIP_BYTES));
    for (index, (last, next)) in last.chunks(strip).zip(next.chunks(strip)).enumerate() {
        for (fit, tally) in fits.iter_mut().zip(tallies.iter_mut()) {
            let [a, b, c, d]: [Q; WIDTH] = from_fn(|place| Q::pack([tally.falls[place]; 4]));
            let mut sums = if index == 0 { [Q::pack([0.0; 4]); WIDTH] } else { tally.products };
            for ((residual, last), next) in fit.residual[index * strip..].iter_mut().zip(last).zip(next) {
                let value = *residual + ((a * last[0] + b * last[1]) + (c * last[2] + d * last[3]));
                *residual = value;
                sums = from_fn(|place| sums[place] + value * next[place]);
            }
            tally.products = sums;
        }
    }
}

#[inline(never)]
fn update<Q: Quad>(
    fits: &mut [SpikeFit<Q>],
    tallies: &mut [SweepSums<Q>],
    members: &[usize],
    within: &[[f64; WIDTH]; WIDTH],
    per_sample: f64,
) {
    // Fits are the inner loop because they do not wait for each other.
    for (place, (&member, correlations)) in members.iter().zip(within).enumerate() {
        for (fit, tally) in fits.iter_mut().zip(tallies.iter_mut()) {
            if fit.target.excluded == Some(member) {
                tally.falls[place] = 0.0;
                continue;
            }
            let earlier = (correlations[0] * tally.falls[0] + correlations[1] * tally.falls[1])
                + correlations[2] * tally.falls[2];
            let before = fit.terms[member].coefficient();
            let effect = before + total(tally.products[place]) * per_sample + earlier;
            let log_odds = tally.odds.log_odds(effect);
            let odds = decay(log_odds.abs());
            let lesser = odds / (1.0 + odds);
            let term = Term { effect, inclusion: if log_odds > 0.0 { 1.0 - lesser } else { lesser } };
            fit.terms[member] = term;
            tally.falls[place] = before - term.coefficient();
            tally.included += term.inclusion;
            tally.spread += lesser * (1.0 - lesser) * effect * effect;
            tally.entropy += lesser * log_odds.abs();
            tally.entropy_factor *= 1.0 + odds;
        }
    }
}
