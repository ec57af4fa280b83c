//! Studies without anything that names a patient.

use crate::study::{Attribute, Study};

/// Sample ids that tell only the place in canonical order.
pub fn neutral_ids(study: &Study) -> Vec<String> {
    (1..=study.samples.len()).map(|number| format!("S{number:04}")).collect()
}

/// Whether a column is free text, or has a value of its own for every patient.
pub fn is_identifier(attribute: &Attribute, study: &Study) -> bool {
    let patients = study.patients.iter().enumerate().filter(|(sample, first)| sample == *first).count();
    attribute.numbers().is_none() && (!attribute.is_category() || attribute.levels().len() >= patients)
}

pub fn with_neutral_ids(study: &Study) -> Study {
    let mut neutral = study.clone();
    neutral.samples = neutral_ids(study);
    neutral.clinical.attributes.retain(|attribute| !is_identifier(attribute, study));
    neutral
}
