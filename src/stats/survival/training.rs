//! Paths of elastic-net Cox models, and their loss on patients who were held out.
//!
//! Minimises `-logPL / n + lambda (alpha |w|_1 + (1 - alpha) |w|^2 / 2)` with Breslow's ties. Covariates carry no
//! penalty. Whatever looks at outcomes, the choice of predictors included, sees only the patients it is fitted on.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{Baseline, RiskSets, cox::combine, cox_net::CoxNet};
use crate::{
    numeric::{
        elastic_net::Penalty,
        rank::descending,
        vector::{Moments, dot, row},
    },
    stats::basic::pick,
};

/// For the fits that only lead to another, or to a loss.
const ROUGH: f64 = 2e-3;
const FINE: f64 = 2e-5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RiskModel {
    /// The log hazard ratio per unit of each covariate.
    pub covariates: Vec<f64>,
    /// The rows that have a weight, in rising order.
    pub weights: Vec<(usize, f64)>,
}

impl RiskModel {
    /// The penalised predictors' part of these patients' log hazards.
    pub fn score(&self, predictors: &Array2<f32>, patients: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; patients.len()];
        for &(index, weight) in &self.weights {
            let values = row(predictors, index);
            sums.iter_mut().zip(patients).for_each(|(sum, &patient)| *sum += weight * f64::from(values[patient]));
        }
        sums
    }

    pub fn risk(&self, predictors: &Array2<f32>, baseline: &Baseline, patients: &[usize]) -> Vec<f64> {
        let columns: Vec<Vec<f64>> = baseline.covariates.iter().map(|values| pick(values, patients)).collect();
        let clinical = combine(&columns, &self.covariates, patients.len());
        self.score(predictors, patients).iter().zip(clinical).map(|(score, clinical)| score + clinical).collect()
    }
}

pub struct Training<'a> {
    /// Standardised predictors by patients.
    pub predictors: &'a Array2<f32>,
    pub baseline: &'a Baseline,
    /// The rows that may enter.
    pub candidates: &'a [usize],
    /// Only this many of them do: those with the steepest gradient when the covariates are fitted alone.
    pub keep: usize,
    pub alpha: f64,
}

/// A model on some patients, with what it takes to read its weights.
struct PenalisedFit {
    net: CoxNet,
    rows: Vec<usize>,
    covariates: Vec<Moments>,
    alpha: f64,
}

impl Training<'_> {
    /// The smallest penalty under which no candidate enters.
    pub fn largest_lambda(&self, patients: &[usize]) -> f64 {
        self.gradients(patients).into_iter().fold(0.0, f64::max) / self.alpha
    }

    /// The model of the covariates alone. One that diverges is left with a very large coefficient.
    pub fn covariates_alone(&self, patients: &[usize]) -> RiskModel {
        if self.baseline.covariates.is_empty() {
            return RiskModel::default();
        }
        let mut path = self.path(patients, Vec::new());
        path.advance(0.0, FINE);
        path.model()
    }

    /// The model at the last of some falling penalties, if it converges.
    pub fn fit(&self, patients: &[usize], lambdas: &[f64]) -> Option<RiskModel> {
        let (&last, earlier) = lambdas.split_last()?;
        let mut path = self.path(patients, self.choose(patients));
        (earlier.iter().all(|&lambda| path.advance(lambda, ROUGH)) && path.advance(last, FINE)).then(|| path.model())
    }

    /// For each penalty in turn, the deviance that the rest of `patients` add to a model of `fitted` (Verweij and van
    /// Houwelingen 1993). It ends at a fit that does not converge.
    pub fn held_out_deviances(
        &self,
        patients: &[usize],
        fitted: &[usize],
        lambdas: &[f64],
    ) -> impl Iterator<Item = f64> {
        let mut path = self.path(fitted, self.choose(fitted));
        let parts = [patients, fitted].map(|part| (part.to_vec(), self.risk_sets(part)));
        let everyone: Vec<usize> = (0..self.predictors.ncols()).collect();
        lambdas.iter().map_while(move |&lambda| {
            if !path.advance(lambda, ROUGH) {
                return None;
            }
            let risk = path.model().risk(self.predictors, self.baseline, &everyone);
            let [all, of_training] =
                parts.each_ref().map(|(part, risk_sets)| risk_sets.log_likelihood(&pick(&risk, part)));
            Some(-2.0 * (all - of_training)).filter(|deviance| deviance.is_finite())
        })
    }

    fn risk_sets(&self, patients: &[usize]) -> RiskSets {
        self.baseline.select(patients).risk_sets().breslow()
    }

    /// The size of each candidate's gradient at the model of the covariates alone.
    fn gradients(&self, patients: &[usize]) -> Vec<f64> {
        let risk = self.covariates_alone(patients).risk(self.predictors, self.baseline, patients);
        let mut shares = vec![0.0; self.predictors.ncols()];
        for (&patient, residual) in patients.iter().zip(self.risk_sets(patients).martingale_residuals(&risk)) {
            shares[patient] = (residual / patients.len() as f64) as f32;
        }
        self.candidates.iter().map(|&index| dot(row(self.predictors, index), &shares).abs().into()).collect()
    }

    fn choose(&self, patients: &[usize]) -> Vec<usize> {
        if self.candidates.len() <= self.keep {
            return self.candidates.to_vec();
        }
        pick(self.candidates, &descending(&self.gradients(patients))[..self.keep])
    }

    fn path(&self, patients: &[usize], rows: Vec<usize>) -> PenalisedFit {
        let risk_sets = self.risk_sets(patients);
        let order = pick(patients, &risk_sets.order);
        let (mut values, mut covariates) = (Vec::new(), Vec::new());
        for covariate in &self.baseline.covariates {
            let ordered = pick(covariate, &order);
            let moments = Moments::of(&ordered);
            let standard = |value: &f64| if moments.sd > 0.0 { (value - moments.mean) / moments.sd } else { 0.0 };
            values.extend(ordered.iter().map(|value| standard(value) as f32));
            covariates.push(moments);
        }
        rows.iter().for_each(|&index| values.extend(pick(row(self.predictors, index), &order)));
        let values = Array2::from_shape_vec((covariates.len() + rows.len(), order.len()), values);
        let net = CoxNet::new(values.expect("the shape was just filled"), risk_sets, covariates.len());
        PenalisedFit { net, rows, covariates, alpha: self.alpha }
    }
}

impl PenalisedFit {
    fn advance(&mut self, lambda: f64, tolerance: f64) -> bool {
        let penalty = Penalty { l1: (lambda * self.alpha) as f32, l2: (lambda * (1.0 - self.alpha)) as f32 };
        self.net.solve(penalty, tolerance)
    }

    fn model(&self) -> RiskModel {
        let mut model = RiskModel { covariates: vec![0.0; self.covariates.len()], weights: Vec::new() };
        for &(index, weight) in self.net.weights() {
            let (index, weight) = (index as usize, f64::from(weight));
            match index.checked_sub(self.covariates.len()) {
                Some(penalised) => model.weights.push((self.rows[penalised], weight)),
                None => model.covariates[index] = weight / self.covariates[index].sd,
            }
        }
        model.weights.sort_unstable_by_key(|&(gene, _)| gene);
        model
    }
}
