//! Telling counts, linear and log values apart, and bringing them to a log scale.

use ndarray::Array2;

use super::counts::Depth;
use crate::numeric::rank::mid_ranks;

/// No log value is larger: 2^30 is more than any count or intensity.
pub const LARGEST_LOG: f32 = 30.0;
/// Fewer small whole numbers than this are not taken for shallow counts.
const FEWEST_COUNTS: u64 = 1_000;
/// The sum of fewer genes is no library size: dividing by it would make each gene depend on the others.
pub const SMALLEST_LIBRARY: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Log,
    Linear,
    Counts,
    /// log2(count + 1), as Xena gives them.
    LogCounts,
}

/// Tallies of the values that are not missing.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScaleClues {
    pub present: u64,
    pub negative: u64,
    pub largest: f32,
    zero: u64,
    fractional: u64,
    large: u64,
}

impl ScaleClues {
    pub fn add(&mut self, values: &[f32]) {
        *self = values.chunks(1 << 12).map(Self::of).fold(*self, Self::join);
    }

    /// Counts in 32 bits, and compares sizes as integers, so that the loops become vector instructions.
    #[inline(never)]
    fn of(values: &[f32]) -> Self {
        fn count(values: &[f32], test: impl Fn(f32) -> bool) -> u64 {
            values.iter().fold(0u32, |count, &value| count.wrapping_add(test(value).into())).into()
        }
        // Adding 2^23 rounds a smaller number to a whole one; any larger is whole already.
        let is_fractional = |size: f32| (size < 8_388_608.0) & (size + 8_388_608.0 - 8_388_608.0 != size);
        let size = |value: &f32| if value.is_nan() { 0 } else { value.abs().to_bits() };
        Self {
            present: count(values, |value| !value.is_nan()),
            negative: count(values, |value| value < 0.0),
            largest: f32::from_bits(values.iter().map(size).fold(0, u32::max)),
            zero: count(values, |value| value == 0.0),
            fractional: count(values, |value| is_fractional(value.abs())),
            large: count(values, |value| value.abs() > LARGEST_LOG),
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            present: self.present + other.present,
            negative: self.negative + other.negative,
            largest: self.largest.max(other.largest),
            zero: self.zero + other.zero,
            fractional: self.fractional + other.fractional,
            large: self.large + other.large,
        }
    }

    /// The scale, unless the values leave it in doubt.
    pub fn scale(&self) -> Option<Scale> {
        let is_whole = self.fractional == 0 && self.negative == 0;
        let is_often_large = 100 * self.large > self.present - self.zero;
        match () {
            _ if self.large == 0 => (!is_whole || self.present < FEWEST_COUNTS).then_some(Scale::Log),
            _ if is_whole => Some(Scale::Counts),
            _ if is_often_large && self.largest > 100.0 => Some(Scale::Linear),
            // Z-scores have a few wild values.
            _ if !is_often_large && 5 * self.negative > self.present => Some(Scale::Log),
            _ => None,
        }
    }
}

/// Whether most of a few genes look logged and some do not, as when a laboratory value such as AFP stands among them.
pub fn is_mixed(values: &Array2<f32>) -> bool {
    let large = || values.rows().into_iter().filter(|row| row.iter().any(|value| value.abs() > LARGEST_LOG)).count();
    values.nrows() < SMALLEST_LIBRARY && (1..=values.nrows() / 2).contains(&large())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    None,
    /// log2(x + 1), with negative values taken as 0.
    Log2,
    /// log2((count + 0.5) / (library size + 1) × 10^6), as in limma's voom.
    LogCpm,
    /// Mid-rank within the sample, over its number of values.
    Percentiles,
}

/// Each sample's sum over these rows.
pub fn library_sizes(values: &Array2<f32>, rows: impl IntoIterator<Item = usize>) -> Vec<f64> {
    let mut sizes = vec![0.0; values.ncols()];
    for gene in rows.into_iter().map(|index| values.row(index)) {
        sizes.iter_mut().zip(gene).for_each(|(size, value)| *size += f64::from(value.max(0.0)));
    }
    sizes
}

impl Transform {
    pub fn suited_to(scale: Scale, gene_count: usize) -> Self {
        match scale {
            Scale::Log => Self::None,
            Scale::Counts | Scale::LogCounts if gene_count >= SMALLEST_LIBRARY => Self::LogCpm,
            Scale::LogCounts => Self::Log2,
            Scale::Counts | Scale::Linear => Self::Log2,
        }
    }

    pub fn takes_logs(self) -> bool {
        matches!(self, Self::Log2 | Self::LogCpm)
    }

    /// Missing values stay missing. Only log-CPM reads `depths`.
    pub fn apply(self, values: &mut Array2<f32>, depths: &[Depth]) {
        let floored = |value: f32| if value < 0.0 { 0.0 } else { f64::from(value) };
        match self {
            Self::None => {}
            Self::Log2 => values.mapv_inplace(|value| one_nan(libm::log2(floored(value) + 1.0))),
            Self::LogCpm => {
                for gene in values.rows_mut() {
                    for (value, depth) in gene.into_iter().zip(depths) {
                        *value = one_nan(depth.log_cpm(floored(*value)));
                    }
                }
            }
            Self::Percentiles => {
                for sample in values.columns_mut() {
                    let present: Vec<&mut f32> = sample.into_iter().filter(|value| !value.is_nan()).collect();
                    let ranks = mid_ranks(&present.iter().map(|value| **value).collect::<Vec<_>>());
                    present
                        .into_iter()
                        .zip(&ranks)
                        .for_each(|(value, rank)| *value = (rank / ranks.len() as f64) as f32);
                }
            }
        }
    }
}

/// Digests cover the bits of a missing value, and arithmetic on it gives other bits on other platforms.
pub(super) fn one_nan(value: f64) -> f32 {
    if value.is_nan() { f32::NAN } else { value as f32 + 0.0 }
}
