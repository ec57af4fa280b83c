//! The probability of each of a factor's states in each sample.

use fearless_simd::{f32x8, prelude::*};
use serde::{Deserialize, Serialize};
use wide::f32x4;

use super::{
    STATES,
    inputs::{Inputs, Profile},
    lanes::Lanes,
    marginals::{Quadratics, Sums, Weights},
};
use crate::{
    job::wire::packed,
    numeric::{random::Random, simd::widest, vector::sum_of_eight},
};

/// Smaller probabilities are stored as zero, which makes most posteriors sparse.
const NEGLIGIBLE: f32 = 1e-7;
const FLAT: f32 = 0.03;

#[derive(Clone, Serialize, Deserialize)]
pub struct Posterior {
    pub states: usize,
    pub samples: usize,
    /// State after state, each padded to a multiple of eight samples.
    #[serde(with = "packed")]
    shares: Vec<f32>,
}

impl Posterior {
    pub fn new(states: usize, by_sample: impl ExactSizeIterator<Item = [f32; STATES]>) -> Self {
        let (samples, width) = (by_sample.len(), by_sample.len().next_multiple_of(8));
        let mut shares = vec![0.0; STATES * width];
        for (sample, of_sample) in by_sample.enumerate() {
            for (state, share) in of_sample.into_iter().enumerate() {
                shares[state * width + sample] = if share < NEGLIGIBLE { 0.0 } else { share };
            }
        }
        Self { states, samples, shares }
    }

    /// Every sample drawn from a flat Dirichlet distribution.
    pub fn random(states: usize, samples: usize, random: &mut Random) -> Self {
        let draw = |_| {
            let draws: [f64; STATES] = std::array::from_fn(|at| if at < states { random.exponential() } else { 0.0 });
            draws.map(|draw| (draw / draws.iter().sum::<f64>()) as f32)
        };
        Self::new(states, (0..samples).map(draw))
    }

    pub fn of_state(&self, state: usize) -> &[f32] {
        let width = self.shares.len() / STATES;
        &self.shares[state * width..][..width]
    }

    pub fn of_sample(&self, sample: usize) -> [f32; STATES] {
        std::array::from_fn(|state| self.of_state(state)[sample])
    }

    /// Each sample's likeliest state.
    pub fn labels(&self) -> Vec<usize> {
        (0..self.samples).map(|sample| likeliest(self.of_sample(sample))).collect()
    }

    /// Whether the factor has collapsed, and says about the same of every sample.
    pub fn is_flat(&self) -> bool {
        let is_level = |shares: &[f32]| shares.iter().all(|share| (share - shares[0]).abs() < FLAT);
        (0..STATES).all(|state| is_level(&self.of_state(state)[..self.samples]))
    }

    pub fn permuted(&self, random: &mut Random) -> Self {
        Self::new(self.states, random.permutation(self.samples).into_iter().map(|sample| self.of_sample(sample)))
    }

    /// The sums of the first four powers of the probabilities over these samples, with a lane for each state.
    fn power_sums(&self, samples: impl Iterator<Item = usize>) -> [f32x4; 4] {
        samples.fold([f32x4::ZERO; 4], |sums, sample| {
            let [a, b, c] = self.of_sample(sample);
            let share = f32x4::from_array([a, b, c, 0.0]);
            let square = share * share;
            [sums[0] + share, sums[1] + square, sums[2] + square * share, sums[3] + square * square]
        })
    }
}

/// Ties go to the lowest state.
pub fn likeliest(values: [f32; STATES]) -> usize {
    (1..STATES).fold(0, |best, state| if values[state] > values[best] { state } else { best })
}

/// A posterior with what the estimates for all inputs have in common.
pub struct Summary {
    pub posterior: Posterior,
    pub prior: [f32; STATES],
    /// The two lighter states. Sums for the heaviest follow from theirs and the input's total.
    pub lighter: [usize; 2],
    /// What the sums of the lighter states and the total add to each lane.
    pub spread: [f32x4; 3],
    power_sums: [f32x4; 4],
    complete: Weights,
}

impl Summary {
    pub fn new(posterior: Posterior) -> Self {
        let power_sums = posterior.power_sums(0..posterior.samples);
        let sizes: [f32; STATES] =
            std::array::from_fn(|at| if at < posterior.states { 0.001 + power_sums[0].as_array()[at] } else { 0.0 });
        let heaviest = likeliest(sizes);
        let lighter = [(heaviest + 1) % STATES, (heaviest + 2) % STATES];
        let unit = |state: usize| f32x4::from_array(std::array::from_fn(|lane| f32::from(lane == state)));
        Self {
            prior: sizes.map(|size| size / sizes.iter().sum::<f32>()),
            lighter,
            spread: [unit(lighter[0]) - unit(heaviest), unit(lighter[1]) - unit(heaviest), unit(heaviest)],
            complete: Weights::new(power_sums, posterior.samples as f32),
            power_sums,
            posterior,
        }
    }

    /// Completes the sums of x and of x squared, given those of the lighter states.
    #[inline(always)]
    fn complete_sums(&self, first: [f32; 2], second: [f32; 2], profile: &Profile) -> Sums {
        let spread = |[a, b]: [f32; 2], total: f32| self.spread[0] * a + self.spread[1] * b + self.spread[2] * total;
        Sums { first: spread(first, profile.sum), second: spread(second, profile.squares) }
    }

    #[inline(never)]
    pub fn sums(&self, inputs: &Inputs, input: usize) -> Sums {
        let [one, other] = self.lighter.map(|state| self.posterior.of_state(state).as_chunks::<8>().0);
        let eights = inputs.eights(input);
        let [a, b, c, d] = widest!(simd => {
            let mut totals = [f32x8::splat(simd, 0.0); 4];
            for ((x, one), other) in eights.iter().zip(one).zip(other) {
                let x = f32x8::load_array_ref(simd, x);
                let (one, other) = (x * f32x8::load_array_ref(simd, one), x * f32x8::load_array_ref(simd, other));
                totals = [totals[0] + one, totals[1] + other, totals[2] + one * x, totals[3] + other * x];
            }
            [sum_of_eight(totals[0]), sum_of_eight(totals[1]), sum_of_eight(totals[2]), sum_of_eight(totals[3])]
        });
        self.complete_sums([a, b], [c, d], &inputs.profiles[input])
    }

    /// The weights over the samples in which the input was observed.
    #[inline(always)]
    pub fn weights(&self, inputs: &Inputs, input: usize) -> Weights {
        if inputs.gaps[input].is_empty() { self.complete } else { self.weights_without(&inputs.gaps[input]) }
    }

    #[inline(never)]
    fn weights_without(&self, gaps: &[u32]) -> Weights {
        Weights::new(self.power_sums_without(gaps), (self.posterior.samples - gaps.len()) as f32)
    }

    /// The sums of the first four powers of the probabilities, over all samples but the `gaps`.
    pub fn power_sums_without(&self, gaps: &[u32]) -> [f32x4; 4] {
        let lost = self.posterior.power_sums(gaps.iter().map(|&sample| sample as usize));
        std::array::from_fn(|power| (self.power_sums[power] - lost[power]).at_least(0.0))
    }

    /// The input's log-likelihood in each state.
    pub fn marginals(&self, inputs: &Inputs, input: usize) -> Quadratics {
        Quadratics::estimate(inputs, input, self.sums(inputs, input), &self.weights(inputs, input))
    }
}
