//! What a study has measured besides expression: mutations and copy number.

mod copy_number;
mod mutations;
mod status;

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

pub use self::{
    copy_number::{CopyNumberAssay, HIGH_LEVEL},
    mutations::{Effect, LEAST_GENES_OF_AN_EXOME, Mutation, MutationAssay},
    status::{Lesion, LesionKind},
};
use crate::job::wire;

/// What recipes call the assays.
const MUTATIONS: &str = "mutations";
const COPY_NUMBER: &str = "copy-number";

/// What was measured in a study's samples besides expression.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Assays {
    /// Which genes are mutated in which samples.
    pub mutations: Option<Arc<MutationAssay>>,
    /// Each gene's copy number in each sample.
    pub copy_number: Option<Arc<CopyNumberAssay>>,
}

impl Assays {
    pub(crate) const NAMES: [&str; 2] = [MUTATIONS, COPY_NUMBER];

    pub(crate) fn is_empty(&self) -> bool {
        self.mutations.is_none() && self.copy_number.is_none()
    }

    /// The name of each assay that is there, with its number of samples.
    pub(crate) fn sizes(&self) -> BTreeMap<&'static str, usize> {
        let mutations = self.mutations.iter().map(|assay| (MUTATIONS, assay.is_sequenced.len()));
        mutations.chain(self.copy_number.iter().map(|assay| (COPY_NUMBER, assay.values.ncols()))).collect()
    }

    /// The name of each assay that is there, with the SHA-256 of its content.
    pub(crate) fn digests(&self) -> BTreeMap<String, String> {
        let mutations = self.mutations.iter().map(|assay| (MUTATIONS.into(), wire::digest(assay)));
        mutations.chain(self.copy_number.iter().map(|assay| (COPY_NUMBER.into(), wire::digest(assay)))).collect()
    }

    /// Keeps the assays whose names pass the test.
    pub(crate) fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.mutations.take_if(|_| !is_kept(MUTATIONS));
        self.copy_number.take_if(|_| !is_kept(COPY_NUMBER));
    }

    /// Whether these are the `earlier` assays, at most with one more.
    pub(crate) fn extends(&self, earlier: &Self) -> bool {
        // A pointer to a type that is `Eq` is compared before the content, so this is quick for a shared assay.
        (earlier.mutations.is_none() || self.mutations == earlier.mutations)
            && (earlier.copy_number.is_none() || self.copy_number == earlier.copy_number)
    }

    /// Whether any assay has measured the sample.
    pub(crate) fn covers(&self, sample: usize) -> bool {
        self.mutations.as_ref().is_some_and(|assay| assay.is_sequenced[sample])
            || self.copy_number.as_ref().is_some_and(|assay| assay.is_measured(sample))
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        if self.sizes().values().all(|&count| samples.iter().copied().eq(0..count)) {
            return self.clone();
        }
        Self {
            mutations: self.mutations.as_ref().map(|assay| Arc::new(assay.select(samples))),
            copy_number: self.copy_number.as_ref().map(|assay| Arc::new(assay.select(samples))),
        }
    }
}
