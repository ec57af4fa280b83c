//! Outcomes with what is adjusted for, and the screen that adds one score at a time to them.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    Estimate, MIN_EVENTS, NoFit, RiskSets, Survival,
    cox::{combine, inner},
    members, pick,
};
use crate::numeric::vector::{Moments, add_scaled, dot, row, row_mut};

/// The part of a Cox model that is the same for every score.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub survival: Survival,
    /// Each with a value for every patient.
    pub covariates: Vec<Vec<f64>>,
    /// Each patient's stratum, or nothing.
    pub strata: Vec<usize>,
}

impl Baseline {
    pub fn new(survival: Survival) -> Self {
        Self { survival, ..Self::default() }
    }

    pub fn select(&self, patients: &[usize]) -> Self {
        Self {
            survival: self.survival.select(patients),
            covariates: self.covariates.iter().map(|values| pick(values, patients)).collect(),
            strata: if self.strata.is_empty() { Vec::new() } else { pick(&self.strata, patients) },
        }
    }

    pub fn risk_sets(&self) -> RiskSets {
        RiskSets::stratified(&self.survival, &self.strata)
    }

    /// Each score's log hazard ratio per standard deviation, among the patients who have that score.
    pub fn screen<'a>(&self, scores: impl Iterator<Item = &'a [f32]>) -> Vec<Option<Estimate>> {
        let everyone = self.risk_sets();
        let guess = everyone.cox(&self.covariates).map(|fit| fit.coefficients()).unwrap_or_default();
        // Scores that one cohort lacks are missing in the same patients, who are then sorted only once.
        let mut fewer = (Vec::new(), Self::default(), Self::default().risk_sets());
        let mut fit = |values: &[f32]| {
            if !values.iter().any(|value| value.is_nan()) {
                return self.add(&everyone, values, &guess);
            }
            let measured: Vec<usize> = (0..values.len()).filter(|&at| !values[at].is_nan()).collect();
            if measured != fewer.0 {
                let baseline = self.select(&measured);
                let risk_sets = baseline.risk_sets();
                fewer = (measured, baseline, risk_sets);
            }
            let has_events = fewer.1.survival.event_count() >= MIN_EVENTS;
            has_events.then(|| fewer.1.add(&fewer.2, &pick(values, &fewer.0), &guess))?
        };
        let scores: Vec<&[f32]> = scores.collect();
        let mut estimates = Vec::with_capacity(scores.len());
        for four in scores.chunks(4) {
            let quick = match four.try_into() {
                Ok(four) if self.covariates.is_empty() => everyone.fit_four(four),
                _ => [None; 4],
            };
            estimates.extend(four.iter().zip(quick).map(|(values, quick)| quick.or_else(|| fit(values))));
        }
        estimates
    }

    /// What the covariates leave unexplained of each patient's outcome: martingale residuals, scaled to length 1.
    ///
    /// Their product with a row from [`Self::adjust`] is the z statistic of a permutation test of that row.
    pub fn residuals(&self) -> Result<Vec<f32>, NoFit> {
        let (risk_sets, count) = (self.risk_sets(), self.survival.times.len());
        let risk = combine(&self.covariates, &risk_sets.cox(&self.covariates)?.coefficients(), count);
        let residuals = risk_sets.martingale_residuals(&risk);
        let length = inner(&residuals, &residuals).sqrt();
        Ok(residuals.iter().map(|residual| (residual / length) as f32).collect())
    }

    /// Takes strata and covariates out of each row by least squares, and standardises what is left.
    pub fn adjust(&self, rows: &mut Array2<f32>) {
        let (strata, count) = (members(&self.strata, rows.ncols()), rows.ncols() as f32);
        let remove = |values: &mut [f32], basis: &[Vec<f32>]| {
            Moments::of(values).standardise(values);
            if strata.len() == 1 && basis.is_empty() {
                return;
            }
            for stratum in &strata {
                let mean = stratum.iter().map(|&at| values[at]).sum::<f32>() / stratum.len() as f32;
                stratum.iter().for_each(|&at| values[at] -= mean);
            }
            basis.iter().for_each(|axis| add_scaled(values, -dot(values, axis) / count, axis));
            let left = Moments::of(values);
            Moments { sd: if left.sd < 1e-3 { 0.0 } else { left.sd }, ..left }.standardise(values);
        };
        let mut basis = Vec::new();
        for covariate in &self.covariates {
            let mut axis: Vec<f32> = covariate.iter().map(|&value| value as f32).collect();
            remove(&mut axis, &basis);
            basis.push(axis);
        }
        (0..rows.nrows()).for_each(|index| remove(row_mut(rows, index), &basis));
    }

    /// The z statistic of each row against the outcomes: a quick stand-in for a Cox model of each.
    pub fn associations(&self, mut rows: Array2<f32>) -> Result<Vec<f64>, NoFit> {
        let residuals = self.residuals()?;
        self.adjust(&mut rows);
        Ok((0..rows.nrows()).map(|index| dot(row(&rows, index), &residuals).into()).collect())
    }

    fn add(&self, risk_sets: &RiskSets, score: &[f32], guess: &[f64]) -> Option<Estimate> {
        let score: Vec<f64> = score.iter().map(|&value| value.into()).collect();
        let covariates: Vec<&Vec<f64>> = self.covariates.iter().chain([&score]).collect();
        let Estimate { log_hr, se } = risk_sets.cox_from(&covariates, guess).ok()?.estimates.pop()?;
        let sd = Moments::of(&score).sample_sd();
        Some(Estimate { log_hr: log_hr * sd, se: se * sd })
    }
}
