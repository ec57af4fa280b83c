//! Does a result agree with what is known?

mod as_ranked;
pub mod choose;
mod compare;
pub mod correlation;
mod edges;
mod group;
mod gsea;
mod recovery;
pub mod roc;
mod running_sum;
mod scatter;
mod sets;
mod universe;

#[cfg(test)]
pub(crate) mod tests;

pub use as_ranked::Correlation;
pub use correlation::Allowance;
pub use edges::EdgeIndex;
pub use recovery::Recovery;
pub use running_sum::RunningSum;
pub use scatter::mean_expression;
pub use sets::{SMALLEST_SET, SetIndex, evidence_bars};
pub use universe::Universe;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_view(roc::INFO, roc::show);
    catalogue.add_view(group::SETS, group::show_sets);
    catalogue.add_view(group::EDGES, group::show_edges);
    catalogue.add_view(compare::INFO, compare::show);
    catalogue.add_view(scatter::INFO, scatter::show);
    catalogue.add_analysis(gsea::INFO, gsea::run).needs_matrix = false;
    catalogue.add_task::<gsea::DrawSets>();
    catalogue.add_view(gsea::VIEW, gsea::show);
}
