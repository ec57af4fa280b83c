//! Does it matter for the patient's outcome?

pub mod curves;
mod enrichment;
mod explorer;
mod forest;
pub mod patients;
mod prognosis;
pub mod screen;
pub mod signature;
mod subjects;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(screen::INFO, screen::run);
    catalogue.add_task::<screen::FitGenes>();
    subjects::register(catalogue);
    catalogue.add_view(screen::OVERVIEW, screen::overview);
    prognosis::register(catalogue);
    enrichment::register(catalogue);
}
