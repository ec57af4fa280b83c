//! The curves of known genes, for the level and the phenotype that are shown.

use super::{Focus, is_idea};
use crate::{
    Result,
    contract::{Exhibit, Scope, ViewInfo, field, nested},
    methods::idea::{
        outcome::Outcome,
        tables::{gene_table, ranking},
    },
    settings,
    study::{GeneList, Pick},
    validate::enrichment::{choose, roc},
};

pub const INFO: ViewInfo = ViewInfo { applies: is_idea, ..roc::INFO };

settings! {
    pub struct Settings {
        /// Which of the result's rankings to test.
        ranked_by: Option<usize> = choose::own_ranking().optional().default("").advanced(),
        /// The genes that a good ranking would put first.
        known: Pick<GeneList> = field::known_genes(),
        focus: Focus = nested(),
        /// How many of the ranking's first genes to test.
        top_genes: usize = choose::top_genes(),
    }
}

pub fn show(Settings { ranked_by, known, focus, top_genes }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    if let Some(index) = ranked_by {
        return roc::recovery(&scope.findings.rankings[index], &known, top_genes, scope);
    }
    let outcome = scope.findings.detail::<Outcome>()?;
    let phenotype = &outcome.phenotypes[focus.phenotype];
    let (_, order, scores) = gene_table(&outcome, std::slice::from_ref(phenotype), focus.level);
    let name = format!("IDEA in {}, {}", phenotype.group.name, focus.level.name());
    roc::recovery(&ranking(name, &outcome, &order, &scores, &scope.study), &known, top_genes, scope)
}
