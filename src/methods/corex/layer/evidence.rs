//! A factor's inputs added up: its new posterior, and the total correlation that it explains.
//!
//! Everything is relative to the first state. That cancels out of all results, saves a third of the work, and keeps
//! sums small enough for 32 bits.

use wide::f32x4;

use super::{
    STATES,
    inputs::Inputs,
    lanes::splat,
    marginals::{Odds, Quadratics},
    mixture::LogPrior,
    posterior::{Posterior, Summary},
    structure::Links,
};

const LINKS_AT_ONCE: usize = 16;

pub struct StateOdds<'a> {
    inputs: &'a Inputs,
    prior: LogPrior,
    /// For the second and the third state, the weighted log-likelihood of each sample, less a constant.
    sums: Vec<[f32x4; 2]>,
    constants: [f32; 2],
    /// The weighted log-likelihood of all samples with each input on its own.
    mixture: f64,
    is_empty: bool,
}

impl<'a> StateOdds<'a> {
    pub fn new(inputs: &'a Inputs, prior: [f32; STATES]) -> Self {
        let sums = vec![[f32x4::ZERO; 2]; inputs.samples.div_ceil(4)];
        Self { inputs, prior: LogPrior::new(prior), sums, constants: [0.0; 2], mixture: 0.0, is_empty: true }
    }

    /// With marginals estimated from the last posterior.
    pub fn gather(inputs: &'a Inputs, summary: &Summary, links: &Links) -> Self {
        let mut evidence = Self::new(inputs, summary.prior);
        // In separate passes the processor can overlap one link's divisions with the next one's.
        for (linked, alphas) in links.inputs.chunks(LINKS_AT_ONCE).zip(links.alphas.chunks(LINKS_AT_ONCE)) {
            let linked = || linked.iter().map(|&input| input as usize);
            let sums: Vec<_> = linked().map(|input| summary.sums(inputs, input)).collect();
            let estimate =
                |(input, sums)| Quadratics::estimate(inputs, input, sums, &summary.weights(inputs, input)).odds();
            let odds: Vec<Odds> = linked().zip(sums).map(estimate).collect();
            linked().zip(alphas).zip(&odds).for_each(|((input, &alpha), odds)| evidence.add(input, alpha, odds));
        }
        evidence
    }

    #[inline(never)]
    pub fn add(&mut self, input: usize, alpha: f32, odds: &Odds) {
        let [[_, one, one_square], [_, other, other_square]] = odds.map(|terms| terms.map(|term| splat(alpha * term)));
        for (sums, &x) in self.sums.iter_mut().zip(self.inputs.fours(input)) {
            let x = f32x4::from_array(x);
            *sums = [sums[0] + (one_square * x + one) * x, sums[1] + (other_square * x + other) * x];
        }
        self.constants = [0, 1].map(|state| self.constants[state] + alpha * odds[state][0]);
        // A missing value is stored as zero, so it has added the constant alone.
        for sample in self.inputs.gaps[input].iter().map(|&sample| sample as usize) {
            for (sum, terms) in self.sums[sample / 4].iter_mut().zip(odds) {
                sum.as_mut_array()[sample % 4] -= alpha * terms[0];
            }
        }
        self.is_empty = false;
        self.mixture += f64::from(alpha) * self.prior.mixture(self.inputs, input, odds);
    }

    /// For each sample, the logarithms of its unnormalised posterior.
    pub fn log_odds(&self) -> Vec<[f32; STATES]> {
        let [first, second, third] = self.prior.0;
        let of_sample = |sample: usize| {
            let [one, other] = self.sums[sample / 4].map(|sum| sum.as_array()[sample % 4]);
            [first, second + (one + self.constants[0]), third + (other + self.constants[1])]
        };
        (0..self.inputs.samples).map(of_sample).collect()
    }

    /// The posterior, and the total correlation explained in nats.
    pub fn conclude(&self, states: usize) -> (Posterior, f64) {
        let mut joint = 0.0;
        let normalise = |logs: [f32; STATES]| {
            let largest = logs[0].max(logs[1]).max(logs[2]);
            let shares = logs.map(|log| if log == largest { 1.0 } else { libm::expf((log - largest).max(-40.0)) });
            let total: f32 = shares.iter().sum();
            joint += f64::from(largest) + f64::from(libm::logf(total));
            shares.map(|share| share / total)
        };
        let posterior = Posterior::new(states, self.log_odds().into_iter().map(normalise));
        (posterior, if self.is_empty { 0.0 } else { (joint - self.mixture) / self.inputs.samples as f64 })
    }
}
