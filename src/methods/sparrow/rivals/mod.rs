//! The six scores that the paper sets against SPARROW.

pub mod aracne;
mod correlation;
pub mod lasso;
pub mod partition;
mod run;
pub mod wgcna;

use crate::{
    contract::Catalogue,
    stats::aracne::{LinkRegulators, LinkTargets},
};

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_task::<lasso::FitLassos>();
    catalogue.add_task::<correlation::Survey>();
    catalogue.add_task::<correlation::Collect>();
    catalogue.add_task::<aracne::FindThreshold>();
    catalogue.add_task::<LinkRegulators<aracne::AboveThreshold>>();
    catalogue.add_task::<LinkTargets<aracne::AboveThreshold>>();
}
