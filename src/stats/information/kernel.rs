//! The Gaussian-kernel estimate of mutual information that IDEA uses, at a cost linear in the samples.
//!
//! With the kernel written as `f(r)·f(t)`, the density at sample `l` is `f(a_l)' G f(b_l)`, where
//! `G = Σ_k w(a_k) w(b_k) f(a_k) f(b_k)'` and `w` corrects for the boundaries. Every feature is even or odd about the
//! middle rank, so ranks `r` and `m - 1 - r` of the first variable share their products, which halves the work.

use std::ops::Range;

use bytemuck::pod_collect_to_vec;
use serde::{Deserialize, Serialize};
use wide::f32x4;

use super::{
    binned::{self, Binned},
    features::{dot, gaussian_features},
};
use crate::{job::wire::packed, numeric::vector::lane_sum, stats::tails::normal_cdf};

/// Densities are multiplied this many ranks at a time, which stays within range and spares most logarithms.
const RANKS_PER_LOGARITHM: usize = 32;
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
    features: Vec<f32x4>,
    /// The same, times the boundary correction.
    #[serde(with = "packed")]
    weighted: Vec<f32x4>,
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
    pub(super) fn information(&self, partners: &[u32], room: &mut Vec<f32x4>) -> f64 {
        assert_eq!(partners.len(), self.samples, "a kernel serves one number of samples");
        let log_densities = match self.features.len() / self.samples {
            2 => self.log_densities::<2, 4, 4>(partners, room),
            3 => self.log_densities::<3, 6, 3>(partners, room),
            4 => self.log_densities::<4, 8, 2>(partners, room),
            _ => self.log_densities::<5, 10, 2>(partners, room),
        };
        self.information_from(log_densities)
    }

    fn information_from(&self, log_densities: f64) -> f64 {
        (self.marginals + log_densities / self.samples as f64).max(0.0)
    }

    /// Exact for few samples. For many, its error is a small share of how far chance moves the information.
    pub(super) fn information_for_null(&self, partners: &[u32], room: &mut Vec<f32x4>) -> f64 {
        match &self.rough {
            Some(Rough::Binned(binned)) => self.information_from(binned.log_densities(partners)),
            _ => self.information(partners, room),
        }
    }

    pub(super) fn information_outside(&self, partners: &[u32], room: &mut Vec<f32x4>, dull: Range<f64>) -> Option<f64> {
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

    /// A rank's features fill `V` vectors, `HALF` of them being even. `TILE` rows of `G` fit in the registers.
    #[inline(never)]
    fn log_densities<const V: usize, const HALF: usize, const TILE: usize>(
        &self,
        partners: &[u32],
        room: &mut Vec<f32x4>,
    ) -> f64 {
        let mirrored = self.samples.div_ceil(2);
        room.resize(2 * V * mirrored, f32x4::ZERO);
        let folded = room.as_chunks_mut::<V>().0.as_chunks_mut::<2>().0;
        fold(self.weighted.as_chunks().0, partners, folded);
        let (weighted, features) = (by_parity::<HALF>(&self.weighted), by_parity::<HALF>(&self.features));
        let sums =
            [sum_products::<V, HALF, TILE, 0>(weighted, folded), sum_products::<V, HALF, TILE, 1>(weighted, folded)];

        let mut total = 0.0;
        for start in (0..mirrored).step_by(RANKS_PER_LOGARITHM) {
            let ranks = start..mirrored.min(start + RANKS_PER_LOGARITHM);
            total += libm::log(density_product(&sums, features, self.features.as_chunks().0, partners, ranks));
        }
        total
    }
}

fn by_parity<const HALF: usize>(table: &[f32x4]) -> &[[[f32; HALF]; 2]] {
    bytemuck::cast_slice::<f32x4, f32>(table).as_chunks().0.as_chunks().0
}

/// The sum and the difference of the second variable's features at each two mirrored ranks of the first.
#[inline(never)]
fn fold<const V: usize>(weighted: &[[f32x4; V]], partners: &[u32], folded: &mut [[[f32x4; V]; 2]]) {
    for (([sum, difference], &low), &high) in folded.iter_mut().zip(partners).zip(partners.iter().rev()) {
        let (low, high) = (&weighted[low as usize], &weighted[high as usize]);
        for at in 0..V {
            (sum[at], difference[at]) = (low[at] + high[at], low[at] - high[at]);
        }
    }
    if partners.len() % 2 == 1 {
        // The middle rank is its own mirror.
        folded[partners.len() / 2][0] = weighted[partners[partners.len() / 2] as usize];
    }
}

/// The rows of `G` that belong to the even features, or to the odd ones.
#[inline(never)]
fn sum_products<const V: usize, const HALF: usize, const TILE: usize, const PARITY: usize>(
    weighted: &[[[f32; HALF]; 2]],
    folded: &[[[f32x4; V]; 2]],
) -> [[f32x4; V]; HALF] {
    let mut rows = [[f32x4::ZERO; V]; HALF];
    for (index, rows) in rows.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
        let mut tile = [[f32x4::ZERO; V]; TILE];
        for (first, second) in weighted.iter().zip(folded) {
            for (row, &factor) in tile.iter_mut().zip(&first[PARITY].as_chunks::<TILE>().0[index]) {
                add_scaled(row, factor, &second[PARITY]);
            }
        }
        *rows = tile;
    }
    rows
}

/// The product of the densities at these ranks of the first variable and at their mirrors.
#[inline(never)]
fn density_product<const V: usize, const HALF: usize>(
    sums: &[[[f32x4; V]; HALF]; 2],
    firsts: &[[[f32; HALF]; 2]],
    seconds: &[[f32x4; V]],
    partners: &[u32],
    ranks: Range<usize>,
) -> f64 {
    let mut product = 1.0;
    for (rank, first) in ranks.clone().zip(&firsts[ranks]) {
        let (even, odd) = (combine(&first[0], &sums[0]), combine(&first[1], &sums[1]));
        let mirror = partners.len() - 1 - rank;
        let (low, high) = (&seconds[partners[rank] as usize], &seconds[partners[mirror] as usize]);
        let (mut at_low, mut at_high) = ((even[0] + odd[0]) * low[0], (even[0] - odd[0]) * high[0]);
        for at in 1..V {
            at_low += (even[at] + odd[at]) * low[at];
            at_high += (even[at] - odd[at]) * high[at];
        }
        product *= f64::from(lane_sum(at_low) * if mirror == rank { 1.0 } else { lane_sum(at_high) });
    }
    product
}

#[inline(always)]
fn combine<const V: usize, const HALF: usize>(factors: &[f32; HALF], rows: &[[f32x4; V]; HALF]) -> [f32x4; V] {
    let mut sum = rows[0];
    sum.iter_mut().for_each(|vector| *vector *= f32x4::splat(factors[0]));
    for at in 1..HALF {
        add_scaled(&mut sum, factors[at], &rows[at]);
    }
    sum
}

#[inline(always)]
fn add_scaled<const V: usize>(target: &mut [f32x4; V], factor: f32, source: &[f32x4; V]) {
    let factor = f32x4::splat(factor);
    for at in 0..V {
        target[at] += factor * source[at];
    }
}
