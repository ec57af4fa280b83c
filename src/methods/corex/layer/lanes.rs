//! Exponentials and logarithms of four numbers at once. Plain arithmetic keeps their bits the same everywhere.

use bytemuck::cast;
use wide::{f32x4, i32x4};

#[inline(always)]
pub fn splat(value: f32) -> f32x4 {
    f32x4::splat(value)
}

/// Two to the power of `x <= 0`, with a relative error below 4e-6. Powers below -60 count as -60.
#[inline(always)]
pub fn exp2(x: f32x4) -> f32x4 {
    // Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.fast_max(splat(-60.0));
    let whole = x + ROUNDER;
    let part = x - (whole - ROUNDER);
    let power =
        (((part * 0.009_560_511 + 0.055_917_04) * part + 0.240_249_81) * part + 0.693_121_97) * part + 0.999_999_17;
    cast(cast::<_, i32x4>(power) + (cast::<_, i32x4>(whole) << 23))
}

/// The natural logarithm of positive, normal numbers.
#[inline(always)]
pub fn ln(x: f32x4) -> f32x4 {
    let bits: i32x4 = cast(x);
    let exponent: i32x4 = (bits - i32x4::splat(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32)) >> 23;
    let near_one: f32x4 = cast(bits - (exponent << 23));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let series = ((square * (2.0 / 7.0) + 2.0 / 5.0) * square + 2.0 / 3.0) * square + 2.0;
    exponent.round_float() * std::f32::consts::LN_2 + ratio * series
}
