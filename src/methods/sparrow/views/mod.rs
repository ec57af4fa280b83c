//! Ways to look at SPARROW's result.

mod drivers;
mod signature;
mod wiring;

use crate::contract::{Catalogue, Scope};

fn applies(scope: &Scope) -> bool {
    scope.analysis == super::run::INFO.id
}

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_view(wiring::TARGETS, wiring::show_targets);
    catalogue.add_view(wiring::ENRICHMENT, wiring::show_enrichment);
    catalogue.add_view(wiring::REGULATORS, wiring::show_regulators);
    catalogue.add_view(drivers::INFO, drivers::show);
    catalogue.add_view(signature::INFO, signature::show);
}
