//! The logistic function from a table.
//!
//! In a search each update waits for the one before it, so what counts is how soon a probability is known. The full
//! sweeps that follow the search do not use the table.

use super::decay;
use crate::numeric::simd::ROUNDER;

/// The table has this many tangents for each unit of log odds, on both sides of zero up to `REACH`.
const STEPS: f32 = 16.0;
const REACH: i32 = 16 * STEPS as i32;

#[derive(Clone, Copy)]
struct Tangent {
    value: f32,
    /// For one step. It is zero at both ends, which serve all log odds beyond them.
    slope: f32,
}

static TANGENTS: [Tangent; 2 * REACH as usize + 1] = {
    let mut tangents = [Tangent { value: 0.0, slope: 0.0 }; _];
    let mut step = 0;
    while step <= REACH {
        let odds = decay(step as f64 / STEPS as f64);
        let lesser = if step < REACH { odds / (1.0 + odds) } else { 0.0 };
        let slope = (lesser * (1.0 - lesser)) as f32 / STEPS;
        tangents[(REACH - step) as usize] = Tangent { value: lesser as f32, slope };
        tangents[(REACH + step) as usize] = Tangent { value: (1.0 - lesser) as f32, slope };
        step += 1;
    }
    tangents
};

/// The probability of inclusion as a function of the effect, to within 5e-5.
#[derive(Clone, Copy)]
pub struct Logistic {
    slope: f32,
    offset: f32,
}

impl Logistic {
    /// For log odds of `slope * effect² + offset`.
    pub fn new(slope: f64, offset: f64) -> Self {
        Self { slope: slope as f32 * STEPS, offset: offset as f32 * STEPS }
    }

    #[inline(always)]
    pub fn inclusion(&self, effect: f32) -> f32 {
        let steps = effect * effect * self.slope + self.offset;
        let rounded = steps + ROUNDER;
        let nearest = rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
        let Tangent { value, slope } = TANGENTS[(nearest.clamp(-REACH, REACH) + REACH) as usize];
        value + slope * (steps - (rounded - ROUNDER))
    }
}
