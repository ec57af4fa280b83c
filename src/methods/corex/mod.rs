//! CorEx (Pepke and Ver Steeg 2017): hidden factors with a few states that explain the dependence among genes.

pub mod agreement;
mod annotation;
mod fit;
pub mod layer;
pub mod model;
pub mod model_file;
mod projection;
pub mod report;
mod rivals;
mod run;
mod selection;
mod simulation;
pub mod survival;
mod views;

#[cfg(test)]
pub(crate) mod tests;

pub use self::run::{INFO, PROGRAMMES};
use crate::contract::Catalogue;

const CITATION: &str = "Pepke and Ver Steeg, BMC Med Genomics 10:12, 2017";

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_analysis(projection::INFO, projection::run);
    catalogue.add_task::<layer::training::FindLinks>();
    catalogue.add_task::<layer::training::UpdateFactors>();
    catalogue.add_task::<layer::describe::DescribeFactors>();
    views::register(catalogue);
    survival::register(catalogue);
    rivals::register(catalogue);
    simulation::register(catalogue);
}
