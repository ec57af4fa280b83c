//! The ways to a page: the search box, and the gene that Explore opens on.

use serde::Serialize;
use tsify::Tsify;

use crate::{
    contract::Scope,
    numeric::vector::Moments,
    stats::basic::welch,
    study::{GeneList, Target},
};

const MOST_FOUND: usize = 12;
/// Without known drivers, this many genes are tried, evenly spread.
const TRIED: usize = 500;

#[derive(Serialize, Tsify)]
pub struct Found {
    pub name: String,
    /// What it is, or why it was found.
    pub detail: String,
    pub target: Target,
}

/// The gene that the text names, by any of its names; then genes that start with it, and samples that contain it.
pub fn search(scope: &Scope, text: &str) -> Vec<Found> {
    let (study, wanted) = (&scope.study, text.trim().to_uppercase());
    if wanted.is_empty() || study.genes.is_empty() {
        return Vec::new();
    }
    let named = scope.gene(text.trim());
    let starts_with = |name: &str| name.get(..wanted.len()).is_some_and(|start| start.eq_ignore_ascii_case(&wanted));
    let others = (0..study.genes.len()).filter(|&gene| Some(gene) != named && starts_with(&study.genes[gene]));
    let gene = |gene: usize| {
        let name = &study.genes[gene];
        let detail = if starts_with(name) { "gene".into() } else { format!("gene, also called {}", text.trim()) };
        Found { name: name.clone(), detail, target: Target::gene(name) }
    };
    let mut samples: Vec<&String> = study.samples.iter().filter(|id| id.to_uppercase().contains(&wanted)).collect();
    samples.sort_by_key(|id| (id.len(), *id));
    let sample = |id: &String| Found { name: id.clone(), detail: "sample".into(), target: Target::patient(id) };
    named.into_iter().chain(others).map(gene).chain(samples.into_iter().map(sample)).take(MOST_FOUND).collect()
}

/// The known driver that differs most between tumours and normal tissue, or else varies most.
pub fn suggested_gene(scope: &Scope) -> Option<String> {
    let study = &scope.study;
    let lists = scope.library.given_for::<GeneList>("known").last().or_else(|| scope.library.find("drivers"));
    let mut genes = lists.and_then(|list| list.load().ok()).map_or(Vec::new(), |list| study.genes_among(&list.genes));
    if genes.is_empty() {
        genes = (0..study.genes.len()).step_by(study.genes.len().div_ceil(TRIED).max(1)).collect();
    }
    let (normals, tumours): (Vec<usize>, Vec<usize>) = (0..study.samples.len()).partition(|&at| study.is_normal[at]);
    let interest = |gene: usize| {
        let of_tumours = study.expression(gene, &tumours);
        let (t, _) = welch(&of_tumours, &study.expression(gene, &normals));
        let interest = if normals.len() > 2 && tumours.len() > 2 { t.abs() } else { Moments::of(&of_tumours).sd };
        if interest.is_finite() { interest } else { 0.0 }
    };
    let scored = genes.into_iter().map(|gene| (gene, interest(gene)));
    scored.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(gene, _)| study.genes[gene].clone())
}
