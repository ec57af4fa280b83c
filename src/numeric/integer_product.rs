//! The matrix product of 16-bit integers. Processors multiply and add them two at a time, and the sums are exact.

use fearless_simd::{f32x16, i16x32, i32x16, prelude::*};

use super::simd::{LANES, Line, ROUNDER, rows_in_registers, widest};

/// The longest that a vector may be for its dot products to fit 32 bits, with room for rounding.
pub const MOST_LENGTH: f32 = 46_000.0;
/// The largest size of an entry.
pub const MOST_SIZE: f32 = i16::MAX as f32;

/// Two consecutive entries of each of sixteen vectors. A list of these is a *panel*.
pub type Pairs = wide::i16x32;

/// Lays out sixteen rows of equal length as a panel.
pub fn panel(rows: &[i16]) -> Vec<Pairs> {
    let depth = rows.len() / LANES / 2;
    let mut panel = vec![[[0; 2]; LANES]; depth];
    for (lane, row) in rows.as_chunks::<2>().0.chunks(depth).enumerate() {
        panel.iter_mut().zip(row).for_each(|(pairs, &pair)| pairs[lane] = pair);
    }
    bytemuck::pod_collect_to_vec(&panel)
}

/// Joins two entries of sixteen vectors, rounded to whole numbers. None may exceed [`MOST_SIZE`].
#[inline(always)]
pub fn rounded_pairs<S: Simd>(first: f32x16<S>, second: f32x16<S>) -> Pairs {
    let pairs = ((first + ROUNDER).to_bits() & 0xFFFF) | ((second + ROUNDER).to_bits() << 16);
    bytemuck::cast(pairs.to_array())
}

/// Each row's dot products with the sixteen vectors of a panel. The rows come in a multiple of eight.
#[inline(never)]
pub fn multiply(rows: &[i16], panel: &[Pairs], products: &mut [Line]) {
    widest!(simd => multiply_with(simd, rows.as_chunks().0, panel, products));
}

#[inline(always)]
fn multiply_with<S: Simd>(simd: S, rows: &[[i16; 2]], panel: &[Pairs], products: &mut [Line]) {
    let (depth, height) = (panel.len(), rows_in_registers::<S>());
    for (rows, products) in rows.chunks_exact(height * depth).zip(products.chunks_exact_mut(height)) {
        let mut tile: [&[[i16; 2]]; 8] = [&[]; 8];
        for row in 0..height {
            tile[row] = &rows[row * depth..][..depth];
        }
        let mut sums = [i32x16::splat(simd, 0); 8];
        for (step, pairs) in panel.iter().enumerate() {
            let pairs = i16x32::load_array_ref(simd, pairs.as_array());
            for row in 0..height {
                let pair: i16x32<S> = i32x16::splat(simd, bytemuck::cast(tile[row][step])).bitcast();
                sums[row] += pairs.pairwise_dot_product(pair);
            }
        }
        for row in 0..height {
            sums[row].to_float::<f32x16<S>>().store_array(products[row].as_mut_array());
        }
    }
}
