//! Does it matter for the patient's outcome?

pub mod curves;
pub mod screen;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(screen::INFO, screen::run);
    catalogue.add_task::<screen::FitGenes>();
    catalogue.add_view(curves::INFO, curves::show);
}
