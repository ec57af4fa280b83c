//! The study's own pages: a gene, a patient and the clinical table. Also the figures by group that methods share.

mod association;
pub mod by_group;
mod characteristics;
mod coexpression;
mod gene;
pub mod heat_map;
mod neighbours;
mod patient;
mod search;
mod volcano;

#[cfg(test)]
mod tests;

pub use search::{search, suggested_gene};
pub use volcano::{Compared, Volcano, add_signed_ranking};

use crate::contract::{Catalogue, Scope, ViewInfo};

fn is_study(scope: &Scope) -> bool {
    scope.analysis.is_empty() && !scope.study.samples.is_empty()
}

fn has_genes(scope: &Scope) -> bool {
    is_study(scope) && !scope.study.genes.is_empty()
}

fn of_gene(id: &'static str, title: &'static str) -> ViewInfo {
    ViewInfo { id, tab: "Gene", title, applies: has_genes }
}

/// The views that stand above a gene's survival.
pub fn register_first(catalogue: &mut Catalogue) {
    catalogue.add_view(of_gene("gene", "What is known and what was found of a gene"), gene::overview);
    catalogue.add_view(of_gene("expression", "Expression by group"), gene::expression);
}

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_view(of_gene("coexpression", "A gene against another gene or a score"), coexpression::show);
    catalogue.add_view(of_gene("neighbours", "A gene's partners, regulators and targets"), neighbours::show);
    let patient =
        ViewInfo { id: "patient", tab: "Patient", title: "One patient within the cohort", applies: has_genes };
    catalogue.add_view(patient, patient::show);
    let has_columns = |scope: &Scope| is_study(scope) && !scope.study.clinical.attributes.is_empty();
    let title = "Patients' characteristics by group";
    catalogue.add_view(
        ViewInfo { id: "characteristics", tab: "Clinical", title, applies: has_columns },
        characteristics::show,
    );
    association::register(catalogue);
}
