//! DISCERN (Grechkin et al. 2016): genes whose regulators in one condition fail to predict them in the other.

mod change;
pub mod conditions;
pub mod lambda;
pub mod null;
pub mod rivals;
mod run;
pub mod score;
mod wiring;

#[cfg(test)]
mod tests;

pub use self::run::INFO;
use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(run::INFO, run::run).ranks_genes = true;
    catalogue.add_task::<lambda::ValidateFold>();
    catalogue.add_task::<score::ScoreGenes>();
    catalogue.add_task::<null::ScoreShuffle>();
    catalogue.add_view(wiring::INFO, wiring::show);
    rivals::register(catalogue);
}
