//! One gene's edges, and the samples behind one of them.

use super::{Focus, is_idea};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Fact, Form, Layer, Mark, Offer, Scope, ViewInfo, field, nested},
    methods::idea::{
        outcome::{Outcome, Phenotype},
        score::Level,
        tables::edge_columns,
        tested::Status,
    },
    settings,
    study::{Design, Kept, Study, Table, fold, rounded},
};

pub const INFO: ViewInfo = ViewInfo { id: "idea-gene", tab: "Gene", title: "A gene's edges", applies: is_idea };

settings! {
    pub struct Settings {
        /// The gene whose edges are shown.
        gene: usize = field::gene("Gene"),
        focus: Focus = nested(),
        /// The edge to plot, as GENE:GENE. By default the one that changes most surely.
        edge: usize = field::one_of("Edge", edge_offers),
    }
}

/// The edges around a gene, from the surest change.
fn sorted_edges(outcome: &Outcome, phenotype: &Phenotype, gene: usize) -> Vec<usize> {
    let keyed = |edge| (outcome.p(phenotype, edge).ln(), outcome.z(phenotype, edge).abs(), edge);
    let mut edges: Vec<_> = outcome.tested.edges_around(gene).into_iter().map(keyed).collect();
    edges.sort_by(|(a_p, a_size, _), (b_p, b_size, _)| a_p.total_cmp(b_p).then(b_size.total_cmp(a_size)));
    edges.into_iter().map(|(_, _, edge)| edge).collect()
}

/// An edge's genes, the one in view first.
fn ends(outcome: &Outcome, edge: usize, gene: usize) -> [usize; 2] {
    let [a, b] = outcome.tested.ends(edge);
    if b == gene { [b, a] } else { [a, b] }
}

fn edge_name(ends: [usize; 2], study: &Study) -> String {
    study.gene_names(&ends).join(":")
}

fn edge_offers(form: &Form) -> Vec<Offer> {
    let study = &form.scope.study;
    let offers = || {
        let outcome = form.scope.findings.detail::<Outcome>().ok()?;
        let name = form.value("gene");
        let gene =
            study.gene(name).or_else(|| study.genes.iter().position(|listed| listed.eq_ignore_ascii_case(name)))?;
        let phenotype = outcome.phenotypes.iter().find(|one| fold(&one.group.name) == fold(form.value("phenotype")))?;
        let names = sorted_edges(&outcome, phenotype, gene)
            .into_iter()
            .map(|edge| edge_name(ends(&outcome, edge, gene), study));
        Some(names.map(|name| Offer::new(&name, &name)).collect::<Vec<_>>())
    };
    offers().filter(|offers| !offers.is_empty()).unwrap_or_else(|| vec![Offer::new("none", "None tested")])
}

pub fn show(Settings { gene, focus, edge }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, outcome, level) = (&scope.study, scope.findings.detail::<Outcome>()?, focus.level);
    let (name, phenotype) = (&study.genes[gene], &outcome.phenotypes[focus.phenotype]);
    let help = format!("Among all genes, by a t-test against {}", phenotype.differential.against);
    let baseline = Fact::new("DE rank", rounded(phenotype.differential.ranks()[gene]), help);
    let reason = match outcome.tested.statuses[gene] {
        Status::Tested => None,
        Status::Absent => Some("is not in the network"),
        Status::Filtered => Some("is mostly one value, or too often missing"),
        Status::Alone => Some("has no trusted edge to a gene that varies in the matrix"),
    };
    if let Some(reason) = reason {
        let message = format!("{name} {reason}, so IDEA could not test it. That does not mean that it is unaffected.");
        return Ok(vec![Exhibit::Caution(message), Exhibit::Facts(vec![baseline])]);
    }

    let (scores, edges) = (outcome.scores(phenotype, level), sorted_edges(&outcome, phenotype, gene));
    let (score, rank) = (scores.of(gene), scores.ranked().iter().position(|&ranked| ranked == gene));
    let facts = vec![
        Fact::new(
            "Rank",
            rank.map_or("unranked".into(), |at| (at + 1).to_string()),
            format!("In {}", phenotype.group.name),
        ),
        Fact::new("Score", rounded(score.total()), "The sum of its gain and loss parts"),
        Fact::new("Gain", rounded(score.part(true)), "The part from gains of correlation"),
        Fact::new("Loss", rounded(score.part(false)), "The part from losses of correlation"),
        Fact::new(
            "Edges called",
            format!("{} of {}", score.called(), edges.len()),
            "Its own, and those that it modulates",
        ),
        baseline,
    ];
    let names = edges.iter().map(|&edge| edge_name(ends(&outcome, edge, gene), study));
    let table =
        Table::new("gene-edges", format!("Edges around {name}")).selects("edge").text("edge", "Its two genes", names);
    let rows: Vec<_> = edges.iter().map(|&edge| (phenotype, edge)).collect();
    let pair = ends(&outcome, edges[edge], gene);
    let caption = "In a loss, the phenotype's samples lie off the trend of the others. In a gain, they make or lengthen \
                   a trend that the others hardly show.";
    let chart = scatter(&outcome, phenotype, (edges[edge], pair), level, scope);
    Ok(vec![
        Exhibit::Facts(facts),
        Exhibit::figure("edge", study.gene_names(&pair).join(" and "), caption, chart).of_patients(),
        Exhibit::Table(edge_columns(table, &outcome, &rows, level)),
    ])
}

fn scatter(
    outcome: &Outcome,
    phenotype: &Phenotype,
    (edge, [x, y]): (usize, [usize; 2]),
    level: Level,
    scope: &Scope,
) -> Chart {
    let (study, group) = (&scope.study, &phenotype.group);
    let design = scope.findings.design.clone().unwrap_or_else(|| Design::of_everyone(study));
    let (inside, outside) =
        design.samples().into_iter().partition(|sample| group.samples.binary_search(sample).is_ok());
    let layer = |samples: Vec<usize>, name: &str, colour| {
        let values = design.values(study, &[x, y], &samples, Kept::Nothing);
        let points = values.columns().into_iter().map(|sample| (sample[0], sample[1]));
        let points = points.filter(|(x, y)| !x.is_nan() && !y.is_nan()).map(|(x, y)| (x.into(), y.into()));
        let layer = Layer::new(Mark::Points, colour, points);
        let name = format!("{name} ({})", layer.points.len());
        layer.named(name)
    };
    let call = outcome.call(phenotype, edge, level);
    let verdict = call.map_or("Not called".into(), |call| format!("Called as a {} of correlation", call.name()));
    let axis = |gene: usize| Axis::new(format!("{} expression", study.genes[gene]));
    let [with, without] = [outcome.information[edge], phenotype.without[edge]].map(|value| rounded(value.into()));
    Chart::new(axis(x), axis(y))
        .note(format!("Mutual information {with} with {}, {without} without", group.name))
        .note(format!("{verdict} at the {} level, p = {}", level.name(), outcome.p(phenotype, edge)))
        .layer(layer(outside, "Other samples", Colour::MUTED))
        .layer(layer(inside, &group.name, Colour::CONTRAST))
}
