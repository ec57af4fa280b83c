//! A score in each sample for regulators, pathways, gene sets and types of cell.

mod learnt;
mod run;
mod views;

#[cfg(test)]
mod tests;

pub use run::INFO;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run::run);
    views::register(catalogue);
}
