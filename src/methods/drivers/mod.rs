//! Which mutations and copy-number changes drive the tumours, judged by their pattern and their mark on expression.

pub mod cohort;
mod footprint;
mod pairs;
mod pattern;
mod recurrence;
pub mod regions;
mod report;
mod run;
mod statements;
mod views;

#[cfg(test)]
mod tests;

pub use self::{report::Leader, run::INFO, views::oncoplot};
use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run::run).ranks_genes = true;
    catalogue.add_task::<footprint::TestGenes>();
    views::register(catalogue);
}
