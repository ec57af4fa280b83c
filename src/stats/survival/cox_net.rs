//! Cox regression with an elastic-net penalty, by Newton steps that the shared solver takes.
//!
//! Each step uses the exact gradient, so the solution is exact too. The Hessian may be that of an earlier point: its
//! Gram matrix is the costly part, and is renewed only when steps stop shrinking fast.

use ndarray::Array2;

use super::{RiskSets, risk_sets::Hazards};
use crate::numeric::{
    elastic_net::{Design, ElasticNet, Penalty, Problem},
    vector::{add_scaled, dot, row},
};

const MAX_STEPS: usize = 60;
/// A step longer than this share of the one before calls for a new Hessian.
const SLOW_PROGRESS: f64 = 0.3;
/// No step changes a patient's log hazard by more than this.
const LONGEST_STEP: f64 = 1.5;
/// A trace of ridge on unpenalised predictors keeps a level without events, as folds often have, at a finite weight.
const TRACE: f32 = 1e-5;

/// The log likelihood's quadratic approximation, over the number of patients.
struct Quadratic {
    /// Predictors by place.
    rows: Array2<f32>,
    unpenalised: usize,
    risk_sets: RiskSets,
    /// Where the Hessian was taken.
    anchor: Hazards,
}

impl Quadratic {
    fn predict(&self, weights: &[(u32, f32)]) -> Vec<f64> {
        let mut sums = vec![0.0; self.rows.ncols()];
        weights.iter().for_each(|&(index, weight)| add_scaled(&mut sums, weight, row(&self.rows, index as usize)));
        sums.into_iter().map(f64::from).collect()
    }

    /// The Hessian in the linear predictor, times `values`.
    fn curve(&self, values: &[f64]) -> Vec<f64> {
        let centres = self.risk_sets.exposure(&self.anchor, &self.risk_sets.means(&self.anchor, values));
        values
            .iter()
            .zip(&self.anchor.expected)
            .zip(centres)
            .map(|((value, weight), centre)| weight * value - centre)
            .collect()
    }

    /// The mean product of `values` with each of some rows.
    fn products(&self, values: &[f64], rows: impl Iterator<Item = usize>) -> impl Iterator<Item = f32> {
        let shares: Vec<f32> = values.iter().map(|value| (value / values.len() as f64) as f32).collect();
        rows.map(move |index| dot(row(&self.rows, index), &shares))
    }
}

impl Design for Quadratic {
    fn gram_entries(&self, predictor: usize, others: &[u32], entries: &mut [f32]) {
        let curved = self.curve(&self.predict(&[(predictor as u32, 1.0)]));
        let products = self.products(&curved, others.iter().map(|&other| other as usize));
        for ((entry, product), &other) in entries.iter_mut().zip(products).zip(others) {
            *entry = product + if other as usize == predictor && predictor < self.unpenalised { TRACE } else { 0.0 };
        }
    }

    fn subtract_fitted(&self, weights: &[(u32, f32)], gradient: &mut [f32]) {
        let curved = self.curve(&self.predict(weights));
        let products = self.products(&curved, 0..self.rows.nrows());
        gradient.iter_mut().zip(products).for_each(|(value, product)| *value -= product);
        for &(index, weight) in weights.iter().filter(|&&(index, _)| (index as usize) < self.unpenalised) {
            gradient[index as usize] -= TRACE * weight;
        }
    }
}

pub(super) struct CoxNet {
    quadratic: Quadratic,
    solver: ElasticNet,
    /// The linear predictors of the last two solutions, the latest first.
    path: [Vec<f64>; 2],
}

impl CoxNet {
    /// `rows` holds centred predictors of about unit spread, in the order of `risk_sets`.
    pub fn new(rows: Array2<f32>, risk_sets: RiskSets, unpenalised: usize) -> Self {
        let start = vec![0.0; rows.ncols()];
        let quadratic = Quadratic { anchor: risk_sets.hazards(&start), rows, unpenalised, risk_sets };
        Self { quadratic, solver: ElasticNet::default(), path: [start.clone(), start] }
    }

    pub fn weights(&self) -> &[(u32, f32)] {
        self.solver.weights()
    }

    /// Moves to the next penalty of a path. Returns whether the steps fell below `tolerance`, as a root mean square
    /// of log hazards.
    pub fn solve(&mut self, penalty: Penalty, tolerance: f64) -> bool {
        let [last, before] = &self.path;
        let mut point: Vec<f64> = last.iter().zip(before).map(|(last, before)| 2.0 * last - before).collect();
        let (mut last_length, mut is_slow) = (f64::INFINITY, false);
        for _ in 0..MAX_STEPS {
            let hazards = self.quadratic.risk_sets.hazards(&point);
            if !hazards.log_likelihood.is_finite() {
                return false;
            }
            let residuals = self.quadratic.risk_sets.residuals(&hazards);
            if is_slow {
                self.quadratic.anchor = hazards;
                let weights = self.weights().to_vec();
                self.solver.start_from(&weights);
            }
            let is_solved = self.step_from(&point, &residuals, penalty, tolerance as f32 / 8.0);
            let target = self.quadratic.predict(self.solver.weights());
            let step: Vec<f64> = target.iter().zip(&point).map(|(target, point)| target - point).collect();
            let squares = step.iter().zip(&self.quadratic.anchor.expected).map(|(step, weight)| weight * step * step);
            let length = (squares.sum::<f64>() / step.len() as f64).sqrt();
            if length < tolerance {
                // Only a penalty under which genes enter starts a trend that is worth extending.
                let has_genes = self.weights().iter().any(|&(index, _)| index as usize >= self.quadratic.unpenalised);
                let before = if has_genes { std::mem::take(&mut self.path[0]) } else { target.clone() };
                self.path = [target, before];
                return is_solved;
            }
            let share = (LONGEST_STEP / step.iter().fold(0.0, |longest, step| step.abs().max(longest))).min(1.0);
            point.iter_mut().zip(step).for_each(|(point, step)| *point += share * step);
            is_slow = length > SLOW_PROGRESS * last_length;
            last_length = length;
        }
        false
    }

    fn step_from(&mut self, point: &[f64], residuals: &[f64], penalty: Penalty, tolerance: f32) -> bool {
        let design = &self.quadratic;
        let response: Vec<f64> =
            design.curve(point).iter().zip(residuals).map(|(curved, residual)| curved + residual).collect();
        let products: Vec<f32> = design.products(&response, 0..design.rows.nrows()).collect();
        let problem = Problem { design, products: &products, excluded: None, unpenalised: design.unpenalised };
        self.solver.solve(&problem, penalty, tolerance)
    }
}
