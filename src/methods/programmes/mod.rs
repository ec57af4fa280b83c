//! What CorEx's factors are: each one's origin, name, regulators, lesions and outcome.

mod naming;
mod origin;
mod outcome;
mod programme;
mod run;
mod statements;
mod ties;
mod views;

pub use self::{
    programme::{Programme, table},
    run::INFO,
    statements::of_outcome,
    views::map,
};
use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run::run);
    catalogue.add_task::<ties::TestLesions>();
    views::register(catalogue);
}
