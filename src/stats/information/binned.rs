//! A quick approximation of the kernel's sum of log densities, for many samples.
//!
//! The first variable's ranks are cut into bins, within which its features are nearly straight lines. Products of
//! features are then needed for each bin and not for each sample. What a line misses has mean zero in every bin.

use fearless_simd::{f32x16, prelude::*};
use serde::{Deserialize, Serialize};
use wide::f32x4;

use crate::{
    job::wire::packed,
    numeric::{
        simd::{LANES, Line, load, widest},
        vector::{fold_quarters, lane_sum},
    },
};

/// A rank's features fill one vector.
pub const FEATURES: usize = LANES;
/// Densities are multiplied this many at a time in each of four lanes, which stays within the range of 32 bits.
const DENSITIES_PER_LANE: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Binned {
    ranks_per_bin: usize,
    features: Table,
    /// The same, times the boundary correction.
    weighted: Table,
}

#[derive(Serialize, Deserialize)]
struct Table {
    #[serde(with = "packed")]
    by_rank: Vec<Line>,
    /// For each bin, the least-squares line: its value at the bin's first rank, and its slope.
    #[serde(with = "packed")]
    lines: Vec<[Line; 2]>,
}

impl Table {
    fn new(by_rank: Vec<Line>, ranks_per_bin: usize) -> Self {
        let fit = |bin: &[Line]| {
            let (count, middle) = (bin.len() as f32, (bin.len() - 1) as f32 / 2.0);
            let mean = bin.iter().fold(Line::ZERO, |sum, &features| sum + features) / count;
            let moment =
                bin.iter().zip(0..).fold(Line::ZERO, |sum, (&at, step)| sum + (at - mean) * (step as f32 - middle));
            let slope = moment / (count * (count * count - 1.0) / 12.0).max(0.5);
            [mean - slope * middle, slope]
        };
        Self { lines: by_rank.chunks(ranks_per_bin).map(fit).collect(), by_rank }
    }
}

impl Binned {
    pub fn new(features: Vec<Line>, weighted: Vec<Line>) -> Self {
        // The work for the bins then stays below that for the samples, and the error falls as samples are added.
        let ranks_per_bin = (3 * features.len().isqrt() / 4).next_multiple_of(4);
        Self {
            ranks_per_bin,
            features: Table::new(features, ranks_per_bin),
            weighted: Table::new(weighted, ranks_per_bin),
        }
    }

    /// `partners[r]` is the second variable's rank in the sample where the first has rank `r`.
    #[inline(never)]
    pub fn log_densities(&self, partners: &[u32]) -> f64 {
        widest!(simd => self.sum_logarithms(simd, partners, &self.sum_products(simd, partners)))
    }

    /// The sum over the samples of the outer product of both variables' weighted features.
    #[inline(always)]
    fn sum_products<S: Simd>(&self, simd: S, partners: &[u32]) -> [f32x16<S>; FEATURES] {
        let zero = f32x16::splat(simd, 0.0);
        let mut products = [zero; FEATURES];
        for (partners, [starts, slopes]) in partners.chunks(self.ranks_per_bin).zip(&self.weighted.lines) {
            // Going backwards, each partner enters `moment` once for every rank before its own.
            let (mut sum, mut moment) = (zero, zero);
            for &partner in partners.iter().rev() {
                moment += sum;
                sum += load(simd, &self.weighted.by_rank[partner as usize]);
            }
            for ((row, &start), &slope) in products.iter_mut().zip(starts.as_array()).zip(slopes.as_array()) {
                *row += sum * start + moment * slope;
            }
        }
        products
    }

    #[inline(always)]
    fn sum_logarithms<S: Simd>(&self, simd: S, partners: &[u32], products: &[f32x16<S>; FEATURES]) -> f64 {
        let mut logarithms = 0.0;
        for (partners, [starts, slopes]) in partners.chunks(self.ranks_per_bin).zip(&self.features.lines) {
            let [mut profile, mut step] = [f32x16::splat(simd, 0.0); 2];
            for ((&row, &start), &slope) in products.iter().zip(starts.as_array()).zip(slopes.as_array()) {
                profile += row * start;
                step += row * slope;
            }
            let (fours, rest) = partners.as_chunks::<4>();
            for fours in fours.chunks(DENSITIES_PER_LANE) {
                let mut densities = f32x4::ONE;
                for four in fours {
                    let mut terms = [f32x4::ZERO; 4];
                    for (terms, &partner) in terms.iter_mut().zip(four) {
                        *terms = fold_quarters(profile * load(simd, &self.features.by_rank[partner as usize]));
                        profile += step;
                    }
                    let [a, b, c, d] = f32x4::transpose(terms);
                    densities *= (a + b) + (c + d);
                }
                logarithms += libm::log(densities.to_array().map(f64::from).iter().product());
            }
            for &partner in rest {
                let density = lane_sum(fold_quarters(profile * load(simd, &self.features.by_rank[partner as usize])));
                logarithms += libm::log(density.into());
                profile += step;
            }
        }
        logarithms
    }
}
