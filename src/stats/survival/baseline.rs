//! Outcomes with what is adjusted for, and the screen that adds one score at a time to them.

use serde::{Deserialize, Serialize};

use super::{Estimate, RiskSets, Survival, pick};
use crate::numeric::vector::Moments;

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
        let fit = |values: &[f32]| {
            if !values.iter().any(|value| value.is_nan()) {
                return self.add(&everyone, values, &guess);
            }
            let measured: Vec<usize> = (0..values.len()).filter(|&at| !values[at].is_nan()).collect();
            let fewer = self.select(&measured);
            fewer.add(&fewer.risk_sets(), &pick(values, &measured), &guess)
        };
        scores.map(fit).collect()
    }

    fn add(&self, risk_sets: &RiskSets, score: &[f32], guess: &[f64]) -> Option<Estimate> {
        let score: Vec<f64> = score.iter().map(|&value| value.into()).collect();
        let covariates: Vec<&Vec<f64>> = self.covariates.iter().chain([&score]).collect();
        let Estimate { log_hr, se } = risk_sets.cox_from(&covariates, guess).ok()?.estimates.pop()?;
        let sd = Moments::of(&score).sample_sd();
        Some(Estimate { log_hr: log_hr * sd, se: se * sd })
    }
}
