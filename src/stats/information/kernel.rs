//! The Gaussian-kernel estimate of mutual information that IDEA uses, at a cost linear in the samples.
//!
//! With the kernel written as `f(r)·f(t)`, the density at sample `l` is `f(a_l)' G f(b_l)`, where
//! `G = Σ_k w(a_k) w(b_k) f(a_k) f(b_k)'` and `w` corrects for the boundaries.

use std::ops::Range;

use bytemuck::pod_collect_to_vec;
use serde::{Deserialize, Serialize};

use super::{
    binned::{self, Binned},
    exact::{Exact, Quad},
    features::{dot, gaussian_features},
};
use crate::{job::wire::packed, stats::tails::normal_cdf};

/// Up to this many samples, 12 features are exact to 1e-6, and 8 to within the margin at half the cost.
const FEW_SAMPLES: usize = 200;
/// No rough estimate is further than this from the exact one. With more samples the error falls, down to the least.
const ROUGH_MARGIN: f64 = 6e-4;
const LEAST_MARGIN: f64 = 3e-5;

/// The estimator for one number of samples.
#[derive(Serialize, Deserialize)]
pub struct Kernel {
    samples: usize,
    /// For each rank, its even features and then its odd ones.
    #[serde(with = "packed")]
    features: Vec<Quad>,
    /// The same, times the boundary correction.
    #[serde(with = "packed")]
    weighted: Vec<Quad>,
    /// Both marginal entropies, which ranks make constant.
    marginals: f64,
    rough: Option<Rough>,
}

/// A quicker and less exact estimator.
#[derive(Serialize, Deserialize)]
enum Rough {
    FewFeatures(Box<Kernel>),
    Binned(Binned),
}

impl Kernel {
    /// Needs at least three samples.
    pub fn new(samples: usize) -> Self {
        // The kernel narrows as samples grow, and then takes more features.
        let width = 12 + 4 * [FEW_SAMPLES, 2_000].iter().filter(|&&limit| samples > limit).count();
        let rough = if samples <= FEW_SAMPLES {
            Rough::FewFeatures(Box::new(Self::with_features(samples, 8)))
        } else {
            let Self { features, weighted, .. } = Self::with_features(samples, binned::FEATURES);
            Rough::Binned(Binned::new(pod_collect_to_vec(&features), pod_collect_to_vec(&weighted)))
        };
        Self { rough: Some(rough), ..Self::with_features(samples, width) }
    }

    fn with_features(samples: usize, width: usize) -> Self {
        let count = samples as f64;
        let bandwidth = 0.364119 * libm::pow(count, -0.151931);
        let points: Vec<f64> = (0..samples).map(|rank| rank as f64 / (count - 1.0) - 0.5).collect();
        let inside = |point: &f64| normal_cdf((0.5 - point) / bandwidth) - normal_cdf((-0.5 - point) / bandwidth);
        let weights: Vec<f64> = points.iter().map(|point| 1.0 / inside(point)).collect();
        let columns = gaussian_features(&points, bandwidth, width / 2);

        let totals: Vec<f64> = columns.iter().map(|column| dot(column, &weights)).collect();
        let row = |rank: usize| columns.iter().map(move |column| column[rank]);
        let log_densities: f64 = (0..samples).map(|rank| libm::log(dot(&Vec::from_iter(row(rank)), &totals))).sum();
        let table = |weights: &[f64]| {
            let values =
                weights.iter().enumerate().flat_map(|(rank, weight)| row(rank).map(move |f| (weight * f) as f32));
            pod_collect_to_vec(&values.collect::<Vec<f32>>())
        };
        let marginals = libm::log(count) - 2.0 * log_densities / count;
        Self { samples, features: table(&vec![1.0; samples]), weighted: table(&weights), marginals, rough: None }
    }

    pub fn samples(&self) -> usize {
        self.samples
    }

    /// `partners[r]` is the second variable's rank in the sample where the first has rank `r`.
    pub(super) fn information(&self, partners: &[u32], room: &mut Vec<Quad>) -> f64 {
        assert_eq!(partners.len(), self.samples, "a kernel serves one number of samples");
        let exact = Exact { features: &self.features, weighted: &self.weighted, partners };
        self.information_from(exact.log_densities(room))
    }

    fn information_from(&self, log_densities: f64) -> f64 {
        (self.marginals + log_densities / self.samples as f64).max(0.0)
    }

    /// Exact for few samples. For many, its error is a small share of how far chance moves the information.
    pub(super) fn information_for_null(&self, partners: &[u32], room: &mut Vec<Quad>) -> f64 {
        match &self.rough {
            Some(Rough::Binned(binned)) => self.information_from(binned.log_densities(partners)),
            _ => self.information(partners, room),
        }
    }

    pub(super) fn information_outside(&self, partners: &[u32], room: &mut Vec<Quad>, dull: Range<f64>) -> Option<f64> {
        let rough = match &self.rough {
            Some(Rough::FewFeatures(kernel)) => kernel.information(partners, room),
            _ => self.information_for_null(partners, room),
        };
        let margin = (ROUGH_MARGIN * FEW_SAMPLES as f64 / self.samples as f64).clamp(LEAST_MARGIN, ROUGH_MARGIN);
        if (dull.start + margin..dull.end - margin).contains(&rough) {
            return None;
        }
        Some(self.information(partners, room)).filter(|information| !dull.contains(information))
    }
}
