//! Outcomes with what is adjusted for, and the screen that adds one score at a time to them.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    CoxFit, Estimate, MIN_EVENTS, NoFit, RiskSets, Survival,
    cox::{combine, inner},
};
use crate::{
    numeric::vector::{Moments, dot, row, row_mut},
    stats::{
        basic::pick,
        nuisance::Nuisance,
        tails::{LnP, chi_square_upper},
    },
};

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
        let (mut last_measured, mut fewer, mut fewer_sets) = (Vec::new(), Self::default(), Self::default().risk_sets());
        let mut fit = |values: &[f32]| {
            if !values.iter().any(|value| value.is_nan()) {
                return self.add(&everyone, values, &guess);
            }
            let measured: Vec<usize> = (0..values.len()).filter(|&at| !values[at].is_nan()).collect();
            if measured != last_measured {
                fewer = self.select(&measured);
                fewer_sets = fewer.risk_sets();
                last_measured = measured;
            }
            let has_events = fewer.survival.event_count() >= MIN_EVENTS;
            if has_events { fewer.add(&fewer_sets, &pick(values, &last_measured), &guess) } else { None }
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

    /// The likelihood-ratio test of each score, given its estimate from [`Self::screen`]. Wald's test is too bold about
    /// a score with a few extreme values.
    pub fn likelihood_ratio_tests<'a>(&self, scores: impl Iterator<Item = (&'a [f32], Estimate)>) -> Vec<LnP> {
        let prepare = |baseline: Self| {
            let risk_sets = baseline.risk_sets();
            let without = risk_sets.cox(&baseline.covariates).ok();
            (baseline, risk_sets, without)
        };
        let test = |(baseline, risk_sets, without): &(Self, RiskSets, Option<CoxFit>),
                    score: Vec<f64>,
                    estimate: Estimate| {
            let (without, slope) = (without.as_ref()?, estimate.log_hr / Moments::of(&score).sample_sd());
            let with = if baseline.covariates.is_empty() {
                risk_sets.log_likelihood(&combine(&[&score], &[slope], score.len()))
            } else {
                let covariates: Vec<&Vec<f64>> = baseline.covariates.iter().chain([&score]).collect();
                risk_sets.cox_from(&covariates, &[without.coefficients(), vec![slope]].concat()).ok()?.log_likelihood
            };
            Some(chi_square_upper(2.0 * (with - without.log_likelihood).max(0.0), 1.0))
        };
        let everyone = prepare(self.clone());
        let test_measured = |(values, estimate): (&[f32], Estimate)| {
            let measured: Vec<usize> = (0..values.len()).filter(|&at| !values[at].is_nan()).collect();
            let fewer = (measured.len() < values.len()).then(|| prepare(self.select(&measured)));
            let score = measured.iter().map(|&at| values[at].into()).collect();
            test(fewer.as_ref().unwrap_or(&everyone), score, estimate).unwrap_or(LnP::MISSING)
        };
        scores.map(test_measured).collect()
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
        let nuisance = Nuisance::new(rows.ncols(), &self.strata, &self.covariates);
        (0..rows.nrows()).for_each(|index| nuisance.standardise(row_mut(rows, index)));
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
