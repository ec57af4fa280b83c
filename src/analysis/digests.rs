//! What identifies a study in a recipe, whatever its samples are called.

use std::collections::{BTreeMap, BTreeSet};

use super::neutral::is_identifier;
use crate::{
    job::wire,
    study::{Assays, Attribute, Study, fold},
};

/// With more columns than this, an unnamed set of them is not searched for.
const MOST_SEARCHED: usize = 500;

/// SHA-256 of the expression data, the clinical data and each other assay.
pub fn study_digests(study: &Study) -> BTreeMap<String, String> {
    let clinical = clinical_digest(&column_digests(study).into_iter().collect(), study);
    [("expression".into(), study.expression_digest()), ("clinical".into(), clinical)]
        .into_iter()
        .chain(study.assays.digests())
        .collect()
}

/// The columns that analyses can use, which are those of numbers and categories, by their folded names in order.
pub fn usable_columns(study: &Study) -> Vec<String> {
    let names: BTreeSet<String> = usable(study).map(|column| fold(&column.name)).collect();
    names.into_iter().collect()
}

/// The study without the columns and assays that a recipe did not have.
pub fn with_only(study: &Study, columns: Option<&[String]>, inputs: &BTreeMap<String, String>) -> Study {
    let columns: BTreeSet<String> = match columns {
        Some(columns) => columns.iter().cloned().collect(),
        None => search_columns(study, inputs.get("clinical")),
    };
    let mut earlier = study.clone();
    earlier.assays.retain(|name| inputs.contains_key(name));
    earlier.clinical.attributes.retain(|column| columns.contains(&fold(&column.name)) || is_identifier(column, study));
    earlier
        .endpoints
        .retain(|endpoint| [&endpoint.time, &endpoint.event].iter().all(|name| columns.contains(&fold(name))));
    earlier
}

/// Whether a recipe's input is an assay that the study lacks.
pub fn is_absent_assay(study: &Study, input: &str) -> bool {
    Assays::NAMES.contains(&input) && !study.assays.sizes().contains_key(input)
}

/// The columns behind a digest of version 0.1.0: all, all but some at the end, or all but one.
fn search_columns(study: &Study, digest: Option<&String>) -> BTreeSet<String> {
    let all = column_digests(study);
    let searched = if all.len() <= MOST_SEARCHED { all.len() } else { 0 };
    let without = |gap: std::ops::Range<usize>| -> BTreeMap<String, String> {
        all[..gap.start].iter().chain(&all[gap.end..]).cloned().collect()
    };
    let gaps = (0..searched).flat_map(|start| [start..all.len(), start..start + 1]);
    let found = gaps.map(without).find(|columns| Some(&clinical_digest(columns, study)) == digest);
    found.unwrap_or_else(|| without(0..0)).into_keys().collect()
}

fn usable(study: &Study) -> impl Iterator<Item = &Attribute> {
    study.clinical.attributes.iter().filter(|column| !is_identifier(column, study))
}

/// Each usable column's folded name with its digest, in the study's order.
fn column_digests(study: &Study) -> Vec<(String, String)> {
    let digest = |column: &Attribute| match column.numbers() {
        Some(numbers) => wire::digest(&numbers.iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>()),
        None => wire::digest(&column.values.iter().map(|value| value.as_deref().map(fold)).collect::<Vec<_>>()),
    };
    usable(study).map(|column| (fold(&column.name), digest(column))).collect()
}

/// Also covers which samples are normal or share a patient.
fn clinical_digest(columns: &BTreeMap<String, String>, study: &Study) -> String {
    wire::digest(&(columns, &study.patients, &study.is_normal))
}
