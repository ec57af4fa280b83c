//! One programme, with all that is known of it.

use serde::{Deserialize, Serialize};

use super::{
    naming::{Support, signed},
    origin::Origin,
    outcome::Outcome,
    ties::Tie,
};
use crate::{
    stats::tails::LnP,
    study::{Table, rounded},
};

pub const NAMED_GENES: usize = 4;
pub const NAMED_REGULATORS: usize = 3;
const NAMED_LESIONS: usize = 3;

/// A first-layer factor that beats the shuffled null. Its score is turned so that most of its genes rise with it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Programme {
    /// CorEx's name for it, such as "F12".
    pub factor: String,
    pub origin: Origin,
    /// Empty if nothing that is known fits it.
    pub name: String,
    /// The weightiest first.
    pub genes: Vec<String>,
    /// Those of its first genes that fall as its score rises.
    pub falling: Vec<String>,
    /// Each list has those that reach the level of significance, the clearest first.
    pub regulators: Vec<Support>,
    pub learnt_regulators: Vec<Support>,
    pub pathways: Vec<Support>,
    pub gene_sets: Vec<Support>,
    pub ties: Vec<Tie>,
    pub outcome: Option<Outcome>,
}

impl Programme {
    /// Such as "F12 (NFE2L2 targets)".
    pub fn title(&self) -> String {
        let is_telling = !self.name.is_empty() && self.name != self.origin.describe();
        format!("{} ({})", self.factor, if is_telling { self.name.clone() } else { self.top_genes(2) })
    }

    pub fn top_genes(&self, count: usize) -> String {
        let named = self.genes.iter().take(count).map(|gene| signed(gene, !self.falling.contains(gene)));
        named.collect::<Vec<_>>().join(", ")
    }

    /// Whether both have the same first regulator.
    pub fn has_regulator_of(&self, other: &Self) -> bool {
        self.regulators.first().zip(other.regulators.first()).is_some_and(|(first, second)| first.name == second.name)
    }

    pub fn is_of_tumour(&self) -> bool {
        matches!(self.origin, Origin::TumourCells)
    }
}

fn first_names(overlaps: &[Support]) -> String {
    overlaps.iter().take(NAMED_REGULATORS).map(|overlap| overlap.signed(&overlap.name)).collect::<Vec<_>>().join(", ")
}

pub fn table(programmes: &[Programme]) -> Table {
    let all = || programmes.iter();
    let lesions = |programme: &Programme| {
        let describe = |tie: &Tie| format!("{} ({}, AUC {})", tie.leader.describe(), tie.direction(), rounded(tie.auc));
        programme.ties.iter().take(NAMED_LESIONS).map(describe).collect::<Vec<_>>().join("; ")
    };
    let first_ties = || all().map(|programme| programme.ties.first());
    let outcomes = || all().map(|programme| programme.outcome.as_ref());
    Table::new("programmes", "Programmes, the tumour's own first")
        .text("programme", "CorEx's name for the factor", all().map(|programme| &programme.factor))
        .text(
            "name",
            "Its best supported regulator, pathway or gene set, or the cells that it follows",
            all().map(|programme| &programme.name),
        )
        .text(
            "origin",
            "Tumour cells, unless it follows something else",
            all().map(|programme| programme.origin.describe()),
        )
        .text("lesions", "The lesions that go with it most clearly, given burden", all().map(lesions))
        .text(
            "regulators",
            "Those whose signed targets are most enriched among its genes",
            all().map(|programme| first_names(&programme.regulators)),
        )
        .text(
            "top_genes",
            "Its weightiest genes; \"low\" marks those that fall as its score rises",
            all().map(|programme| programme.top_genes(NAMED_GENES)),
        )
        .numbers(
            "lesion_auc",
            "How well it tells the tumours with its first lesion",
            first_ties().map(|tie| tie.map_or(f64::NAN, |tie| tie.auc)),
        )
        .probabilities(
            "lesion_q",
            "That tie's false discovery rate, over all lesions and programmes",
            first_ties().map(|tie| tie.map_or(LnP::MISSING, |tie| tie.q)),
        )
        .text(
            "learnt_regulators",
            "Those whose edges in SPARROW lead into its genes",
            all().map(|programme| first_names(&programme.learnt_regulators)),
        )
        .numbers(
            "hazard_ratio",
            "Per standard deviation, in a Cox model",
            outcomes().map(|outcome| outcome.map_or(f64::NAN, |outcome| outcome.hazard_ratio)),
        )
        .probabilities(
            "outcome_q",
            "Its false discovery rate over all programmes",
            outcomes().map(|outcome| outcome.map_or(LnP::MISSING, |outcome| outcome.q)),
        )
        .counts("genes", "Its number of genes", all().map(|programme| programme.genes.len()))
        .selects("module")
}
