//! What is going on in a cohort: the other results' findings on one screen.

mod account;
mod run;
mod views;

pub use self::{account::Account, run::INFO};
use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run::run);
    views::register(catalogue);
}
