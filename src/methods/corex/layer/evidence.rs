//! A factor's inputs added up: its new posterior, and the total correlation that it explains.
//!
//! Everything is relative to the first state. That cancels out of all results, saves a third of the work, and keeps
//! sums small enough for 32 bits.

use fearless_simd::{f32x8, prelude::*};

use super::{
    STATES,
    inputs::Inputs,
    marginals::{Odds, Quadratics},
    mixture::LogPrior,
    posterior::{Posterior, Summary},
    structure::Links,
};
use crate::numeric::simd::widest;

const LINKS_AT_ONCE: usize = 16;

pub struct StateOdds<'a> {
    inputs: &'a Inputs,
    prior: LogPrior,
    /// For the second and the third state, the weighted log-likelihood of each sample, less a constant.
    sums: Vec<[[f32; 8]; 2]>,
    constants: [f32; 2],
    /// The weighted log-likelihood of all samples with each input on its own.
    mixture: f64,
    is_empty: bool,
}

impl<'a> StateOdds<'a> {
    pub fn new(inputs: &'a Inputs, prior: [f32; STATES]) -> Self {
        let sums = vec![[[0.0; 8]; 2]; inputs.samples.div_ceil(8)];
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
        let [[_, one, one_square], [_, other, other_square]] = odds.map(|terms| terms.map(|term| alpha * term));
        let eights = self.inputs.eights(input);
        widest!(simd => {
            for ([one_sum, other_sum], x) in self.sums.iter_mut().zip(eights) {
                let x = f32x8::load_array_ref(simd, x);
                (f32x8::load_array_ref(simd, one_sum) + (x * one_square + one) * x).store_array(one_sum);
                (f32x8::load_array_ref(simd, other_sum) + (x * other_square + other) * x).store_array(other_sum);
            }
        });
        self.constants = [0, 1].map(|state| self.constants[state] + alpha * odds[state][0]);
        // A missing value is stored as zero, so it has added the constant alone.
        for sample in self.inputs.gaps[input].iter().map(|&sample| sample as usize) {
            for (sum, terms) in self.sums[sample / 8].iter_mut().zip(odds) {
                sum[sample % 8] -= alpha * terms[0];
            }
        }
        self.is_empty = false;
        self.mixture += f64::from(alpha) * self.prior.mixture(self.inputs, input, odds);
    }

    /// For each sample, the logarithms of its unnormalised posterior.
    pub fn log_odds(&self) -> Vec<[f32; STATES]> {
        let [first, second, third] = self.prior.0;
        let of_sample = |sample: usize| {
            let [one, other] = self.sums[sample / 8].map(|sum| sum[sample % 8]);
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
