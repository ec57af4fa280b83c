//! Views of an EGO or FD result.

mod cohort;
pub mod neighbourhood;
mod patient;

use std::collections::BTreeMap;

use super::{outcome::Outcome, run::INFO};
use crate::{
    contract::{Catalogue, Field, Form, Offer, Scope, field},
    study::Kept,
};

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_view(neighbourhood::INFO, neighbourhood::show);
    catalogue.add_view(cohort::MAP, cohort::show_map);
    catalogue.add_view(cohort::CONSISTENCY, cohort::show_consistency);
    catalogue.add_view(cohort::ORDERS, cohort::show_orders);
    catalogue.add_view(patient::INFO, patient::show);
}

fn applies(scope: &Scope) -> bool {
    scope.analysis == INFO.id
}

/// One of the result's patients, offered by sample id.
fn patient() -> Field<usize> {
    fn by_id(form: &Form) -> Vec<(String, usize)> {
        let Ok(outcome) = form.scope.findings.detail::<Outcome>() else { return Vec::new() };
        let ids = outcome.contrast.patients.iter().map(|patient| form.scope.study.samples[patient.sample].clone());
        let mut patients: Vec<(String, usize)> = ids.zip(0..).collect();
        patients.sort();
        patients
    }
    field::one_of("Patient", |form| by_id(form).iter().map(|(id, _)| Offer::new(id, id)).collect())
        .and_then(|index, form| {
            let (_, patient) = by_id(form)[index];
            Ok(patient)
        })
        // Not the first by id: a report must not depend on what samples are called.
        .default_from(|form| by_id(form).into_iter().find(|&(_, patient)| patient == 0).map(|(id, _)| id))
}

/// A gene's name, with a sign that it stands for twins.
fn group_label(outcome: &Outcome, node: usize, scope: &Scope) -> String {
    let name = outcome.name(node, &scope.study);
    match outcome.groups.iter().filter(|&&group| group == outcome.groups[node]).count() {
        1 => name.clone(),
        count => format!("{name} +{}", count - 1),
    }
}

/// The (column, influence) pairs with twins summed into the first of their group.
fn by_group(outcome: &Outcome, patient: usize) -> BTreeMap<usize, f32> {
    let mut sums = BTreeMap::new();
    for (column, influence) in outcome.fits[patient].terms() {
        let node = column % outcome.genes.len();
        *sums.entry(column - node + outcome.groups[node]).or_default() += influence;
    }
    sums
}

/// Such as "ADM (1st)".
fn column_label(outcome: &Outcome, column: usize, scope: &Scope) -> String {
    let nodes = outcome.genes.len();
    format!("{} ({})", group_label(outcome, column % nodes, scope), ["1st", "2nd"][column / nodes])
}

/// One patient's change at each node, as it was fitted.
fn changes(outcome: &Outcome, patient: usize, scope: &Scope) -> Vec<f32> {
    let adjusted = scope.findings.design.as_ref().map(|design| design.adjusted(&scope.study, Kept::GroupsAndSpreads));
    outcome.contrast.changes(patient, adjusted.as_ref().unwrap_or(&scope.study), &outcome.genes)
}
