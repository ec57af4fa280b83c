//! SPARROW (Logsdon et al. 2015): the regulators that sparsely explain the expression of many genes.

mod calling;
mod cohort;
pub mod data;
mod detail;
mod edges;
pub mod random_effects;
pub mod rivals;
mod run;
mod simulation;
pub mod spike;
mod stability;
mod views;

#[cfg(test)]
pub(crate) mod tests;

pub use self::run::INFO;
use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_task::<edges::FitTargets>();

    catalogue.add_task::<random_effects::TestGenes>();
    views::register(catalogue);
    catalogue.add_view(stability::INFO, stability::show);
    catalogue.add_view(random_effects::INFO, random_effects::show);
    rivals::register(catalogue);
    simulation::register(catalogue);
}
