//! Correlations in 16-bit integers: twice the speed of 32-bit floats in half the memory, and exact sums in any order.
//!
//! Rounding moves a correlation by about 1e-5, less than writing the data with three decimals does.

use ndarray::Array2;
use wide::{f32x4, i16x8, i32x4};

use super::{
    elastic_net::Design,
    vector::{dot, row},
};

/// The longest that a row may be for its dot products to fit 32 bits, with room for rounding.
const ROW_LENGTH: f32 = 46_000.0;
const ONE: f32 = i16::MAX as f32;
const TILE_ROWS: usize = 2;
const TILE_COLUMNS: usize = 4;
/// Rows of the left side taken at once: they should stay in the first-level cache.
const BAND: usize = 16;
/// Both sides of every matrix are padded with zeros to a multiple of this.
const BLOCK: usize = 16;

/// Rows of a matrix, ready to be correlated. They must have mean 0.
pub struct Rows {
    count: usize,
    /// Vectors in a row.
    depth: usize,
    values: Vec<i16x8>,
    /// One over each row's length; 0 for a row of zeros.
    scales: Vec<f32>,
}

impl Rows {
    #[inline(never)]
    pub fn new(matrix: &Array2<f32>) -> Self {
        let (count, depth) = (matrix.nrows(), matrix.ncols().max(1).next_multiple_of(BLOCK) / 8);
        let padded = count.next_multiple_of(BLOCK);
        let mut rows = Self { count, depth, values: vec![i16x8::ZERO; padded * depth], scales: vec![0.0; padded] };
        for (index, (vectors, scale)) in rows.values.chunks_mut(depth).zip(&mut rows.scales).take(count).enumerate() {
            let source = row(matrix, index);
            let largest = f32::from_bits(source.iter().map(|value| value.abs().to_bits()).max().unwrap_or_default());
            if largest > 0.0 {
                let length = dot(source, source).sqrt();
                let factor = (ROW_LENGTH / length).min(ONE / largest);
                for (target, value) in bytemuck::cast_slice_mut::<_, i16>(vectors).iter_mut().zip(source) {
                    *target = nearest(value * factor);
                }
                *scale = 1.0 / (factor * length);
            }
        }
        rows
    }

    /// The correlation of each of `others` (rows of the answer) with each of these rows.
    pub fn correlate(&self, others: &Self) -> Array2<f32> {
        let mut answer = Array2::zeros((others.count, self.count));
        let mut band = vec![0.0; BAND * self.scales.len()];
        for (first, output) in
            (0..).step_by(BAND).zip(answer.as_slice_mut().expect("just allocated").chunks_mut(BAND * self.count.max(1)))
        {
            self.fill_band(others, first, self.scales.len(), &mut band);
            for (target, source) in output.chunks_mut(self.count).zip(band.chunks(self.scales.len())) {
                target.copy_from_slice(&source[..self.count]);
            }
        }
        answer
    }

    /// The correlations of these rows with each other.
    pub fn correlations(&self) -> Correlations {
        let stride = self.scales.len();
        let (mut values, mut band) = (vec![0; stride * stride], vec![0.0; BAND * stride]);
        for first in (0..stride).step_by(BAND) {
            let end = stride.min(first + BAND);
            self.fill_band(self, first, end, &mut band);
            store_band(&band, first..end, stride, &mut values);
        }
        // Exactly 1 even for a constant row, which then simply predicts nothing.
        values.iter_mut().step_by(stride + 1).for_each(|value| *value = i16::MAX);
        Correlations { stride, values }
    }

    /// The mean squared error of predicting `target` by these weights on the rows, each scaled to variance 1.
    pub fn mean_squared_error(&self, target: &[f32], weights: &[(u32, f32)]) -> f32 {
        let scaled: Vec<_> = weights.iter().map(|&(row, weight)| (row, weight * self.scales[row as usize])).collect();
        let (count, mut residuals) = (target.len() as f32, target.to_vec());
        subtract_rows(bytemuck::cast_slice(&self.values), 8 * self.depth, &scaled, count.sqrt(), &mut residuals);
        dot(&residuals, &residuals) / count
    }

    /// Correlates a band of `others`, from row `first` on, with the first `columns` of these rows.
    #[inline(never)]
    fn fill_band(&self, others: &Self, first: usize, columns: usize, band: &mut [f32]) {
        assert_eq!(self.depth, others.depth, "rows of both sides must have one length");
        let (stride, end) = (self.scales.len(), others.scales.len().min(first + BAND));
        let left = &others.values[first * self.depth..end * self.depth];
        let panels = self.values.chunks(TILE_COLUMNS * self.depth).zip(self.scales.as_chunks::<TILE_COLUMNS>().0);
        for (column, (right, &right_scales)) in (0..columns).step_by(TILE_COLUMNS).zip(panels) {
            for (top, left) in (0..).step_by(TILE_ROWS).zip(left.chunks(TILE_ROWS * self.depth)) {
                for (row, sums) in (top..).zip(tile(left, right, self.depth)) {
                    let values = sums.round_float() * (f32x4::from_array(right_scales) * others.scales[first + row]);
                    band[row * stride + column..][..TILE_COLUMNS].copy_from_slice(&values.to_array());
                }
            }
        }
    }
}

/// Adding 1.5 * 2^23 leaves the nearest whole number in the low bits, and unlike `round` it vectorises.
#[inline(always)]
fn nearest(value: f32) -> i16 {
    (value + 12_582_912.0).to_bits() as i16
}

/// Stores some rows up to the diagonal, and their mirror image above it.
#[inline(never)]
fn store_band(band: &[f32], rows: std::ops::Range<usize>, stride: usize, values: &mut [i16]) {
    for (index, source) in rows.clone().zip(band.chunks(stride)) {
        for (target, value) in values[index * stride..][..rows.end].iter_mut().zip(source) {
            *target = nearest((value * ONE).clamp(-ONE, ONE));
        }
    }
    for top in rows.step_by(8) {
        for left in (0..top).step_by(8) {
            let square =
                std::array::from_fn(|at| i16x8::from_array(values[(top + at) * stride + left..].as_chunks().0[0]));
            for (at, line) in i16x8::transpose(square).into_iter().enumerate() {
                values[(left + at) * stride + top..][..8].copy_from_slice(&line.to_array());
            }
        }
    }
}

#[inline(always)]
fn tile(left: &[i16x8], right: &[i16x8], depth: usize) -> [i32x4; TILE_ROWS] {
    let left: [&[i16x8]; TILE_ROWS] = std::array::from_fn(|at| &left[at * depth..][..depth]);
    let right: [&[i16x8]; TILE_COLUMNS] = std::array::from_fn(|at| &right[at * depth..][..depth]);
    let mut sums = [[i32x4::ZERO; TILE_COLUMNS]; TILE_ROWS];
    for step in 0..depth {
        for column in 0..TILE_COLUMNS {
            for row in 0..TILE_ROWS {
                sums[row][column] += left[row][step].dot(right[column][step]);
            }
        }
    }
    sums.map(|row| {
        let [a, b, c, d] = i32x4::transpose(row);
        (a + b) + (c + d)
    })
}

/// A square matrix of correlations, as the design of an elastic net.
pub struct Correlations {
    stride: usize,
    values: Vec<i16>,
}

impl Correlations {
    fn row(&self, index: usize) -> &[i16] {
        &self.values[index * self.stride..][..self.stride]
    }
}

impl Design for Correlations {
    const IS_STORED: bool = true;

    #[inline(never)]
    fn gram_entries(&self, predictor: usize, others: &[u32], entries: &mut [f32]) {
        let source = self.row(predictor);
        for (entry, &other) in entries.iter_mut().zip(others) {
            *entry = f32::from(source[other as usize]) * (1.0 / ONE);
        }
    }

    fn subtract_fitted(&self, weights: &[(u32, f32)], gradient: &mut [f32]) {
        subtract_rows(&self.values, self.stride, weights, 1.0 / ONE, gradient);
    }
}

/// `target -= scale * sum of weight * row`. Takes eight rows a pass, with their weights rounded to a unit of their own.
#[inline(never)]
fn subtract_rows(values: &[i16], stride: usize, weights: &[(u32, f32)], scale: f32, target: &mut [f32]) {
    let mut totals = vec![[f32x4::ZERO; 4]; stride / BLOCK];
    for eight in weights.chunks(8) {
        let unit = eight.iter().map(|pair| pair.1.abs()).sum::<f32>().max(f32::MIN_POSITIVE) / ONE;
        let (mut factors, mut rows) = ([[[0; 2]; 4]; 4], [&[][..]; 8]);
        for (at, row) in rows.iter_mut().enumerate() {
            *row = &values[eight[at.min(eight.len() - 1)].0 as usize * stride..].as_chunks::<BLOCK>().0[..totals.len()];
            let weight = eight.get(at).map_or(0, |pair| nearest(pair.1 / unit));
            factors[at / 2].iter_mut().for_each(|pair| pair[at % 2] = weight);
        }
        let (factors, scale): ([i16x8; 4], _) = (bytemuck::cast(factors), f32x4::splat(unit * scale));
        for (at, totals) in totals.iter_mut().enumerate() {
            let mut sums = [i32x4::ZERO; 4];
            for pair in 0..4 {
                let [a, b]: [[i16x8; 2]; 2] = bytemuck::cast([rows[2 * pair][at], rows[2 * pair + 1][at]]);
                for half in 0..2 {
                    sums[2 * half] += a[half].interleave_low(b[half]).dot(factors[pair]);
                    sums[2 * half + 1] += a[half].interleave_high(b[half]).dot(factors[pair]);
                }
            }
            for quarter in 0..4 {
                totals[quarter] += sums[quarter].round_float() * scale;
            }
        }
    }
    target.iter_mut().zip(bytemuck::cast_slice::<_, f32>(&totals)).for_each(|(value, total)| *value -= total);
}
