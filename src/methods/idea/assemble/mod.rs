//! Assembling a network for IDEA and EGO, from tables of evidence and from the study itself.

mod aracne;
pub mod bayes;
mod integrate;
pub(super) mod learn;
pub(super) mod mindy;
mod report;
mod run;

use crate::{
    contract::Catalogue,
    stats::aracne::{LinkRegulators, LinkTargets},
};

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run);
    catalogue.add_task::<aracne::ShufflePairs>();
    catalogue.add_task::<LinkRegulators<aracne::KernelInformation>>();
    catalogue.add_task::<LinkTargets<aracne::KernelInformation>>();
    catalogue.add_task::<mindy::SplitAtRandom>();
    catalogue.add_task::<mindy::TestModulator>();
    catalogue.add_view(report::INFO, report::show);
}
