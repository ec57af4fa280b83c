//! Do the methods agree?

mod aggregate;
mod evidence;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(aggregate::INFO, aggregate::run);
    catalogue.add_view(evidence::GENE, evidence::show_gene);
    catalogue.add_view(evidence::AGREEMENT, evidence::show_agreement);
}

pub use aggregate::INFO;
