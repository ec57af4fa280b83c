//! The samples in which an input alone predicts a factor's state, as bit sets.
//!
//! One state is likelier than another between, or outside, the two roots of a quadratic. With the input's values in
//! order, that set of samples is the difference of two prefixes. Samples are taken in batches of up to 512, so sets
//! have a fixed size and time grows in step with the number of samples.

use bytemuck::cast;
use wide::{f32x4, u32x4, u64x2};

use super::{STATES, inputs::Inputs, lanes::splat, marginals::Quadratics};

const BATCH: usize = 512;
/// The pairs of states, in the order of the lanes of a [`Contest`]. Factors with two states have the first only.
const PAIRS: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];

/// Some samples of one batch.
#[derive(Clone, Copy, Default)]
pub struct Set([u64x2; 4]);

impl Set {
    #[inline(always)]
    fn of_one(sample: usize) -> Self {
        let mut words = [0u64; 8];
        words[sample / 64] = 1 << (sample % 64);
        Self(cast(words))
    }

    #[inline(always)]
    fn combine(self, other: Self, operation: impl Fn(u64x2, u64x2) -> u64x2) -> Self {
        let (Self([a, b, c, d]), Self([e, f, g, h])) = (self, other);
        Self([operation(a, e), operation(b, f), operation(c, g), operation(d, h)])
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        self.combine(other, |bits, other| bits & !other)
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        self.combine(other, |bits, other| bits | other)
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        cast::<_, [u64; 8]>(self.0).iter().map(|word| word.count_ones()).sum()
    }
}

/// For each batch, the samples in each of a factor's states.
pub fn label_sets(labels: &[usize]) -> Vec<[Set; STATES]> {
    let sets = |labels: &[usize]| {
        let mut sets = [Set::default(); STATES];
        labels.iter().enumerate().for_each(|(sample, &state)| sets[state] = sets[state].with(Set::of_one(sample)));
        sets
    };
    labels.chunks(BATCH).map(sets).collect()
}

/// Where the likelier state changes, with a lane for each pair of states.
#[derive(Clone, Copy)]
pub struct Contest {
    roots: [f32x4; 2],
    /// A bit for each pair: whether its first state wins outside the roots.
    first_wins_outside: u32,
}

impl Contest {
    #[inline(always)]
    pub fn new(marginals: &Quadratics) -> Self {
        let difference = |term: f32x4| {
            let [a, b, c, _] = term.to_array();
            f32x4::from_array([a, b, a, a]) - f32x4::from_array([b, c, c, b])
        };
        let (a, b, c) = (difference(marginals.square), difference(marginals.linear), difference(marginals.constant));
        let discriminant = b * b - 4.0 * a * c;
        let crosses = discriminant.simd_gt(splat(0.0));
        // This form does not cancel, and puts one root at infinity when the variances are equal.
        let pivot = -0.5 * (b + discriminant.abs().sqrt().copysign(b));
        let (one, other) = ((pivot / a) & crosses, (c / pivot) & crosses);
        let outside = a + (c & !crosses);
        Self { roots: [one, other], first_wins_outside: outside.simd_ge(splat(0.0)).to_bitmask() }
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
        let mut pairs: Vec<(f32, u16)> = batch.iter().copied().zip(0..).filter(|pair| !pair.0.is_nan()).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut values, samples): (Vec<f32>, Vec<u16>) = pairs.into_iter().unzip();
        let [low, high] = [values.first(), values.last()].map(|end| end.copied().unwrap_or(0.0));
        let cells = 2 * values.len() + 1;
        let cells_per_unit = cells as f32 / (high - low).max(0.01);
        values.extend([f32::INFINITY; 4]);
        values.shrink_to_fit();
        // An empty cell at each end takes the roots that lie beyond all values.
        let origin = low - 1.0 / cells_per_unit;
        let mut sorted = Self { samples, values, below: vec![0; cells + 4], origin, cells_per_unit };
        for rank in 0..sorted.samples.len() {
            let cell = sorted.cells(splat(sorted.values[rank]))[0] as usize;
            sorted.below[cell + 1] += 1;
        }
        (1..cells + 4).for_each(|cell| sorted.below[cell] += sorted.below[cell - 1]);
        sorted
    }

    #[inline(always)]
    fn cells(&self, values: f32x4) -> [u32; 4] {
        const ROUNDER: f32 = 8_388_608.0;
        let place = (values - self.origin) * self.cells_per_unit;
        let rounded = place.fast_max(splat(0.0)).fast_min(splat((self.below.len() - 2) as f32)) + ROUNDER;
        (cast::<_, u32x4>(rounded) & u32x4::splat(0xFFFF)).to_array()
    }

    /// How many values are below each of the first three lanes.
    #[inline(always)]
    fn ranks(&self, roots: f32x4) -> [u16; 3] {
        let (cells, roots) = (self.cells(roots), roots.to_array());
        let rank = |lane: usize| {
            let mut rank = usize::from(self.below[cells[lane] as usize]);
            loop {
                let next = f32x4::from_array(*self.values[rank..].first_chunk().expect("infinities end the search"));
                let passed = next.simd_lt(splat(roots[lane])).to_bitmask().trailing_ones() as usize;
                rank += passed;
                if passed < 4 {
                    return rank as u16;
                }
            }
        };
        [rank(0), rank(1), rank(2)]
    }
}

/// Buffers for [`Self::find`].
pub struct HitFinder {
    pairs: usize,
    singles: Vec<Set>,
    prefixes: Vec<Set>,
    ranks: Vec<[[u16; 3]; 2]>,
}

impl HitFinder {
    pub fn new(states: usize) -> Self {
        let (singles, prefixes) = ((0..BATCH).map(Set::of_one).collect(), vec![Set::default(); BATCH + 1]);
        Self { pairs: states * (states - 1) / 2, singles, prefixes, ranks: Vec::new() }
    }

    /// Appends each factor's hits in one batch to `hits`, and returns the batch's observed samples.
    #[inline(never)]
    pub fn find(
        &mut self,
        sorted: &Sorted,
        contests: &[Contest],
        labels: &[[Set; STATES]],
        hits: &mut Vec<Set>,
    ) -> Set {
        let mut observed = Set::default();
        for (prefix, &sample) in self.prefixes[1..].iter_mut().zip(&sorted.samples) {
            observed = observed.with(self.singles[usize::from(sample)]);
            *prefix = observed;
        }
        self.ranks.clear();
        self.ranks
            .extend(contests.iter().map(|contest| [sorted.ranks(contest.roots[0]), sorted.ranks(contest.roots[1])]));
        hits.extend(contests.iter().zip(&self.ranks).zip(labels).map(|((contest, ranks), labels)| {
            let mut hits = observed;
            for (pair, states) in PAIRS.iter().enumerate().take(self.pairs) {
                let prefix = |root: usize| self.prefixes[usize::from(ranks[root][pair])];
                let inside = prefix(0).combine(prefix(1), |one, other| one ^ other);
                let loses_outside = (contest.first_wins_outside >> pair & 1) as usize;
                hits = hits.without(labels[states[loses_outside]].without(inside));
                hits = hits.without(labels[states[1 - loses_outside]].combine(inside, |bits, inside| bits & inside));
            }
            hits
        }));
        observed
    }
}
