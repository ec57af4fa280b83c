//! Samples that are far closer to each other than to any of the rest.

use ndarray::Axis;

use super::{LEAST_GENES, Profiles};
use crate::{
    numeric::{
        product::Packed,
        vector::{dot, row},
    },
    study::Study,
};

/// Two samples are look-alikes if their squared distance is below this share of that from either to its fifth nearest.
const CLOSE: f32 = 0.125;
const NEIGHBOURS: usize = 5;
/// In a smaller study, replicates of a condition cannot be told from copies, so only plain copies count.
const LEAST_SAMPLES: usize = 30;
const COPY: f32 = 0.002;
/// Pairs of samples times genes. A large study's neighbours are sought on fewer genes.
const BUDGET: u64 = 2_000_000_000;
const SAMPLES_AT_ONCE: usize = 256;

impl Profiles {
    /// Pairs of near-identical samples of one tissue that are not known to be of one patient.
    pub fn look_alikes(&self, study: &Study) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for is_normal in [false, true].into_iter().filter(|_| self.variable.ncols() >= LEAST_GENES) {
            let samples: Vec<usize> = (0..study.samples.len()).filter(|&at| study.is_normal[at] == is_normal).collect();
            let neighbours = self.neighbours(&samples);
            let closeness = if samples.len() < LEAST_SAMPLES { COPY } else { CLOSE };
            let reach = |at: usize| neighbours[at].last().map_or(0.0, |(distance, _)| closeness * distance);
            for (at, nearest) in neighbours.iter().enumerate() {
                let close =
                    nearest.iter().filter(|&&(distance, other)| at < other && distance < reach(at).min(reach(other)));
                pairs.extend(close.map(|&(_, other)| [samples[at], samples[other]]));
            }
        }
        pairs.retain(|&[sample, other]| study.patients[sample] != study.patients[other]);
        pairs
    }

    /// For each of the samples, the squared distance and the place of its nearest others, the nearest first.
    fn neighbours(&self, samples: &[usize]) -> Vec<Vec<(f32, usize)>> {
        if samples.is_empty() {
            return Vec::new();
        }
        let affordable = BUDGET / (samples.len() as u64 * samples.len() as u64);
        let genes = (affordable.max(32) as usize).min(self.variable.ncols());
        let rough = self
            .variable
            .slice_axis(Axis(1), (..genes).into())
            .select(Axis(0), samples)
            .as_standard_layout()
            .into_owned();
        let squares: Vec<f32> = (0..samples.len()).map(|at| dot(row(&rough, at), row(&rough, at))).collect();
        let (packed, mut neighbours) = (Packed::new(rough.view()), Vec::new());
        for part in rough.axis_chunks_iter(Axis(0), SAMPLES_AT_ONCE) {
            let products = packed.dot_rows(part, 2.0);
            for at in 0..part.nrows() {
                let itself = neighbours.len();
                let exact = |other: usize| {
                    let [a, b] = [itself, other].map(|place| row(&self.variable, samples[place]));
                    (a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>(), other)
                };
                let mut nearest: Vec<(f32, usize)> =
                    nearest(row(&products, at), &squares, itself).into_iter().map(exact).collect();
                nearest.sort_by(|(a, _), (b, _)| a.total_cmp(b));
                neighbours.push(nearest);
            }
        }
        neighbours
    }
}

/// The places of one sample's nearest others, given twice its product with each sample, and each sample's square.
#[inline(never)]
fn nearest(products: &[f32], squares: &[f32], itself: usize) -> Vec<usize> {
    let (mut found, mut furthest) = (Vec::<(f32, usize)>::new(), f32::INFINITY);
    for (other, (product, square)) in products.iter().zip(squares).enumerate() {
        let distance = square - product;
        if distance < furthest && other != itself {
            found.insert(found.partition_point(|&(nearer, _)| nearer <= distance), (distance, other));
            found.truncate(NEIGHBOURS);
            furthest = found.get(NEIGHBOURS - 1).map_or(f32::INFINITY, |(distance, _)| *distance);
        }
    }
    found.into_iter().map(|(_, other)| other).collect()
}
