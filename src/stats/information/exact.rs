//! The kernel's sum of log densities, from every sample's own features.
//!
//! Every feature is even or odd about the middle rank. So ranks `r` and `m - 1 - r` of the first variable, which mirror
//! each other, share their products. That halves the work.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{f32x4, f32x8, f32x16, prelude::*};

use crate::numeric::{
    simd::{rows_in_registers, widest},
    vector::lane_sum,
};

/// Densities are multiplied this many ranks at a time, which stays within range and spares most logarithms.
const RANKS_PER_LOGARITHM: usize = 32;

/// Four features in memory.
pub type Quad = wide::f32x4;
/// A rank's even features, and its odd ones.
type Features<const HALF: usize> = [[f32; HALF]; 2];

pub struct Exact<'a> {
    /// For each rank, its even features and then its odd ones: 8, 12, 16 or 20 in all.
    pub features: &'a [Quad],
    /// The same, times the boundary correction.
    pub weighted: &'a [Quad],
    /// `partners[r]` is the second variable's rank in the sample where the first has rank `r`.
    pub partners: &'a [u32],
}

impl Exact<'_> {
    #[inline(never)]
    pub fn log_densities(&self, room: &mut Vec<Quad>) -> f64 {
        let quads = self.features.len() / self.partners.len();
        room.resize(2 * quads * self.mirrored_ranks(), Quad::ZERO);
        match quads {
            2 => widest!(simd => self.sum_logarithms::<_, f32x8<_>, 1, 4, 4>(simd, room)),
            3 => widest!(simd => self.sum_logarithms::<_, f32x4<_>, 3, 6, 2>(simd, room)),
            4 => widest!(simd => self.of_sixteen_features(simd, room)),
            _ => widest!(simd => self.sum_logarithms::<_, f32x4<_>, 5, 10, 2>(simd, room)),
        }
    }

    fn mirrored_ranks(&self) -> usize {
        self.partners.len().div_ceil(2)
    }

    #[inline(always)]
    fn of_sixteen_features<S: Simd>(&self, simd: S, room: &mut [Quad]) -> f64 {
        match rows_in_registers::<S>() {
            2 => self.sum_logarithms::<S, f32x16<S>, 1, 8, 2>(simd, room),
            4 => self.sum_logarithms::<S, f32x16<S>, 1, 8, 4>(simd, room),
            _ => self.sum_logarithms::<S, f32x16<S>, 1, 8, 8>(simd, room),
        }
    }

    /// A rank's features fill `COUNT` vectors of type `V`. `TILE` rows of `G` fit in the registers.
    #[inline(always)]
    fn sum_logarithms<S: Simd, V: Floats<S>, const COUNT: usize, const HALF: usize, const TILE: usize>(
        &self,
        simd: S,
        room: &mut [Quad],
    ) -> f64 {
        let (features, weighted) = (by_rank::<HALF>(self.features), by_rank::<HALF>(self.weighted));
        let folded = cast_slice_mut::<Quad, f32>(room).as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0;
        fold::<S, V, COUNT, HALF>(simd, weighted, self.partners, folded);
        let mut sums = [[[V::splat(simd, 0.0); COUNT]; HALF]; 2];
        for (parity, rows) in sums.iter_mut().enumerate() {
            sum_products::<S, V, COUNT, HALF, TILE>(simd, weighted, folded, parity, rows);
        }
        let mut total = 0.0;
        for start in (0..self.mirrored_ranks()).step_by(RANKS_PER_LOGARITHM) {
            let ranks = start..self.mirrored_ranks().min(start + RANKS_PER_LOGARITHM);
            total += libm::log(density_product(simd, &sums, features, self.partners, ranks));
        }
        total
    }
}

trait Floats<S: Simd>: SimdFloat<S, Element = f32> {}
impl<S: Simd, V: SimdFloat<S, Element = f32>> Floats<S> for V {}

#[inline(always)]
fn by_rank<const HALF: usize>(table: &[Quad]) -> &[Features<HALF>] {
    cast_slice::<Quad, f32>(table).as_chunks().0.as_chunks().0
}

/// The sum and the difference of the second variable's features at each two mirrored ranks of the first.
#[inline(always)]
fn fold<S: Simd, V: Floats<S>, const COUNT: usize, const HALF: usize>(
    simd: S,
    weighted: &[Features<HALF>],
    partners: &[u32],
    folded: &mut [[Features<HALF>; 2]],
) {
    for (([sum, difference], &low), &high) in folded.iter_mut().zip(partners).zip(partners.iter().rev()) {
        let low: [V; COUNT] = load(simd, &weighted[low as usize]);
        let high: [V; COUNT] = load(simd, &weighted[high as usize]);
        for at in 0..COUNT {
            (low[at] + high[at]).store_slice(&mut sum.as_flattened_mut()[at * V::LEN..][..V::LEN]);
            (low[at] - high[at]).store_slice(&mut difference.as_flattened_mut()[at * V::LEN..][..V::LEN]);
        }
    }
    if partners.len() % 2 == 1 {
        // The middle rank is its own mirror.
        folded[partners.len() / 2][0] = weighted[partners[partners.len() / 2] as usize];
    }
}

/// Fills the `rows` of `G` that belong to the even features (`parity` 0), or to the odd ones.
#[inline(always)]
fn sum_products<S: Simd, V: Floats<S>, const COUNT: usize, const HALF: usize, const TILE: usize>(
    simd: S,
    weighted: &[Features<HALF>],
    folded: &[[Features<HALF>; 2]],
    parity: usize,
    rows: &mut [[V; COUNT]; HALF],
) {
    for (index, rows) in rows.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
        let mut tile = [[V::splat(simd, 0.0); COUNT]; TILE];
        for (first, second) in weighted.iter().zip(folded) {
            let second = load(simd, &second[parity]);
            for (row, &factor) in tile.iter_mut().zip(&first[parity].as_chunks::<TILE>().0[index]) {
                add_scaled(row, factor, &second);
            }
        }
        *rows = tile;
    }
}

/// The product of the densities at these ranks of the first variable and at their mirrors.
#[inline(always)]
fn density_product<S: Simd, V: Floats<S>, const COUNT: usize, const HALF: usize>(
    simd: S,
    sums: &[[[V; COUNT]; HALF]; 2],
    features: &[Features<HALF>],
    partners: &[u32],
    ranks: Range<usize>,
) -> f64 {
    let mut product = 1.0;
    for (rank, first) in ranks.clone().zip(&features[ranks]) {
        let (even, odd) = (combine(&first[0], &sums[0]), combine(&first[1], &sums[1]));
        let mirror = partners.len() - 1 - rank;
        let mut low: [V; COUNT] = load(simd, &features[partners[rank] as usize]);
        let mut high: [V; COUNT] = load(simd, &features[partners[mirror] as usize]);
        for at in 0..COUNT {
            low[at] *= even[at] + odd[at];
            high[at] *= even[at] - odd[at];
        }
        product *= f64::from(total(&low) * if mirror == rank { 1.0 } else { total(&high) });
    }
    product
}

#[inline(always)]
fn load<S: Simd, V: Floats<S>, const COUNT: usize, const HALF: usize>(
    simd: S,
    features: &Features<HALF>,
) -> [V; COUNT] {
    let mut row = [V::splat(simd, 0.0); COUNT];
    for (at, vector) in row.iter_mut().enumerate() {
        *vector = V::from_slice(simd, &features.as_flattened()[at * V::LEN..][..V::LEN]);
    }
    row
}

#[inline(always)]
fn combine<S: Simd, V: Floats<S>, const COUNT: usize, const HALF: usize>(
    factors: &[f32; HALF],
    rows: &[[V; COUNT]; HALF],
) -> [V; COUNT] {
    let mut sum = rows[0];
    for vector in &mut sum {
        *vector *= factors[0];
    }
    for at in 1..HALF {
        add_scaled(&mut sum, factors[at], &rows[at]);
    }
    sum
}

#[inline(always)]
fn add_scaled<S: Simd, V: Floats<S>, const COUNT: usize>(target: &mut [V; COUNT], factor: f32, source: &[V; COUNT]) {
    for at in 0..COUNT {
        target[at] += source[at] * factor;
    }
}

/// Adds a row's quads from first to last, so that the sum does not depend on the type of vector.
#[inline(always)]
fn total<S: Simd, V: Floats<S>, const COUNT: usize>(row: &[V; COUNT]) -> f32 {
    let per_vector = V::LEN / 4;
    let quad = |at: usize| Quad::from_array(row[at / per_vector].as_slice().as_chunks().0[at % per_vector]);
    let mut sum = quad(0);
    for at in 1..COUNT * per_vector {
        sum += quad(at);
    }
    lane_sum(sum)
}
