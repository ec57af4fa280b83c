//! A restart in which unlikely regulators are held at zero, so that only a few rows of the correlation matrix are read.

use fearless_simd::{f32x16, prelude::*};

use super::{
    EXACT_FIT, Odds, Target, Term,
    block::{Block, Effort},
    polish::{Inclusion, NEVER},
};
use crate::numeric::{
    elastic_net::Design,
    fixed_point::Correlations,
    simd::{LANES, set_bits, widest},
};

/// The first sweeps decide which optimum is reached, so they visit every regulator.
const OPENING_SWEEPS: usize = 3;
/// In those sweeps, the products of all regulators are renewed after this many changes.
const CHANGES_AT_ONCE: usize = 8;
/// The log odds below which a regulator is held at zero in those sweeps.
const OPENING_FLOOR: f64 = -2.0;
const ROUND: Effort = Effort { floor: -3.0, tolerance: 2e-3, passes: 10 };
const MAX_ROUNDS: usize = 20;
/// The search ends when a round moves no coefficient by more than this.
const TOLERANCE: f32 = 1e-2;
/// Each change costs a pass over all regulators, so none is made that is below this share of a standard error.
const LEAST_CHANGE: f32 = 0.12;

fn is_worth_making(coefficient: f32, change: f32, odds: &Odds) -> bool {
    let is_removal = change != 0.0 && coefficient + change == 0.0;
    is_removal || change.abs() >= LEAST_CHANGE * odds.variance.sqrt() as f32
}

/// An order in which to visit the regulators.
pub struct Order<'a> {
    regulators: &'a [usize],
    /// Each regulator's place in that list.
    turns: Vec<usize>,
}

impl<'a> Order<'a> {
    pub fn new(regulators: &'a [usize]) -> Self {
        let mut turns = vec![0; regulators.len()];
        regulators.iter().enumerate().for_each(|(turn, &regulator)| turns[regulator] = turn);
        Self { regulators, turns }
    }
}

pub struct Search<'a> {
    correlations: &'a Correlations,
    target: Target<'a>,
    order: &'a Order<'a>,
    /// Each regulator's mean product with the residual.
    products: Vec<f32>,
    /// The residual's mean square.
    unexplained: f64,
    pub coefficients: Vec<f32>,
    pub noise: f64,
}

impl<'a> Search<'a> {
    /// `with_target` holds each regulator's correlation with the target.
    pub fn run(correlations: &'a Correlations, target: Target<'a>, with_target: &[f32], order: &'a Order) -> Self {
        let scale = target.scale();
        let mut products: Vec<f32> = with_target.iter().map(|correlation| correlation * scale as f32).collect();
        if let Some(itself) = target.excluded {
            // No comparison with it holds, so it never enters.
            products[itself] = f32::NAN;
        }
        products.resize(order.turns.len().next_multiple_of(LANES), f32::NAN);
        let coefficients = vec![0.0; products.len()];
        let mut search =
            Self { correlations, target, order, products, unexplained: scale * scale, coefficients, noise: 1.0 };
        (0..OPENING_SWEEPS).for_each(|_| search.sweep());
        let mut block = Block::default();
        for _ in 0..MAX_ROUNDS {
            if search.round(&mut block) <= TOLERANCE {
                break;
            }
        }
        search
    }

    fn odds(&self) -> Odds {
        Odds::new(self.noise, self.target.values.len(), self.target.penalty)
    }

    #[inline(never)]
    fn sweep(&mut self) {
        let odds = self.odds();
        let (logistic, least, mut spread) = (odds.logistic(), odds.effect_at(OPENING_FLOOR), 0.0);
        let mut pending: Vec<(u32, f32)> = Vec::with_capacity(CHANGES_AT_ONCE);
        let mut waiting = self.order.regulators.iter();
        // A regulator that only the pending changes would bring in waits for the next sweep.
        while let Some(&regulator) = waiting.find(|&&at| self.is_member(at, least)) {
            let (before, mut product) = (self.coefficients[regulator], self.products[regulator]);
            for &(changed, change) in &pending {
                product -= change * self.correlations.between(changed as usize, regulator);
            }
            let effect = before + product;
            if before == 0.0 && effect.abs() < least {
                continue;
            }
            let inclusion = if effect.abs() < least { 0.0 } else { logistic.inclusion(effect) };
            let change = effect * inclusion - before;
            spread += Term { effect: effect.into(), inclusion: inclusion.into() }.spread(odds.variance);
            if !is_worth_making(before, change, &odds) {
                continue;
            }
            self.coefficients[regulator] = effect * inclusion;
            self.unexplained -= f64::from(change * (2.0 * product - change));
            pending.push((regulator as u32, change));
            if pending.len() == CHANGES_AT_ONCE {
                self.correlations.subtract_fitted(&pending, &mut self.products);
                pending.clear();
            }
        }
        self.correlations.subtract_fitted(&pending, &mut self.products);
        self.noise = (self.unexplained + spread).max(EXACT_FIT);
    }

    /// Whether a regulator has a coefficient, or would get one when effects of size `least` count.
    #[inline(always)]
    fn is_member(&self, regulator: usize, least: f32) -> bool {
        (self.coefficients[regulator] != 0.0) | (self.products[regulator].abs() >= least)
    }

    /// In the order of visit.
    #[inline(never)]
    fn members(&self) -> Vec<u32> {
        let least = self.odds().effect_at(ROUND.floor);
        let blocks = self.coefficients.as_chunks::<LANES>().0.iter().zip(self.products.as_chunks::<LANES>().0);
        // The same test as `is_member`, sixteen at a time. Each member sets the bit of its turn.
        let mut turns = vec![0_u64; self.products.len().div_ceil(64)];
        widest!(simd => for (first, (coefficients, products)) in (0..).step_by(LANES).zip(blocks) {
            let is_absent = f32x16::load_array_ref(simd, coefficients).simd_eq(0.0);
            let is_large = f32x16::load_array_ref(simd, products).abs().simd_ge(least);
            for lane in set_bits((!is_absent | is_large).to_bitmask()) {
                let turn = self.order.turns[first + lane];
                turns[turn / 64] |= 1 << (turn % 64);
            }
        });
        let mut members = Vec::new();
        for (first, &word) in (0..).step_by(64).zip(&turns) {
            members.extend(set_bits(word).map(|bit| self.order.regulators[first + bit] as u32));
        }
        members
    }

    /// Settles the members among themselves, then tells the others. Returns the largest change.
    #[inline(never)]
    fn round(&mut self, block: &mut Block) -> f32 {
        let members = self.members();
        let before = |member: u32| self.coefficients[member as usize];
        let mut terms: Vec<Term> = members.iter().map(|&member| Term::certain(before(member))).collect();
        block.gather(self.correlations, &members, |member| self.products[member]);
        self.noise = block.settle(&mut terms, &self.target, self.noise, self.unexplained, ROUND);

        let odds = self.odds();
        let changes = members.iter().zip(terms).map(|(&at, term)| (at, term.coefficient() as f32 - before(at)));
        let changes: Vec<(u32, f32)> =
            changes.filter(|&(at, change)| is_worth_making(before(at), change, &odds)).collect();
        let gain = |products: &[f32]| changes.iter().map(|&(at, change)| change * products[at as usize]).sum::<f32>();
        let first_gain = gain(&self.products);
        self.correlations.subtract_fitted(&changes, &mut self.products);
        self.unexplained -= f64::from(first_gain + gain(&self.products));
        changes.iter().for_each(|&(member, change)| self.coefficients[member as usize] += change);
        changes.iter().map(|(_, change)| change.abs()).fold(0.0, f32::max)
    }

    /// The bound that the result would have if each regulator held at zero were let in on its own.
    #[inline(never)]
    pub fn bound(&self) -> f64 {
        let odds = self.odds();
        let blocks = self.coefficients.as_chunks::<LANES>().0.iter().zip(self.products.as_chunks::<LANES>().0);
        let [noise, included, entropy, factors] = widest!(simd => {
            let zero = f32x16::splat(simd, 0.0);
            let [mut noise, mut included, mut entropy, mut factors] = [zero, zero, zero, zero + 1.0];
            for (before, product) in blocks {
                let (before, product) = (f32x16::load_array_ref(simd, before), f32x16::load_array_ref(simd, product));
                let is_absent = product.is_nan();
                let product = is_absent.select(zero, product);
                let effect = before + product;
                let log_odds = effect * effect * odds.slope as f32 + odds.offset as f32;
                let chance = Inclusion::new(simd, is_absent.select(zero - NEVER, log_odds));
                let change = effect * chance.probability - before;
                noise += chance.variance * effect * effect - change * (product * 2.0 - change);
                included += chance.probability;
                entropy += chance.entropy_term;
                factors *= chance.entropy_factor;
            }
            [noise, included, entropy, factors].map(f32x16::to_array)
        });
        let [noise, included, entropy] =
            [noise, included, entropy].map(|lanes| lanes.map(f64::from).iter().sum::<f64>());
        let noise = self.unexplained + noise + included * odds.variance;
        let entropy = entropy + libm::log(factors.map(f64::from).iter().product());
        odds.bound(noise.max(EXACT_FIT), self.target.values.len(), entropy, included)
    }
}
