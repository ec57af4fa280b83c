//! A regulator's targets, and a gene's own regulators.

use ndarray::Axis;

use super::applies;
use crate::{
    Result,
    contract::{
        Arrow, Colour, Edge, Exhibit, Fact, Graph, HeatMap, Key, Layout, Node, Ramp, Scope, Shape, Strip, Tracks,
        ViewInfo, field, nested,
    },
    fail,
    methods::sparrow::{
        cohort::stacked,
        detail::{Detail, Placed},
    },
    numeric::{rank::ascending, vector::row},
    settings,
    stats::{
        basic::pick,
        cluster::{Dendrogram, Distance},
        survival::Split,
        tails::LEVEL,
    },
    study::{GeneSets, Pick, Study, Table, rounded},
    validate::enrichment::{SetIndex, evidence_bars},
};

pub const TARGETS: ViewInfo = ViewInfo { id: "targets", tab: "Targets", title: "A regulator's targets", applies };
pub const ENRICHMENT: ViewInfo =
    ViewInfo { id: "target-enrichment", tab: "Targets", title: "What the targets have in common", applies };
pub const REGULATORS: ViewInfo =
    ViewInfo { id: "own-regulators", tab: "Gene", title: "A gene's own regulators", applies };

/// Clustering takes time and memory in the square of this; more samples go by the regulator's expression.
const MOST_CLUSTERED: usize = 1200;
const SETS_LISTED: usize = 50;
const SEED_WARNING: &str = "Correlated regulators can stand in for each other, so single edges change with the seed.";

settings! {
    pub struct TargetSettings {
        /// The regulator whose targets are shown.
        gene: usize = field::gene("Gene"),
        /// How many of its strongest targets to draw.
        targets_drawn: usize = field::count("Targets drawn", 1..=200).default(30),
        /// The order of the heat map's samples.
        sample_order: bool = field::choice("Samples", &[("clustered", "Clustered", true), ("regulator", "By the regulator", false)]),
        tracks: Tracks = nested(),
    }
}

/// The gene's edges to its targets, or in words why it has none.
fn targets_of(gene: usize, detail: &Detail, study: &Study) -> Result<Vec<Placed>, Exhibit> {
    let name = &study.genes[gene];
    let Ok(regulator) = detail.regulators.binary_search(&gene) else {
        return Err(Exhibit::Note(format!(
            "{name} was not a candidate regulator. The tab \"Gene\" shows what explains it."
        )));
    };
    let edges = detail.edges(|_, edge| edge.regulator == regulator);
    if edges.is_empty() { Err(Exhibit::Note(format!("{name} has no significant target."))) } else { Ok(edges) }
}

pub fn show_targets(
    TargetSettings { gene, targets_drawn, sample_order, tracks }: TargetSettings,
    scope: &Scope,
) -> Result<Vec<Exhibit>> {
    let (detail, study) = (scope.findings.detail::<Detail>()?, &scope.study);
    let edges = match targets_of(gene, &detail, study) {
        Ok(edges) => edges,
        Err(note) => return Ok(vec![note]),
    };
    let (name, drawn) = (&study.genes[gene], &edges[..edges.len().min(targets_drawn)]);
    let rising = edges.iter().filter(|placed| placed.edge.z > 0.0).count();
    let rank = scope.findings.rankings[0].genes.iter().position(|ranked| ranked == name).map_or(0, |at| at + 1);
    let facts = vec![
        Fact::new("Rank", rank, format!("Of {} regulators", detail.regulators.len())),
        Fact::new("Targets", edges.len(), "Its score"),
        Fact::new("Rise with it", rising, "Targets with a positive coefficient"),
        Fact::new("Fall with it", edges.len() - rising, "Targets with a negative coefficient"),
    ];
    let genes: Vec<usize> = drawn.iter().map(|placed| detail.targets[placed.target]).collect();
    let shown = format!("The {} strongest of {} targets", drawn.len(), edges.len());
    let network = format!("{shown}; wider edges are larger coefficients. {SEED_WARNING}");
    let heat = format!("{shown}, clustered, under {name} itself. Each gene is standardised.");
    let table = Table::new("targets", format!("All targets of {name}"));
    Ok(vec![
        Exhibit::Facts(facts),
        Exhibit::figure(
            "target-network",
            format!("Targets of {name}"),
            network,
            star(gene, &genes, drawn, true, &detail, study),
        ),
        Exhibit::figure(
            "target-heat-map",
            format!("{name} and its targets"),
            heat,
            heat_map(gene, &genes, sample_order, &tracks, &detail, scope),
        )
        .of_patients(),
        Exhibit::Table(detail.edge_table(table, &edges, [false, true]).selects("gene")),
    ])
}

/// A gene in the middle with its partners around it.
fn star(
    centre: usize,
    partners: &[usize],
    edges: &[Placed],
    is_outward: bool,
    detail: &Detail,
    study: &Study,
) -> Graph {
    let look = |is_positive| {
        if is_positive {
            (Colour::CONTRAST, Arrow::Triangle, "positive")
        } else {
            (Colour::MAIN, Arrow::Tee, "negative")
        }
    };
    let key = |name: &str, (colour, arrow, _)| Key::Edge { name: name.into(), colour, is_dashed: false, arrow };
    let mut graph = Graph {
        nodes: vec![Node { radius: 13.0, shape: Shape::Diamond, ..Node::new(&study.genes[centre], Colour::FOCUS) }],
        legend: vec![key("Positive", look(true)), key("Negative", look(false))],
        layout: Layout::Rings,
        selects: Some("gene".into()),
        ..Graph::default()
    };
    let largest = edges.iter().fold(0.0, |largest, placed| placed.edge.coefficient.abs().max(largest));
    let mut partners: Vec<_> = partners.iter().zip(edges).collect();
    partners.sort_by_key(|(_, placed)| placed.edge.z < 0.0);
    if edges.iter().any(|placed| detail.is_between_neighbours(placed)) {
        let name = "Neighbours on a chromosome".into();
        graph.legend.push(Key::Edge { name, colour: Colour::MUTED, is_dashed: true, arrow: Arrow::None });
    }
    for (&gene, placed @ Placed { edge, .. }) in partners {
        let is_dashed = detail.is_between_neighbours(placed);
        let ((colour, arrow, kind), at) = (look(edge.z > 0.0), graph.nodes.len());
        let (source, target) = if is_outward { (0, at) } else { (at, 0) };
        let width = 0.8 + 3.2 * edge.coefficient.abs() / largest;
        graph.edges.push(Edge {
            colour,
            arrow,
            width,
            is_dashed,
            weight: Some(edge.coefficient),
            ..Edge::new(source, target, kind)
        });
        let detail = format!("coefficient {}, Z {}", rounded(edge.coefficient), rounded(edge.z));
        graph.nodes.push(Node { level: 1, detail, ..Node::new(&study.genes[gene], colour) });
    }
    graph
}

fn heat_map(
    regulator: usize,
    targets: &[usize],
    is_clustered: bool,
    tracks: &Tracks,
    detail: &Detail,
    scope: &Scope,
) -> HeatMap {
    let study = &scope.study;
    let order =
        Dendrogram::of_rows(stacked(scope, targets, &detail.cohorts).view(), Distance::Correlation).leaf_order();
    let genes = [vec![regulator], pick(targets, &order)].concat();
    let values = stacked(scope, &genes, &detail.cohorts);
    let of_regulator: Vec<f64> = row(&values, 0).iter().map(|&value| value.into()).collect();
    let (columns, how) = if is_clustered && of_regulator.len() <= MOST_CLUSTERED && genes.len() > 2 {
        (Dendrogram::of_rows(values.t(), Distance::Correlation).leaf_order(), "clustered".into())
    } else {
        (ascending(&of_regulator), format!("by rising {}", study.genes[regulator]))
    };
    let (arms, mut thirds) = (Split::Thirds.arms(&of_regulator), vec![None; of_regulator.len()]);
    arms.iter().enumerate().for_each(|(at, arm)| arm.patients.iter().for_each(|&sample| thirds[sample] = Some(at)));
    let colour = |name: &str| match name {
        "Low" => Colour::THIRD,
        "High" => Colour::FOURTH,
        _ => Colour::FAINT,
    };
    let levels = arms.iter().map(|arm| (arm.name.clone(), colour(&arm.name))).collect();
    HeatMap {
        rows: study.gene_names(&genes),
        columns: Vec::new(),
        columns_label: format!("{} samples, {how}", of_regulator.len()),
        values: values.select(Axis(1), &columns),
        values_label: "Expression (SD)".into(),
        ramp: Ramp::Diverging(2.5),
        strips: vec![Strip { name: "Regulator".into(), levels, columns: pick(&thirds, &columns) }],
    }
    .of_samples(study, &pick(&detail.cohorts.concat(), &columns), tracks)
}

settings! {
    pub struct EnrichmentSettings {
        /// The regulator whose targets are tested.
        gene: usize = field::gene("Gene"),
        /// A bundled collection, or your own GMT file.
        gene_sets: Pick<GeneSets> = field::resource("Gene sets", "hallmark"),
    }
}

pub fn show_enrichment(
    EnrichmentSettings { gene, gene_sets }: EnrichmentSettings,
    scope: &Scope,
) -> Result<Vec<Exhibit>> {
    let (detail, study) = (scope.findings.detail::<Detail>()?, &scope.study);
    let Ok(edges) = targets_of(gene, &detail, study) else {
        return Ok(vec![Exhibit::Note("There are no targets to test.".into())]);
    };
    let (sets, universe) = (gene_sets.load()?, study.gene_names(&detail.targets));
    let index = SetIndex::new(&sets, &universe);
    let members = index.universe.positions(edges.iter().map(|placed| &universe[placed.target]));
    let rows = index.test(&members);
    let called = rows.iter().filter(|row| row.q.is_below(LEVEL)).count();
    let (name, title) = (&study.genes[gene], gene_sets.title());
    if rows.is_empty() {
        return Ok(vec![Exhibit::Note(format!("No set of {title} holds a target of {name}."))]);
    }
    let bars = evidence_bars(rows.iter().map(|row| (index.name(row.set), row.q)))
        .note(format!("{title}: {called} sets are enriched at q < 0.05 in the {} targets", edges.len()));
    let caption = format!("Fisher's exact test, against the {} genes that could have been targets.", universe.len());
    Ok(vec![
        Exhibit::figure("target-enrichment", format!("Gene sets among the targets of {name}"), caption, bars),
        Exhibit::Table(index.table(
            "target-sets",
            "Gene sets",
            &members,
            &rows[..rows.len().min(called.max(SETS_LISTED))],
        )),
    ])
}

settings! {
    pub struct RegulatorSettings {
        /// Any gene of the study.
        gene: usize = field::gene("Gene"),
    }
}

pub fn show_regulators(RegulatorSettings { gene }: RegulatorSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (detail, study) = (scope.findings.detail::<Detail>()?, &scope.study);
    let name = &study.genes[gene];
    let Ok(target) = detail.targets.binary_search(&gene) else {
        fail!(
            "{name} was not explained: it is constant, too often missing, a copy, or outside the sample of target genes."
        );
    };
    let (found, edges) = (&detail.wiring.targets[target], detail.edges(|place, _| place == target));
    if let Some(original) = found.copy_of {
        let original = &study.genes[detail.regulators[original]];
        return Ok(vec![Exhibit::Caution(format!(
            "{name} is reproduced exactly by {original}, so nothing can be tested."
        ))]);
    }
    let facts = Exhibit::Facts(vec![
        Fact::new("Regulators", edges.len(), "Those with a significant edge to it"),
        Fact::new(
            "Variance explained",
            format!("{:.0}%", 100.0 * (1.0 - found.noise).max(0.0)),
            "By all regulators, in these samples",
        ),
    ]);
    if edges.is_empty() {
        return Ok(vec![facts, Exhibit::Note(format!("No regulator has a significant edge to {name}."))]);
    }
    let regulators: Vec<usize> = edges.iter().map(|placed| detail.regulators[placed.edge.regulator]).collect();
    let caption = format!("Wider edges are larger coefficients. {SEED_WARNING}");
    let table = Table::new("own-regulators", format!("All regulators of {name}"));
    Ok(vec![
        facts,
        Exhibit::figure(
            "regulator-network",
            format!("Regulators of {name}"),
            caption,
            star(gene, &regulators, &edges, false, &detail, study),
        ),
        Exhibit::Table(detail.edge_table(table, &edges, [true, false]).selects("gene")),
    ])
}
