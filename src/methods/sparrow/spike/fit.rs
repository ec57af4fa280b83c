//! Restarts on their way to an optimum, by either route.

use super::{EXACT_FIT, Odds, Optimum, Target, Term};

/// One restart. Its residual is padded with zeros to suit the route.
pub struct SpikeFit<'a, T> {
    /// Its target's place in the batch.
    id: usize,
    pub target: Target<'a>,
    pub terms: Vec<Term>,
    pub residual: Vec<T>,
    pub noise: f64,
    bound: f64,
    /// How far the bound moved in the last sweep.
    moved: f64,
    pub variance: f64,
}

/// What a sweep adds up over the regulators.
#[derive(Clone, Copy, Default)]
pub struct SweepTotals {
    /// The inclusion probabilities.
    pub included: f64,
    /// The variance that comes from doubt about inclusion.
    pub spread: f64,
    pub entropy: f64,
}

impl<'a, T: Copy + Into<f64>> SpikeFit<'a, T> {
    /// Starts with no regulator included, so the residual is the scaled target.
    pub fn new(id: usize, target: Target<'a>, regulators: usize, residual: Vec<T>) -> Self {
        let terms = vec![Term::default(); regulators];
        Self { id, target, terms, residual, noise: 1.0, bound: f64::NEG_INFINITY, moved: f64::INFINITY, variance: 0.0 }
    }

    /// The odds for its next sweep.
    pub fn odds(&self) -> Odds {
        Odds::new(self.noise, self.target.values.len(), self.target.penalty)
    }

    /// Renews the noise and the bound, once a sweep has renewed the terms and the residual.
    pub fn end_sweep(&mut self, SweepTotals { included, spread, entropy }: SweepTotals) {
        let (odds, samples) = (self.odds(), self.target.values.len());
        let squares: f64 = self.residual.iter().map(|&value| value.into() * value.into()).sum();
        self.variance = odds.variance;
        self.noise = squares / samples as f64 + spread + included * self.variance;
        let bound = odds.bound(self.noise, samples, entropy, included);
        (self.moved, self.bound) = ((bound - self.bound).abs(), bound);
    }

    fn is_settled(&self, tolerance: f64) -> bool {
        self.moved <= tolerance || self.noise < EXACT_FIT || !self.bound.is_finite()
    }

    fn into_optimum(self) -> Optimum {
        let residual = self.residual[..self.target.values.len()].iter().map(|&value| value.into()).collect();
        Optimum { terms: self.terms, residual, variance: self.variance, noise: self.noise, bound: self.bound }
    }
}

/// Sweeps until each fit's bound moves by at most `tolerance`, and gives the optima of each of the `targets`.
/// `sweep` is given the fits that go on, and how many sweeps they have had.
pub fn converge<'a, T: Copy + Into<f64>>(
    mut fits: Vec<SpikeFit<'a, T>>,
    targets: usize,
    tolerance: f64,
    max_sweeps: usize,
    mut sweep: impl FnMut(&mut [SpikeFit<'a, T>], usize),
) -> Vec<Vec<Optimum>> {
    let mut optima: Vec<Vec<Optimum>> = (0..targets).map(|_| Vec::new()).collect();
    let mut sweeps = 0;
    while !fits.is_empty() {
        sweep(&mut fits, sweeps);
        sweeps += 1;
        for fit in fits.extract_if(.., |fit| fit.is_settled(tolerance) || sweeps == max_sweeps) {
            optima[fit.id].push(fit.into_optimum());
        }
    }
    optima
}
