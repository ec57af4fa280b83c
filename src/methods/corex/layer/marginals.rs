//! An input's distribution within each state of a factor. A vector has a lane for each state of one factor,
//! or for one state of each of several factors.
//!
//! A Gaussian log-likelihood is a quadratic in x, and so is any table over -1, 0 and 1. So both families end as
//! [`Quadratics`], and the rest of a layer need not tell them apart.

use wide::f32x4;

use super::{
    inputs::{Family, Inputs, Profile},
    lanes::Lanes,
};

/// An input's x and x squared, summed over the samples with the posterior as weights.
#[derive(Clone, Copy)]
pub struct Sums<V = f32x4> {
    pub first: V,
    pub second: V,
}

/// The sizes of the states, and what they imply for an input that is unrelated to the factor.
///
/// The moments by chance are exact for the bootstrap, in units of the input's own moments.
#[derive(Clone, Copy)]
pub struct Weights<V = f32x4> {
    pub size: V,
    per_size: V,
    per_degree: V,
    mean_by_chance: V,
    mean_noise: V,
    variance_by_chance: V,
    /// The parts that grow with the fourth cumulant and with the squared variance.
    variance_noise: [V; 2],
    /// The mean of the G statistic over permutations, to second order, for each degree of freedom.
    g_by_chance: V,
}

impl<V: Lanes> Weights<V> {
    /// From the sums of the first four powers of the posterior over `count` samples.
    #[inline(always)]
    pub fn new([size, squares, cubes, fourths]: [V; 4], count: f32) -> Self {
        let floored = size.at_least(0.1);
        let (per_size, per_degree) = (floored.inverse(), (floored - 1.0).at_least(0.01).inverse());
        let (mean_noise, common) = (squares * per_size * per_size, squares - cubes * 2.0 * per_size);
        let [tailed, normal] = [common + fourths * per_size * per_size, (common + squares * mean_noise) * 2.0];
        Self {
            size,
            per_size,
            per_degree,
            mean_by_chance: size * per_size,
            mean_noise,
            variance_by_chance: (size - squares * per_size) * per_degree,
            variance_noise: [tailed * per_degree * per_degree, normal * per_degree * per_degree],
            g_by_chance: (squares * count / size.at_least(1e-9) - size) / (count - 1.0).max(1.0),
        }
    }
}

/// The log-likelihood `constant + linear x + square x^2`.
#[derive(Clone, Copy)]
pub struct Quadratics<V = f32x4> {
    pub constant: V,
    pub linear: V,
    pub square: V,
}

/// The log-likelihoods of the second and the third state less that of the first: constant, linear and square terms.
pub type Odds = [[f32; 3]; 2];

impl<V: Lanes> Quadratics<V> {
    #[inline(always)]
    pub fn estimate(inputs: &Inputs, input: usize, sums: Sums<V>, weights: &Weights<V>) -> Self {
        let profile = &inputs.profiles[input];
        match inputs.family {
            Family::Gaussian { variance_floor } => {
                Self::gaussian(sums, weights, profile, variance_floor, inputs.shrinks)
            }
            Family::Discrete => Self::discrete(sums, weights, profile, inputs.shrinks),
        }
    }

    #[inline(always)]
    fn gaussian(sums: Sums<V>, weights: &Weights<V>, profile: &Profile, floor: f32, shrinks: bool) -> Self {
        let mut mean = sums.first * weights.per_size;
        let scatter = sums.second + mean * (mean * weights.size - sums.first * 2.0);
        let mut variance = (scatter * weights.per_degree).at_least(floor);
        if shrinks {
            let [second, fourth] = profile.central;
            let offset = mean - weights.mean_by_chance * profile.mean;
            mean = shrink(mean, profile.mean, offset * offset, weights.mean_noise * second);
            let [tailed, normal] = weights.variance_noise;
            let noise = tailed * (fourth - 3.0 * second * second) + normal * (second * second);
            let offset = variance - weights.variance_by_chance * second;
            variance = shrink(variance, second * profile.count / (profile.count - 1.0), offset * offset, noise);
        }
        let precision = variance.inverse();
        let linear = mean * precision;
        let constant = ((variance * std::f32::consts::TAU).logarithm() + mean * linear) * -0.5;
        Self { constant, linear, square: precision * -0.5 }
    }

    #[inline(always)]
    fn discrete(Sums { first, second }: Sums<V>, weights: &Weights<V>, profile: &Profile, shrinks: bool) -> Self {
        let Profile { count, sum, squares, .. } = *profile;
        let overall =
            [0.5 * (squares - sum), count - squares, 0.5 * (squares + sum)].map(|total| total.round() / count);
        let mut shares = [(second - first) * 0.5, weights.size - second, (second + first) * 0.5];
        let (mut g, mut seen) = (weights.size * 0.0, 0.0);
        for (share, overall) in shares.iter_mut().zip(overall) {
            let count = share.at_least(0.0);
            *share = (count + 0.001) / (weights.size + 0.003);
            if overall > 0.0 {
                g = g + count * ((count + 1e-12) / (weights.size * overall + 1e-12)).logarithm() * 2.0;
                seen += 1.0;
            }
        }
        for (share, overall) in shares.iter_mut().zip(overall) {
            if shrinks {
                *share = shrink(*share, overall, g.at_least(0.0), weights.g_by_chance * (seen - 1.0));
            }
            *share = share.at_least(1e-12).logarithm();
        }
        let [low, middle, high] = shares;
        Self { constant: middle, linear: (high - low) * 0.5, square: (high + low) * 0.5 - middle }
    }
}

impl Quadratics {
    pub fn odds(&self) -> Odds {
        let terms = [self.constant, self.linear, self.square].map(f32x4::to_array);
        [1, 2].map(|state| terms.map(|term| term[state] - term[0]))
    }
}

/// Pulls an estimate to the overall value unless its signal stands out from the noise; halfway if there is neither.
#[inline(always)]
fn shrink<V: Lanes>(estimate: V, overall: f32, signal: V, noise: V) -> V {
    const TINY: f32 = 1e-25;
    (estimate - overall) * ((signal + TINY) / (signal + noise.at_least(0.0) + 2.0 * TINY)) + overall
}
