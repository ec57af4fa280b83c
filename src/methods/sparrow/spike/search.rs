//! A restart in which unlikely regulators are held at zero, so that only a few rows of the correlation matrix are read.

use ndarray::Array2;

use super::{
    EXACT_FIT, Odds, Target, Term,
    block::{Block, Effort},
    decay,
};
use crate::numeric::{
    elastic_net::Design,
    vector::{add_scaled, row},
};

/// The first sweeps decide which optimum is reached, so in them every change reaches every regulator at once.
const OPENING_SWEEPS: usize = 3;
/// The log odds below which a regulator is held at zero in those sweeps.
const OPENING_FLOOR: f64 = -2.0;
const ROUND: Effort = Effort { floor: -3.0, tolerance: 2e-3, passes: 10 };
const MAX_ROUNDS: usize = 20;
/// The search ends when a round moves no coefficient by more than this.
const TOLERANCE: f32 = 1e-2;

pub struct Search<'a> {
    correlations: &'a Array2<f32>,
    target: Target<'a>,
    order: &'a [usize],
    /// Each regulator's mean product with the residual.
    products: Vec<f32>,
    /// The residual's mean square.
    unexplained: f64,
    pub coefficients: Vec<f32>,
    pub noise: f64,
}

impl<'a> Search<'a> {
    /// `with_target` holds each regulator's correlation with the target.
    pub fn run(correlations: &'a Array2<f32>, target: Target<'a>, with_target: &[f32], order: &'a [usize]) -> Self {
        let scale = target.scale();
        let mut products: Vec<f32> = with_target.iter().map(|correlation| correlation * scale as f32).collect();
        if let Some(itself) = target.excluded {
            // No comparison with it holds, so it never enters.
            products[itself] = f32::NAN;
        }
        let coefficients = vec![0.0; order.len()];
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
        let (least, mut spread) = (odds.effect_at(OPENING_FLOOR), 0.0);
        for &regulator in self.order {
            let (before, product) = (self.coefficients[regulator], self.products[regulator]);
            let term = match before + product {
                effect if effect.abs() >= least => odds.term(effect.into()),
                _ if before == 0.0 => continue,
                _ => Term::default(),
            };
            let change = term.coefficient() as f32 - before;
            self.coefficients[regulator] = term.coefficient() as f32;
            self.unexplained -= f64::from(change * (2.0 * product - change));
            spread += term.spread(odds.variance);
            add_scaled(&mut self.products, -change, row(self.correlations, regulator));
        }
        self.noise = (self.unexplained + spread).max(EXACT_FIT);
    }

    /// The regulators that have a coefficient or would get one, in the order of visit.
    #[inline(never)]
    fn members(&self) -> Vec<u32> {
        let least = self.odds().effect_at(ROUND.floor);
        let is_member = |&&at: &&usize| (self.coefficients[at] != 0.0) | (self.products[at].abs() >= least);
        self.order.iter().filter(is_member).map(|&regulator| regulator as u32).collect()
    }

    /// Settles the members among themselves, then tells the others. Returns the largest change.
    #[inline(never)]
    fn round(&mut self, block: &mut Block) -> f32 {
        let members = self.members();
        let before = |member: u32| self.coefficients[member as usize];
        let mut terms: Vec<Term> = members.iter().map(|&member| Term::certain(before(member))).collect();
        block.gather(self.correlations, &members, |member| self.products[member]);
        self.noise = block.settle(&mut terms, &self.target, self.noise, self.unexplained, ROUND);

        let changes = members.iter().zip(terms).map(|(&at, term)| (at, term.coefficient() as f32 - before(at)));
        let changes: Vec<(u32, f32)> = changes.filter(|pair| pair.1 != 0.0).collect();
        let gain = |products: &[f32]| changes.iter().map(|&(at, change)| change * products[at as usize]).sum::<f32>();
        let first_gain = gain(&self.products);
        self.correlations.subtract_fitted(&changes, &mut self.products);
        self.unexplained -= f64::from(first_gain + gain(&self.products));
        changes.iter().for_each(|&(member, change)| self.coefficients[member as usize] += change);
        changes.iter().map(|pair| pair.1.abs()).fold(0.0, f32::max)
    }

    /// The bound that the result would have if each regulator held at zero were let in on its own.
    #[inline(never)]
    pub fn bound(&self) -> f64 {
        let odds = self.odds();
        let (mut noise, mut included, mut entropy, mut factor) = (self.unexplained, 0.0, 0.0, 1.0);
        for (&before, &product) in self.coefficients.iter().zip(&self.products).filter(|pair| !pair.1.is_nan()) {
            let term = odds.term((before + product).into());
            let (size, change) = (odds.log_odds(term.effect).abs(), term.coefficient() - f64::from(before));
            noise += term.spread(odds.variance) - change * (2.0 * f64::from(product) - change);
            included += term.inclusion;
            entropy += size * if term.inclusion < 0.5 { term.inclusion } else { 1.0 - term.inclusion };
            factor *= 1.0 + decay(size);
        }
        odds.bound(noise.max(EXACT_FIT), self.target.values.len(), entropy + libm::log(factor), included)
    }
}
