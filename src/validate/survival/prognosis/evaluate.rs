//! Predictions for patients that a model has not seen, and the tests of them.

use serde::{Deserialize, Serialize};

use super::{cohorts::Prediction, learn::AllPatients};
use crate::{
    numeric::{rank::mid_ranks, vector::Moments},
    stats::{
        survival::{Arm, Concordance, MIN_EVENTS, RiskModel, RiskSets, Split, Z_95},
        tails::LnP,
    },
    study::Table,
    validate::survival::{curves, patients::Patients},
};

pub const COVARIATES: &str = "Covariates alone";

/// One way of predicting, with its model for each group of the schedule.
pub struct Predictor {
    pub name: String,
    pub models: Vec<RiskModel>,
}

/// Patients with what each predictor says of them. The first predictor is the model under test.
#[derive(Serialize, Deserialize)]
pub struct TestedCohort {
    pub name: String,
    pub patients: Patients,
    pub risks: Vec<(String, Vec<f64>)>,
    /// The genes' part of the first risk.
    scores: Vec<f64>,
    /// The fold of each patient; nothing if one model predicted all.
    folds: Vec<usize>,
}

impl TestedCohort {
    pub fn new(
        name: &str,
        trials: &[Prediction],
        everyone: &Patients,
        pool: &AllPatients,
        predictors: &[Predictor],
    ) -> Self {
        let positions: Vec<usize> = trials.iter().flat_map(|trial| trial.patients.clone()).collect();
        let risks = |predictor: &Predictor| {
            let risks = trials.iter().flat_map(|Prediction { model, patients }| {
                let risk = predictor.models[*model].risk(&pool.expression, &pool.baseline, patients);
                // The models of different folds share no scale, so their predictions are pooled as percentiles.
                let percentile = |rank: f64| 100.0 * (rank - 0.5) / patients.len() as f64;
                if trials.len() > 1 { mid_ranks(&risk).into_iter().map(percentile).collect() } else { risk }
            });
            (predictor.name.clone(), risks.collect())
        };
        let scores = trials.iter().flat_map(|Prediction { model, patients }| {
            let scores = predictors[0].models[*model].score(&pool.expression, patients);
            let Moments { mean, sd, .. } = Moments::of(&scores);
            scores.into_iter().map(move |score| if sd > 0.0 { (score - mean) / sd } else { 0.0 })
        });
        let folds = trials.iter().enumerate().flat_map(|(fold, trial)| vec![fold; trial.patients.len()]);
        Self {
            name: name.into(),
            patients: everyone.select(&positions),
            risks: predictors.iter().map(risks).collect(),
            scores: scores.collect(),
            folds: folds.filter(|_| trials.len() > 1).collect(),
        }
    }

    pub fn has_events(&self) -> bool {
        self.patients.baseline.survival.event_count() >= MIN_EVENTS
    }

    /// The risks by the model under test.
    pub fn model_risks(&self) -> &[f64] {
        let (_, risks) = &self.risks[0];
        risks
    }

    pub fn arms(&self, split: Split) -> Vec<Arm> {
        split.arms(self.model_risks())
    }

    /// The log-rank test of the outer risk groups, within folds.
    pub fn log_rank(&self, split: Split) -> LnP {
        let (arms, survival) = (self.arms(split), &self.patients.baseline.survival);
        curves::outer_estimate(survival, &self.folds, &arms).map_or(LnP::MISSING, |_| {
            RiskSets::stratified(survival, &self.folds).log_rank([&arms[0], &arms[arms.len() - 1]])
        })
    }

    /// The patients, with folds as strata and with only those covariates that can be estimated in them: a level that
    /// they lack, or in which they have no events, must not cost them a test.
    pub fn estimable(&self) -> Patients {
        let mut patients = self.patients.clone();
        patients.baseline.strata.clone_from(&self.folds);
        patients.estimable()
    }

    /// Wald's test of the genes' score, in a Cox model with the covariates.
    pub fn added_value(&self) -> LnP {
        let mut patients = self.estimable();
        patients.add_term(String::new(), "", self.scores.clone());
        patients.fit().map_or(LnP::MISSING, |fit| fit.estimates[patients.terms.len() - 1].p())
    }

    /// Each predictor's c-index; nothing if there are too few events.
    pub fn concordances(&self) -> Vec<(&str, Concordance)> {
        let index = |risk: &[f64]| Concordance::new(&self.patients.baseline.survival, risk);
        self.risks.iter().filter(|_| self.has_events()).map(|(name, risk)| (name.as_str(), index(risk))).collect()
    }
}

/// An index with the ends of its 95% interval.
pub fn with_interval(concordance: &Concordance) -> [f64; 3] {
    [0.0, -Z_95, Z_95].map(|z| (concordance.index + z * concordance.se()).clamp(0.0, 1.0))
}

pub fn accuracy_table(tested: &[TestedCohort]) -> Table {
    let mut rows = Vec::new();
    for cohort in tested {
        let indices = cohort.concordances();
        let baseline = indices.iter().find(|(name, _)| *name == COVARIATES);
        for (name, concordance) in &indices {
            let gain = baseline.filter(|_| *name != COVARIATES).map(|(_, baseline)| concordance.minus(baseline));
            let (gain, gain_se) = gain.map_or((f64::NAN, f64::NAN), |gain| (gain.index, gain.se()));
            rows.push((cohort.name.as_str(), name.to_string(), [concordance.index, concordance.se(), gain, gain_se]));
        }
    }
    let part = |at: usize| rows.iter().map(move |(_, _, numbers)| numbers[at]);
    let table = Table::new("accuracy", "Accuracy in patients that the model has not seen")
        .text("tested", "", rows.iter().map(|&(cohort, ..)| cohort))
        .text("model", "", rows.iter().map(|(_, model, _)| model))
        .numbers("c_index", "Harrell's concordance: 0.5 is guessing and 1 is perfect", part(0))
        .numbers("se", "Its standard error", part(1));
    if part(2).all(f64::is_nan) {
        return table;
    }
    table.numbers("gain", "The c-index less that of the covariates alone", part(2)).numbers(
        "gain_se",
        "Its standard error",
        part(3),
    )
}

/// `witnesses` are the predictions that the p-values of each of `tested` rest on.
pub fn tests_table(tested: &[TestedCohort], witnesses: &[TestedCohort]) -> Table {
    Table::new("tests", "Tests of the model")
        .text("tested", "", tested.iter().map(|cohort| &cohort.name))
        .counts("patients", "", tested.iter().map(|cohort| cohort.patients.samples.len()))
        .counts("events", "", tested.iter().map(|cohort| cohort.patients.baseline.survival.event_count()))
        .probabilities(
            "log_rank_p",
            "High against low risk, split at the median",
            witnesses.iter().map(|cohort| cohort.log_rank(Split::Median)),
        )
        .probabilities(
            "genes_p",
            "Whether the genes' score adds to any covariates",
            witnesses.iter().map(TestedCohort::added_value),
        )
}

pub fn risk_table(tested: &[TestedCohort]) -> Table {
    let help = "The predicted log hazard or, if cross-validated, its percentile within the fold";
    Table::new("risk", "Predicted risk")
        .samples("sample", "", tested.iter().flat_map(|cohort| cohort.patients.samples.clone()))
        .text("tested", "", tested.iter().flat_map(|cohort| vec![&cohort.name; cohort.patients.samples.len()]))
        .numbers("risk", help, tested.iter().flat_map(|cohort| cohort.model_risks().to_vec()))
}
