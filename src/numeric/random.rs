//! Random streams that depend on the recipe alone, never on the worker that draws from them.

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sha2::{Digest, Sha256};

/// A stream of random numbers that is the same on every platform.
pub struct Random {
    generator: Xoshiro256PlusPlus,
}

impl Random {
    /// The stream for one `purpose` and one `index`, such as a task or a permutation.
    pub fn new(seed: u64, purpose: &str, index: usize) -> Self {
        let key = Sha256::new().chain_update(seed.to_le_bytes()).chain_update((index as u64).to_le_bytes());
        Self { generator: Xoshiro256PlusPlus::from_seed(key.chain_update(purpose).finalize().into()) }
    }

    /// Uniform on [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.generator.random()
    }

    /// A uniform draw between two bounds.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }

    /// Uniform on `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.generator.random_range(0..count as u32) as usize
    }

    /// An exponential draw with mean 1.
    pub fn exponential(&mut self) -> f64 {
        -libm::log(1.0 - self.uniform())
    }

    /// Standard normal, by Box and Muller.
    pub fn normal(&mut self) -> f64 {
        (2.0 * self.exponential()).sqrt() * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.generator);
    }

    /// Shuffles the items within each block of positions.
    pub fn shuffle_within<T: Copy>(&mut self, items: &mut [T], blocks: &[Vec<usize>]) {
        for block in blocks {
            let mut shuffled: Vec<T> = block.iter().map(|&at| items[at]).collect();
            self.shuffle(&mut shuffled);
            block.iter().zip(shuffled).for_each(|(&at, item)| items[at] = item);
        }
    }

    /// The numbers below `count`, in a random order.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        self.shuffle(&mut order);
        order
    }

    /// Up to `count` distinct values of `0..total`, in rising order.
    pub fn subset(&mut self, total: usize, count: usize) -> Vec<usize> {
        let mut chosen = rand::seq::index::sample(&mut self.generator, total, count.min(total)).into_vec();
        chosen.sort_unstable();
        chosen
    }

    /// Splits `0..count` into folds of near-equal size.
    pub(crate) fn folds(&mut self, count: usize, folds: usize) -> Vec<Fold> {
        let place = self.permutation(count);
        let fold = |fold: usize| {
            let (training, held_out) = (0..count).partition(|&sample| place[sample] % folds != fold);
            Fold { training, held_out }
        };
        (0..folds).map(fold).collect()
    }
}

/// One division of the samples in a cross-validation.
pub struct Fold {
    pub training: Vec<usize>,
    pub held_out: Vec<usize>,
}
