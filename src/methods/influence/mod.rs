//! EGO and FD (Goldenberg et al. 2011): the few genes whose influence on their network neighbours explains one
//! patient's changes in expression.

pub mod baselines;
mod chance;
mod change;
mod cohorts;
mod consistency;
pub mod design;
pub mod fit;
mod outcome;
pub mod path;
pub mod pinnacle;
mod run;
mod screen;
pub mod simulation;
pub mod solve;
mod tables;
pub mod topology;
mod views;

#[cfg(test)]
mod tests;

pub use self::run::INFO;
use crate::contract::Catalogue;

const CITATION: &str = "Goldenberg et al., Bioinformatics, 2011";

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_task::<fit::FitPatients>();
    catalogue.add_task::<chance::SumSquares>();
    catalogue.add_task::<chance::ShuffleControls>();
    views::register(catalogue);
    pinnacle::register(catalogue);
    simulation::register(catalogue);
}
