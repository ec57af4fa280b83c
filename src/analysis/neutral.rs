//! Studies without anything that names a patient.

use std::collections::BTreeMap;

use crate::{
    formats::cells::is_id_name,
    study::{Attribute, Study, ids::loose},
};

/// More values than this, each of one patient, are ids whatever their column is called.
const FEW_LEVELS: usize = 10;

/// Sample ids that tell only the place in canonical order. A sample has the same one in every result of its study.
fn neutral_ids(study: &Study) -> Vec<String> {
    study.keys.iter().map(|key| format!("S{:04}", key + 1)).collect()
}

/// Whether a column's values are the ids of samples or patients.
pub fn names_patients(column: &Attribute, study: &Study) -> bool {
    let known = || (0..column.values.len()).filter_map(|sample| Some((column.values[sample].as_ref()?, sample)));
    let mut owners = BTreeMap::new();
    let is_personal =
        known().all(|(value, at)| *owners.entry(value).or_insert(study.patients[at]) == study.patients[at]);
    // An id of patients can repeat, if several samples of one patient were taken for different patients.
    let is_nearly_personal = owners.len() > FEW_LEVELS && 3 * owners.len() >= known().count();
    let is_named = is_id_name(&column.name) && (is_personal || is_nearly_personal);
    match column.numbers() {
        // With only two samples, each value belongs to one patient, yet the column names groups and is no id.
        None => is_named || is_personal && (owners.len() > FEW_LEVELS || owners.len() > 2 && !column.is_category()),
        Some(_) => {
            is_named || owners.len() > FEW_LEVELS && known().all(|(id, at)| loose(id) == loose(&study.samples[at]))
        }
    }
}

/// Whether a column holds ids or free text. Digests and neutral studies leave those out.
pub fn is_identifier(column: &Attribute, study: &Study) -> bool {
    !column.is_category() && column.numbers().is_none() || names_patients(column, study)
}

pub fn with_neutral_ids(study: &Study) -> Study {
    let mut neutral = study.clone();
    neutral.samples = neutral_ids(study);
    neutral.clinical.attributes.retain(|attribute| !is_identifier(attribute, study));
    neutral
}
