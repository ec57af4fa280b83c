//! The paper's simulation: plant genes of influence, and see how many are found again.

pub mod graphs;
mod run;
pub mod trial;
mod views;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run);
    catalogue.add_task::<trial::Trials>();
    catalogue.add_view(views::RECOVERY, views::show_recovery);
    catalogue.add_view(views::EDGES, views::show_edges);
    catalogue.add_view(views::MIXING, views::show_mixing);
}
