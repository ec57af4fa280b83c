//! A factor's inputs added up: its new posterior, and the total correlation that it explains.
//!
//! Everything is relative to the first state. That cancels out of all results, saves a third of the work, and keeps
//! sums small enough for 32 bits.

use std::f32::consts::LOG2_E;

use wide::f32x4;

use super::{
    STATES,
    inputs::Inputs,
    lanes::{exp2, ln, splat},
    marginals::Odds,
    posterior::{Posterior, Summary},
    structure::Links,
};

pub struct Evidence<'a> {
    inputs: &'a Inputs,
    prior: LogPrior,
    /// For the second and the third state, the weighted log-likelihood of each sample.
    sums: Vec<[f32x4; 2]>,
    /// The weighted log-likelihood of all samples with each input on its own.
    mixture: f64,
}

#[derive(Clone, Copy)]
pub struct LogPrior([f32; STATES]);

impl<'a> Evidence<'a> {
    pub fn new(inputs: &'a Inputs, prior: [f32; STATES]) -> Self {
        let sums = vec![[f32x4::ZERO; 2]; inputs.samples.div_ceil(4)];
        Self { inputs, prior: LogPrior::new(prior), sums, mixture: 0.0 }
    }

    /// With marginals estimated from the last posterior.
    pub fn gather(inputs: &'a Inputs, summary: &Summary, links: &Links) -> Self {
        let mut evidence = Self::new(inputs, summary.prior);
        links.iter().for_each(|(input, alpha)| evidence.add(input, alpha, &summary.marginals(inputs, input).odds()));
        evidence
    }

    #[inline(never)]
    pub fn add(&mut self, input: usize, alpha: f32, odds: &Odds) {
        let weighted = odds.map(|terms| terms.map(|term| splat(alpha * term)));
        for (sums, &x) in self.sums.iter_mut().zip(self.inputs.fours(input)) {
            let x = f32x4::from_array(x);
            *sums = [sums[0] + evaluate(&weighted[0], x), sums[1] + evaluate(&weighted[1], x)];
        }
        // A missing value is stored as zero, so it has added the constant alone.
        for sample in self.inputs.gaps[input].iter().map(|&sample| sample as usize) {
            for (sum, terms) in self.sums[sample / 4].iter_mut().zip(odds) {
                sum.as_mut_array()[sample % 4] -= alpha * terms[0];
            }
        }
        self.mixture += f64::from(alpha) * self.prior.mixture(self.inputs, input, odds);
    }

    /// For each sample, the logarithms of its unnormalised posterior.
    pub fn log_odds(&self) -> Vec<[f32; STATES]> {
        let [first, second, third] = self.prior.0;
        let of_sample = |sample: usize| {
            let [one, other] = self.sums[sample / 4].map(|sum| sum.as_array()[sample % 4]);
            [first, second + one, third + other]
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
        (posterior, (joint - self.mixture) / self.inputs.samples as f64)
    }
}

impl LogPrior {
    pub fn new(prior: [f32; STATES]) -> Self {
        Self(prior.map(|share| libm::logf(share).max(-1e30)))
    }

    /// The sum over an input's observed samples of `ln sum_state prior * likelihood`.
    #[inline(never)]
    pub fn mixture(&self, inputs: &Inputs, input: usize, odds: &Odds) -> f64 {
        let terms = |state: usize| {
            let [constant, linear, square] = odds[state - 1];
            [constant + (self.0[state] - self.0[0]), linear, square].map(|term| splat(term * LOG2_E))
        };
        let terms = [terms(1), terms(2)];
        let (fours, observed) = (inputs.fours(input), f64::from(inputs.profiles[input].count));
        let mut total = observed * f64::from(self.0[0]);
        // Each factor of the product is at most 3, so one logarithm serves 64 of them.
        total += fours.chunks(64).map(|fours| log_sum(&terms, fours)).sum::<f64>();
        let zeros = 4.0 * fours.len() as f64 - observed;
        if zeros > 0.0 { total - zeros / 4.0 * log_sum(&terms, &[[0.0; 4]]) } else { total }
    }
}

#[inline(always)]
fn evaluate([constant, linear, square]: &[f32x4; 3], x: f32x4) -> f32x4 {
    (*square * x + *linear) * x + *constant
}

/// The sum of `ln(1 + 2^one(x) + 2^other(x))` over the values.
#[inline(always)]
fn log_sum([one, other]: &[[f32x4; 3]; 2], fours: &[[f32; 4]]) -> f64 {
    let (mut peaks, mut product) = (f32x4::ZERO, f32x4::ONE);
    for &x in fours {
        let (one, other) = (evaluate(one, f32x4::from_array(x)), evaluate(other, f32x4::from_array(x)));
        let (higher, lower) = (one.fast_max(other), one.fast_min(other));
        let peak = higher.fast_max(f32x4::ZERO);
        peaks += peak;
        product *= exp2(lower - peak) + exp2(-higher.abs()) + 1.0;
    }
    let sum = |lanes: f32x4| lanes.to_array().into_iter().map(f64::from).sum::<f64>();
    sum(peaks) * std::f64::consts::LN_2 + sum(ln(product))
}
