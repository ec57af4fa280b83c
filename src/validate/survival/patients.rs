//! Which patients enter a survival model, with its covariates and strata.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::{
    Result,
    contract::{
        EndpointChoice, Values,
        covariates::{self, Covariates},
        nested,
    },
    fail,
    numeric::vector::submatrix,
    settings,
    stats::{
        basic::{members, pick, standardise_within},
        survival::{Baseline, CoxFit, MIN_EVENTS, NoFit},
    },
    study::{
        Attribute, COHORT, Design, Group, LeftOut, Outcomes, Strata, Study,
        covariates::{Covariate, Term, levels, names, terms},
        fold,
    },
};

/// With fewer events for each coefficient, Cox's intervals are too rough to report.
const EVENTS_PER_TERM: usize = 5;

/// Of those left out for one reason, this many or more who are all censored, or all had the event, are no accident.
const MANY_ALIKE: usize = 5;

settings! {
    pub struct Model {
        endpoint: EndpointChoice = nested(),
        covariates: Covariates = nested(),
    }
}

settings! {
    pub struct Stratified {
        model: Model = nested(),
        /// Patients are compared only with those who share their values in these columns. Cohorts are strata by default.
        strata: Vec<Attribute> = covariates::strata(),
    }
}

impl Stratified {
    pub fn covariates(&self) -> Vec<Covariate<'_>> {
        self.model.covariates.beside(&self.strata)
    }

    /// Everyone who can enter the Cox model, with its covariates.
    pub fn patients(&self, study: &Study) -> Result<Patients> {
        Ok(self.unadjusted(study, Design::of_everyone(study))?.for_cox(&self.covariates()))
    }

    /// Those of a design who have an outcome and a stratum.
    pub fn unadjusted(&self, study: &Study, design: Design) -> Result<Patients> {
        let mut patients =
            Patients::of(&self.model.endpoint, study, design)?.with_values_in(&self.strata.iter().collect::<Vec<_>>());
        patients.baseline.strata = patients.labels(&self.strata);
        patients.strata_columns = self.strata.iter().map(|column| column.name.clone()).collect();
        if let Some(cohort) = self.strata.iter().find(|column| fold(&column.name) == COHORT) {
            patients.set_cohorts(cohort);
        }
        Ok(patients)
    }

    /// The adjustment, as a clause for a methods section; empty if there is none.
    pub fn describe(&self) -> String {
        let mut clauses = Vec::new();
        if let Some(horizon) = self.model.endpoint.censor_at {
            clauses.push(format!("censored at {horizon}"));
        }
        let covariates: Vec<&str> = self.covariates().iter().map(|covariate| &*covariate.column.name).collect();
        if !covariates.is_empty() {
            clauses.push(format!("adjusted for {}", covariates.join(", ")));
        }
        if !self.strata.is_empty() {
            clauses.push(format!("stratified by {}", names(&self.strata, ", ")));
        }
        if self.strata.iter().any(|column| fold(&column.name) == COHORT) {
            clauses.push("with scores standardised within each cohort".into());
        }
        if clauses.is_empty() { String::new() } else { format!(" ({})", clauses.join("; ")) }
    }

    /// These settings as text.
    pub fn values(&self) -> Values {
        let Model { endpoint: EndpointChoice { time, event, censor_at }, covariates } = &self.model;
        let mut values = covariates.values();
        values.insert("time".into(), time.name.clone());
        values.insert("event".into(), event.name.clone());
        values.insert("strata".into(), names(&self.strata, ","));
        if let Some(horizon) = censor_at {
            values.insert("censor-at".into(), horizon.to_string());
        }
        values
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
    #[serde(default)]
    pub cohort_names: Vec<String>,
    #[serde(default)]
    strata_columns: Vec<String>,
    pub time: String,
    pub unit: String,
    /// What else a reader must know of their outcomes.
    notes: Vec<String>,
    #[serde(default)]
    left_out: Vec<LeftOut>,
    /// That the times and the events are of two endpoints.
    #[serde(default)]
    mismatch: Option<String>,
    /// The study's reference levels, by column.
    #[serde(default)]
    references: BTreeMap<String, String>,
}

impl Patients {
    pub fn new(Outcomes { samples, survival, unit, left_out }: Outcomes, time: &str) -> Self {
        Self { samples, baseline: Baseline::new(survival), time: time.into(), unit, left_out, ..Self::default() }
    }

    /// Those of a design whose outcome is known, without covariates as yet.
    pub fn of(endpoint: &EndpointChoice, study: &Study, design: Design) -> Result<Self> {
        let EndpointChoice { time, event, censor_at } = endpoint;
        let mut patients = Self::new(endpoint.outcomes(study, design)?, &time.name);
        patients.references = study.clinical.references.clone();
        if let Some(horizon) = censor_at {
            patients
                .notes
                .push(format!("Follow-up is censored at {}.", format!("{horizon} {}", patients.unit).trim_end()));
        }
        let mut with_this_event = study.endpoints.iter().filter(|endpoint| endpoint.event == event.name).peekable();
        let is_recognised = study.endpoints.iter().any(|endpoint| endpoint.time == time.name);
        if is_recognised
            && with_this_event.peek().is_some()
            && with_this_event.all(|endpoint| endpoint.time != time.name)
        {
            patients.mismatch = Some(format!(
                "The times of {} meet the events of {}, which is another endpoint's.",
                time.name, event.name
            ));
        }
        Ok(patients)
    }

    /// What stands on every figure of these patients: who was left out and why, and whether that biases it.
    pub fn notes(&self) -> Vec<String> {
        LeftOut::sentence(&self.left_out).into_iter().chain(self.cautions()).collect()
    }

    /// The part of [`Self::notes`] that a result's line on its design does not have.
    pub fn cautions(&self) -> Vec<String> {
        [self.notes.clone(), self.biases()].concat()
    }

    /// What makes their curves misleading: mismatched columns, and each reason that leaves out only censored patients,
    /// or only those with the event.
    pub fn biases(&self) -> Vec<String> {
        let mut cautions = Vec::from_iter(self.mismatch.clone());
        let event_share = self.baseline.survival.event_count() as f64 / self.samples.len() as f64;
        for LeftOut { reason, count, all_had_event } in &self.left_out {
            let (chance, fate, bias) = match all_had_event {
                Some(true) => (event_share, "all had the event", "too good"),
                Some(false) => (1.0 - event_share, "are all censored", "too poor"),
                None => continue,
            };
            if *count >= MANY_ALIKE && libm::pow(chance, *count as f64) < 0.05 {
                cautions.push(format!("The {count} patients with {reason} {fate}. Leaving them out biases the curves: survival looks {bias}."));
            }
        }
        cautions
    }

    /// These patients, as a result keeps them.
    pub fn design(&self, study: &Study) -> Design {
        fn by_sample<T: Copy>(values: &[T], samples: &[usize], absent: T, study: &Study) -> Vec<T> {
            let mut spread = vec![absent; study.samples.len()];
            samples.iter().zip(values).for_each(|(&sample, &value)| spread[sample] = value);
            spread
        }
        let (Baseline { survival, covariates, strata }, samples) = (&self.baseline, &self.samples);
        let name = if study.is_normal.contains(&true) { "tumour" } else { "all" };
        let mut design = Design {
            groups: vec![Group { name: name.into(), samples: samples.clone() }],
            left_out: self.left_out.clone(),
            ..Design::default()
        };
        if members(strata, survival.times.len()).len() > 1 {
            design.strata =
                Strata { columns: self.strata_columns.clone(), labels: by_sample(strata, samples, 0, study) };
        }
        let values = covariates.iter().map(|values| by_sample(values, samples, f64::NAN, study));
        design.terms = self.terms.iter().cloned().zip(values).collect();
        design
    }

    pub fn set_cohorts(&mut self, column: &Attribute) {
        let mut levels = self.levels(column);
        levels.sort();
        self.cohorts = vec![0; self.samples.len()];
        for (index, (_, positions)) in levels.iter().enumerate() {
            positions.iter().for_each(|&at| self.cohorts[at] = index);
        }
        self.cohort_names = levels.iter().map(|(name, _)| name.to_string()).collect();
    }

    /// Each cohort's name and patients, if there are several. Terms that a cohort cannot estimate are left out of it.
    pub fn by_cohort(&self) -> Vec<(&str, Self)> {
        let cohorts = members(&self.cohorts, self.cohorts.len());
        let cohort = |positions: &Vec<usize>| {
            (&*self.cohort_names[self.cohorts[positions[0]]], self.select(positions).estimable())
        };
        if cohorts.len() > 1 { cohorts.iter().map(cohort).collect() } else { Vec::new() }
    }

    /// Without the terms that cannot be estimated in these patients, such as a level that none of them has.
    pub fn estimable(mut self) -> Self {
        let risk_sets = self.baseline.risk_sets();
        while let Err(NoFit::Redundant(at) | NoFit::Diverges(at)) = risk_sets.cox(&self.baseline.covariates) {
            self.terms.remove(at);
            self.baseline.covariates.remove(at);
        }
        self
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
        let events: Vec<_> =
            self.positions(is_left_out).iter().map(|&at| Some(self.baseline.survival.events[at])).collect();
        LeftOut::note_patients(&mut kept.left_out, reason, &events);
        kept
    }

    pub fn with_values_in(self, columns: &[&Attribute]) -> Self {
        columns.iter().fold(self, |patients, column| {
            patients.without(|sample| column.values[sample].is_none(), &format!("no {}", column.name))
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

    pub fn is_reference(&self, column: &Attribute, level: &str) -> bool {
        self.references.get(&column.name).is_some_and(|reference| reference == level)
    }

    /// The patients who have every covariate, with those as terms.
    pub fn adjusted(self, covariates: &[Covariate]) -> Self {
        let mut patients =
            self.with_values_in(&covariates.iter().map(|covariate| covariate.column).collect::<Vec<_>>());
        (patients.terms, patients.baseline.covariates) =
            terms(covariates, &patients.samples, &patients.references).into_iter().unzip();
        patients
    }

    /// Like [`Self::adjusted`], less the levels without events. Their hazard ratio would be 0, so their patients
    /// say nothing about any other coefficient.
    pub fn for_cox(self, covariates: &[Covariate]) -> Self {
        let mut patients =
            self.with_values_in(&covariates.iter().map(|covariate| covariate.column).collect::<Vec<_>>());
        for Covariate { column, numbers } in covariates {
            if numbers.is_some() && !patients.references.contains_key(&column.name) {
                continue;
            }
            let is_quiet =
                |(_, members): &(&str, Vec<usize>)| !members.iter().any(|&at| patients.baseline.survival.events[at]);
            let quiet: Vec<&str> =
                patients.levels(column).into_iter().filter(is_quiet).map(|(level, _)| level).collect();
            let reason = format!("{} {}, where nobody had the event", column.name, quiet.join(" or "));
            let kept = patients.positions(|sample| !quiet.contains(&column.values[sample].as_deref().unwrap_or("")));
            LeftOut::note(&mut patients.left_out, &reason, patients.samples.len() - kept.len());
            patients = patients.select(&kept);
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
        standardise_within(&mut rows, &members(&self.cohorts, self.cohorts.len()));
        rows
    }
}
