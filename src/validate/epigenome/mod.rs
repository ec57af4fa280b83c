//! Does chromatin agree with a ranking?

mod binding;
mod evidence;
mod genome;
mod inputs;
mod pathways;
mod regions;
mod run;
pub mod scan;
mod views;

#[cfg(test)]
mod tests;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run);
    catalogue.add_task::<scan::ScanStretches>();
    catalogue.add_view(views::FACTORS, views::show_factors);
    catalogue.add_view(views::GENES, views::show_genes);
    catalogue.add_view(views::PATHWAYS, views::show_pathways);
}
