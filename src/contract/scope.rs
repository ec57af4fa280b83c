//! What settings and views can see.

use std::rc::Rc;

use super::AnalysisInfo;
use crate::study::{Endpoint, Entry, Findings, Library, Study};

/// Gives today's symbol for any name of a gene.
pub type Symbols = Rc<dyn Fn(&str) -> String>;

/// A study, or one of its results.
#[derive(Clone, Default)]
pub struct Scope {
    pub study: Rc<Study>,
    pub library: Library,
    /// The index of the result that is open, if one is.
    pub result: Option<usize>,
    /// Its findings, and the id of the analysis that made it; empty when the study itself is explored.
    pub findings: Rc<Findings>,
    pub analysis: String,
    /// The endpoint that the open result analysed, if it analysed one.
    pub endpoint: Option<Endpoint>,
    pub seed: u64,
    /// Every finished result of the study. It is empty within a result, whose views must not change as others come and
    /// go: those views reach other results through a setting.
    pub results: Vec<Finished>,
    pub symbols: Option<Symbols>,
}

/// A result, as the study's own views see it.
#[derive(Clone)]
pub struct Finished {
    pub index: usize,
    pub info: AnalysisInfo,
    /// The part of the study that it was computed on, which its tables' indices refer to.
    pub study: Rc<Study>,
    pub findings: Rc<Findings>,
}

impl Scope {
    /// Whether the open result made this entry.
    pub fn is_output(&self, entry: &Entry) -> bool {
        self.result.is_some() && entry.maker().is_some_and(|maker| maker.result == self.result)
    }

    /// Finds a gene of the study by its name in any letter case, or by an alias: HER2 is ERBB2.
    pub fn gene(&self, name: &str) -> Option<usize> {
        let in_any_case = || self.study.genes.iter().position(|gene| gene.eq_ignore_ascii_case(name));
        let by_alias = || self.study.gene(&self.symbols.as_ref()?(name));
        self.study.gene(name).or_else(in_any_case).or_else(by_alias)
    }
}
