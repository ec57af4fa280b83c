//! How well a subnetwork's activity tells two classes apart.

use wide::f32x4;

use crate::numeric::random::Random;

/// Enough for any number of samples that fits in memory.
const MAX_BINS: usize = 32;

/// Scores activities whose first `cases` values belong to the cases.
pub struct Scorer {
    cases: usize,
    bin_count: usize,
    /// `k ln k` for each count.
    terms: Vec<f64>,
    activity: Vec<f32>,
    bins: Vec<i32>,
    /// Once the classes are shuffled, the samples of the smaller one.
    shuffled: Vec<usize>,
}

impl Scorer {
    pub fn new(samples: usize, cases: usize) -> Self {
        let terms = (0..=samples).map(|count| count as f64 * libm::log(count.max(1) as f64)).collect();
        let (bin_count, padded) = (samples.ilog2() as usize + 1, samples.next_multiple_of(8));
        Self { cases, bin_count, terms, activity: vec![0.0; padded], bins: vec![0; padded], shuffled: Vec::new() }
    }

    pub fn shuffle_classes(&mut self, blocks: &[Vec<usize>], random: &mut Random) {
        let mut order: Vec<usize> = (0..self.samples()).collect();
        random.shuffle_within(&mut order, blocks);
        let (cases, controls) = order.split_at(self.cases);
        self.shuffled = if cases.len() < controls.len() { cases } else { controls }.to_vec();
    }

    fn samples(&self) -> usize {
        self.terms.len() - 1
    }

    /// The mutual information of class and binned activity `sum + added`, less its bias.
    ///
    /// The bins follow the range, so the usual division by the root of the number of genes changes nothing.
    #[inline(never)]
    pub fn score(&mut self, sum: &[f32], added: &[f32]) -> f64 {
        self.bin(sum, added);
        if !self.shuffled.is_empty() {
            let (totals, mut smaller) = (histogram(&self.bins[..self.samples()]), [0; MAX_BINS]);
            self.shuffled.iter().for_each(|&sample| smaller[self.bins[sample] as usize % MAX_BINS] += 1);
            return self.information(&smaller, &std::array::from_fn(|bin| totals[bin] - smaller[bin]));
        }
        let (cases, controls) = self.bins[..self.samples()].split_at(self.cases);
        self.information(&histogram(cases), &histogram(controls))
    }

    /// Whether none of so many shuffles of the classes scores as high as this activity does.
    pub fn beats_shuffles(&mut self, activity: &[f32], shuffles: usize, random: &mut Random) -> bool {
        let observed = self.score(activity, &vec![0.0; activity.len()]);
        let mut bins = self.bins[..self.samples()].to_vec();
        let (totals, smaller) = (histogram(&bins), self.cases.min(bins.len() - self.cases));
        (0..shuffles).all(|_| {
            let drawn = draw(&mut bins, smaller, random);
            // Equal scores can differ in their last bits.
            self.information(&drawn, &std::array::from_fn(|bin| totals[bin] - drawn[bin])) < observed - 1e-12
        })
    }

    fn bin(&mut self, sum: &[f32], added: &[f32]) {
        let samples = self.samples();
        self.activity.iter_mut().zip(sum.iter().zip(added)).for_each(|(activity, (a, b))| *activity = a + b);
        let first = self.activity[0];
        self.activity[samples..].fill(first);
        let (mut lows, mut highs) = ([f32x4::splat(first); 2], [f32x4::splat(first); 2]);
        for &eight in self.activity.as_chunks::<8>().0 {
            let [a, b]: [f32x4; 2] = bytemuck::cast(eight);
            (lows, highs) = ([lows[0].fast_min(a), lows[1].fast_min(b)], [highs[0].fast_max(a), highs[1].fast_max(b)]);
        }
        let low = lows[0].fast_min(lows[1]).to_array().into_iter().fold(first, f32::min);
        let high = highs[0].fast_max(highs[1]).to_array().into_iter().fold(first, f32::max);
        let margin = (high - low) / (2 * (samples - 1)) as f32;
        let rate = if high - low > 1e-6 { self.bin_count as f32 / (high - low + 2.0 * margin) } else { 0.0 };
        for (bins, &values) in self.bins.as_chunks_mut::<4>().0.iter_mut().zip(self.activity.as_chunks::<4>().0) {
            *bins = ((f32x4::from(values) - low + margin) * rate).fast_trunc_int().to_array();
        }
    }

    fn information(&self, first: &[u32; MAX_BINS], second: &[u32; MAX_BINS]) -> f64 {
        let term = |count: u32| self.terms[count as usize];
        let samples = self.samples();
        let cells: f64 =
            first.iter().zip(second).take(self.bin_count).map(|(&a, &b)| term(a) + term(b) - term(a + b)).sum();
        let classes = self.terms[samples] - self.terms[self.cases] - self.terms[samples - self.cases];
        ((cells + classes - (self.bin_count - 1) as f64 / 2.0) / samples as f64).max(0.0)
    }
}

/// Four tallies, because a run of equal bins would otherwise wait on one counter.
#[inline(never)]
fn histogram(bins: &[i32]) -> [u32; MAX_BINS] {
    let mut counts = [[0_u32; MAX_BINS]; 4];
    let (fours, rest) = bins.as_chunks::<4>();
    let mut count = |some: &[i32]| {
        for (counts, &bin) in counts.iter_mut().zip(some) {
            counts[bin as usize % MAX_BINS] = counts[bin as usize % MAX_BINS].wrapping_add(1);
        }
    };
    fours.iter().for_each(|four| count(four));
    count(rest);
    std::array::from_fn(|bin| counts.iter().fold(0, |sum: u32, counts| sum.wrapping_add(counts[bin])))
}

/// The histogram of `count` bins drawn without replacement.
#[inline(never)]
fn draw(bins: &mut [i32], count: usize, random: &mut Random) -> [u32; MAX_BINS] {
    let mut counts = [0; MAX_BINS];
    for at in 0..count {
        bins.swap(at, at + random.below(bins.len() - at));
        counts[bins[at] as usize % MAX_BINS] += 1;
    }
    counts
}
