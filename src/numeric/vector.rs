//! Small loops over slices.

use fearless_simd::{f32x8, f32x16, prelude::*};
use ndarray::Array2;
use wide::f32x4;

use super::simd::{LANES, widest};

/// One row of a row-major matrix.
#[inline]
pub fn row<T>(matrix: &Array2<T>, index: usize) -> &[T] {
    matrix.row(index).to_slice().expect("matrices are row-major")
}

#[inline]
pub fn row_mut<T>(matrix: &mut Array2<T>, index: usize) -> &mut [T] {
    matrix.row_mut(index).into_slice().expect("matrices are row-major")
}

/// The given rows and columns of a matrix, row-major.
pub fn submatrix(matrix: &Array2<f32>, rows: &[usize], columns: &[usize]) -> Array2<f32> {
    let mut values = Vec::with_capacity(rows.len() * columns.len());
    for &index in rows {
        let source = row(matrix, index);
        values.extend(columns.iter().map(|&column| source[column]));
    }
    Array2::from_shape_vec((rows.len(), columns.len()), values).expect("the shape was just filled")
}

/// Adds the four lanes in a fixed order.
#[inline]
pub fn lane_sum(lanes: f32x4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    (a + b) + (c + d)
}

#[inline(always)]
pub fn sum_of_eight<S: Simd>(lanes: f32x8<S>) -> f32 {
    let (low, high) = lanes.split();
    lane_sum(f32x4::from_array((low + high).to_array()))
}

/// Adds the four quarters of a vector in a fixed order.
#[inline(always)]
pub fn fold_quarters<S: Simd>(lanes: f32x16<S>) -> f32x4 {
    let (low, high) = lanes.split();
    let ((a, b), (c, d)) = (low.split(), high.split());
    f32x4::from_array(((a + b) + (c + d)).to_array())
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let sums = widest!(simd => {
        let mut sums = f32x16::splat(simd, 0.0);
        for (a, b) in a_blocks.iter().zip(b_blocks) {
            sums += f32x16::load_array_ref(simd, a) * f32x16::load_array_ref(simd, b);
        }
        fold_quarters(sums)
    });
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    lane_sum(sums) + rest
}

/// `target += factor * source`
pub fn add_scaled(target: &mut [f32], factor: f32, source: &[f32]) {
    let (target_blocks, target_rest) = target.as_chunks_mut::<LANES>();
    let (source_blocks, source_rest) = source.as_chunks::<LANES>();
    widest!(simd => {
        for (target, source) in target_blocks.iter_mut().zip(source_blocks) {
            (f32x16::load_array_ref(simd, target) + f32x16::load_array_ref(simd, source) * factor).store_array(target);
        }
    });
    for (target, source) in target_rest.iter_mut().zip(source_rest) {
        *target += factor * source;
    }
}

/// Mean and standard deviation (divisor n) of the values that are not missing.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    /// How many values there are.
    pub count: usize,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation, dividing by the count.
    pub sd: f64,
}

impl Moments {
    /// The moments of the values that are not missing.
    pub fn of<T: Copy + Into<f64>>(values: &[T]) -> Self {
        let present = || values.iter().map(|&value| value.into()).filter(|value| !value.is_nan());
        // Measuring from the first value keeps one pass accurate, and gives a constant exactly no spread.
        let origin = present().next().unwrap_or(f64::NAN);
        let (count, sum, squares) = present().fold((0, 0.0, 0.0), |(count, sum, squares), value| {
            (count + 1, sum + (value - origin), squares + (value - origin) * (value - origin))
        });
        let shift = sum / count as f64;
        Self { count, mean: origin + shift, sd: (squares / count as f64 - shift * shift).max(0.0).sqrt() }
    }

    /// The standard deviation with divisor n - 1.
    pub(crate) fn sample_sd(&self) -> f64 {
        self.sd * (self.count as f64 / (self.count as f64 - 1.0)).sqrt()
    }

    /// Centres and scales by these moments. Missing values become 0, and so does everything without spread.
    pub(crate) fn standardise(&self, values: &mut [f32]) {
        let scale = if self.sd > 0.0 { 1.0 / self.sd } else { 0.0 };
        for value in values {
            let standard = ((f64::from(*value) - self.mean) * scale) as f32;
            *value = if standard.is_nan() { 0.0 } else { standard };
        }
    }
}

/// Brings each row to mean 0 and variance 1 (divisor n), missing values taking the mean. Returns the old moments.
pub fn standardise_rows(matrix: &mut Array2<f32>) -> Vec<Moments> {
    let (height, width) = (matrix.nrows(), matrix.ncols() as f64);
    let standardise = |index| {
        let values = row_mut(matrix, index);
        let mut moments = Moments::of(values);
        moments.sd *= (moments.count as f64 / width).sqrt();
        moments.standardise(values);
        moments
    };
    (0..height).map(standardise).collect()
}

/// `count` values from `first` to `last` with a constant ratio.
pub fn geometric_grid(first: f64, last: f64, count: usize) -> Vec<f64> {
    (0..count).map(|step| first * libm::pow(last / first, step as f64 / (count - 1).max(1) as f64)).collect()
}
