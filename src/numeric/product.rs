//! The matrix product. Library products fuse multiply and add natively, and so give other bits than in WebAssembly.
//!
//! Every entry is the plain left-to-right sum of its terms, whatever the blocking.

use fearless_simd::{f32x16, prelude::*};
use ndarray::{Array2, ArrayView2};

use super::simd::{LANES, rows_in_registers, widest};

const TILE_ROWS: usize = 8;
const TILE_COLUMNS: usize = LANES;
/// Values of the left matrix held at once: they should stay in the second-level cache.
const BLOCK_VALUES: usize = 48 * 1024;

/// The right-hand side of a product, laid out for the kernel. Keep it when it is used more than once.
pub struct Packed {
    rows: usize,
    depth: usize,
    panels: Vec<[f32; TILE_COLUMNS]>,
}

impl Packed {
    pub fn new(matrix: ArrayView2<f32>) -> Self {
        Self { rows: matrix.nrows(), depth: matrix.ncols(), panels: interleave(matrix) }
    }

    /// `scale * left * transpose(self)`: the dot product of every row of `left` with every packed row.
    pub fn dot_rows(&self, left: ArrayView2<f32>, scale: f32) -> Array2<f32> {
        self.multiply(left, scale, false)
    }

    fn multiply(&self, left: ArrayView2<f32>, scale: f32, lower_only: bool) -> Array2<f32> {
        assert_eq!(left.ncols(), self.depth, "rows of both sides must have one length");
        let mut product = Array2::zeros((left.nrows(), self.rows));
        if product.is_empty() || self.depth == 0 {
            return product;
        }
        let block_rows = (BLOCK_VALUES / self.depth).clamp(16, 64).next_multiple_of(TILE_ROWS);
        let outputs = product.as_slice_mut().expect("just allocated").chunks_mut(block_rows * self.rows);
        for (index, (block, output)) in left.axis_chunks_iter(ndarray::Axis(0), block_rows).zip(outputs).enumerate() {
            let columns = if lower_only { self.rows.min((index + 1) * block_rows) } else { self.rows };
            self.multiply_block(&interleave(block), scale, columns, output);
        }
        product
    }

    #[inline(never)]
    fn multiply_block(&self, left: &[[f32; TILE_ROWS]], scale: f32, columns: usize, output: &mut [f32]) {
        for (start, right) in (0..columns).step_by(TILE_COLUMNS).zip(self.panels.chunks(self.depth)) {
            for (left, output) in left.chunks(self.depth).zip(output.chunks_mut(TILE_ROWS * self.rows)) {
                for (sums, output) in
                    widest!(simd => tile(simd, left, right, scale)).into_iter().zip(output.chunks_mut(self.rows))
                {
                    match output[start..].first_chunk_mut() {
                        Some(whole) => *whole = sums,
                        None => output[start..].copy_from_slice(&sums[..self.rows - start]),
                    }
                }
            }
        }
    }
}

/// `left * transpose(right)`. Either side may be a transposed view.
pub fn dot_rows(left: ArrayView2<f32>, right: ArrayView2<f32>) -> Array2<f32> {
    Packed::new(right).dot_rows(left, 1.0)
}

/// `scale * matrix * transpose(matrix)`, at half the cost of the general product.
pub fn gram(matrix: ArrayView2<f32>, scale: f32) -> Array2<f32> {
    let mut product = Packed::new(matrix).multiply(matrix, scale, true);
    mirror_lower_triangle(product.as_slice_mut().expect("just allocated"), matrix.nrows());
    product
}

#[inline(never)]
fn mirror_lower_triangle(values: &mut [f32], size: usize) {
    const BAND: usize = 16;
    for first in (0..size).step_by(BAND) {
        for column in first..size {
            for row in first..column.min(first + BAND) {
                values[row * size + column] = values[column * size + row];
            }
        }
    }
}

/// Groups rows `WIDTH` at a time, padding with zeros, so that the kernel reads memory in order.
#[inline(never)]
fn interleave<const WIDTH: usize>(matrix: ArrayView2<f32>) -> Vec<[f32; WIDTH]> {
    let depth = matrix.ncols();
    let mut panels = vec![[0.0; WIDTH]; matrix.nrows().div_ceil(WIDTH) * depth];
    for (index, row) in matrix.rows().into_iter().enumerate() {
        for (step, &value) in panels[index / WIDTH * depth..].iter_mut().zip(row) {
            step[index % WIDTH] = value;
        }
    }
    panels
}

#[inline(always)]
fn tile<S: Simd>(
    simd: S,
    left: &[[f32; TILE_ROWS]],
    right: &[[f32; TILE_COLUMNS]],
    scale: f32,
) -> [[f32; TILE_COLUMNS]; TILE_ROWS] {
    let (mut tile, height) = ([[0.0; TILE_COLUMNS]; TILE_ROWS], rows_in_registers::<S>());
    for top in (0..TILE_ROWS).step_by(height) {
        let mut sums = [f32x16::splat(simd, 0.0); TILE_ROWS];
        for (left, right) in left.iter().zip(right) {
            let right = f32x16::load_array_ref(simd, right);
            for row in 0..height {
                sums[row] += right * left[top + row];
            }
        }
        for row in 0..height {
            tile[top + row] = (sums[row] * scale).to_array();
        }
    }
    tile
}
