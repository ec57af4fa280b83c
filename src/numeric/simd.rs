//! The widest vectors that the processor has, chosen while the program runs.
//!
//! Kernels are written once, on vectors with a fixed number of lanes. A narrow processor takes such a vector in several
//! registers and a wide one in a single register, so both do the same arithmetic in the same order.

use std::{
    f32::consts::{FRAC_1_SQRT_2, LN_2},
    sync::atomic::{AtomicU32, Ordering},
};

use fearless_simd::{Level, f32x16, prelude::*};

pub const LANES: usize = 16;
/// Sixteen floats in memory, on one cache line.
pub type Line = wide::f32x16;

static MOST_BITS: AtomicU32 = AtomicU32::new(u32::MAX);

/// Keeps all kernels to vectors of at most this many bits. That changes their speed, and never their results.
pub fn limit_width(bits: u32) {
    MOST_BITS.store(bits, Ordering::Relaxed);
}

#[inline]
pub fn level() -> Level {
    match MOST_BITS.load(Ordering::Relaxed) {
        ..256 => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        256..512 => Level::new().as_avx2().map_or(Level::new(), Level::Avx2),
        _ => Level::new(),
    }
}

/// `widest!(simd => body)` compiles the body for each width, and runs the widest. Only code that is inlined into the
/// body gains, so what it calls must be `#[inline(always)]`, and plain loops are safer than closures.
macro_rules! widest {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::numeric::simd::level(), $simd => $body)
    };
}
pub(crate) use widest;

#[inline(always)]
pub fn load<S: Simd>(simd: S, line: &Line) -> f32x16<S> {
    f32x16::load_array_ref(simd, line.as_array())
}

/// The places of the ones in a mask, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// How many vectors of sixteen sums fill eight registers, which leaves the others for their terms.
#[inline(always)]
pub const fn rows_in_registers<S: Simd>() -> usize {
    8 * S::f32s::LEN / LANES
}

/// The larger of each two lanes. The library's own `max` treats NaN and zeros differently on each platform.
#[inline(always)]
pub fn larger<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    a.simd_lt(b).select(b, a)
}

#[inline(always)]
pub fn smaller<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    b.simd_lt(a).select(b, a)
}

/// Adding this, 1.5 * 2^23, to a small float leaves the nearest whole number in its lowest bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// Two to the power of `x <= 0`, with a relative error below 4e-6. Powers below -60 count as -60.
#[inline(always)]
pub fn exp2<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, x: V) -> V
where
    V::Bits: SimdInt<S, Element = u32>,
{
    // Negative floats are in reverse order as integers, whose minimum is one instruction.
    #[expect(clippy::disallowed_methods, reason = "integers compare alike on every platform")]
    let x = V::from_bits(x.to_bits().min(V::splat(simd, -60.0).to_bits()));
    let whole = x + ROUNDER;
    let part = x - (whole - ROUNDER);
    let power =
        (((part * 0.009_560_511 + 0.055_917_04) * part + 0.240_249_81) * part + 0.693_121_97) * part + 0.999_999_17;
    V::from_bits(power.to_bits() + (whole.to_bits() << 23))
}

/// The natural logarithm of positive, normal numbers.
#[inline(always)]
pub fn ln<S: Simd, V: SimdFloat<S, Element = f32>>(x: V) -> V
where
    V::Bits: SimdInt<S, Element = u32>,
{
    // With this much added, the exponent's bits are those of the power of two that is nearest to x.
    let to_nearest = 1.0_f32.to_bits() - FRAC_1_SQRT_2.to_bits();
    let biased_exponent = (x.to_bits() + to_nearest) >> 23;
    let near_one = V::from_bits(x.to_bits() - (biased_exponent << 23) + 1.0_f32.to_bits());
    let exponent = V::from_bits(biased_exponent + ROUNDER.to_bits()) - (ROUNDER + 127.0);
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let series = ((square * (2.0 / 7.0) + 2.0 / 5.0) * square + 2.0 / 3.0) * square + 2.0;
    exponent * LN_2 + ratio * series
}
