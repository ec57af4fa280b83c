//! What is studied (expression, clinical data, gene lists, networks) and what comes of it.

pub(crate) mod activity;
pub(crate) mod admixture;
mod clinical;
mod contrast;
pub(crate) mod covariates;
mod design;
mod findings;
mod follow_up;
pub(crate) mod ids;
mod lesions;
mod library;
mod link;
mod outcome;
pub(crate) mod prepare;
pub(crate) mod quality;
mod ranking;
mod resources;
pub(crate) mod simulated;
mod soundness;
mod statement;
mod table;
mod whole;

#[cfg(test)]
pub(crate) mod tests;

pub use clinical::{Attribute, Clinical};
pub use findings::{Findings, Module, Modules, Product, Scores};
pub use lesions::{Assays, Lesion, LesionKind, MutationAssay};
pub use library::Resource;
pub use ranking::{Ranking, ScoreKind};
pub use resources::{GeneList, GeneSet, GeneSets, Network};
pub use table::{Cells, Column, Table};
pub use whole::Study;

pub(crate) use clinical::fold;
pub(crate) use contrast::compare_levels;
pub(crate) use design::{Design, Group, Kept, LeftOut, Strata, Tissue};
pub(crate) use findings::SampleScores;
pub(crate) use follow_up::Outcomes;
pub(crate) use lesions::{CopyNumberAssay, Effect, HIGH_LEVEL, LEAST_GENES_OF_AN_EXOME, Mutation};
pub(crate) use library::{Entry, Library, Listed, Maker, Origin, Pick, Standing, resource};
pub(crate) use link::{Leads, Link, Place, Target};
pub(crate) use outcome::{
    Endpoint, IN_DOUBT, by_legend, counts_from_one, is_event, legend_start, means_death, means_relapse,
    untimed_censored,
};
pub(crate) use ranking::Screened;
pub(crate) use resources::*;
pub(crate) use statement::{Statement, counted, listed};
pub(crate) use table::{inert, rounded};
pub(crate) use whole::{COHORT, MAX_MISSING_SHARE};
