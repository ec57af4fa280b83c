//! Values that are not on the scale that their range suggests: estimated counts, logged counts, and small FPKM.

use ndarray::Array2;

use super::{Scale, scale::SMALLEST_LIBRARY};
use crate::numeric::{
    rank::{median, quantile, sorted},
    vector::{Moments, row},
};

/// Evidence comes from this many evenly chosen genes and samples, which keeps it quick at any size.
const GENES: usize = 400;
const SAMPLES: usize = 100;
/// A quarter of the genes that are counted at all have at least this many reads. In FPKM and TPM they have far less.
const LEAST_UPPER_QUARTILE: f64 = 100.0;
/// The standard deviation, in log2, of the samples' levels beyond which they were not brought to one depth.
const UNEVEN_LEVELS: f64 = 0.25;

/// The scale, given the one that the range of the values suggests. There is none if a closer look leaves it in doubt.
pub fn look_closer(values: &Array2<f32>, by_range: Scale) -> Option<Scale> {
    let Some(some) = Sampled::new(values, by_range == Scale::Log) else { return Some(by_range) };
    let has_library = values.nrows() >= SMALLEST_LIBRARY;
    match by_range {
        Scale::Linear if has_library && some.is_large() && (some.whole_share() > 0.25 || some.is_uneven()) => {
            Some(Scale::Counts)
        }
        Scale::Log
            if has_library && some.is_large() && (some.whole_share() > 0.25 || some.has_zero && some.is_uneven()) =>
        {
            Some(Scale::LogCounts)
        }
        Scale::Log if values.nrows() <= GENES && is_skewed_like_linear(values) => None,
        _ => Some(by_range),
    }
}

/// Some genes by some samples, on the linear scale.
struct Sampled {
    genes: Vec<Vec<f64>>,
    /// The values above zero, rising.
    positive: Vec<f64>,
    has_zero: bool,
}

impl Sampled {
    /// There is none if a value is negative.
    fn new(values: &Array2<f32>, is_logged: bool) -> Option<Self> {
        let linear = |&value: &f32| if is_logged { libm::exp2(value.into()) - 1.0 } else { f64::from(value) };
        let some_samples = |gene: usize| {
            row(values, gene).iter().step_by(values.ncols().div_ceil(SAMPLES).max(1)).map(linear).collect()
        };
        let genes: Vec<Vec<f64>> =
            (0..values.nrows()).step_by(values.nrows().div_ceil(GENES).max(1)).map(some_samples).collect();
        let all = || genes.iter().flatten().copied();
        let positive = sorted(&all().filter(|&value| value > 0.0).collect::<Vec<_>>());
        let (has_zero, has_negative) = (all().any(|value| value == 0.0), all().any(|value| value < 0.0));
        (!has_negative).then_some(Self { genes, positive, has_zero })
    }

    fn is_large(&self) -> bool {
        quantile(&self.positive, 0.75) >= LEAST_UPPER_QUARTILE
    }

    /// The share of whole numbers among the smallest distinct values, where rounding cannot fake or hide them.
    /// Chance gives a tenth.
    fn whole_share(&self) -> f64 {
        let mut distinct: Vec<f64> =
            self.positive.iter().copied().filter(|value| (1.5..2000.0).contains(value)).collect();
        let all_share = distinct.iter().filter(|value| value.fract() == 0.0).count() as f64 / distinct.len() as f64;
        distinct.dedup();
        distinct.truncate(40);
        let near_share = distinct.iter().filter(|&&value| (value - value.round()).abs() < 0.05).count() as f64 / 40.0;
        if near_share > 0.5 { 1.0 } else { all_share }
    }

    /// Each sample's level is its median ratio to the genes' means, as in DESeq2.
    fn is_uneven(&self) -> bool {
        let centred = |gene: &Vec<f64>| {
            let logs: Vec<f64> = gene.iter().map(|&value| libm::log2(value)).collect();
            let mean = Moments::of(&logs).mean;
            logs.into_iter().map(|log| log - mean).collect::<Vec<f64>>()
        };
        let is_counted = |gene: &&Vec<f64>| gene.iter().all(|&value| value > 0.0);
        let ratios: Vec<Vec<f64>> = self.genes.iter().filter(is_counted).map(centred).collect();
        let level = |sample: usize| median(&ratios.iter().map(|gene| gene[sample]).collect::<Vec<_>>());
        ratios.len() >= 20 && Moments::of(&(0..ratios[0].len()).map(level).collect::<Vec<_>>()).sd > UNEVEN_LEVELS
    }
}

/// Whether most genes have a long upper tail, to values that would be hundreds of times their median if they were logs.
fn is_skewed_like_linear(values: &Array2<f32>) -> bool {
    let is_skewed = |gene: &usize| {
        let present = sorted(&row(values, *gene).iter().copied().filter(|value| !value.is_nan()).collect::<Vec<_>>());
        let [middle, largest] = [0.5, 1.0].map(|share| quantile(&present, share));
        present.len() >= 10 && middle > 0.0 && largest >= 4.0 * middle && largest - middle > 5.0
    };
    2 * (0..values.nrows()).filter(is_skewed).count() > values.nrows()
}
