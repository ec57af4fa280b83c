//! A mutation table, joined to the study's samples.

use std::collections::BTreeMap;

use super::samples::Sample;
use crate::{
    formats::mutations::{Mutations, patient_key},
    study::Attribute,
};

impl Mutations {
    /// Counts the samples of one patient once, where a clinical table says whose they are.
    pub fn by_patient(&mut self, samples: &[Sample]) {
        let owners: BTreeMap<String, String> =
            samples.iter().map(|own| (patient_key(&own.key), patient_key(&own.patient))).collect();
        for ids in self.by_gene.values_mut().chain([&mut self.sequenced]) {
            *ids = ids.iter().map(|id| owners.get(id).unwrap_or(id).clone()).collect();
        }
    }

    pub fn covers(&self, sample: &Sample) -> bool {
        !sample.is_normal && self.sequenced.contains(&patient_key(&sample.patient))
    }

    /// Missing for normal samples, and for patients who are not in the table.
    pub fn status(&self, gene: &str, samples: &[Sample]) -> Attribute {
        let is_mutated =
            |sample: &Sample| self.by_gene.get(gene).is_some_and(|own| own.contains(&patient_key(&sample.patient)));
        let status =
            |sample| self.covers(sample).then(|| if is_mutated(sample) { "mutated" } else { "wild type" }.into());
        Attribute { name: format!("{gene}_mutation"), values: samples.iter().map(status).collect() }
    }
}
