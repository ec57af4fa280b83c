//! Immune and stromal content as covariates that need no earlier result.

use super::{Offer, Scope};
use crate::study::{
    CellMarkers, Library, Study,
    activity::{Activities, IMMUNE, STROMAL, cell_content},
    fold,
};

/// Tells cell content from a gene, a column or a result's score of the same name.
pub const PREFIX: &str = "cells:";
/// The name of the bundled markers.
pub const MARKERS: &str = "mcp-counter";

/// By the bundled markers.
pub fn of(study: &Study, library: &Library) -> Option<Activities> {
    let markers = library.find::<CellMarkers>(MARKERS)?.load().ok()?;
    Some(cell_content(study, &markers))
}

/// The compartments of which the study has measured markers.
pub fn offers(scope: &Scope) -> Vec<Offer> {
    let Some(content) = of(&scope.study, &scope.library) else { return Vec::new() };
    let measured = [IMMUNE, STROMAL].into_iter().filter(|compartment| content.of(compartment).is_some());
    measured.map(|name| Offer::new(format!("{PREFIX}{name}"), format!("{name} content"))).collect()
}

/// The name as it is spelt here and the values by sample, for a name such as `cells:immune` or `cells:T cells`.
pub fn find(name: &str, scope: &Scope) -> Option<(String, Vec<f32>)> {
    let name = fold(name);
    let wanted = name.strip_prefix(PREFIX)?.trim();
    let content = of(&scope.study, &scope.library)?;
    let label = content.labels.iter().find(|label| fold(label) == wanted)?;
    Some((format!("{PREFIX}{label}"), content.of(label)?.to_vec()))
}
