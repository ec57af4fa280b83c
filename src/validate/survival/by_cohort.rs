//! One hazard ratio in each cohort, with a test of heterogeneity.

use super::{
    forest::{self, Ratio, ratio_chart, scarcity},
    patients::Patients,
};
use crate::{
    contract::Exhibit,
    stats::{
        survival::{Estimate, heterogeneity},
        tails::{LEVEL, LnP},
    },
    study::{Table, rounded},
};

/// The first term's hazard ratio in each cohort, since pooling can hide that they disagree.
pub struct ByCohort {
    label: String,
    cohorts: Vec<CohortEstimate>,
    pooled: Estimate,
    heterogeneity: LnP,
}

#[derive(Clone)]
struct CohortEstimate {
    name: String,
    patients: usize,
    events: usize,
    estimate: Option<Estimate>,
}

impl CohortEstimate {
    fn new(name: &str, patients: &Patients, estimate: Option<Estimate>) -> Self {
        Self {
            name: name.into(),
            patients: patients.samples.len(),
            events: patients.baseline.survival.event_count(),
            estimate,
        }
    }
}

impl ByCohort {
    /// There is none without several cohorts.
    pub fn new(patients: &Patients) -> Option<Self> {
        let label = patients.terms.first()?.label.clone();
        let cohort = |(name, cohort): (&str, Patients)| {
            let has_term =
                cohort.terms.first().is_some_and(|term| term.label == label) && scarcity(&cohort, 0).is_none();
            let estimate = cohort.fit().ok().filter(|_| has_term).map(|fit| fit.estimates[0]);
            CohortEstimate::new(name, &cohort, estimate)
        };
        let cohorts: Vec<_> = patients.by_cohort().into_iter().map(cohort).collect();
        let estimates: Vec<Estimate> = cohorts.iter().filter_map(|CohortEstimate { estimate, .. }| *estimate).collect();
        if estimates.is_empty() {
            return None;
        }
        Some(Self {
            label,
            cohorts,
            pooled: patients.fit().ok()?.estimates[0],
            heterogeneity: heterogeneity(&estimates),
        })
    }

    /// For the pooled figures.
    pub fn note(&self) -> String {
        let ratio = |CohortEstimate { name, estimate, .. }: &CohortEstimate| match estimate {
            Some(estimate) => format!("{} in {name}", rounded(estimate.hazard_ratio()[0])),
            None => format!("too few events in {name}"),
        };
        let ratios = self.cohorts.iter().map(ratio).collect::<Vec<_>>().join(", ");
        let verdict = if self.heterogeneity.is_below(LEVEL) { "The cohorts disagree" } else { "By cohort" };
        format!("{verdict}: hazard ratio {ratios} ({}); test of heterogeneity p = {}", self.label, self.heterogeneity)
    }

    pub fn exhibits(&self, name: &str, patients: &Patients) -> [Exhibit; 2] {
        let mut rows = self.cohorts.clone();
        rows.push(CohortEstimate::new("All, stratified", patients, Some(self.pooled)));
        let ratios = || {
            rows.iter()
                .map(|CohortEstimate { estimate, .. }| estimate.map_or([f64::NAN; 3], |known| known.hazard_ratio()))
        };
        let drawn = rows.iter().map(|row| forest::Row {
            label: row.name.clone(),
            patients: row.patients,
            events: row.events,
            ratio: row.estimate.map_or(Ratio::TooFew, Ratio::Estimated),
        });
        let mut chart = ratio_chart(&drawn.collect::<Vec<_>>()).note(self.note());
        chart.notes.extend(patients.notes());
        let table = Table::new(format!("{name}-by-cohort"), "Each cohort's Cox model")
            .text("cohort", "", rows.iter().map(|row| &row.name))
            .text("size", "", rows.iter().map(|row| format!("{} patients with {} events", row.patients, row.events)))
            .numbers("hazard_ratio", &self.label, ratios().map(|[ratio, _, _]| ratio))
            .numbers("lower", "Lower end of the 95% interval", ratios().map(|[_, lower, _]| lower))
            .numbers("upper", "Upper end of the 95% interval", ratios().map(|[_, _, upper]| upper))
            .probabilities(
                "p",
                "Wald test",
                rows.iter().map(|CohortEstimate { estimate, .. }| estimate.map_or(LnP::MISSING, |known| known.p())),
            );
        let caption = "The same Cox model in each cohort alone. Where Cochran's test of heterogeneity is small, the pooled \
                       ratio describes no cohort.";
        [
            Exhibit::figure(&format!("{name}-cohorts"), format!("{}, in each cohort", self.label), caption, chart),
            Exhibit::Table(table),
        ]
    }
}
