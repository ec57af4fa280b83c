//! The samples in which an input alone predicts a factor's state, as bit sets.
//!
//! One state is likelier than another between, or outside, the two roots of a quadratic. With the input's values in
//! order, that set of samples is the difference of two prefixes. Samples are taken in batches of up to 512, so sets
//! have a fixed size and time grows in step with the number of samples.

use fearless_simd::{f32x4, f32x16, prelude::*, u64x8};

use super::{STATES, inputs::Inputs, marginals::Quadratics};
use crate::numeric::simd::{LANES, larger, smaller, widest};

const BATCH: usize = 512;
/// The pairs of states. Factors with two states have the first only.
pub const PAIRS: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];

/// Some samples of one batch.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Set([u64; 8]);

impl Set {
    fn insert(&mut self, sample: usize) {
        self.0[sample / 64] |= 1 << (sample % 64);
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        u64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn remove_all<S: Simd>(&mut self, simd: S, others: &Self) {
        (self.load(simd) & !others.load(simd)).store_array(&mut self.0);
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

/// For each batch, the samples in each of a factor's states.
pub fn label_sets(labels: &[usize]) -> Vec<[Set; STATES]> {
    let sets = |labels: &[usize]| {
        let mut sets = [Set::default(); STATES];
        labels.iter().enumerate().for_each(|(sample, &state)| sets[state].insert(sample));
        sets
    };
    labels.chunks(BATCH).map(sets).collect()
}

/// Where the likelier of two states changes, with a lane for each of sixteen factors.
#[derive(Clone, Copy, Default)]
pub struct Contest {
    roots: [[f32; LANES]; 2],
    /// A bit for each factor: whether the first state wins outside the roots.
    first_wins_outside: u64,
}

impl Contest {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, first: &Quadratics<f32x16<S>>, second: &Quadratics<f32x16<S>>) -> Self {
        let (a, b, c) = (first.square - second.square, first.linear - second.linear, first.constant - second.constant);
        let (discriminant, zero) = (b * b - a * 4.0 * c, f32x16::splat(simd, 0.0));
        let crosses = discriminant.simd_gt(zero);
        // This form does not cancel, and puts one root at infinity when the variances are equal.
        let pivot = (b + discriminant.abs().sqrt().copysign(b)) * -0.5;
        let roots = [crosses.select(pivot / a, zero).to_array(), crosses.select(c / pivot, zero).to_array()];
        Self { roots, first_wins_outside: (a + crosses.select(zero, c)).simd_ge(zero).to_bitmask() }
    }
}

/// One batch of an input's observed values in rising order, with a grid that finds a value's rank in a step or two.
pub struct Sorted {
    samples: Vec<u16>,
    /// Ends with four infinities.
    values: Vec<f32>,
    /// For each cell of the grid, how many values lie in the cells below it.
    below: Vec<u16>,
    origin: f32,
    cells_per_unit: f32,
}

/// For each input, its batches.
pub struct SortedInputs(pub Vec<Vec<Sorted>>);

impl SortedInputs {
    pub fn new(inputs: &Inputs) -> Self {
        Self((0..inputs.count()).map(|input| inputs.values(input).chunks(BATCH).map(Sorted::new).collect()).collect())
    }
}

impl Sorted {
    fn new(batch: &[f32]) -> Self {
        let mut pairs: Vec<(f32, u16)> = batch.iter().copied().zip(0..).filter(|(value, _)| !value.is_nan()).collect();
        pairs.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
        let (mut values, samples): (Vec<f32>, Vec<u16>) = pairs.into_iter().unzip();
        let [low, high] = [values.first(), values.last()].map(|end| end.copied().unwrap_or(0.0));
        let cells = 2 * values.len() + 1;
        let cells_per_unit = cells as f32 / (high - low).max(0.01);
        values.extend([f32::INFINITY; 4]);
        values.shrink_to_fit();
        // An empty cell at each end takes the roots that lie beyond all values.
        let origin = low - 1.0 / cells_per_unit;
        let mut sorted = Self { samples, values, below: vec![0; cells + 4], origin, cells_per_unit };
        for first in (0..sorted.samples.len()).step_by(LANES) {
            let values = std::array::from_fn(|lane| *sorted.values.get(first + lane).unwrap_or(&0.0));
            let cells = widest!(simd => sorted.cells(simd, &values));
            cells.iter().take(sorted.samples.len() - first).for_each(|&cell| sorted.below[cell as usize + 1] += 1);
        }
        (1..cells + 4).for_each(|cell| sorted.below[cell] += sorted.below[cell - 1]);
        sorted
    }

    #[inline(always)]
    fn cells<S: Simd>(&self, simd: S, values: &[f32; LANES]) -> [u32; LANES] {
        // Adding 2^23 leaves the nearest whole number in the lowest bits.
        const ROUNDER: f32 = 8_388_608.0;
        let place = (f32x16::load_array_ref(simd, values) - self.origin) * self.cells_per_unit;
        let (first, last) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, (self.below.len() - 2) as f32));
        ((smaller(last, larger(first, place)) + ROUNDER).to_bits() & 0xFFFF).to_array()
    }

    /// How many values are below each root.
    #[inline(always)]
    fn ranks<S: Simd>(&self, simd: S, roots: &[f32; LANES]) -> [u16; LANES] {
        let mut ranks = [0; LANES];
        for ((found, cell), &root) in ranks.iter_mut().zip(self.cells(simd, roots)).zip(roots) {
            let (mut rank, mut passed) = (usize::from(self.below[cell as usize]), 4);
            while passed == 4 {
                let next = f32x4::from_slice(simd, &self.values[rank..rank + 4]);
                passed = next.simd_lt(root).to_bitmask().trailing_ones() as usize;
                rank += passed;
            }
            *found = rank as u16;
        }
        ranks
    }
}

/// Buffers for [`Self::find`].
pub struct HitFinder {
    /// Each sample on its own.
    singles: Vec<Set>,
    /// For each rank, the samples below it.
    prefixes: Vec<Set>,
}

impl HitFinder {
    pub fn new() -> Self {
        let mut singles = vec![Set::default(); BATCH];
        singles.iter_mut().enumerate().for_each(|(sample, set)| set.insert(sample));
        Self { singles, prefixes: vec![Set::default(); BATCH + 1] }
    }

    /// Writes each factor's hits in one batch to `hits`, and returns the batch's observed samples. For each sixteen
    /// factors, `contests` has one for each pair of their states.
    #[inline(never)]
    pub fn find(&mut self, sorted: &Sorted, contests: &[Contest], labels: &[[Set; STATES]], hits: &mut [Set]) -> Set {
        let pairs = contests.len() / labels.len().div_ceil(LANES);
        widest!(simd => {
            let mut observed = u64x8::splat(simd, 0);
            for (prefix, &sample) in self.prefixes[1..].iter_mut().zip(&sorted.samples) {
                observed |= self.singles[usize::from(sample)].load(simd);
                observed.store_array(&mut prefix.0);
            }
            for ((contests, labels), hits) in contests.chunks(pairs).zip(labels.chunks(LANES)).zip(hits.chunks_mut(LANES)) {
                hits.fill(Set(observed.to_array()));
                for (Contest { roots, first_wins_outside }, states) in contests.iter().zip(PAIRS) {
                    let (starts, ends) = (sorted.ranks(simd, &roots[0]), sorted.ranks(simd, &roots[1]));
                    for (lane, (labels, hits)) in labels.iter().zip(&mut *hits).enumerate().take(LANES) {
                        let [start, end] = [&self.prefixes[usize::from(starts[lane])], &self.prefixes[usize::from(ends[lane])]];
                        let inside = start.load(simd) ^ end.load(simd);
                        let loses_outside = (first_wins_outside >> lane & 1) as usize;
                        let missed_outside = labels[states[loses_outside]].load(simd) & !inside;
                        let missed_inside = labels[states[1 - loses_outside]].load(simd) & inside;
                        (hits.load(simd) & !(missed_outside | missed_inside)).store_array(&mut hits.0);
                    }
                }
            }
            Set(observed.to_array())
        })
    }
}
