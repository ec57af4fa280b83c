//! A gene's first and second neighbours, coloured by their change.

use super::applies;
use crate::{
    Result,
    contract::{Colour, Edge, Exhibit, Fact, Graph, Key, Layout, Node, Ramp, Scope, Shape, ViewInfo, field},
    fail,
    methods::influence::{
        outcome::{Outcome, mean_over, most_changed},
        tables::of_sample,
    },
    numeric::rank::{quantile, sorted},
    settings,
    study::{Study, Table, rounded},
};

pub const INFO: ViewInfo = ViewInfo { id: "neighbourhood", tab: "Gene", title: "Neighbourhood", applies };

settings! {
    pub struct Settings {
        /// The gene whose neighbours are shown.
        gene: usize = field::gene("Gene"),
        /// Whose changes colour the genes.
        changes_of: bool = field::choice("Changes of", &[("all", "All patients, averaged", false), ("patient", "One patient", true)]),
        /// The patient to show, by the id of the case sample.
        sample: usize = super::patient().shown_if(|form| form.value("changes-of").eq_ignore_ascii_case("patient")),
        /// How many first neighbours to draw at most, the most changed first; and twice as many second neighbours.
        neighbours_drawn: usize = field::count("Neighbours drawn", 1..=100).default(16),
    }
}

/// Colours genes by their change, on one scale for the whole network.
pub struct ChangeColours<'a> {
    changes: &'a [f32],
    limit: f64,
}

impl<'a> ChangeColours<'a> {
    pub fn new(changes: &'a [f32]) -> Self {
        let sizes: Vec<f32> = changes.iter().map(|change| change.abs()).filter(|&size| size > 0.0).collect();
        Self { changes, limit: quantile(&sorted(&sizes), 0.98).max(1e-6) }
    }

    pub fn node(&self, node: usize, name: &str) -> Node {
        let change = f64::from(self.changes[node]);
        Node {
            detail: format!("change {}", rounded(change)),
            ..Node::new(name, Ramp::Diverging(self.limit).colour(change))
        }
    }

    pub fn legend(&self) -> Vec<Key> {
        let limit = rounded(self.limit);
        vec![
            Key::Node(format!("Down by {limit} or more"), Colour::MAIN, Shape::Circle),
            Key::Node("Unchanged".into(), Colour::PAPER, Shape::Circle),
            Key::Node(format!("Up by {limit} or more"), Colour::CONTRAST, Shape::Circle),
        ]
    }
}

pub fn show(settings: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, outcome) = (&scope.study, scope.findings.detail::<Outcome>()?);
    let name = &study.genes[settings.gene];
    let Ok(node) = outcome.genes.binary_search(&settings.gene) else {
        fail!("{name} has no score: the network does not connect it to two other measured genes. Choose another gene.");
    };
    let own_changes = settings.changes_of.then(|| super::changes(&outcome, settings.sample, scope));
    let changes = own_changes.as_ref().unwrap_or(&outcome.changes);
    let rings = [outcome.topology.neighbours(node), &outcome.topology.second_neighbours(node)];

    let graph = graph(&outcome, node, rings, changes, settings.neighbours_drawn, study);
    let [near, far] = [1, 2].map(|level| graph.nodes.iter().filter(|drawn| drawn.level == level).count());
    let caption = format!(
        "Inner ring: {near} of {} first neighbours. Outer ring: {far} of {} second neighbours, each with one of its \
         paths to {name}. Where some are left out, the most changed are drawn; the table has the means of all.",
        rings[0].len(),
        rings[1].len()
    );
    let mut table = Table::new("neighbourhood-change", format!("Change around {name}")).text(
        "distance",
        "Steps from the gene",
        ["The gene itself", "First neighbours", "Second neighbours"],
    );
    let levels = [&[node as u32][..], rings[0], rings[1]];
    table = table.counts("genes", "How many there are", levels.map(<[u32]>::len)).numbers(
        "mean_change",
        "Their mean change",
        levels.map(|level| mean_over(level, changes)),
    );
    let mut figure = Exhibit::figure("neighbourhood", format!("Neighbours of {name}"), caption, graph);
    if settings.changes_of || outcome.fits.len() == 1 {
        (table, figure) = (of_sample(table, outcome.contrast.patients[settings.sample].sample), figure.of_patients());
    }
    let twins = outcome.twin_names(&[node], study).into_iter().filter(|twins| !twins.is_empty());
    let twins = twins.map(|twins| {
        Exhibit::Caution(format!("The network cannot tell {name} from {twins}. They share their influence."))
    });
    Ok([Exhibit::Facts(facts(scope, name))].into_iter().chain(twins).chain([figure, Exhibit::Table(table)]).collect())
}

fn facts(scope: &Scope, name: &str) -> Vec<Fact> {
    let genes = &scope.findings.tables[0];
    let Some(row) = genes.find_row(name, &scope.study) else { return Vec::new() };
    let shown = genes
        .columns
        .iter()
        .filter(|column| ["rank", "score", "mean_first", "mean_second"].contains(&column.name.as_str()));
    shown
        .map(|column| Fact::new(column.name.replace('_', " "), column.cells.display(row, &scope.study), &column.help))
        .collect()
}

/// A tree in two rings, which stays readable around a hub.
fn graph(outcome: &Outcome, centre: usize, rings: [&[u32]; 2], changes: &[f32], most: usize, study: &Study) -> Graph {
    let mut near = most_changed(rings[0], changes);
    near.truncate(most);
    // Giving each parent few children, and about as many as the others, keeps edges from crossing the figure.
    let quota = (2 * most).div_ceil(near.len().max(1));
    let mut children = vec![Vec::new(); near.len()];
    for far in most_changed(rings[1], changes) {
        let parents =
            (0..near.len()).filter(|&at| children[at].len() < quota && outcome.topology.are_linked(near[at], far));
        if let Some(parent) = parents.min_by_key(|&at| children[at].len()) {
            children[parent].push(far);
        }
    }
    let palette = ChangeColours::new(changes);
    let node = |node: usize, level, radius| Node { level, radius, ..palette.node(node, outcome.name(node, study)) };
    let mut graph =
        Graph { layout: Layout::Rings, selects: Some("gene".into()), legend: palette.legend(), ..Graph::default() };
    graph.nodes.push(Node { shape: Shape::Diamond, ..node(centre, 0, 14.0) });
    graph.nodes.extend(near.iter().map(|&one| node(one, 1, 9.0)));
    for (parent, children) in (1..).zip(children) {
        graph.edges.push(Edge { width: 1.4, ..Edge::new(0, parent, "interacts") });
        for child in children {
            graph.edges.push(Edge { width: 0.6, ..Edge::new(parent, graph.nodes.len(), "interacts") });
            graph.nodes.push(node(child, 2, 6.0));
        }
    }
    graph
}
