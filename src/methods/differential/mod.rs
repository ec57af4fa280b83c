//! Differential expression, by linear models with moderated variances.

mod interaction;
mod run;
mod views;

#[cfg(test)]
pub(crate) mod tests;

pub use run::INFO;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run::run).ranks_genes = true;
    views::register(catalogue);
}
