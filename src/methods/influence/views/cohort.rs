//! The whole cohort: who has which genes, what recurs, and at which order.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::Array2;

use super::{applies, by_group, column_label, group_label};
use crate::{
    Result,
    contract::{
        Axis, Chart, Colour, Exhibit, HeatMap, Layer, Mark, Ramp, Scope, Strip, Tracks, ViewInfo, field, nested,
    },
    methods::influence::{
        consistency::InfluenceCounts,
        design::Model,
        outcome::{Outcome, RankedNodes},
    },
    numeric::rank::median,
    settings,
    study::Table,
};

pub const MAP: ViewInfo =
    ViewInfo { id: "influence-map", tab: "Cohort", title: "Genes by patients", applies: has_several };
pub const CONSISTENCY: ViewInfo = ViewInfo { id: "consistency", title: "Consistent genes", ..MAP };
pub const ORDERS: ViewInfo = ViewInfo {
    id: "influence-orders",
    title: "First against second order",
    applies: |scope| {
        has_several(scope) && scope.findings.detail::<Outcome>().is_ok_and(|outcome| outcome.model == Model::Ego)
    },
    ..MAP
};

const LABELLED_GENES: usize = 8;

fn has_several(scope: &Scope) -> bool {
    applies(scope) && scope.findings.table("patients").is_some_and(|patients| patients.row_count() > 1)
}

settings! {
    pub struct MapSettings {
        /// How many of the most frequent influences to show.
        influence_rows: usize = field::count("Rows", 1..=200).default(30),
        tracks: Tracks = nested(),
    }
}

pub fn show_map(MapSettings { influence_rows, tracks }: MapSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let outcome = scope.findings.detail::<Outcome>()?;
    let (patients, names) = (&outcome.contrast.patients, &outcome.contrast.cohort_names);
    let influences: Vec<BTreeMap<usize, f32>> =
        (0..patients.len()).map(|patient| by_group(&outcome, patient)).collect();
    let mut counts = BTreeMap::<usize, usize>::new();
    influences.iter().flat_map(BTreeMap::keys).for_each(|&column| *counts.entry(column).or_default() += 1);
    let mut rows: Vec<usize> = counts.keys().copied().collect();
    rows.sort_by_key(|column| std::cmp::Reverse(counts[column]));
    rows.truncate(influence_rows);
    if rows.is_empty() {
        return Ok(vec![Exhibit::Note("No gene has influence in any patient.".into())]);
    }
    let mut order: Vec<usize> = (0..patients.len()).collect();
    order.sort_by_key(|&patient| (patients[patient].cohort, influences[patient].len()));
    let cell = |(row, at): (usize, usize)| influences[order[at]].get(&rows[row]).copied().unwrap_or(0.0);
    let values = Array2::from_shape_fn((rows.len(), order.len()), cell);
    let sizes: Vec<f32> = values.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
    let strip = Strip {
        name: "Cohort".into(),
        levels: names.iter().cloned().zip((2..).map(Colour::series)).collect(),
        columns: order.iter().map(|&patient| Some(patients[patient].cohort)).collect(),
    };
    let label = |&column: &usize| {
        format!(
            "{}  {}%",
            column_label(&outcome, column, scope),
            (100 * counts[&column] + order.len() / 2) / order.len()
        )
    };
    let map = HeatMap {
        rows: rows.iter().map(label).collect(),
        columns: Vec::new(),
        columns_label: format!("{} patients, by rising number of genes of influence", order.len()),
        values,
        values_label: "Influence".into(),
        ramp: Ramp::Diverging(median(&sizes)),
        strips: if names.len() > 1 { vec![strip] } else { Vec::new() },
    };
    let samples: Vec<usize> = order.iter().map(|&patient| patients[patient].sample).collect();
    let map = map.of_samples(&scope.study, &samples, &tracks);
    let caption = "A row is a gene's influence on its first or second neighbours, with the share of patients who show it. \
                   Red raises the neighbours, blue lowers them, and white is little or none. \"+2\" adds two twins: genes \
                   that the network cannot tell apart.";
    Ok(vec![Exhibit::figure("influence-map", "Genes of influence in each patient", caption, map).of_patients()])
}

pub fn show_consistency((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let outcome = scope.findings.detail::<Outcome>()?;
    let consistent: BTreeSet<usize> = outcome.consistent().into_iter().flatten().collect();
    let mut seen = BTreeSet::new();
    let mut nodes = outcome.ranked().nodes;
    nodes.retain(|node| consistent.contains(node) && seen.insert(outcome.groups[*node]));
    let genes = nodes.iter().map(|&node| outcome.genes[node]);
    let mut table =
        Table::new("consistent", "Genes with influence in over half of a cohort").genes("gene", "Gene symbol", genes);
    for (cohort, name) in outcome.contrast.cohort_names.iter().enumerate() {
        let tally = outcome.tally(cohort);
        let shares = nodes.iter().map(|&node| tally.share(node).max(tally.share(outcome.genes.len() + node)));
        table = table.numbers(&format!("share in {name}"), "Share of patients with the gene's commoner order", shares);
    }
    let mut exhibits = vec![if nodes.is_empty() {
        Exhibit::Note("No gene has influence in over half of a cohort's patients.".into())
    } else {
        Exhibit::Table(outcome.add_surroundings(table, &nodes, &outcome.changes, &scope.study).selects("gene"))
    }];
    let mut add = |name: &str, note: &str| {
        let shown = scope.findings.table(name).map(|table| [Exhibit::Table(table.clone()), Exhibit::Note(note.into())]);
        exhibits.extend(shown.into_iter().flatten());
    };
    add(
        "overlap",
        "Each rival lists as many genes as were consistent. Degree agrees with itself without looking at any patient, \
         so overlap shows that a list is stable and not that it is right.",
    );
    add(
        "control",
        "Shuffling gene labels, in the same way for all patients, keeps what patients share and destroys its tie to \
         the network. Real labels should explain more than shuffled ones, or give more consistent genes.",
    );
    Ok(exhibits)
}

pub fn show_orders((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let outcome = scope.findings.detail::<Outcome>()?;
    let (count, RankedNodes { mut nodes, shares, .. }) = (outcome.genes.len(), outcome.ranked());
    nodes.truncate(shares.partition_point(|&share| share > 0.0));
    nodes.retain(|&node| outcome.groups[node] == node);
    let tally = InfluenceCounts::new(&outcome.fits, count);
    let point = |&node: &usize| (tally.mean(node), tally.mean(count + node));
    let mut kinds = [0; 3];
    for fit in &outcome.fits {
        for node in outcome.as_groups(fit.nodes(count)) {
            let [first, second] = fit.orders(node, count).map(|influence| influence != 0.0);
            kinds[usize::from(second) + usize::from(first && second)] += 1;
        }
    }
    if nodes.is_empty() {
        return Ok(Vec::new());
    }
    let (top, rest) = nodes.split_at(nodes.len().min(LABELLED_GENES));
    let frequent = |mark| {
        Layer::new(mark, Colour::CONTRAST, top.iter().map(point))
            .labelled(top.iter().map(|&node| group_label(&outcome, node, scope)))
    };
    let [first, second, both] =
        kinds.map(|kind| format!("{:.1}", 100.0 * f64::from(kind) / f64::from(kinds.iter().sum::<i32>())));
    let chart = Chart::new(Axis::new("Influence on first neighbours"), Axis::new("Influence on second neighbours"))
        .layer(
            Layer::new(Mark::Points, Colour::MUTED, rest.iter().map(point))
                .labelled(rest.iter().map(|&node| outcome.name(node, &scope.study))),
        )
        .layer(frequent(Mark::Points).named("Most frequent genes"))
        .layer(Layer { colour: Colour::INK, ..frequent(Mark::Labels) })
        .note(format!(
            "Within a patient, {first}% of genes act at first order only, {second}% at second only and {both}% at both"
        ));
    let caption = "A point for each gene: its mean influence of each order, over the patients who show that order. Genes \
                   on an axis only ever act at one distance.";
    Ok(vec![Exhibit::figure("influence-orders", "First- against second-order influence", caption, chart)])
}
