//! Enrichment over all factors: which are enriched in what, and what a parent gains over its children.

use ndarray::Array2;

use super::{Factors, has_factors};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, HeatMap, Layer, Mark, Ramp, Scope, ViewInfo, field},
    fail,
    methods::corex::annotation::Term,
    settings,
    stats::{basic::spearman, tails::LnP},
    study::{Pick, Table, ontology::Ontology, readable, rounded},
};

pub const OVERVIEW: ViewInfo =
    ViewInfo { id: "corex-overview", tab: "Themes", title: "Which factors are enriched in what", applies: has_factors };
pub const INHERITANCE: ViewInfo = ViewInfo {
    id: "corex-inheritance",
    tab: "Themes",
    title: "Enrichment in parent against child",
    applies: |scope| Factors::of(scope).is_ok_and(|factors| factors.first_layer().len() < factors.modules.len()),
};

const MOST_SHOWN: usize = 32;

pub fn show_overview(_: (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let factors = Factors::of(scope)?;
    let annotation = &factors.detail.annotation;
    let mut enriched: Vec<usize> = factors.first_layer().filter(|&node| !annotation.hits[node].is_empty()).collect();
    let counted = format!(
        "{} of {} first-layer factors are enriched in a set of {} at q < 0.05.",
        enriched.len(),
        factors.first_layer().len(),
        annotation.collection
    );
    if enriched.is_empty() {
        return Ok(vec![Exhibit::Note(counted)]);
    }
    let best = |node: usize| annotation.hits[node][0];
    enriched.sort_by(|&a, &b| best(a).p.ln().total_cmp(&best(b).p.ln()));
    let all: Vec<_> =
        enriched.iter().flat_map(|&node| annotation.hits[node].iter().map(move |hit| (node, hit))).collect();
    let table = Table::new("enriched-sets", "Every enriched set")
        .text("factor", "A factor of the first layer", all.iter().map(|&(factor, _)| &factors.modules[factor].name))
        .text("set", "The gene set", all.iter().map(|(_, hit)| &annotation.terms[hit.term].name))
        .probabilities("p", "One-sided Fisher's exact test", all.iter().map(|(_, hit)| hit.p))
        .probabilities("q", "False discovery rate within the factor", all.iter().map(|(_, hit)| hit.q))
        .selects("module");

    enriched.truncate(MOST_SHOWN);
    enriched.sort_by_key(|&node| (factors.parent(node).unwrap_or(usize::MAX), node));
    let mut terms = Vec::new();
    for term in enriched.iter().map(|&node| best(node).term) {
        if !terms.contains(&term) {
            terms.push(term);
        }
    }
    let strength = |(term, node): (usize, usize)| {
        annotation.find(enriched[node], terms[term]).map_or(0.0, |hit| hit.q.minus_log10() as f32)
    };
    let map = HeatMap {
        rows: terms.iter().map(|&term| readable(&annotation.terms[term].name)).collect(),
        columns: enriched.iter().map(|&node| factors.modules[node].name.clone()).collect(),
        columns_label: format!("The {} most enriched factors, grouped by parent", enriched.len()),
        values: Array2::from_shape_fn((terms.len(), enriched.len()), strength),
        values_label: "-log10 q".into(),
        ramp: Ramp::Rising(0.0, 10.0),
        strips: Vec::new(),
    };
    let caption = format!("{counted} Rows are the best set of each factor shown.");
    Ok(vec![Exhibit::figure("enrichment-overview", OVERVIEW.title, caption, map), Exhibit::Table(table)])
}

settings! {
    pub struct Settings {
        /// An OBO file, such as go-basic.obo, that says how specific each term is. Otherwise a set's size stands in.
        ontology: Option<Pick<Ontology>> = field::resource("Ontology", "").optional(),
    }
}

/// A set that is enriched in both a factor and its parent.
struct Inherited<'a> {
    child: &'a str,
    parent: &'a str,
    term: &'a Term,
    specificity: f64,
    /// In the child, and in the parent.
    p: [LnP; 2],
}

pub fn show_inheritance(Settings { ontology }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (factors, ontology) = (Factors::of(scope)?, ontology.as_ref().map(Pick::load).transpose()?);
    let (annotation, universe) = (&factors.detail.annotation, scope.findings.modules[0].universe.len() as f64);
    let specificity = |term: &Term| match &ontology {
        Some(ontology) => ontology.specificity(&term.id, &term.name),
        None => Some(libm::log(universe / term.size as f64)),
    };
    let (mut rows, mut unknown) = (Vec::new(), 0);
    for (child, parent) in factors.first_layer().filter_map(|child| Some((child, factors.parent(child)?))) {
        for hit in &annotation.hits[child] {
            let Some(in_parent) = annotation.find(parent, hit.term) else { continue };
            let ([child, parent], term) =
                ([child, parent].map(|node| &factors.modules[node].name), &annotation.terms[hit.term]);
            match specificity(term) {
                Some(specificity) => rows.push(Inherited { child, parent, term, specificity, p: [hit.p, in_parent.p] }),
                None => unknown += 1,
            }
        }
    }
    if rows.is_empty() && unknown > 0 {
        fail!(
            "The ontology has none of the enriched sets of {}. Give the ontology that they come from.",
            annotation.collection
        );
    } else if rows.is_empty() {
        return Ok(vec![Exhibit::Note("No set is enriched in both a factor and its parent.".into())]);
    }
    let measure = if ontology.is_some() {
        "-ln(share of the ontology below the term)"
    } else {
        "-ln(share of the genes in the set)"
    };
    let left_out =
        if unknown > 0 { format!(" {unknown} whose set is not in the ontology are left out.") } else { String::new() };
    let caption = format!(
        "Each point is a set enriched in a first-layer factor and in its parent. Above the line, joining factors strengthened it.{left_out}"
    );
    let table = Table::new("parent-and-child-sets", "Sets enriched in both a factor and its parent")
        .text("factor", "The child", rows.iter().map(|row| row.child))
        .text("parent", "Its parent", rows.iter().map(|row| row.parent))
        .text("set", "The gene set", rows.iter().map(|row| &row.term.name))
        .numbers("specificity", measure, rows.iter().map(|row| row.specificity))
        .probabilities("p_child", "Fisher's exact test in the child", rows.iter().map(|row| row.p[0]))
        .probabilities("p_parent", "The same in the parent", rows.iter().map(|row| row.p[1]))
        .selects("module");
    Ok(vec![
        Exhibit::figure("parent-and-child", INHERITANCE.title, caption, gains(&rows, measure)),
        Exhibit::Table(table),
    ])
}

fn gains(rows: &[Inherited], measure: &str) -> Chart {
    let (x, y): (Vec<f64>, Vec<f64>) =
        rows.iter().map(|row| (row.specificity, row.p[1].minus_log10() - row.p[0].minus_log10())).unzip();
    let labels = rows.iter().map(|row| format!("{}: {} in {}", readable(&row.term.name), row.child, row.parent));
    let gaining = y.iter().filter(|&&gain| gain > 0.0).count();
    Chart::new(Axis::new(format!("Specificity, {measure}")), Axis::new("Gain in -log10 p from child to parent"))
        .layer(Layer::new(Mark::HorizontalRule, Colour::MUTED, [(x[0], 0.0)]))
        .layer(Layer::new(Mark::Points, Colour::MAIN, x.iter().copied().zip(y.iter().copied())).labelled(labels))
        .note(format!(
            "{gaining} of {} are stronger in the parent; Spearman correlation {}",
            rows.len(),
            rounded(spearman(&x, &y))
        ))
}
