//! Read counts: which genes are counted often enough, and how deep each library is.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    numeric::rank::{median, mid_ranks, quantile, sorted},
    study::Study,
};

/// The constants of edgeR's `filterByExpr` (Chen, Lun and Smyth, F1000Research 5:1438, 2016).
const LEAST_COUNT: f64 = 10.0;
pub const LEAST_TOTAL: f64 = 15.0;
const LARGE_GROUP: f64 = 10.0;
const SHARE_OF_LARGE_GROUP: f64 = 0.7;

/// The shares that TMM trims at each end (Robinson and Oshlack, Genome Biol 11:R25, 2010).
const TRIMMED_RATIOS: f64 = 0.3;
const TRIMMED_LEVELS: f64 = 0.05;

/// How deeply a sample was sequenced. With it, a log-CPM value gives its count again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Depth {
    /// The reads of all genes in the file.
    pub total: f64,
    /// The library size: the reads of the genes that passed the filter or, without TMM, of all.
    pub size: f64,
    /// The TMM factor, or 1.
    pub factor: f64,
}

impl Depth {
    pub fn effective_size(&self) -> f64 {
        self.size * self.factor
    }

    /// As in limma's voom.
    pub fn log_cpm(&self, count: f64) -> f64 {
        libm::log2((count + 0.5) / (self.effective_size() + 1.0) * 1e6)
    }
}

/// A gene passes if enough samples have as large a share of their reads in it as ten are in the median library.
pub struct CountFilter {
    /// For each sample, the value that it must reach.
    least_values: Vec<f32>,
    pub least_samples: f64,
}

impl CountFilter {
    /// For counts in libraries of these sizes, of which `smallest_group` may be alone in expressing a gene.
    pub fn of_counts(totals: &[f64], smallest_group: usize) -> Self {
        let (typical, size) = (median(totals), smallest_group as f64);
        let least_samples = size.min(LARGE_GROUP + (size - LARGE_GROUP) * SHARE_OF_LARGE_GROUP);
        Self {
            least_values: totals.iter().map(|total| (LEAST_COUNT * total / typical) as f32).collect(),
            least_samples,
        }
    }

    /// The same for the study's log-CPM values, if all these samples were filtered by this rule when they were read.
    pub fn of_log_values(study: &Study, samples: &[usize], smallest_group: usize) -> Option<Self> {
        let depths: Vec<Depth> = samples.iter().map(|&sample| study.depth(sample)).collect::<Option<_>>()?;
        let mut filter = Self::of_counts(&depths.iter().map(|depth| depth.total).collect::<Vec<_>>(), smallest_group);
        for (least, depth) in filter.least_values.iter_mut().zip(depths) {
            *least = depth.log_cpm((*least).into()) as f32;
        }
        study.preparation.has_count_filter.then_some(filter)
    }

    pub fn passes(&self, gene: &[f32]) -> bool {
        let reaching = gene.iter().zip(&self.least_values).filter(|(value, least)| value >= least).count();
        reaching > 0 && reaching as f64 >= self.least_samples - 1e-9
    }
}

/// Each sample's TMM factor, from these rows of the counts. `sizes` are their sums. The factors' product is 1.
pub fn tmm_factors(counts: &Array2<f32>, rows: &[usize], sizes: &[f64]) -> Vec<f64> {
    let mut rows = rows.to_vec();
    rows.retain(|&row| counts.row(row).iter().any(|&count| count > 0.0));
    let library =
        |sample: usize| -> Vec<f64> { rows.iter().map(|&row| counts[[row, sample]].max(0.0).into()).collect() };
    let samples = 0..sizes.len();

    // The reference is the sample whose upper quartile is the most typical.
    let quartile = |sample: usize| quantile(&sorted(&library(sample)), 0.75) / sizes[sample].max(f64::MIN_POSITIVE);
    let quartiles: Vec<f64> = samples.clone().map(quartile).collect();
    let mean = quartiles.iter().sum::<f64>() / quartiles.len() as f64;
    let distances: Vec<f64> = if median(&quartiles) > 0.0 {
        quartiles.iter().map(|quartile| (quartile - mean).abs()).collect()
    } else {
        samples.clone().map(|sample| -library(sample).iter().map(|count| count.sqrt()).sum::<f64>()).collect()
    };
    let Some(reference) = samples.clone().min_by(|&a, &b| distances[a].total_cmp(&distances[b])) else {
        return Vec::new();
    };

    let reference_counts = library(reference);
    let log_factor =
        |sample: usize| trimmed_mean_ratio(&library(sample), sizes[sample], &reference_counts, sizes[reference]);
    let logs: Vec<f64> = samples.map(log_factor).collect();
    let centre = logs.iter().sum::<f64>() / logs.len() as f64;
    logs.iter().map(|log| libm::exp2(log - centre)).collect()
}

/// The mean log2 ratio of two libraries' shares, without the extreme ratios and levels, weighted by precision.
#[inline(never)]
fn trimmed_mean_ratio(counts: &[f64], size: f64, reference: &[f64], reference_size: f64) -> f64 {
    let pairs: Vec<[f64; 2]> =
        counts.iter().zip(reference).map(|(&a, &b)| [a, b]).filter(|[a, b]| a * b > 0.0).collect();
    // Logarithms keep the order, so only the ratios that are left need one.
    let ratios: Vec<f64> = pairs.iter().map(|[a, b]| (a / size) / (b / reference_size)).collect();
    let levels: Vec<f64> = pairs.iter().map(|[a, b]| a * b).collect();
    let (is_middle_ratio, is_middle_level) = (middle(&ratios, TRIMMED_RATIOS), middle(&levels, TRIMMED_LEVELS));
    let (mut sum, mut weights) = (0.0, 0.0);
    for (at, [a, b]) in pairs.iter().enumerate().filter(|&(at, _)| is_middle_ratio[at] && is_middle_level[at]) {
        let weight = 1.0 / ((size - a) / size / a + (reference_size - b) / reference_size / b);
        sum += weight * libm::log2(ratios[at]);
        weights += weight;
    }
    if (sum / weights).is_finite() { sum / weights } else { 0.0 }
}

/// Whether each value's mid-rank is left when this share is trimmed at each end.
fn middle(values: &[f64], trimmed: f64) -> Vec<bool> {
    let lowest = (values.len() as f64 * trimmed).floor() + 1.0;
    let highest = values.len() as f64 + 1.0 - lowest;
    mid_ranks(values).into_iter().map(|rank| (lowest..=highest).contains(&rank)).collect()
}
