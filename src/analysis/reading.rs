//! A study as it was read at one time.

use std::{cell::OnceCell, collections::BTreeMap, rc::Rc};

use super::digests::study_digests;
use crate::{
    contract::{Fact, Values},
    study::{Entry, Standing, Study},
};

/// It never changes. Each decision at the review makes a new one, and results keep theirs.
#[derive(Clone, Default)]
pub struct Reading {
    /// The same for every reading of one study.
    pub number: usize,
    pub name: String,
    /// The bundled example that it is, if it is one.
    pub example: Option<String>,
    /// What must be said beside every result of it.
    pub caveat: Option<String>,
    pub study: Rc<Study>,
    /// How the files were read, as a recipe says it.
    pub import: Values,
    /// The part of the review that names no sample or file.
    pub counts: Vec<Vec<Fact>>,
    /// Every recipe needs them, and hashing a large matrix takes longer than many analyses.
    pub digests: OnceCell<BTreeMap<String, String>>,
}

/// What an analysis has to work with, apart from other results.
#[derive(Clone, Default)]
pub(super) struct Bench {
    pub reading: Rc<Reading>,
    /// The user's files of that study.
    pub resources: Vec<Rc<Entry>>,
}

impl Reading {
    pub(super) fn with_study(&self, study: Rc<Study>) -> Self {
        Self { study, digests: OnceCell::new(), ..self.clone() }
    }

    pub(super) fn digests(&self) -> &BTreeMap<String, String> {
        self.digests.get_or_init(|| study_digests(&self.study))
    }

    /// Whether both hold the same data, apart from columns or assays that only one has.
    pub fn agrees_with(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.study, &other.study) || self.study.extends(&other.study) || other.study.extends(&self.study)
    }

    /// How the outputs of a result of the `other` reading stand to this one, unless they are at hand.
    pub(super) fn standing_of(&self, other: &Self) -> Standing {
        if self.agrees_with(other) {
            Standing::OnRequest
        } else if other.study.genes.is_empty() {
            Standing::Foreign("a simulation".into())
        } else if self.number == other.number {
            Standing::Foreign("this study as it was read at another time".into())
        } else {
            Standing::Foreign(format!("another study, {}", other.name))
        }
    }
}
