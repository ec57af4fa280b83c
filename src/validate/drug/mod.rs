//! Does a gene go with the response to a drug?

mod association;
mod batch;
pub mod curves;
mod joint;
mod run;
mod views;

#[cfg(test)]
mod tests;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_task::<curves::FitCurves>();
    catalogue.add_view(views::ASSOCIATION, views::show_association);
    catalogue.add_view(views::CURVES, views::show_curves);
    catalogue.add_view(joint::INFO, joint::show);
}
