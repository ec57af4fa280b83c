//! Each patient's change in expression, against the controls or against their own normal tissue.

use serde::{Deserialize, Serialize};

use super::cohorts::{Cohort, Setup};
use crate::{
    Result,
    contract::field,
    error,
    job::wire::packed,
    numeric::{rank::median, vector::Moments},
    settings,
    study::Study,
};

/// With fewer controls, a gene's spread is too rough to divide by.
const MIN_CONTROLS_FOR_SPREAD: usize = 5;

settings! {
    pub struct Measure {
        /// By default the log ratio is divided by the gene's spread, given five controls or more.
        change: Option<bool> = field::choice("Change", &[
            ("auto", "Scaled, given five controls", None),
            ("scaled", "Log ratio over spread, as in SAM", Some(true)),
            ("ratio", "Log ratio", Some(false)),
        ]).advanced(),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Patient {
    pub sample: usize,
    pub cohort: usize,
    /// The patient's own controls, in a paired design.
    // Version 0.1.0 stored it under another name.
    #[serde(alias = "own")]
    matched: Vec<usize>,
}

/// One cohort's controls at each node.
#[derive(Serialize, Deserialize)]
struct Reference {
    count: usize,
    #[serde(with = "packed")]
    means: Vec<f32>,
    /// The standard deviation plus the median of all genes'; or nothing, for plain log ratios.
    #[serde(with = "packed")]
    spreads: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct Contrast {
    /// Cohort by cohort.
    pub patients: Vec<Patient>,
    pub cohort_names: Vec<String>,
    references: Vec<Reference>,
}

impl Contrast {
    pub fn new(measure: &Measure, setup: &Setup, study: &Study) -> Result<Self> {
        let fewest = setup.cohorts.iter().map(|cohort| cohort.controls.len()).min().unwrap_or(0);
        let is_scaled = measure.change.unwrap_or(fewest >= MIN_CONTROLS_FOR_SPREAD);
        if is_scaled && fewest < 2 {
            let problem = error!("A single control gives no spread to scale by. Choose the log ratio.");
            return Err(problem.remedy("change", "ratio"));
        }
        let mut patients = Vec::new();
        for (index, Cohort { cases, .. }) in setup.cohorts.iter().enumerate() {
            let matched = |sample: usize| -> Vec<usize> {
                let is_own = |&other: &usize| setup.design.is_paired && study.patients[other] == study.patients[sample];
                setup.design.control().samples.iter().copied().filter(is_own).collect()
            };
            patients.extend(cases.iter().map(|&sample| Patient { sample, cohort: index, matched: matched(sample) }));
        }
        let reference = |cohort: &Cohort| Reference::new(study, &setup.genes, &cohort.controls, is_scaled);
        let cohort_names = setup.cohorts.iter().map(|cohort| cohort.name.clone()).collect();
        Ok(Self { patients, cohort_names, references: setup.cohorts.iter().map(reference).collect() })
    }

    /// One patient's change at each node; NaN where it is unknown.
    pub fn changes(&self, patient: usize, study: &Study, genes: &[usize]) -> Vec<f32> {
        let Patient { sample, cohort, matched } = &self.patients[patient];
        let reference = &self.references[*cohort];
        let widening = (1.0 + 1.0 / if matched.is_empty() { reference.count } else { matched.len() } as f32).sqrt();
        let change = |(node, &gene): (usize, &usize)| {
            let base = if matched.is_empty() {
                reference.means[node]
            } else {
                Moments::of(&study.expression(gene, matched)).mean as f32
            };
            (study.values[[gene, *sample]] - base) / reference.spreads.get(node).map_or(1.0, |spread| spread * widening)
        };
        genes.iter().enumerate().map(change).collect()
    }

    /// The patients of a cohort.
    pub fn members(&self, cohort: usize) -> Vec<usize> {
        (0..self.patients.len()).filter(|&patient| self.patients[patient].cohort == cohort).collect()
    }

    pub fn describe(&self) -> String {
        let base =
            if self.patients[0].matched.is_empty() { "the mean of the controls" } else { "the patient's own control" };
        let scaled = ", divided by its standard error among the controls plus the median standard error of all genes";
        format!("the log ratio to {base}{}", if self.references[0].spreads.is_empty() { "" } else { scaled })
    }
}

impl Reference {
    fn new(study: &Study, genes: &[usize], controls: &[usize], is_scaled: bool) -> Self {
        let moments: Vec<Moments> = genes.iter().map(|&gene| Moments::of(&study.expression(gene, controls))).collect();
        let sd = |of_gene: &Moments| (of_gene.count > 1).then(|| of_gene.sample_sd());
        // Genes that are constant in the controls, as silent ones are, must not make the floor zero.
        let varying: Vec<f64> = moments.iter().filter_map(sd).filter(|&sd| sd > 0.0).collect();
        let floor = if varying.is_empty() { 1.0 } else { median(&varying) };
        let spread = |of_gene: &Moments| (sd(of_gene).unwrap_or(floor) + floor) as f32;
        Self {
            count: controls.len(),
            means: moments.iter().map(|of_gene| of_gene.mean as f32).collect(),
            spreads: if is_scaled { moments.iter().map(spread).collect() } else { Vec::new() },
        }
    }
}
