//! Dose-response measurements.

use serde::{Deserialize, Serialize};

use crate::resource;

/// One sample under one drug, in one batch.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Series {
    pub drug: String,
    pub batch: String,
    /// (log10 dose, viability with the control at 1), in rising order.
    pub points: Vec<(f64, f64)>,
    pub sample: String,
}

/// In rising order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Doses {
    pub series: Vec<Series>,
}
// Sample ids are left out of the digest, so that a study with neutral ids still verifies.
resource!(Doses, "dose-response table", |doses| Vec::from_iter(doses.series.iter().map(|series| (
    &series.drug,
    &series.batch,
    &series.points
))));

impl Doses {
    pub fn drugs(&self) -> Vec<&str> {
        let mut drugs: Vec<&str> = self.series.iter().map(|series| series.drug.as_str()).collect();
        drugs.dedup();
        drugs
    }
}
