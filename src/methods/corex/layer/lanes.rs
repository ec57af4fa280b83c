//! The arithmetic that marginals need, on either kind of vector: a lane for each state, or a lane for each factor.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use wide::f32x4;

use crate::numeric::simd;

pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
{
    fn at_least(self, floor: f32) -> Self;
    fn inverse(self) -> Self;
    fn logarithm(self) -> Self;
}

impl Lanes for f32x4 {
    #[inline(always)]
    fn at_least(self, floor: f32) -> Self {
        self.fast_max(Self::splat(floor))
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        1.0 / self
    }

    #[inline(always)]
    fn logarithm(self) -> Self {
        let values = self.to_array();
        Self::from_array(
            dispatch!(Level::baseline(), simd => simd::ln(fearless_simd::f32x4::load_array(simd, values)).to_array()),
        )
    }
}

impl<S: Simd> Lanes for f32x16<S> {
    #[inline(always)]
    fn at_least(self, floor: f32) -> Self {
        simd::larger(self, Self::splat(self.simd, floor))
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        Self::splat(self.simd, 1.0) / self
    }

    #[inline(always)]
    fn logarithm(self) -> Self {
        simd::ln(self)
    }
}
