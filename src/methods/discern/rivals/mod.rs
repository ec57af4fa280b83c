//! The scores that the paper compares DISCERN with, and its simulation.

mod claims;
pub mod correlation;
mod measure;
pub mod plsnet;
mod race;
mod run;
mod scored;
mod simulation;
pub mod synthetic;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_view(run::CLAIM, run::show_claim);
    catalogue.add_task::<correlation::SumTile>();
    catalogue.add_task::<measure::Connect>();
    catalogue.add_task::<measure::Permute>();
    catalogue.add_analysis(simulation::INFO, simulation::run);
    catalogue.add_task::<simulation::ScorePair>();
    catalogue.add_task::<race::RepeatPlsnet>();
    catalogue.add_view(claims::INFO, claims::show);
}
