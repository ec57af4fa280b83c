//! The views of a result of drivers.

mod cohort;
mod gene;
pub mod oncoplot;
mod regions;

use super::INFO;
use crate::contract::{Catalogue, Scope, ViewInfo};

fn is_drivers(scope: &Scope) -> bool {
    scope.analysis == INFO.id
}

pub fn register(catalogue: &mut Catalogue) {
    let view = |id, tab, title, applies| ViewInfo { id, tab, title, applies };
    catalogue.add_view(view("oncoplot", "Overview", "The leading lesions in each tumour", is_drivers), oncoplot::show);
    catalogue.add_view(view("driver", "Gene", "The evidence for a gene", is_drivers), gene::show);
    let has_outcomes = |scope: &Scope| is_drivers(scope) && !scope.study.endpoints.is_empty();
    catalogue.add_view(view("lesion-survival", "Survival", "Survival by lesion", has_outcomes), gene::survival);
    let has_regions =
        |scope: &Scope| is_drivers(scope) && scope.findings.table("regions").is_some_and(|table| table.row_count() > 0);
    catalogue.add_view(view("regions", "Regions", "Amplified and deleted regions", has_regions), regions::show);
    let has_pairs =
        |scope: &Scope| is_drivers(scope) && scope.findings.table("pairs").is_some_and(|table| table.row_count() > 0);
    catalogue.add_view(
        view("lesion-pairs", "Pairs", "Lesions that exclude or accompany each other", has_pairs),
        cohort::pairs,
    );
    catalogue.add_view(view("roc", "Known genes", "Recovery of known drivers", is_drivers), cohort::roc);
}
