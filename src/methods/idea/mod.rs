//! IDEA (Mani et al. 2008): genes around which interactions gain or lose dependence in one phenotype.

pub mod assemble;
mod changes;
pub mod outcome;
mod ranked;
mod run;
pub mod score;
mod settings;
pub mod simulation;
mod tables;
pub mod tested;
mod views;

#[cfg(test)]
pub(crate) mod tests;

pub use self::run::INFO;
use crate::contract::Catalogue;

const CITATION: &str = "Mani et al., Mol Syst Biol 4:169, 2008";

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_task::<ranked::Measure>();
    catalogue.add_task::<changes::RemoveAtRandom>();
    catalogue.add_task::<changes::CallRandom>();
    views::register(catalogue);
    assemble::register(catalogue);
    simulation::register(catalogue);
}
