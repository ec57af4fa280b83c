//! The fast route's full sweeps, in 16-bit integers, with a lane for each of sixteen fits.
//!
//! Regulators go a block at a time. One matrix product gives their products with the residuals, and another applies
//! their changes. Between the two, the correlations within the block make the updates the same as if they were made
//! one by one. Rounding moves a Z by about 2e-4.

use std::{array::from_fn, f32::consts::LOG2_E};

use fearless_simd::{f32x16, prelude::*};

use super::{
    Term,
    fit::{SpikeFit, SweepTotals},
};
use crate::numeric::{
    fixed_point::{Correlations, Rows},
    integer_product::{MOST_SIZE, Pairs, multiply, rounded_pairs},
    simd::{LANES, Line, exp2, load, widest},
};

const BLOCK: usize = 64;
/// The length to which a residual is scaled. No entry can then leave 16 bits, nor any product 32.
const RESIDUAL_LENGTH: f32 = 32_000.0;

/// The regulators, laid out for sweeps.
pub struct Polisher {
    blocks: Vec<RegulatorBlock>,
    count: usize,
    samples: usize,
}

struct RegulatorBlock {
    by_regulator: Vec<i16>,
    by_sample: Vec<i16>,
    /// An integer times its regulator's scale is an entry of a row of length 1.
    scales: Vec<f32>,
    /// Each regulator's correlations with those before it in the block.
    earlier: Vec<Vec<f32>>,
}

impl Polisher {
    pub fn new(rows: &Rows, correlations: &Correlations, (count, samples): (usize, usize)) -> Self {
        let block = |(first, (values, scales)): (usize, (&[i16], &[f32]))| {
            let width = values.len() / scales.len();
            let by_sample = (0..width).flat_map(|sample| values[sample..].iter().step_by(width).copied()).collect();
            let earlier = |regulator| (first..regulator).map(|other| correlations.between(regulator, other)).collect();
            let earlier = (first..count.min(first + BLOCK)).map(earlier).collect();
            RegulatorBlock { by_regulator: values.to_vec(), by_sample, scales: scales.to_vec(), earlier }
        };
        Self { blocks: (0..).step_by(BLOCK).zip(rows.groups(BLOCK)).map(block).collect(), count, samples }
    }

    /// Updates every regulator of up to sixteen fits once, then each fit's noise and bound.
    pub fn sweep(&self, fits: &mut [SpikeFit<f32>]) {
        let (mut lanes, root) = (Lanes::new(fits, self.count, self.samples), (self.samples as f32).sqrt());
        let mut panel = vec![Pairs::ZERO; lanes.residuals.len() / 2];
        let (mut products, mut shifts) = ([Line::ZERO; BLOCK], vec![Line::ZERO; lanes.residuals.len()]);
        let mut residual_unit = lanes.shift_residuals(&shifts, Line::ZERO, &mut panel);
        for (first, block) in (0..).step_by(BLOCK).zip(&self.blocks) {
            multiply(&block.by_regulator, &panel, &mut products);
            let mut falls = [Pairs::ZERO; BLOCK / 2];
            let fall_unit = lanes.update(first, block, &products, residual_unit / root, &mut falls);
            multiply(&block.by_sample, &falls[..block.scales.len() / 2], &mut shifts);
            residual_unit = lanes.shift_residuals(&shifts, fall_unit * root, &mut panel);
        }
        fits.iter_mut().enumerate().for_each(|(lane, fit)| lanes.write_to(fit, lane));
    }
}

/// Sixteen fits side by side during a sweep.
struct Lanes {
    /// For each sample.
    residuals: Vec<Line>,
    /// For each regulator. Until it is visited, its effect is its coefficient.
    effects: Vec<Line>,
    inclusions: Vec<Line>,
    /// The regulator that each fit must leave out, or -1.
    excluded: Line,
    /// The log odds of inclusion are `slope * effect² + offset`.
    slope: Line,
    offset: Line,
    totals: [SweepTotals; LANES],
}

impl Lanes {
    #[inline(never)]
    fn new(fits: &[SpikeFit<f32>], regulators: usize, samples: usize) -> Self {
        let (mut residuals, mut effects) =
            (vec![Line::ZERO; samples.next_multiple_of(LANES)], vec![Line::ZERO; regulators]);
        for (lane, fit) in fits.iter().enumerate() {
            residuals.iter_mut().zip(&fit.residual).for_each(|(line, &value)| line.as_mut_array()[lane] = value);
            for (line, term) in effects.iter_mut().zip(&fit.terms) {
                line.as_mut_array()[lane] = term.coefficient() as f32;
            }
        }
        let line =
            |of: fn(&SpikeFit<f32>) -> f64| Line::from_array(from_fn(|lane| fits.get(lane).map_or(0.0, of) as f32));
        Self {
            residuals,
            effects,
            inclusions: vec![Line::ZERO; regulators],
            excluded: line(|fit| fit.target.excluded.map_or(-1.0, |regulator| regulator as f64)),
            slope: line(|fit| fit.odds().slope),
            offset: line(|fit| fit.odds().offset),
            totals: Default::default(),
        }
    }

    #[inline(never)]
    fn write_to(&self, fit: &mut SpikeFit<f32>, lane: usize) {
        fit.residual.iter_mut().zip(&self.residuals).for_each(|(value, line)| *value = line.as_array()[lane]);
        for ((term, effect), inclusion) in fit.terms.iter_mut().zip(&self.effects).zip(&self.inclusions) {
            *term = Term { effect: effect.as_array()[lane].into(), inclusion: inclusion.as_array()[lane].into() };
        }
        fit.end_sweep(self.totals[lane]);
    }

    /// Adds `shifts * shift_unit` to the residuals, writes them to `panel` as integers, and returns the unit of those.
    #[inline(never)]
    fn shift_residuals(&mut self, shifts: &[Line], shift_unit: Line, panel: &mut [Pairs]) -> Line {
        widest!(simd => {
            let (shift_unit, mut squares) = (load(simd, &shift_unit), f32x16::splat(simd, 1e-20));
            for (residual, shift) in self.residuals.iter_mut().zip(shifts) {
                let value = load(simd, residual) + load(simd, shift) * shift_unit;
                value.store_array(residual.as_mut_array());
                squares += value * value;
            }
            let per_unit = f32x16::splat(simd, RESIDUAL_LENGTH) / squares.sqrt();
            for (pairs, [first, second]) in panel.iter_mut().zip(self.residuals.as_chunks().0) {
                *pairs = rounded_pairs(load(simd, first) * per_unit, load(simd, second) * per_unit);
            }
            Line::from_array((squares.sqrt() / RESIDUAL_LENGTH).to_array())
        })
    }

    /// Updates a block's regulators in turn, given their products with the residuals. Writes how far each coefficient
    /// fell, times its regulator's scale, to `falls` as integers, and returns the unit of those.
    #[inline(never)]
    fn update(
        &mut self,
        first: usize,
        block: &RegulatorBlock,
        products: &[Line],
        unit: Line,
        falls: &mut [Pairs],
    ) -> Line {
        widest!(simd => {
            let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
            let mut exact_falls = [zero; BLOCK];
            let [mut included, mut spread, mut entropy, mut entropy_factor] = [zero, zero, zero, one];
            for (place, correlations) in block.earlier.iter().enumerate() {
                let regulator = first + place;
                let before = load(simd, &self.effects[regulator]);
                let mut effect = before + load(simd, &products[place]) * (load(simd, &unit) * block.scales[place]);
                for (&fall, &correlation) in exact_falls.iter().zip(correlations) {
                    effect += fall * correlation;
                }
                let is_excluded = load(simd, &self.excluded).simd_eq(regulator as f32);
                let effect = is_excluded.select(zero, effect);
                let log_odds = load(simd, &self.slope) * effect * effect + load(simd, &self.offset);
                let chance = Inclusion::new(simd, is_excluded.select(one * -NEVER, log_odds));
                let inclusion = is_excluded.select(zero, chance.probability);
                effect.store_array(self.effects[regulator].as_mut_array());
                inclusion.store_array(self.inclusions[regulator].as_mut_array());
                exact_falls[place] = before - effect * inclusion;
                included += inclusion;
                spread += chance.variance * effect * effect;
                entropy += chance.entropy_term;
                entropy_factor *= chance.entropy_factor;
            }
            for (lane, totals) in self.totals.iter_mut().enumerate() {
                totals.included += f64::from(included[lane]);
                totals.spread += f64::from(spread[lane]);
                totals.entropy += f64::from(entropy[lane] + libm::logf(entropy_factor[lane]));
            }

            let mut sizes = f32x16::splat(simd, 1e-30);
            for (fall, &scale) in exact_falls.iter_mut().zip(&block.scales) {
                *fall *= scale;
                sizes += fall.abs();
            }
            let unit = sizes / MOST_SIZE;
            for (pairs, &[first, second]) in falls.iter_mut().zip(exact_falls.as_chunks().0) {
                *pairs = rounded_pairs(first / unit, second / unit);
            }
            Line::from_array(unit.to_array())
        })
    }
}

/// Log odds of this size against a regulator leave nothing of it in any sum.
pub const NEVER: f32 = 40.0;

/// What follows from the log odds that a regulator is included.
pub struct Inclusion<S: Simd> {
    pub probability: f32x16<S>,
    pub variance: f32x16<S>,
    /// The entropy is this term plus the logarithm of the factor. Factors can be multiplied first, to spare logarithms.
    pub entropy_term: f32x16<S>,
    pub entropy_factor: f32x16<S>,
}

impl<S: Simd> Inclusion<S> {
    #[inline(always)]
    pub fn new(simd: S, log_odds: f32x16<S>) -> Self {
        let odds = exp2(simd, log_odds.abs() * -LOG2_E);
        let lesser = odds / (odds + 1.0);
        let greater = -lesser + 1.0;
        Self {
            probability: log_odds.simd_gt(0.0).select(greater, lesser),
            variance: lesser * greater,
            entropy_term: lesser * log_odds.abs(),
            entropy_factor: odds + 1.0,
        }
    }
}
