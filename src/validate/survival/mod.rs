//! Does it matter for the patient's outcome?

mod by_cohort;
pub mod curves;
mod enrichment;
pub mod explorer;
mod forest;
pub mod patients;
mod prognosis;
pub mod screen;
pub mod signature;
mod subjects;

#[cfg(test)]
mod tests;

pub use self::{explorer::Explorer, subjects::fit_scores};
use crate::{
    contract::{Catalogue, Scope},
    study::LeftOut,
};

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(screen::INFO, screen::run).ranks_genes = true;
    catalogue.add_task::<screen::FitGenes>();
    subjects::register(catalogue);
    catalogue.add_view(screen::OVERVIEW, screen::overview);
    prognosis::register(catalogue);
    enrichment::register(catalogue);
}

/// A note for a figure of the open result, if that left anyone out.
pub fn left_out(scope: &Scope) -> Vec<String> {
    scope.findings.design.iter().filter_map(|design| LeftOut::sentence(&design.left_out)).collect()
}
