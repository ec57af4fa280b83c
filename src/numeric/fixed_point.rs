//! Correlations in 16-bit integers: twice the speed of 32-bit floats in half the memory, and exact sums in any order.
//!
//! Rounding moves a correlation by about 1e-5, less than writing the data with three decimals does.

use std::sync::OnceLock;

use fearless_simd::{f32x4, f32x8, i16x8, i16x16, prelude::*};
use ndarray::Array2;

use super::{
    elastic_net::Design,
    integer_product::{self, MOST_LENGTH, MOST_SIZE, Pairs},
    simd::{LANES, Line, ROUNDER, widest},
    vector::{dot, row},
};

/// The integer that stands for a correlation of 1.
const ONE: f32 = MOST_SIZE;

/// Rows of a matrix, ready to be correlated. They must have mean 0.
pub struct Rows {
    count: usize,
    /// Entries in a row. Both sides of the matrix are padded with zeros to a multiple of sixteen.
    width: usize,
    values: Vec<i16>,
    /// One over each row's length; 0 for a row of zeros.
    scales: Vec<f32>,
    /// The same values, sixteen rows to a panel.
    panels: OnceLock<Vec<Vec<Pairs>>>,
}

impl Rows {
    #[inline(never)]
    pub fn new(matrix: &Array2<f32>) -> Self {
        let (count, width) = (matrix.nrows(), matrix.ncols().max(1).next_multiple_of(LANES));
        let padded = count.next_multiple_of(LANES);
        let (mut values, mut scales) = (vec![0; padded * width], vec![0.0; padded]);
        for (index, (targets, scale)) in values.chunks_mut(width).zip(&mut scales).take(count).enumerate() {
            let source = row(matrix, index);
            let largest = f32::from_bits(source.iter().map(|value| value.abs().to_bits()).max().unwrap_or_default());
            if largest > 0.0 {
                let length = dot(source, source).sqrt();
                let factor = (MOST_LENGTH / length).min(MOST_SIZE / largest);
                for (target, value) in targets.iter_mut().zip(source) {
                    *target = nearest(value * factor);
                }
                *scale = 1.0 / (factor * length);
            }
        }
        Self { count, width, values, scales, panels: OnceLock::new() }
    }

    /// The rows in groups of `size`, each with its scales. An integer times its scale is an entry of a row of length 1.
    pub fn groups(&self, size: usize) -> impl Iterator<Item = (&[i16], &[f32])> {
        self.values.chunks(size * self.width).zip(self.scales.chunks(size))
    }

    /// The correlation of each of `others` (rows of the answer) with each of these rows.
    pub fn correlate(&self, others: &Self) -> Array2<f32> {
        assert_eq!(self.width, others.width, "rows of both sides must have one length");
        let mut answer = Array2::zeros((others.count, self.count));
        let answer_values = answer.as_slice_mut().expect("just allocated");
        let mut lines = vec![Line::ZERO; others.scales.len()];
        let panels =
            self.panels.get_or_init(|| self.groups(LANES).map(|(rows, _)| integer_product::panel(rows)).collect());
        for ((first, panel), scales) in (0..).step_by(LANES).zip(panels).zip(self.scales.as_chunks().0) {
            others.correlate_with_panel(panel, scales, &mut lines);
            for (target, line) in answer_values.chunks_mut(self.count).zip(&lines) {
                match target[first..].first_chunk_mut() {
                    Some(whole) => *whole = line.to_array(),
                    None => target[first..].copy_from_slice(&line.as_array()[..self.count - first]),
                }
            }
        }
        answer
    }

    /// The correlations of these rows with each other.
    pub fn correlations(&self) -> Correlations {
        let stride = self.scales.len();
        let mut storage = vec![Pairs::ZERO; stride * stride / (2 * LANES)];
        let (values, mut lines) = (bytemuck::cast_slice_mut(&mut storage), vec![Line::ZERO; stride]);
        for (first, (rows, scales)) in (0..).step_by(LANES).zip(self.groups(LANES)) {
            let (lines, scales) = (&mut lines[..first + LANES], scales.try_into().expect("rows are padded"));
            self.correlate_with_panel(&integer_product::panel(rows), scales, lines);
            store_columns(lines, first, stride, values);
        }
        // Exactly 1 even for a constant row, which then simply predicts nothing.
        values.iter_mut().step_by(stride + 1).for_each(|value| *value = i16::MAX);
        Correlations { stride, storage }
    }

    /// The mean squared error of predicting `target` by these weights on the rows, each scaled to variance 1.
    pub fn mean_squared_error(&self, target: &[f32], weights: &[(u32, f32)]) -> f32 {
        let scaled: Vec<_> = weights.iter().map(|&(row, weight)| (row, weight * self.scales[row as usize])).collect();
        let (count, mut residuals) = (target.len() as f32, target.to_vec());
        residuals.resize(self.width, 0.0);
        subtract_rows(&self.values, self.width, &scaled, count.sqrt(), &mut residuals);
        dot(&residuals, &residuals) / count
    }

    /// Correlates the first of these rows, one for each of the `lines`, with a panel whose rows have `panel_scales`.
    #[inline(never)]
    fn correlate_with_panel(&self, panel: &[Pairs], panel_scales: &[f32; LANES], lines: &mut [Line]) {
        integer_product::multiply(&self.values, panel, lines);
        let panel_scales = Line::from_array(*panel_scales);
        lines.iter_mut().zip(&self.scales).for_each(|(line, &scale)| *line *= panel_scales * scale);
    }
}

/// Unlike `round`, this vectorises.
#[inline(always)]
fn nearest(value: f32) -> i16 {
    (value + ROUNDER).to_bits() as i16
}

/// Stores sixteen columns from the top down to the diagonal, and their mirror image to the left of it.
#[inline(never)]
fn store_columns(lines: &[Line], first: usize, stride: usize, values: &mut [i16]) {
    for (top, lines) in (0..).step_by(8).zip(lines.as_chunks::<8>().0) {
        let mut halves = [[wide::i16x8::ZERO; 8]; 2];
        for (at, line) in lines.iter().enumerate() {
            let scaled = (*line * ONE).fast_max(Line::splat(-ONE)).fast_min(Line::splat(ONE));
            let rounded = scaled.to_array().map(nearest);
            values[(top + at) * stride + first..][..LANES].copy_from_slice(&rounded);
            [halves[0][at], halves[1][at]] = bytemuck::cast(rounded);
        }
        for (column, line) in (first..).zip(halves.map(wide::i16x8::transpose).as_flattened()) {
            values[column * stride + top..][..8].copy_from_slice(line.as_array());
        }
    }
}

/// A square matrix of correlations, as the design of an elastic net.
pub struct Correlations {
    stride: usize,
    storage: Vec<Pairs>,
}

impl Correlations {
    #[inline(always)]
    fn values(&self) -> &[i16] {
        bytemuck::cast_slice(&self.storage)
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[i16] {
        &self.values()[index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn between(&self, row: usize, column: usize) -> f32 {
        f32::from(self.values()[row * self.stride + column]) * (1.0 / ONE)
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
        subtract_rows(self.values(), self.stride, weights, 1.0 / ONE, gradient);
    }
}

/// `target -= scale * sum of weight * row`. Takes eight rows a pass, with their weights rounded to a unit of their own.
#[inline(never)]
fn subtract_rows(values: &[i16], stride: usize, weights: &[(u32, f32)], scale: f32, target: &mut [f32]) {
    let (blocks, rest) = target.as_chunks_mut::<LANES>();
    for eight in weights.chunks(8) {
        let unit = eight.iter().map(|(_, weight)| weight.abs()).sum::<f32>().max(f32::MIN_POSITIVE) / ONE;
        // Places that are left over repeat the first row, with no weight.
        let (mut factors, mut rows) = ([0; 8], [&values[eight[0].0 as usize * stride..][..stride]; 8]);
        for (at, &(row, weight)) in eight.iter().enumerate() {
            (factors[at], rows[at]) = (nearest(weight / unit), &values[row as usize * stride..][..stride]);
        }
        widest!(simd => subtract_eight(simd, &rows, factors, unit * scale, blocks));
        for (column, value) in (blocks.len() * LANES..).zip(&mut *rest) {
            let terms = rows.iter().zip(factors).map(|(row, factor)| i32::from(row[column]) * i32::from(factor));
            *value -= terms.sum::<i32>() as f32 * (unit * scale);
        }
    }
}

#[inline(always)]
fn subtract_eight<S: Simd>(simd: S, rows: &[&[i16]; 8], factors: [i16; 8], scale: f32, target: &mut [[f32; LANES]]) {
    // With sixteen columns at once, narrow processors would run out of registers.
    if S::i16s::LEN < LANES {
        subtract_columns::<S, i16x8<S>, f32x4<S>, 8>(simd, rows, factors, scale, target.as_flattened_mut());
    } else {
        subtract_columns::<S, i16x16<S>, f32x8<S>, 16>(simd, rows, factors, scale, target.as_flattened_mut());
    }
}

/// Takes `COLUMNS` at a time, as one vector of `Integers` and two of `Floats`. The rows are written out, since loops are
/// not unrolled for WebAssembly.
#[inline(always)]
fn subtract_columns<S, Integers, Floats, const COLUMNS: usize>(
    simd: S,
    rows: &[&[i16]; 8],
    factors: [i16; 8],
    scale: f32,
    target: &mut [f32],
) where
    S: Simd,
    Integers: SimdInt<S, Element = i16> + SimdIntWiden<S, Widened: SimdInt<S>>,
    Floats: SimdFloat<S, Element = f32> + SimdCvtFloat<Integers::Widened>,
{
    let target = target.as_chunks_mut::<COLUMNS>().0;
    let count = target.len();
    let blocks = |row: usize| &rows[row].as_chunks::<COLUMNS>().0[..count];
    let [a, b, c, d, e, f, g, h] =
        [blocks(0), blocks(1), blocks(2), blocks(3), blocks(4), blocks(5), blocks(6), blocks(7)];
    let mut pairs = [Integers::splat(simd, 0); 4];
    for (pair, &[first, second]) in pairs.iter_mut().zip(factors.as_chunks().0) {
        (*pair, _) = Integers::splat(simd, first).interleave(Integers::splat(simd, second));
    }
    for (at, target) in target.iter_mut().enumerate() {
        let first = weighted(simd, &a[at], &b[at], pairs[0]);
        let second = weighted(simd, &c[at], &d[at], pairs[1]);
        let third = weighted(simd, &e[at], &f[at], pairs[2]);
        let fourth = weighted(simd, &g[at], &h[at], pairs[3]);
        for (half, target) in target.chunks_exact_mut(COLUMNS / 2).enumerate() {
            let sum = first[half] + second[half] + third[half] + fourth[half];
            (Floats::from_slice(simd, target) - Floats::float_from(sum) * scale).store_slice(target);
        }
    }
}

/// Two rows times their factors, which alternate in `pair`: the first half of the sums, and the second.
#[inline(always)]
fn weighted<S: Simd, V: SimdInt<S, Element = i16> + SimdIntWiden<S>>(
    simd: S,
    a: &[i16],
    b: &[i16],
    pair: V,
) -> [V::Widened; 2] {
    let (low, high) = V::from_slice(simd, a).interleave(V::from_slice(simd, b));
    [low.pairwise_dot_product(pair), high.pairwise_dot_product(pair)]
}
