//! What is studied (expression, clinical data, gene lists, networks) and what comes of it.

mod clinical;
mod cohort;
mod findings;
pub mod ids;
mod library;
mod outcome;
pub mod prepare;
mod resources;
pub mod simulated;
mod table;

pub use clinical::{Attribute, Clinical, fold};
pub use cohort::Study;
pub use findings::{Findings, Module, Modules, Product, Ranking, Scores};
pub use library::{Entry, Library, Origin, Pick, Resource};
pub use outcome::{Endpoint, Outcomes, counts_from_one, is_event, untimed_censored};
pub use resources::{GeneList, GeneSet, GeneSets, Network};
pub use table::{Cells, Column, Table, inert, rounded};
