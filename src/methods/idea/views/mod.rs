//! The views of an IDEA result.

mod baseline;
mod gene;
mod module;
mod phenotypes;
mod ranking;
mod roc;

use super::{outcome::Outcome, score::Level, tables::best_phenotype};
use crate::{
    contract::{Catalogue, Colour, Field, Form, Offer, Scope, field},
    settings,
};

const GAIN: Colour = Colour::THIRD;
const LOSS: Colour = Colour::FOURTH;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_view(ranking::INFO, ranking::show);
    catalogue.add_view(gene::INFO, gene::show);
    catalogue.add_view(module::INFO, module::show);
    catalogue.add_view(phenotypes::SCORES, phenotypes::show_scores);
    catalogue.add_view(phenotypes::CLUSTERS, phenotypes::show_clusters);
    catalogue.add_view(baseline::INFO, baseline::show);
    catalogue.add_view(roc::INFO, roc::show);
}

fn is_idea(scope: &Scope) -> bool {
    scope.analysis == super::run::INFO.id
}

fn phenotype_count(scope: &Scope) -> usize {
    scope.findings.detail::<Outcome>().map_or(0, |outcome| outcome.phenotypes.len())
}

settings! {
    /// Which of a result's scores to look at.
    pub struct Focus {
        /// How sure a call must be. Both levels were worked out in the run.
        level: Level = level(),
        /// The phenotype shown. By default the one in which the gene, or the top gene, scores highest.
        phenotype: usize = phenotype(),
    }
}

fn level() -> Field<Level> {
    let of_result = |form: &Form| Some(form.scope.findings.detail::<Outcome>().ok()?.level.name().into());
    field::choice("Level", Level::CHOICES).default_from(of_result)
}

fn phenotype() -> Field<usize> {
    let offers = |form: &Form| {
        let Ok(outcome) = form.scope.findings.detail::<Outcome>() else { return Vec::new() };
        outcome.phenotypes.iter().map(|one| Offer::new(&one.group.name, &one.group.name)).collect()
    };
    let best = |form: &Form| {
        let Scope { study, findings, .. } = form.scope;
        let outcome = findings.detail::<Outcome>().ok()?;
        let gene = form.scope.gene(form.value("gene")).or_else(|| study.gene(findings.rankings[0].genes.first()?))?;
        let best_at = |level| best_phenotype(&outcome.all_scores(level), gene);
        let best = best_at(outcome.level).or_else(|| best_at(Level::Sensitive)).unwrap_or(0);
        Some(outcome.phenotypes[best].group.name.clone())
    };
    field::one_of("Phenotype shown", offers).default_from(best).shown_if(|form| phenotype_count(form.scope) != 1)
}
