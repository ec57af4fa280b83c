//! The elastic net's working set: a few predictors, their block of the Gram matrix, and coordinate descent on it.

use fearless_simd::{f32x8, prelude::*};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;
use wide::f32x4;

use super::{
    elastic_net::{Design, Penalty},
    simd::widest,
};

const MAX_SWEEPS: usize = 10_000;
/// Steps overshoot by this factor, which saves about a quarter of the sweeps.
const OVER_RELAXATION: f32 = 1.4;
/// Vectors are padded to a multiple of this length.
const LANES: usize = 8;

#[derive(Default)]
pub struct WorkingSet {
    members: Vec<u32>,
    weights: Vec<f32>,
    gradient: Vec<f32>,
    /// The members' Gram matrix, in rows of `capacity` values. Members come and go without moving the others.
    block: Vec<f32>,
    capacity: usize,
}

/// A member's step is `soft(keep * weight + rate * gradient, threshold)`.
#[derive(Clone, Copy)]
struct UpdateRule {
    keep: f32,
    rate: f32,
    threshold: f32,
}

impl WorkingSet {
    pub fn clear(&mut self) {
        self.members.clear();
        self.weights.clear();
        self.gradient.clear();
    }

    pub fn weights(&self) -> impl Iterator<Item = (u32, f32)> {
        self.members.iter().copied().zip(self.weights.iter().copied())
    }

    /// Adds predictors, each with its starting weight.
    pub fn admit<D: Design>(&mut self, design: &D, newcomers: impl Iterator<Item = (u32, f32)>) {
        let first = self.members.len();
        for (predictor, weight) in newcomers {
            self.members.push(predictor);
            self.weights.push(weight);
        }
        let size = self.members.len();
        self.reserve(size);
        // Stored rows of members were just read for the gradient; otherwise it is better to ask for few rows.
        let columns = |place: usize| match (D::IS_STORED, place < first) {
            (true, _) => first.max(place)..size,
            (false, true) => 0..0,
            (false, false) => 0..place + 1,
        };
        for place in (0..size).filter(|&place| !columns(place).is_empty()) {
            let entries = &mut self.block[place * self.capacity..][columns(place)];
            design.gram_entries(self.members[place] as usize, &self.members[columns(place)], entries);
        }
        (0..size).for_each(|place| self.mirror(place, columns(place)));
    }

    /// Copies part of a row to the column of the same number.
    #[inline(never)]
    fn mirror(&mut self, row: usize, columns: std::ops::Range<usize>) {
        let (capacity, cells) = (self.capacity, std::cell::Cell::from_mut(&mut self.block[..]).as_slice_of_cells());
        let targets = cells[columns.start * capacity..].chunks_exact(capacity);
        cells[row * capacity..][columns].iter().zip(targets).for_each(|(source, target)| target[row].set(source.get()));
    }

    fn reserve(&mut self, size: usize) {
        if size > self.capacity {
            // An odd number of cache lines in a row keeps a column from crowding into a few cache sets.
            let capacity = (size + size / 4).next_multiple_of(32) + 16;
            let mut block = vec![0.0; capacity * capacity];
            for (new, old) in block.chunks_mut(capacity).zip(self.block.chunks(self.capacity.max(1))) {
                new[..old.len()].copy_from_slice(old);
            }
            (self.block, self.capacity) = (block, capacity);
        }
    }

    /// Drops the penalised members that have no weight and a gradient below `floor`.
    #[inline(never)]
    pub fn dismiss_idle(&mut self, unpenalised: usize, floor: f32) {
        for place in (0..self.members.len().min(self.gradient.len())).rev() {
            if self.weights[place] == 0.0
                && self.gradient[place].abs() < floor
                && self.members[place] as usize >= unpenalised
            {
                let last = self.members.len() - 1;
                self.members.swap_remove(place);
                self.weights.swap_remove(place);
                self.block.copy_within(last * self.capacity..last * self.capacity + last + 1, place * self.capacity);
                self.block.chunks_exact_mut(self.capacity).take(last).for_each(|row| row[place] = row[last]);
            }
        }
    }

    /// Sweeps until no weight moves by more than `tolerance`, and tells whether that happened.
    ///
    /// Each sweep takes a new order: with correlated predictors a fixed one needs several times as many.
    #[inline(never)]
    pub fn descend(&mut self, products: &[f32], unpenalised: usize, penalty: Penalty, tolerance: f32) -> bool {
        let rule = |(place, &member): (usize, &u32)| {
            let Penalty { l1, l2 } = if (member as usize) < unpenalised { Penalty::lasso(0.0) } else { penalty };
            let curvature = self.block[place * self.capacity + place] + l2;
            let rate = if curvature > 0.0 { OVER_RELAXATION / curvature } else { 0.0 };
            UpdateRule { keep: 1.0 - rate * l2, rate, threshold: rate * l1 }
        };
        let rules: Vec<UpdateRule> = self.members.iter().enumerate().map(rule).collect();
        self.refresh_gradient(products);
        let (mut random, mut order) = (SplitMix64::seed_from_u64(0), Vec::new());
        (0..MAX_SWEEPS).any(|sweep| {
            let is_complete = sweep % 3 == 0;
            if is_complete {
                self.list_moving(&rules, &mut order);
            }
            shuffle(&mut order, &mut random);
            self.sweep(&order, &rules) <= tolerance && (is_complete || !self.has_waiting(&rules, tolerance))
        })
    }

    /// Starts from the block and not from the design, whose own gradient may be rough.
    fn refresh_gradient(&mut self, products: &[f32]) {
        self.gradient.clear();
        self.gradient.extend(self.members.iter().map(|&member| products[member as usize]));
        self.gradient.resize(self.members.len().next_multiple_of(LANES), 0.0);
        for (first, weights) in (0..).step_by(4).zip(self.weights.chunks(4)) {
            let rows = std::array::from_fn(|at| &self.block[(first + at.min(weights.len() - 1)) * self.capacity..]);
            let factors = std::array::from_fn(|at| *weights.get(at).unwrap_or(&0.0));
            widest!(simd => subtract_rows(simd, &mut self.gradient, factors, rows));
        }
    }

    /// The members that have a weight or would gain one, some twice so that they come in fours.
    fn list_moving(&self, rules: &[UpdateRule], order: &mut Vec<u32>) {
        order.resize(rules.len() + 1, 0);
        let mut count = 0;
        for (place, ((rule, &weight), gradient)) in (0..).zip(rules.iter().zip(&self.weights).zip(&self.gradient)) {
            order[count] = place;
            count += usize::from((weight != 0.0) | ((rule.rate * gradient).abs() > rule.threshold));
        }
        order.truncate(count);
        (0..count.next_multiple_of(4) - count).for_each(|at| order.push(order[at]));
    }

    /// Whether a member without weight would gain more than `tolerance`.
    fn has_waiting(&self, rules: &[UpdateRule], tolerance: f32) -> bool {
        let mut members = rules.iter().zip(&self.weights).zip(&self.gradient);
        members.any(|((rule, &weight), gradient)| {
            weight == 0.0 && (rule.rate * gradient).abs() > rule.threshold + tolerance
        })
    }

    /// Steps four members in turn, then updates the whole gradient for all four in one pass. Returns the largest
    /// change. Single numbers are held as vectors, whose minimum and maximum need no branch on any platform.
    #[inline(never)]
    fn sweep(&mut self, order: &[u32], rules: &[UpdateRule]) -> f32 {
        widest!(simd => self.sweep_with(simd, order, rules))
    }

    #[inline(always)]
    fn sweep_with<S: Simd>(&mut self, simd: S, order: &[u32], rules: &[UpdateRule]) -> f32 {
        let mut largest = f32x4::ZERO;
        let width = self.gradient.len();
        for four in order.as_chunks::<4>().0 {
            let [a, b, c, d] = four.map(|place| place as usize);
            let row = |place: usize| &self.block[place * self.capacity..][..width];
            let rows = [row(a), row(b), row(c), row(d)];
            let mut changes = [f32x4::ZERO; 4];
            for (turn, place) in [a, b, c, d].into_iter().enumerate() {
                let mut gradient = f32x4::splat(self.gradient[place]);
                for earlier in 0..turn {
                    gradient -= changes[earlier] * f32x4::splat(rows[earlier][place]);
                }
                let (rule, weight) = (&rules[place], f32x4::splat(self.weights[place]));
                let (target, threshold) = (weight * rule.keep + gradient * rule.rate, f32x4::splat(rule.threshold));
                let updated = target - target.fast_max(-threshold).fast_min(threshold);
                self.weights[place] = updated.to_array()[0];
                changes[turn] = updated - weight;
                largest = largest.fast_max(changes[turn].abs());
            }
            subtract_rows(simd, &mut self.gradient, changes.map(|change| change.to_array()[0]), rows);
        }
        largest.to_array()[0]
    }
}

/// One draw serves four swaps: the order need only differ from sweep to sweep, not be uniform.
#[inline(never)]
fn shuffle(order: &mut [u32], random: &mut SplitMix64) {
    let count = order.len() as u64;
    for first in (0..order.len()).step_by(4) {
        let draw = random.next_u64();
        for part in 0..4 {
            order.swap(first + part, (((draw >> (16 * part) & 0xFFFF) * count) >> 16) as usize);
        }
    }
}

#[inline(always)]
fn subtract_rows<S: Simd>(simd: S, gradient: &mut [f32], factors: [f32; 4], rows: [&[f32]; 4]) {
    let gradient = gradient.as_chunks_mut::<LANES>().0;
    let [a, b, c, d] = rows.map(|row| &row.as_chunks::<LANES>().0[..gradient.len()]);
    for (at, values) in gradient.iter_mut().enumerate() {
        let first = f32x8::load_array_ref(simd, &a[at]) * factors[0] + f32x8::load_array_ref(simd, &b[at]) * factors[1];
        let second =
            f32x8::load_array_ref(simd, &c[at]) * factors[2] + f32x8::load_array_ref(simd, &d[at]) * factors[3];
        (f32x8::load_array_ref(simd, values) - (first + second)).store_array(values);
    }
}
