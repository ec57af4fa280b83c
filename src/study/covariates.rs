//! Clinical columns as the terms of a regression.

use std::collections::BTreeMap;

use super::Attribute;
use crate::stats::basic::pick;

/// Every other level's estimate would rest on a smaller reference level, so the commonest then takes its place.
const LEAST_IN_REFERENCE: usize = 5;

pub fn names(columns: &[Attribute], separator: &str) -> String {
    columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(separator)
}

pub struct Covariate<'a> {
    pub column: &'a Attribute,
    /// By sample, unless the column holds categories.
    pub numbers: Option<Vec<f64>>,
}

/// One coefficient of a model.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Term {
    pub label: String,
    /// The column or score that it comes from.
    pub source: String,
}

/// Each term with its values in these samples, which must have every covariate. A category gives an indicator for
/// each level but its reference, or else its commonest. Numbers that have a reference level are a category.
pub fn terms(
    covariates: &[Covariate],
    samples: &[usize],
    references: &BTreeMap<String, String>,
) -> Vec<(Term, Vec<f64>)> {
    let mut terms = Vec::new();
    for Covariate { column, numbers } in covariates {
        let term = |label: String| Term { label, source: column.name.clone() };
        let chosen = references.get(&column.name).map(String::as_str);
        if let Some(numbers) = numbers.as_ref().filter(|_| chosen.is_none()) {
            terms.push((term(format!("{}, per unit", column.name)), pick(numbers, samples)));
            continue;
        }
        let mut levels = levels(column, samples);
        let is_reference = |level: &str, count: usize| Some(level) == chosen && count >= LEAST_IN_REFERENCE;
        levels.sort_by_key(|(level, positions)| !is_reference(level, positions.len()));
        if let Some(((reference, _), others)) = levels.split_first_mut() {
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
pub fn levels<'a>(column: &'a Attribute, samples: &[usize]) -> Vec<(&'a str, Vec<usize>)> {
    let mut levels = BTreeMap::<&str, Vec<usize>>::new();
    for (at, &sample) in samples.iter().enumerate() {
        column.values[sample].iter().for_each(|level| levels.entry(level).or_default().push(at));
    }
    let mut levels: Vec<_> = levels.into_iter().collect();
    levels.sort_by_key(|(_, samples)| std::cmp::Reverse(samples.len()));
    levels
}
