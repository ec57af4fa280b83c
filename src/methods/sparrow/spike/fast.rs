//! The fast route: a sparse search from every order, then full sweeps from the few best results.
//!
//! It ends on the same equations as the exact route, though not always in the same optimum.

use ndarray::Array2;

use super::{
    Optimum, Posterior, Target, Term,
    block::{Block, Effort},
    fit::{SpikeFit, converge},
    polish::Polisher,
    search::{Order, Search},
};
use crate::numeric::{
    fixed_point::{Correlations, Rows},
    simd::LANES,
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
    rows: Rows,
    correlations: Correlations,
    polisher: Polisher,
}

impl Fast {
    /// From one standardised row for each regulator.
    pub fn new(regulators: Array2<f32>) -> Self {
        let rows = Rows::new(&regulators);
        let correlations = rows.correlations();
        Self { polisher: Polisher::new(&rows, &correlations, regulators.dim()), regulators, rows, correlations }
    }

    /// Fits each target from each order. A target's result does not depend on the others.
    pub fn fit(&self, orders: &[Vec<usize>], targets: &[Target]) -> Vec<Posterior> {
        let samples = self.regulators.ncols();
        let values = Array2::from_shape_fn((targets.len(), samples), |(target, at)| targets[target].values[at]);
        let with_targets = self.rows.correlate(&Rows::new(&values));
        let (orders, mut fits): (Vec<Order>, _) = (orders.iter().map(|order| Order::new(order)).collect(), Vec::new());
        for (id, &target) in targets.iter().enumerate() {
            let search = |order| Search::run(&self.correlations, target, row(&with_targets, id), order);
            let searches = best_first(orders.iter().map(search));
            fits.extend(finalists(&searches).into_iter().map(|search| self.take_over(id, target, search)));
        }
        let mut block = Block::default();
        let optima = converge(fits, targets.len(), TOLERANCE, MAX_SWEEPS, |fits, sweeps_made| {
            for fits in fits.chunks_mut(LANES) {
                if sweeps_made > 0 {
                    fits.iter_mut().for_each(|fit| self.hasten(fit, &mut block));
                }
                self.polisher.sweep(fits);
            }
        });
        let is_same = |a: &Optimum, b: &Optimum| {
            a.terms.iter().zip(&b.terms).all(|(a, b)| (a.coefficient() - b.coefficient()).abs() <= DISTINCT_OPTIMUM)
        };
        optima.into_iter().map(|found| Posterior::new(found, is_same)).collect()
    }

    fn take_over<'a>(&self, id: usize, target: Target<'a>, search: &Search) -> SpikeFit<'a, f32> {
        let residual = target.values.iter().map(|value| value * target.scale() as f32).collect();
        let mut fit = SpikeFit::new(id, target, self.regulators.nrows(), residual);
        fit.noise = search.noise;
        for (regulator, &coefficient) in
            search.coefficients.iter().enumerate().filter(|&(_, &coefficient)| coefficient != 0.0)
        {
            self.set_term(&mut fit, regulator, Term::certain(coefficient));
        }
        fit
    }

    fn set_term(&self, fit: &mut SpikeFit<f32>, regulator: usize, term: Term) {
        let fall = std::mem::replace(&mut fit.terms[regulator], term).coefficient() - term.coefficient();
        add_scaled(&mut fit.residual, fall as f32, row(&self.regulators, regulator));
    }

    /// Most sweeps would be spent on correlated regulators trading weight, which they can do on their own.
    #[inline(never)]
    fn hasten(&self, fit: &mut SpikeFit<f32>, block: &mut Block) {
        let likely = (0..).zip(fit.terms.iter().copied()).filter(|(_, term)| term.inclusion > LIKELY);
        let (members, mut terms): (Vec<u32>, Vec<Term>) = likely.unzip();
        let residual = &fit.residual;
        let product = |member| dot(row(&self.regulators, member), residual) / residual.len() as f32;
        block.gather(&self.correlations, &members, product);
        let rest = fit.noise - terms.iter().map(|term| term.spread(fit.variance)).sum::<f64>();
        fit.noise = block.settle(&mut terms, &fit.target, fit.noise, rest, BETWEEN_SWEEPS);
        members.into_iter().zip(terms).for_each(|(member, term)| self.set_term(fit, member as usize, term));
    }
}

/// The searches with their bounds.
fn best_first<'a>(searches: impl Iterator<Item = Search<'a>>) -> Vec<(f64, Search<'a>)> {
    // `max` puts a search that failed last.
    let mut ranked: Vec<_> = searches.map(|search| (search.bound().max(f64::NEG_INFINITY), search)).collect();
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    ranked
}

fn finalists<'a>(ranked: &'a [(f64, Search<'a>)]) -> Vec<&'a Search<'a>> {
    let ((best, _), mut chosen) = (&ranked[0], Vec::<&Search>::new());
    for (_, search) in ranked.iter().take_while(|(bound, _)| *bound >= best - WITHIN_BOUND) {
        let differs = |other: &&Search| {
            other.coefficients.iter().zip(&search.coefficients).any(|(a, b)| (a - b).abs() > DISTINCT_SEARCH)
        };
        if chosen.len() < FINALISTS && chosen.iter().all(differs) {
            chosen.push(search);
        }
    }
    chosen
}
