//! One factor: its genes across the samples, and its score in each clinical group.

use ndarray::Array2;

use super::{Factors, has_factors, state_key};
use crate::{
    Result,
    contract::{
        Axis, Chart, Colour, Exhibit, Fact, Graph, HeatMap, Layer, Mark, Ramp, Scope, Strip, Tracks, ViewInfo, field,
        nested,
    },
    numeric::{
        rank::{ascending, median},
        vector::{Moments, row},
    },
    settings,
    study::{Attribute, Module, Table, rounded},
};

pub const INFO: ViewInfo =
    ViewInfo { id: "corex-factor", tab: "Module", title: "The factor's genes", applies: has_factors };
pub const GROUPS: ViewInfo = ViewInfo {
    id: "corex-groups",
    tab: "Module",
    title: "The factor's score by group",
    applies: |scope| has_factors(scope) && default_column(scope).is_some(),
};

const HEAT_MAP_GENES: usize = 20;
const NETWORK_GENES: usize = 60;
const MOST_GROUPS: usize = 6;

settings! {
    pub struct Settings {
        /// The factor to show.
        module: usize = Factors::field(),
        /// Each pair of this many of its top genes gets a plot.
        paired_genes: usize = field::count("Genes plotted in pairs", 2..=6).default(3).advanced(),
        tracks: Tracks = nested(),
    }
}

pub fn show(Settings { module: node, paired_genes, tracks }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let factors = Factors::of(scope)?;
    let module = &factors.modules[node];
    let sizes = [0, 1, 2].map(|state| factors.samples_in(node, state).to_string());
    let mut exhibits = vec![Exhibit::Facts(vec![
        Fact::new(
            "Total correlation",
            rounded(factors.detail.tcs[node][0]),
            "The dependence that it explains, in nats",
        ),
        Fact::new(
            "Genes",
            module.genes.len(),
            "Those above a weight of 0.002, at most 400 for each first-layer factor",
        ),
        Fact::new("Low / middle / high", sizes.join(" / "), "Samples in each state"),
    ])];
    let measured: Vec<usize> =
        module.genes.iter().filter_map(|gene| scope.study.gene(gene)).take(HEAT_MAP_GENES).collect();
    if measured.is_empty() {
        exhibits.push(Exhibit::Note(format!("No gene of this study has weight in {}.", module.name)));
        return Ok(exhibits);
    }
    if factors.scores.samples.len() > 2 {
        exhibits.push(heat_map(&factors, node, &measured, &tracks, scope));
        let top = &measured[..measured.len().min(paired_genes)];
        let pairs = (1..top.len()).flat_map(|second| (0..second).map(move |first| [top[first], top[second]]));
        exhibits.extend(pairs.zip(1..).map(|(genes, number)| pair_plot(&factors, node, genes, number, scope)));
    }
    exhibits.extend([network(module), Exhibit::Table(gene_table(module))]);
    Ok(exhibits)
}

fn heat_map(factors: &Factors, node: usize, genes: &[usize], tracks: &Tracks, scope: &Scope) -> Exhibit {
    let order = ascending(row(&factors.scores.values, node));
    let samples: Vec<usize> = order.iter().map(|&at| factors.scores.samples[at]).collect();
    let values = scope.findings.expression(&scope.study, genes, &samples);
    let rows: Vec<&[f32]> = (0..genes.len()).map(|gene| row(&values, gene)).collect();
    let moments: Vec<Moments> = rows.iter().map(|values| Moments::of(values)).collect();
    let standard =
        |(gene, at): (usize, usize)| ((f64::from(rows[gene][at]) - moments[gene].mean) / moments[gene].sd) as f32;
    let states = order.iter().map(|&at| Some(factors.states(node)[at].into())).collect();
    let map = HeatMap {
        rows: scope.study.gene_names(genes),
        columns: Vec::new(),
        columns_label: format!("{} samples, by rising score", samples.len()),
        values: Array2::from_shape_fn((genes.len(), samples.len()), standard),
        values_label: "Standard deviations from the mean".into(),
        ramp: Ramp::Diverging(2.0),
        strips: vec![Strip { name: "State".into(), levels: state_key().collect(), columns: states }],
    }
    .of_samples(&scope.study, &samples, tracks);
    let caption = "The weightiest genes. The score is the log odds of the high state against the low.";
    Exhibit::figure("factor-heat-map", factors.title(node, 80), caption, map).of_patients()
}

fn pair_plot(factors: &Factors, node: usize, genes: [usize; 2], number: usize, scope: &Scope) -> Exhibit {
    let values = scope.findings.expression(&scope.study, &genes, &factors.scores.samples);
    let [x, y] = [0, 1].map(|gene| row(&values, gene));
    let [x_name, y_name] = genes.map(|gene| &scope.study.genes[gene]);
    let mut chart =
        Chart::new(Axis::new(format!("{x_name}, log expression")), Axis::new(format!("{y_name}, log expression")));
    for (state, (name, colour)) in (0..).zip(state_key()) {
        let in_state = (0..x.len()).filter(|&at| factors.states(node)[at] == state && !(x[at] + y[at]).is_nan());
        let layer = Layer::new(Mark::Points, colour, in_state.map(|at| (x[at].into(), y[at].into()))).named(name);
        if !layer.points.is_empty() {
            chart.layers.push(layer);
        }
    }
    let caption = format!(
        "Samples by their state of {}, which explains some or all of the correlation.",
        factors.modules[node].name
    );
    Exhibit::figure(&format!("factor-pair-{number}"), format!("{y_name} against {x_name}"), caption, chart)
        .of_patients()
}

fn network(module: &Module) -> Exhibit {
    let graph = Graph::of_module(module, NETWORK_GENES);
    let caption = format!(
        "The top {} genes, sized by weight. Lines are known interactions, which CorEx did not see.",
        graph.nodes.len()
    );
    Exhibit::figure("factor-network", format!("Interactions within {}", module.name), caption, graph)
}

fn gene_table(module: &Module) -> Table {
    Table::new("factor-genes", format!("Genes of {}", module.name))
        .text("gene", "Gene symbol", &module.genes)
        .numbers("weight", "Alpha times mutual information", module.weights.iter().copied())
        .selects("gene")
}

settings! {
    pub struct GroupSettings {
        /// The factor to show.
        module: usize = Factors::field(),
        /// The clinical column whose groups are compared.
        score_by: Attribute = field::column("Score by", Attribute::is_category).default_from(|form| default_column(form.scope)),
    }
}

/// A column that tells normal samples from the others, or else the first that splits the samples.
fn default_column(scope: &Scope) -> Option<String> {
    let (study, samples) = (&scope.study, &scope.findings.scores.first()?.samples);
    let columns = study.clinical.select(samples).attributes;
    let splitting = || columns.iter().filter(|column| column.is_category() && column.levels().len() > 1);
    let is_normal =
        |column: &Attribute, level: &str| column.samples_with(level).iter().all(|&at| study.is_normal[samples[at]]);
    let tells_normal = |column: &&Attribute| column.levels().iter().any(|&(level, _)| is_normal(column, level));
    let is_worded = |column: &&Attribute| column.numbers().is_none();
    let best = splitting().find(tells_normal).or_else(|| splitting().find(is_worded)).or_else(|| splitting().next());
    best.map(|column| column.name.clone())
}

pub fn show_groups(GroupSettings { module: node, score_by }: GroupSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let factors = Factors::of(scope)?;
    let (name, scores) = (&factors.modules[node].name, row(&factors.scores.values, node));
    let (low, high) =
        scores.iter().fold((f64::MAX, f64::MIN), |(low, high), &score| (low.min(score.into()), high.max(score.into())));
    let values = factors.scores.samples.iter().map(|&sample| score_by.values[sample].clone()).collect();
    let column = Attribute { values, ..score_by };
    let mut chart = Chart::new(Axis::new(format!("Score of {name}")), Axis::new("Share of the group"));
    for (at, (level, count)) in column.levels().into_iter().take(MOST_GROUPS).enumerate() {
        let of_level: Vec<f64> = column.samples_with(level).into_iter().map(|at| scores[at].into()).collect();
        let histogram = Layer::histogram(Colour::series(at), &of_level, (low, high.max(low + 1e-3)), 24);
        chart = chart.layer(histogram.named(format!("{level} ({count}, median {})", rounded(median(&of_level)))));
    }
    let caption = format!("Up to {MOST_GROUPS} groups, the largest first. CorEx did not see them.");
    // The median of a small group is one patient's score.
    Ok(vec![Exhibit::figure("factor-by-group", format!("{name} by {}", column.name), caption, chart).of_patients()])
}
