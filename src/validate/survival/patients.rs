//! Which patients enter a survival model, with its covariates and strata.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::{
    Result,
    contract::{
        EndpointChoice, Form, Values,
        covariates::{self, columns},
        field, nested,
    },
    fail,
    numeric::vector::{Moments, row_mut, submatrix},
    settings,
    stats::survival::{Baseline, CoxFit, MIN_EVENTS, NoFit, members, pick},
    study::{
        Attribute, Outcomes, Study,
        covariates::{Covariate, Term, levels, names, terms},
        fold,
    },
};

/// The column that tells the cohorts of a merged study apart.
pub const COHORT: &str = "cohort";
/// With fewer events for each coefficient, Cox's intervals are too rough to report.
const EVENTS_PER_TERM: usize = 5;

settings! {
    pub struct Model {
        endpoint: EndpointChoice = nested(),
        /// Clinical columns to adjust for, separated by commas. Patients who lack one are left out of the model.
        covariates: Vec<Attribute> = covariates::field(),
        /// Covariates whose numbers only name categories, such as a subtype from 1 to 4.
        categorical: Vec<Attribute> = columns("Treat as categories", is_coded_covariate)
            .shown_if(|form| !form.value("covariates").is_empty())
            .advanced(),
    }
}

settings! {
    pub struct Stratified {
        model: Model = nested(),
        /// Patients are compared only with those who share their values in these columns. Cohorts are strata by default.
        strata: Vec<Attribute> = columns("Strata", |column, _| column.is_category()).default_from(cohort_column).advanced(),
    }
}

pub fn cohort_column(form: &Form) -> Option<String> {
    let column = form.scope.study.clinical.attribute(COHORT).ok()?;
    (column.is_category() && column.has_more_levels(1)).then(|| column.name.clone())
}

fn is_coded_covariate(column: &Attribute, form: &Form) -> bool {
    let chosen = field::split_list(form.value("covariates"), |name| name == column.name);
    chosen.iter().any(|name| fold(name) == fold(&column.name)) && column.numbers().is_some() && column.is_category()
}

impl Model {
    pub fn covariates(&self) -> Vec<Covariate<'_>> {
        let covariate = |column| {
            if self.categorical.contains(column) { Covariate { column, numbers: None } } else { Covariate::new(column) }
        };
        self.covariates.iter().map(covariate).collect()
    }

    /// Everyone whose outcome is known, without covariates as yet.
    pub fn patients(&self, study: &Study) -> Result<Patients> {
        Ok(Patients::new(self.endpoint.outcomes(study)?, &self.endpoint.time.name))
    }
}

impl Stratified {
    pub fn patients(&self, study: &Study) -> Result<Patients> {
        let mut patients = self.model.patients(study)?.with_values_in(&self.strata.iter().collect::<Vec<_>>());
        patients.baseline.strata = patients.labels(&self.strata);
        if let Some(cohort) = self.strata.iter().find(|column| fold(&column.name) == COHORT) {
            patients.cohorts = patients.labels(std::slice::from_ref(cohort));
        }
        Ok(patients)
    }

    /// The adjustment, as a clause for a methods section; empty if there is none.
    pub fn describe(&self) -> String {
        let parts = [("adjusted for", &self.model.covariates), ("stratified by", &self.strata)];
        let clauses = parts.iter().filter(|part| !part.1.is_empty());
        let mut clauses: Vec<String> =
            clauses.map(|(verb, columns)| format!("{verb} {}", names(columns, ", "))).collect();
        if self.strata.iter().any(|column| fold(&column.name) == COHORT) {
            clauses.push("with scores standardised within each cohort".into());
        }
        if clauses.is_empty() { String::new() } else { format!(" ({})", clauses.join("; ")) }
    }

    /// These settings as text.
    pub fn values(&self) -> Values {
        let Model { endpoint, covariates, categorical } = &self.model;
        let lists = [("covariates", covariates), ("categorical", categorical), ("strata", &self.strata)];
        let lists = lists.map(|(key, columns)| (key, names(columns, ",")));
        let endpoint = [("time", endpoint.time.name.clone()), ("event", endpoint.event.name.clone())];
        endpoint.into_iter().chain(lists).map(|(key, value)| (key.into(), value)).collect()
    }
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Patients {
    pub samples: Vec<usize>,
    pub baseline: Baseline,
    /// One for each of the baseline's covariates.
    pub terms: Vec<Term>,
    /// Each patient's cohort, if scores are to be standardised within cohorts.
    pub cohorts: Vec<usize>,
    pub time: String,
    pub unit: String,
    /// Who was left out, and why.
    pub notes: Vec<String>,
}

impl Patients {
    pub fn new(Outcomes { samples, survival, unit, .. }: Outcomes, time: &str) -> Self {
        Self { samples, baseline: Baseline::new(survival), time: time.into(), unit, ..Self::default() }
    }

    pub fn positions(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.samples.len()).filter(|&at| is_wanted(self.samples[at])).collect()
    }

    pub fn select(&self, positions: &[usize]) -> Self {
        Self {
            samples: pick(&self.samples, positions),
            baseline: self.baseline.select(positions),
            cohorts: if self.cohorts.is_empty() { Vec::new() } else { pick(&self.cohorts, positions) },
            ..self.clone()
        }
    }

    /// Leaves out the patients with these samples, and notes it if there are any.
    pub fn without(&self, is_left_out: impl Fn(usize) -> bool, reason: &str) -> Self {
        let mut kept = self.select(&self.positions(|sample| !is_left_out(sample)));
        match self.samples.len() - kept.samples.len() {
            0 => {}
            1 => kept.notes.push(format!("1 patient is left out: {reason}.")),
            count => kept.notes.push(format!("{count} patients are left out: {reason}.")),
        }
        kept
    }

    pub fn with_values_in(self, columns: &[&Attribute]) -> Self {
        columns.iter().fold(self, |patients, column| {
            patients.without(|sample| column.values[sample].is_none(), &format!("{} is missing", column.name))
        })
    }

    /// A number for each combination of values; nothing if there are no columns.
    pub fn labels(&self, columns: &[Attribute]) -> Vec<usize> {
        let mut numbers = BTreeMap::new();
        let label = |&sample: &usize| {
            let next = numbers.len();
            *numbers.entry(columns.iter().map(|column| &column.values[sample]).collect::<Vec<_>>()).or_insert(next)
        };
        self.samples.iter().take_while(|_| !columns.is_empty()).map(label).collect()
    }

    pub fn levels<'a>(&self, column: &'a Attribute) -> Vec<(&'a str, Vec<usize>)> {
        levels(column, &self.samples)
    }

    /// The patients who have every covariate, with those as terms.
    pub fn adjusted(self, covariates: &[Covariate]) -> Self {
        let mut patients = self.with_values_in(&covariates.iter().map(|own| own.column).collect::<Vec<_>>());
        (patients.terms, patients.baseline.covariates) = terms(covariates, &patients.samples).into_iter().unzip();
        patients
    }

    /// Like [`Self::adjusted`], less the levels without events. Their hazard ratio would be 0, so their patients
    /// say nothing about any other coefficient.
    pub fn for_cox(self, covariates: &[Covariate]) -> Self {
        let mut patients = self.with_values_in(&covariates.iter().map(|own| own.column).collect::<Vec<_>>());
        for Covariate { column, .. } in covariates.iter().filter(|own| own.numbers.is_none()) {
            let is_quiet =
                |level: &(&str, Vec<usize>)| !level.1.iter().any(|&at| patients.baseline.survival.events[at]);
            let quiet: Vec<&str> = patients.levels(column).into_iter().filter(is_quiet).map(|level| level.0).collect();
            let reason = format!("nobody with {} {} had the event", column.name, quiet.join(" or "));
            patients =
                patients.without(|sample| quiet.contains(&column.values[sample].as_deref().unwrap_or("")), &reason);
        }
        patients.adjusted(covariates)
    }

    pub fn add_term(&mut self, label: String, source: &str, values: Vec<f64>) {
        self.terms.push(Term { label, source: source.into() });
        self.baseline.covariates.push(values);
    }

    pub fn size(&self) -> String {
        format!("{} patients with {} events", self.samples.len(), self.baseline.survival.event_count())
    }

    /// The Cox model of the terms, or in words why there is none.
    pub fn fit(&self) -> Result<CoxFit> {
        let needed = MIN_EVENTS.max(EVENTS_PER_TERM * self.terms.len());
        if self.baseline.survival.event_count() < needed {
            let remedy = if needed > MIN_EVENTS { "Adjust for less" } else { "Try another endpoint, or more patients" };
            fail!(
                "Too few events for a Cox model: there are {}, and {needed} events are needed. {remedy}.",
                self.size()
            );
        }
        match self.baseline.risk_sets().cox(&self.baseline.covariates) {
            Ok(fit) => Ok(fit),
            Err(NoFit::Redundant(at)) => fail!(
                "The Cox model cannot be fitted: \"{}\" does not vary, or follows from the strata and the other \
                 covariates. Leave one of them out.",
                self.terms[at].label
            ),
            Err(NoFit::Diverges(at)) => fail!(
                "The Cox model does not converge: the hazard ratio of \"{}\" goes to zero or infinity. Leave it out, or \
                 merge rare groups.",
                self.terms[at].label
            ),
        }
    }

    /// Genes by patients, on one scale across cohorts. Missing values stay missing.
    pub fn expression(&self, study: &Study, genes: &[usize]) -> Array2<f32> {
        self.across_cohorts(submatrix(&study.values, genes, &self.samples))
    }

    /// Platforms differ, so where there are cohorts each row is standardised within them.
    pub fn across_cohorts(&self, mut rows: Array2<f32>) -> Array2<f32> {
        for cohort in members(&self.cohorts, self.cohorts.len()) {
            for index in 0..rows.nrows() {
                let values = row_mut(&mut rows, index);
                let Moments { mean, sd, .. } = Moments::of(&pick(values, &cohort));
                let scale = if sd > 0.0 { 1.0 / sd } else { 0.0 };
                cohort.iter().for_each(|&at| values[at] = ((f64::from(values[at]) - mean) * scale) as f32);
            }
        }
        rows
    }
}
