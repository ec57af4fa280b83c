//! All that a run keeps. Scores at either level follow from it at once, so views can switch between them.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::{
    score::{Call, GeneScores, Level, called, ranks_of},
    tested::Tested,
};
use crate::{
    job::wire::packed,
    numeric::rank::{ascending, sorted},
    stats::{information::Null, moderated::Test, tails::LnP},
    study::{Group, Study, compare_levels},
};

/// The paper's modules, and its test of them, take this many of the top genes.
pub const MODULE_SIZE: usize = 25;

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub tested: Tested,
    /// Of each edge, in all samples.
    #[serde(with = "packed")]
    pub information: Vec<f32>,
    pub phenotypes: Vec<Phenotype>,
    /// The level of the main table.
    pub level: Level,
}

#[derive(Serialize, Deserialize)]
pub struct Phenotype {
    pub group: Group,
    /// Each edge's information without the phenotype's samples.
    #[serde(with = "packed")]
    pub without: Vec<f32>,
    pub null: Null,
    /// In order of edge.
    pub calls: Vec<Call>,
    pub differential: Differential,
    pub chance: Vec<Chance>,
    /// At each level, once asked for. Every view needs them, and large studies have many calls.
    #[serde(skip)]
    pub(super) scores: [OnceCell<GeneScores>; 2],
}

impl Outcome {
    pub fn scores<'a>(&self, phenotype: &'a Phenotype, level: Level) -> &'a GeneScores {
        phenotype.scores[level as usize].get_or_init(|| GeneScores::new(&self.tested, &phenotype.calls, level))
    }

    pub fn all_scores(&self, level: Level) -> Vec<&GeneScores> {
        self.phenotypes.iter().map(|phenotype| self.scores(phenotype, level)).collect()
    }

    /// The numbers of losses and of gains.
    pub fn call_counts(&self, phenotype: &Phenotype, level: Level) -> [usize; 2] {
        let calls = || called(&phenotype.calls, &self.tested, level);
        [false, true].map(|is_gain| calls().filter(|call| call.is_gain == is_gain).count())
    }

    pub fn call(&self, phenotype: &Phenotype, edge: usize, level: Level) -> Option<Call> {
        let at = phenotype.calls.binary_search_by_key(&(edge as u32), |call| call.edge).ok()?;
        called(&phenotype.calls[at..=at], &self.tested, level).next().copied()
    }

    pub fn change(&self, phenotype: &Phenotype, edge: usize) -> f32 {
        self.information[edge] - phenotype.without[edge]
    }

    pub fn p(&self, phenotype: &Phenotype, edge: usize) -> LnP {
        phenotype.null.p(self.information[edge], self.change(phenotype, edge))
    }

    pub fn z(&self, phenotype: &Phenotype, edge: usize) -> f64 {
        phenotype.null.z(self.information[edge], self.change(phenotype, edge))
    }

    /// What to tell the reader if the phenotype has no call at this level.
    pub fn without_calls(&self, phenotype: &Phenotype, level: Level) -> Option<String> {
        let (name, sensitive) = (&phenotype.group.name, phenotype.calls.len());
        if self.call_counts(phenotype, level) != [0, 0] {
            None
        } else if sensitive == 0 {
            Some(format!("No edge is called in {name}, even at the sensitive level, so no gene is ranked."))
        } else {
            let expected = Level::Sensitive.threshold(self.information.len()) * self.information.len() as f64;
            let file = if self.level == Level::Strict { "genes-sensitive.tsv" } else { "genes.tsv" };
            Some(format!(
                "No edge is called in {name} at the strict level, so no gene is ranked. The sensitive level calls \
                 {sensitive}, where chance gives about {expected:.0}. It needs no new run: set \"Level\" to Sensitive \
                 in a view, or open {file}."
            ))
        }
    }
}

impl Phenotype {
    /// The score that the top gene of a random phenotype passes about one time in twenty; NaN if none was tried.
    pub fn reference(&self, level: Level) -> f64 {
        let tops = sorted(&self.chance.iter().map(|one| one.top_scores[level as usize]).collect::<Vec<_>>());
        tops.get((19 * (tops.len() + 1)).div_ceil(20) - 1).or(tops.last()).copied().unwrap_or(f64::NAN)
    }

    pub fn random_with_calls(&self) -> usize {
        self.chance.iter().filter(|one| one.call_counts[Level::Strict as usize] > 0).count()
    }
}

/// What a random phenotype gave at each level.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chance {
    pub call_counts: [usize; 2],
    pub top_scores: [f64; 2],
}

impl Chance {
    pub fn new(tested: &Tested, calls: &[Call]) -> Self {
        Self {
            call_counts: Level::ALL.map(|level| called(calls, tested, level).count()),
            top_scores: Level::ALL.map(|level| GeneScores::new(tested, calls, level).top()),
        }
    }
}

/// The baseline: the moderated t-test of each of the study's genes.
#[derive(Serialize, Deserialize)]
pub struct Differential {
    pub against: String,
    #[serde(with = "packed")]
    pub t: Vec<f64>,
    #[serde(with = "packed")]
    pub ln_p: Vec<f64>,
}

impl Differential {
    pub fn new(study: &Study, case: &Group, control: Group) -> Self {
        let genes = Vec::from_iter(0..study.genes.len());
        let tests = compare_levels(study, &genes, [&case.samples, &control.samples], false);
        let numbers = |test: &Test| match test.p {
            LnP(ln_p) if ln_p.is_finite() => (test.t, ln_p),
            _ => (f64::NAN, f64::NAN),
        };
        let (t, ln_p) = tests.iter().map(numbers).unzip();
        Self { against: control.name, t, ln_p }
    }

    /// The genes that could be tested, from the smallest p-value.
    pub fn order(&self) -> Vec<usize> {
        ascending(&self.ln_p).into_iter().filter(|&gene| !self.ln_p[gene].is_nan()).collect()
    }

    pub fn ranks(&self) -> Vec<f64> {
        ranks_of(&self.order(), self.t.len(), |gene| self.ln_p[gene])
    }
}
