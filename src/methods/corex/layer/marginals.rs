//! An input's distribution within each state of a factor. Every vector here has a lane for each state.
//!
//! A Gaussian log-likelihood is a quadratic in x, and so is any table over -1, 0 and 1. So both families end as
//! [`Quadratics`], and the rest of a layer need not tell them apart.

use wide::f32x4;

use super::{
    inputs::{Family, Inputs, Profile},
    lanes::{ln, splat},
};

/// An input's x and x squared, summed over the samples with the posterior as weights.
#[derive(Clone, Copy)]
pub struct Sums {
    pub first: f32x4,
    pub second: f32x4,
}

/// The sizes of the states, and what they imply for an input that is unrelated to the factor.
///
/// The moments by chance are exact for the bootstrap, in units of the input's own moments.
#[derive(Clone, Copy)]
pub struct Weights {
    pub size: f32x4,
    per_size: f32x4,
    per_degree: f32x4,
    mean_by_chance: f32x4,
    mean_noise: f32x4,
    variance_by_chance: f32x4,
    /// The parts that grow with the fourth cumulant and with the squared variance.
    variance_noise: [f32x4; 2],
    /// The mean of the G statistic over permutations, to second order, for each degree of freedom.
    g_by_chance: f32x4,
}

impl Weights {
    /// From the sums of the first four powers of the posterior over `count` samples.
    pub fn new([size, squares, cubes, fourths]: [f32x4; 4], count: f32) -> Self {
        let floored = size.fast_max(splat(0.1));
        let (per_size, per_degree) = (1.0 / floored, 1.0 / (floored - 1.0).fast_max(splat(0.01)));
        let (mean_noise, common) = (squares * per_size * per_size, squares - 2.0 * cubes * per_size);
        let variance_noise = [common + fourths * per_size * per_size, 2.0 * (common + squares * mean_noise)];
        Self {
            size,
            per_size,
            per_degree,
            mean_by_chance: size * per_size,
            mean_noise,
            variance_by_chance: (size - squares * per_size) * per_degree,
            variance_noise: variance_noise.map(|part| part * per_degree * per_degree),
            g_by_chance: (squares * count / size.fast_max(splat(1e-9)) - size) / (count - 1.0).max(1.0),
        }
    }
}

/// The log-likelihood `constant + linear x + square x^2`.
#[derive(Clone, Copy)]
pub struct Quadratics {
    pub constant: f32x4,
    pub linear: f32x4,
    pub square: f32x4,
}

/// The log-likelihoods of the second and the third state less that of the first: constant, linear and square terms.
pub type Odds = [[f32; 3]; 2];

impl Quadratics {
    #[inline(always)]
    pub fn estimate(inputs: &Inputs, input: usize, sums: Sums, weights: &Weights) -> Self {
        let profile = &inputs.profiles[input];
        match inputs.family {
            Family::Gaussian { variance_floor } => {
                Self::gaussian(sums, weights, profile, variance_floor, inputs.shrinks)
            }
            Family::Discrete => Self::discrete(sums, weights, profile, inputs.shrinks),
        }
    }

    #[inline(always)]
    fn gaussian(sums: Sums, weights: &Weights, profile: &Profile, floor: f32, shrinks: bool) -> Self {
        let mut mean = sums.first * weights.per_size;
        let scatter = sums.second + mean * (mean * weights.size - 2.0 * sums.first);
        let mut variance = (scatter * weights.per_degree).fast_max(splat(floor));
        if shrinks {
            let [second, fourth] = profile.central;
            let offset = mean - weights.mean_by_chance * profile.mean;
            mean = shrink(mean, profile.mean, offset * offset, weights.mean_noise * second);
            let [tailed, normal] = weights.variance_noise;
            let noise = tailed * (fourth - 3.0 * second * second) + normal * (second * second);
            let offset = variance - weights.variance_by_chance * second;
            variance = shrink(variance, second * profile.count / (profile.count - 1.0), offset * offset, noise);
        }
        let precision = 1.0 / variance;
        let linear = mean * precision;
        let constant = -0.5 * (ln(variance * std::f32::consts::TAU) + mean * linear);
        Self { constant, linear, square: -0.5 * precision }
    }

    #[inline(never)]
    fn discrete(Sums { first, second }: Sums, weights: &Weights, profile: &Profile, shrinks: bool) -> Self {
        let counts = [0.5 * (second - first), weights.size - second, 0.5 * (second + first)];
        let counts = counts.map(|count| count.fast_max(splat(0.0)));
        let Profile { count, sum, squares, .. } = *profile;
        let overall =
            [0.5 * (squares - sum), count - squares, 0.5 * (squares + sum)].map(|total| total.round() / count);
        let mut shares = counts.map(|count| (count + 0.001) / (weights.size + 0.003));
        if shrinks {
            let term = |at: usize| counts[at] * ln((counts[at] + 1e-12) / (weights.size * overall[at] + 1e-12));
            let seen = || (0..3).filter(|&at| overall[at] > 0.0);
            let g = seen().fold(f32x4::ZERO, |g, at| g + 2.0 * term(at)).fast_max(splat(0.0));
            let by_chance = weights.g_by_chance * (seen().count() as f32 - 1.0);
            shares = std::array::from_fn(|at| shrink(shares[at], overall[at], g, by_chance));
        }
        let [low, middle, high] = shares.map(|share| ln(share.fast_max(splat(1e-12))));
        Self { constant: middle, linear: 0.5 * (high - low), square: 0.5 * (high + low) - middle }
    }

    pub fn odds(&self) -> Odds {
        let terms = [self.constant, self.linear, self.square].map(f32x4::to_array);
        [1, 2].map(|state| terms.map(|term| term[state] - term[0]))
    }
}

/// Pulls an estimate to the overall value unless its signal stands out from the noise; halfway if there is neither.
#[inline(always)]
fn shrink(estimate: f32x4, overall: f32, signal: f32x4, noise: f32x4) -> f32x4 {
    const TINY: f32 = 1e-25;
    (estimate - overall) * ((signal + TINY) / (signal + noise.fast_max(splat(0.0)) + 2.0 * TINY)) + overall
}
