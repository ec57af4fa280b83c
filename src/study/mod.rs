//! What is studied (expression, clinical data, gene lists, networks) and what comes of it.

pub mod activity;
pub mod admixture;
mod clinical;
mod contrast;
pub mod covariates;
mod design;
mod findings;
mod follow_up;
pub mod ids;
mod lesions;
mod library;
mod link;
mod outcome;
pub mod prepare;
pub mod quality;
mod ranking;
mod resources;
pub mod simulated;
mod statement;
mod table;
mod whole;

pub use clinical::{Attribute, Clinical, fold};
pub use contrast::compare_levels;
pub use design::{Design, Group, Kept, LeftOut, MeanDifference, Strata, Tissue};
pub use findings::{Findings, Module, Modules, Product, SampleScores, Scores};
pub use follow_up::Outcomes;
pub use lesions::{
    Assays, CopyNumberAssay, Effect, HIGH_LEVEL, LEAST_GENES_OF_AN_EXOME, Lesion, LesionKind, Mutation, MutationAssay,
};
pub use library::{Entry, Library, Listed, Maker, Origin, Pick, Resource, Standing};
pub use link::{Leads, Link, Place, Target};
pub use outcome::{
    Endpoint, IN_DOUBT, by_legend, counts_from_one, is_event, legend_start, means_death, means_relapse,
    untimed_censored,
};
pub use ranking::{Ranking, ScoreKind, Screened};
pub use resources::*;
pub use statement::{Statement, counted, listed};
pub use table::{Cells, Column, Table, inert, rounded};
pub use whole::{COHORT, Study};
