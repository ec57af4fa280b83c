//! Updates among a few regulators only, on their own block of the correlation matrix.

use wide::f32x4;

use super::{EXACT_FIT, Odds, Target, Term};
use crate::numeric::fixed_point::Correlations;

#[derive(Clone, Copy)]
pub struct Effort {
    /// Regulators with lower log odds are held at zero.
    pub floor: f64,
    /// Passes end when no coefficient moves by more than this.
    pub tolerance: f32,
    pub passes: usize,
}

/// Buffers for the members' problem.
#[derive(Default)]
pub struct Block {
    correlations: Vec<f32x4>,
    products: Vec<f32x4>,
}

impl Block {
    /// Takes the `members` with each one's mean product with the residual.
    #[inline(never)]
    pub fn gather(&mut self, correlations: &Correlations, members: &[u32], product: impl Fn(usize) -> f32) {
        let width = members.len().div_ceil(4);
        self.products.clear();
        self.products.resize(width, f32x4::ZERO);
        self.correlations.clear();
        self.correlations.resize(members.len() * width, f32x4::ZERO);
        let block: &mut [f32] = bytemuck::cast_slice_mut(&mut self.correlations);
        for (at, &member) in members.iter().enumerate() {
            bytemuck::cast_slice_mut(&mut self.products)[at] = product(member as usize);
            for (other, &partner) in members[..=at].iter().enumerate() {
                let value = correlations.between(member as usize, partner as usize);
                (block[4 * width * at + other], block[4 * width * other + at]) = (value, value);
            }
        }
    }

    /// Updates the members' `terms` in turn. `rest` is the noise apart from their spread. Returns the new noise.
    #[inline(never)]
    pub fn settle(
        &mut self,
        terms: &mut [Term],
        target: &Target,
        mut noise: f64,
        mut rest: f64,
        effort: Effort,
    ) -> f64 {
        for _ in 0..if terms.is_empty() { 0 } else { effort.passes } {
            let odds = Odds::new(noise, target.values.len(), target.penalty);
            let (logistic, least) = (odds.logistic(), odds.effect_at(effort.floor));
            let (mut is_moving, mut spread) = (false, 0.0);
            let columns = self.correlations.chunks_exact(self.products.len());
            for (at, (term, column)) in terms.iter_mut().zip(columns).enumerate() {
                let (before, product) = (term.coefficient() as f32, bytemuck::cast_slice::<_, f32>(&self.products)[at]);
                let effect = before + product;
                if term.inclusion == 0.0 && effect.abs() < least {
                    continue;
                }
                let inclusion = if effect.abs() < least { 0.0 } else { logistic.inclusion(effect) };
                let change = effect * inclusion - before;
                *term = Term { effect: effect.into(), inclusion: inclusion.into() };
                rest -= f64::from(change * (2.0 * product - change));
                spread += term.spread(odds.variance);
                is_moving |= change.abs() > effort.tolerance;
                let change = f32x4::splat(change);
                self.products
                    .iter_mut()
                    .zip(column)
                    .for_each(|(product, &correlation)| *product -= change * correlation);
            }
            noise = (rest + spread).max(EXACT_FIT);
            if !is_moving {
                break;
            }
        }
        noise
    }
}
