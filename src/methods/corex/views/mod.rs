//! The views of a fitted or an applied model.

mod enrichment;
mod factor;
mod hierarchy;
mod patients;
pub mod trust;

use std::rc::Rc;

use super::{
    model::STATE_NAMES,
    report::{Detail, top_genes},
};
use crate::{
    Result,
    contract::{Catalogue, Colour, Field, Form, Offer, Scope, field},
    fail,
    numeric::vector::row,
    study::{Module, Scores},
};

fn state_key() -> impl Iterator<Item = (String, Colour)> {
    STATE_NAMES.into_iter().map(String::from).zip([Colour::MAIN, Colour::MUTED, Colour::CONTRAST])
}

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_view(factor::INFO, factor::show);
    catalogue.add_view(factor::GROUPS, factor::show_groups);
    catalogue.add_view(hierarchy::INFO, hierarchy::show);
    catalogue.add_view(enrichment::OVERVIEW, enrichment::show_overview);
    catalogue.add_view(enrichment::INHERITANCE, enrichment::show_inheritance);
    catalogue.add_view(patients::INFO, patients::show);
    catalogue.add_view(trust::TRAINING, trust::show_training);
    catalogue.add_view(trust::TRANSFER, trust::show_transfer);
}

/// False for the early findings of a run.
fn has_factors(scope: &Scope) -> bool {
    [super::run::INFO.id, super::projection::INFO.id].contains(&scope.analysis.as_str())
        && !scope.findings.scores.is_empty()
}

/// The open result's factors.
struct Factors<'a> {
    detail: Rc<Detail>,
    modules: &'a [Module],
    scores: &'a Scores,
}

impl<'a> Factors<'a> {
    fn of(scope: &'a Scope) -> Result<Self> {
        if !has_factors(scope) {
            fail!("This view needs a finished CorEx result.");
        }
        let findings = &scope.findings;
        Ok(Self { detail: findings.detail()?, modules: &findings.modules[0].modules, scores: &findings.scores[0] })
    }

    fn field() -> Field<usize> {
        field::one_of("Module", |form: &Form| {
            let Ok(factors) = Factors::of(form.scope) else { return Vec::new() };
            factors
                .modules
                .iter()
                .enumerate()
                .map(|(node, module)| Offer::new(&module.name, factors.title(node, 60)))
                .collect()
        })
    }

    /// A factor's name with its best gene set, or else its top genes, cut to `length` letters.
    fn title(&self, node: usize, length: usize) -> String {
        let module = &self.modules[node];
        let theme = self.detail.annotation.best(node).map_or_else(|| top_genes(module, 3), |(name, _)| name);
        let title = format!("{} {theme}", module.name);
        match title.char_indices().nth(length) {
            Some((end, _)) => format!("{}…", title[..end].trim_end()),
            None => title.trim_end().into(),
        }
    }

    fn first_layer(&self) -> std::ops::Range<usize> {
        0..self.detail.nodes.partition_point(|node| node.layer == 1)
    }

    fn parent(&self, node: usize) -> Option<usize> {
        self.detail.nodes[node].parent.map(|(parent, _)| parent)
    }

    fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.modules.len()).filter(move |&node| self.parent(node) == parent)
    }

    fn states(&self, node: usize) -> &[u8] {
        row(&self.detail.states, node)
    }

    fn samples_in(&self, node: usize, state: u8) -> usize {
        self.states(node).iter().filter(|&&held| held == state).count()
    }
}
