//! Clinical columns as the terms of a regression.

use std::collections::BTreeMap;

use crate::{
    contract::{Field, Form, Offer, field},
    stats::survival::pick,
    study::{Attribute, fold},
};

/// Any number of columns of numbers or categories, other than outcomes.
pub fn field() -> Field<Vec<Attribute>> {
    let suits = |column: &Attribute, _: &Form| {
        column.is_category() || column.numbers().is_some() || column.stray_text().is_some()
    };
    // One mistyped age must not turn every age into a category.
    columns("Adjust for", suits)
        .and_then(|chosen, _| chosen.iter().find_map(Attribute::stray_text).map_or(Ok(chosen), Err))
}

/// Whether a column varies and is not itself an outcome.
pub fn is_explanatory(column: &Attribute, form: &Form) -> bool {
    let endpoints = form.scope.study.endpoints.iter().flat_map(|endpoint| [&*endpoint.time, &*endpoint.event]);
    let is_outcome =
        endpoints.chain(["time", "event"].map(|key| form.value(key))).any(|name| fold(name) == fold(&column.name));
    let of_tumours = column.values.iter().zip(&form.scope.study.is_normal).filter(|pair| !pair.1);
    let mut values = of_tumours.filter_map(|pair| pair.0.as_ref());
    !is_outcome && values.next().is_some_and(|first| values.any(|value| value != first))
}

pub(super) fn columns(label: &'static str, suits: fn(&Attribute, &Form) -> bool) -> Field<Vec<Attribute>> {
    fn suitable<'a>(form: &Form<'a>, suits: fn(&Attribute, &Form) -> bool) -> Vec<&'a Attribute> {
        let all = form.scope.study.clinical.attributes.iter();
        all.filter(|column| suits(column, form) && is_explanatory(column, form)).collect()
    }
    let offers = move |form: &Form| suitable(form, suits).iter().map(|own| Offer::new(&own.name, &own.name)).collect();
    field::several_of(label, offers).and_then(move |mut chosen, form| {
        chosen.sort_unstable();
        chosen.dedup();
        let suitable = if chosen.is_empty() { Vec::new() } else { suitable(form, suits) };
        Ok(chosen.into_iter().map(|at| suitable[at].clone()).collect())
    })
}

pub fn names(columns: &[Attribute], separator: &str) -> String {
    columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(separator)
}

pub struct Covariate<'a> {
    pub column: &'a Attribute,
    /// By sample, unless the column holds categories.
    pub numbers: Option<Vec<f64>>,
}

impl<'a> Covariate<'a> {
    pub fn new(column: &'a Attribute) -> Self {
        Self { column, numbers: column.numbers() }
    }
}

/// One coefficient of a model.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Term {
    pub label: String,
    /// The column or score that it comes from.
    pub source: String,
}

/// Each term with its values in these samples, which must have every covariate. A category gives an indicator for
/// each level but its commonest.
pub fn terms(covariates: &[Covariate], samples: &[usize]) -> Vec<(Term, Vec<f64>)> {
    let mut terms = Vec::new();
    for Covariate { column, numbers } in covariates {
        let term = |label: String| Term { label, source: column.name.clone() };
        if let Some(numbers) = numbers {
            terms.push((term(format!("{}, per unit", column.name)), pick(numbers, samples)));
        } else if let Some(((reference, _), others)) = levels(column, samples).split_first_mut() {
            others.sort();
            for (level, positions) in others {
                let mut indicator = vec![0.0; samples.len()];
                positions.iter().for_each(|&at| indicator[at] = 1.0);
                terms.push((term(format!("{}: {level} against {reference}", column.name)), indicator));
            }
        }
    }
    terms
}

/// The column's levels with their positions in `samples`, the commonest first.
pub(super) fn levels<'a>(column: &'a Attribute, samples: &[usize]) -> Vec<(&'a str, Vec<usize>)> {
    let mut levels = BTreeMap::<&str, Vec<usize>>::new();
    for (at, &sample) in samples.iter().enumerate() {
        column.values[sample].iter().for_each(|level| levels.entry(level).or_default().push(at));
    }
    let mut levels: Vec<_> = levels.into_iter().collect();
    levels.sort_by_key(|level| std::cmp::Reverse(level.1.len()));
    levels
}
