//! PinnacleZ (Chuang et al. 2007): connected genes whose summed expression tells cases from controls.

mod run;
pub mod score;
pub mod search;
mod view;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_task::<search::Search>();
    catalogue.add_task::<search::ShuffleLabels>();
    catalogue.add_view(view::MODULE, view::show_module);
    catalogue.add_view(view::OVERLAP, view::show_overlap);
}
