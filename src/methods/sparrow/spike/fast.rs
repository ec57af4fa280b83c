//! The fast route: a sparse search from every order, then full sweeps from the few best results.
//!
//! It ends on the same equations as the exact route, though not always in the same optimum.

use ndarray::Array2;
use wide::f32x4;

use super::{
    Optimum, Posterior, Target, Term,
    block::{Block, Effort},
    search::Search,
    sweep::{Layout, SpikeFit},
};
use crate::numeric::{
    product::{Packed, gram},
    rank::descending,
    vector::{add_scaled, dot, row},
};

/// So many searches are polished, if their bounds are this close to the best, and some coefficient tells them apart.
const FINALISTS: usize = 3;
const WITHIN_BOUND: f64 = 5.0;
const DISTINCT_SEARCH: f32 = 0.03;
const DISTINCT_OPTIMUM: f64 = 0.01;
const TOLERANCE: f64 = 0.01;
const MAX_SWEEPS: usize = 30;
/// Between full sweeps, regulators at least this likely are settled among themselves.
const LIKELY: f64 = 0.02;
const BETWEEN_SWEEPS: Effort = Effort { floor: f64::NEG_INFINITY, tolerance: 1e-4, passes: 100 };

/// The regulators, with all that is worked out from them once.
pub struct Fast {
    regulators: Array2<f32>,
    correlations: Array2<f32>,
    layout: Layout<f32x4>,
    packed: Packed,
}

impl Fast {
    /// From one standardised row for each regulator.
    pub fn new(regulators: Array2<f32>) -> Self {
        Self {
            correlations: gram(regulators.view(), 1.0 / regulators.ncols() as f32),
            layout: Layout::new(&regulators, &(0..regulators.nrows()).collect::<Vec<_>>()),
            packed: Packed::new(regulators.view()),
            regulators,
        }
    }

    /// Fits each target from each order. A target's result does not depend on the others.
    pub fn fit(&self, orders: &[Vec<usize>], targets: &[Target]) -> Vec<Posterior> {
        let samples = self.regulators.ncols();
        let values = Array2::from_shape_fn((targets.len(), samples), |(target, at)| targets[target].values[at]);
        let with_targets = self.packed.dot_rows(values.view(), 1.0 / samples as f32);
        let mut fits = Vec::new();
        for (id, &target) in targets.iter().enumerate() {
            let search = |order| Search::run(&self.correlations, target, row(&with_targets, id), order);
            let searches: Vec<Search> = orders.iter().map(Vec::as_slice).map(search).collect();
            fits.extend(finalists(&searches).into_iter().map(|search| self.take_over(id, target, search)));
        }
        let mut block = Block::default();
        let optima =
            self.layout.converge(fits, targets.len(), TOLERANCE, MAX_SWEEPS, |fit| self.hasten(fit, &mut block));
        let is_same = |a: &Optimum, b: &Optimum| {
            a.terms.iter().zip(&b.terms).all(|(a, b)| (a.coefficient() - b.coefficient()).abs() <= DISTINCT_OPTIMUM)
        };
        optima.into_iter().map(|found| Posterior::new(found, is_same)).collect()
    }

    fn take_over<'a>(&self, id: usize, target: Target<'a>, search: &Search) -> SpikeFit<'a, f32x4> {
        let mut fit = SpikeFit::new(id, target, self.regulators.nrows());
        fit.noise = search.noise;
        for (regulator, &coefficient) in search.coefficients.iter().enumerate().filter(|pair| *pair.1 != 0.0) {
            self.set_term(&mut fit, regulator, Term::certain(coefficient));
        }
        fit
    }

    fn set_term(&self, fit: &mut SpikeFit<f32x4>, regulator: usize, term: Term) {
        let fall = std::mem::replace(&mut fit.terms[regulator], term).coefficient() - term.coefficient();
        let residual = &mut bytemuck::cast_slice_mut(&mut fit.residual)[..self.regulators.ncols()];
        add_scaled(residual, fall as f32, row(&self.regulators, regulator));
    }

    /// Most sweeps would be spent on correlated regulators trading weight, which they can do on their own.
    #[inline(never)]
    fn hasten(&self, fit: &mut SpikeFit<f32x4>, block: &mut Block) {
        let likely = (0..).zip(fit.terms.iter().copied()).filter(|pair| pair.1.inclusion > LIKELY);
        let (members, mut terms): (Vec<u32>, Vec<Term>) = likely.unzip();
        let residual = &bytemuck::cast_slice(&fit.residual)[..self.regulators.ncols()];
        let product = |member| dot(row(&self.regulators, member), residual) / residual.len() as f32;
        block.gather(&self.correlations, &members, product);
        let rest = fit.noise - terms.iter().map(|term| term.spread(fit.variance)).sum::<f64>();
        fit.noise = block.settle(&mut terms, &fit.target, fit.noise, rest, BETWEEN_SWEEPS);
        members.into_iter().zip(terms).for_each(|(member, term)| self.set_term(fit, member as usize, term));
    }
}

fn finalists<'a>(searches: &'a [Search<'a>]) -> Vec<&'a Search<'a>> {
    let bounds: Vec<f64> = searches.iter().map(|search| search.bound().max(f64::NEG_INFINITY)).collect();
    let (order, mut chosen) = (descending(&bounds), Vec::<&Search>::new());
    for &at in order.iter().take_while(|&&at| bounds[at] >= bounds[order[0]] - WITHIN_BOUND) {
        let differs = |other: &&Search| {
            other.coefficients.iter().zip(&searches[at].coefficients).any(|(a, b)| (a - b).abs() > DISTINCT_SEARCH)
        };
        if chosen.len() < FINALISTS && chosen.iter().all(differs) {
            chosen.push(&searches[at]);
        }
    }
    chosen
}
