//! A sample on its way into the study.

use crate::study::ids::{is_normal_barcode, patient_of};

#[derive(Clone, Default)]
pub struct Sample {
    /// Distinct within the study.
    pub id: String,
    /// The id in the file, which tables are joined by.
    pub key: String,
    /// The key, until a barcode or a table says more.
    pub patient: String,
    /// In canonical order, before any sample is left out.
    pub place: u32,
    pub cohort: usize,
    pub is_normal: bool,
}

impl Sample {
    /// With what its id says, if that is a barcode.
    pub fn new(id: &str) -> Self {
        let (patient, is_normal) = (patient_of(id).unwrap_or(id.into()), is_normal_barcode(id));
        Self { id: id.into(), key: id.into(), patient, is_normal, ..Self::default() }
    }
}
