//! The genes that one gene is known to interact with, regulate, or be regulated by.

use super::coexpression::correlations;
use crate::{
    Result,
    contract::{Arrow, Colour, Edge, Exhibit, Graph, Key, Layout, Node, Sampling, Scope, Shape, field, nested},
    numeric::rank::descending,
    settings,
    study::{Network, Pick, Regulons, Table, rounded},
};

/// Of each kind, those that go most closely with the gene are drawn.
const DRAWN_OF_EACH: usize = 8;

settings! {
    pub struct Settings {
        /// A gene's symbol, alias or id.
        gene: usize = field::gene("Gene"),
        /// The network in which its partners are found.
        network: Pick<Network> = field::resource("Network", "string").advanced(),
        /// A table with the columns regulator, target and sign.
        regulons: Pick<Regulons> = field::regulons().advanced(),
        sampling: Sampling = nested(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Regulator,
    Partner,
    Target,
}

impl Relation {
    const ALL: [Self; 3] = [Self::Regulator, Self::Partner, Self::Target];

    fn name(self) -> &'static str {
        match self {
            Self::Regulator => "regulator",
            Self::Partner => "partner",
            Self::Target => "target",
        }
    }
}

struct Neighbour {
    gene: usize,
    relation: Relation,
    /// Of a regulation: above 0 if it activates, below if it represses.
    sign: f64,
}

impl Neighbour {
    fn effect(&self) -> &'static str {
        match self.sign {
            _ if self.relation == Relation::Partner => "interacts",
            0.0 => "regulates",
            ..0.0 => "represses",
            _ => "activates",
        }
    }

    fn arrow(&self) -> Arrow {
        match self.sign {
            _ if self.relation == Relation::Partner => Arrow::None,
            0.0 => Arrow::Circle,
            ..0.0 => Arrow::Tee,
            _ => Arrow::Triangle,
        }
    }
}

/// Those that the study has measured.
fn find(gene: usize, network: &Network, regulons: &Regulons, scope: &Scope) -> Vec<Neighbour> {
    let name = &scope.study.genes[gene];
    let mut neighbours = Vec::new();
    let mut add = |other: &str, relation, sign| {
        let measured = scope.study.gene(other).filter(|&other| other != gene);
        neighbours.extend(measured.map(|gene| Neighbour { gene, relation, sign }));
    };
    for regulon in &regulons.footprints {
        if regulon.name == *name {
            regulon.genes.iter().for_each(|(target, sign)| add(target, Relation::Target, *sign));
        } else if let Some(sign) = regulon.weight(name) {
            add(&regulon.name, Relation::Regulator, sign);
        }
    }
    if let Ok(node) = network.genes.binary_search(name) {
        let node = node as u32;
        for &(first, second) in network.edges.iter().filter(|&&(first, second)| first == node || second == node) {
            let other = if first == node { second } else { first };
            add(&network.genes[other as usize], Relation::Partner, 0.0);
        }
    }
    neighbours
}

pub fn show(Settings { gene, network, regulons, sampling }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let study = &scope.study;
    let name = &study.genes[gene];
    let sources = format!("{} and {}", network.title(), regulons.title());
    let neighbours = find(gene, &*network.load()?, &*regulons.load()?, scope);
    if neighbours.is_empty() {
        return Ok(vec![Exhibit::Note(format!("{name} has no measured neighbour in {sources}."))]);
    }
    let mut design = sampling.design(study, vec![sampling.everyone(study)])?;
    design.leave_out("no value", |sample| study.values[[gene, sample]].is_nan());
    let genes: Vec<usize> = neighbours.iter().map(|neighbour| neighbour.gene).collect();
    let correlations = correlations(study, &design, gene, &genes);
    let order = descending(&correlations.iter().map(|r| r.abs()).collect::<Vec<_>>());

    let mut graph = Graph { layout: Layout::Rings, selects: Some("gene".into()), legend: legend(), ..Graph::default() };
    graph.nodes.push(Node { radius: 10.0, ..Node::new(name, Colour::MUTED) });
    for relation in Relation::ALL {
        for &index in order.iter().filter(|&&index| neighbours[index].relation == relation).take(DRAWN_OF_EACH) {
            add_to(&mut graph, &neighbours[index], &study.genes[genes[index]], correlations[index].into());
        }
    }
    let caption = format!(
        "Up to {DRAWN_OF_EACH} each of its regulators, partners and targets in {sources}: those most correlated with it here."
    );
    let table = Table::new("neighbours-all", format!("Every measured neighbour of {name}"))
        .genes("gene", "Gene symbol", genes)
        .text("relation", &format!("What it is to {name}"), neighbours.iter().map(|other| other.relation.name()))
        .text("effect", "What the regulator does to the target", neighbours.iter().map(Neighbour::effect))
        .numbers("r", "Pearson's correlation in this study, after any adjustment", correlations);
    Ok(vec![
        Exhibit::figure("neighbours", format!("Neighbours of {name}"), caption, graph),
        Exhibit::Table(table.select(&order)),
    ])
}

/// Links a neighbour to the first node.
fn add_to(graph: &mut Graph, neighbour: &Neighbour, name: &str, correlation: f64) {
    let place = graph.nodes.iter().position(|node| node.id == name).unwrap_or(graph.nodes.len());
    if place == graph.nodes.len() {
        let end = if correlation < 0.0 { Colour::MAIN } else { Colour::CONTRAST };
        let node = Node::new(name, Colour::PAPER.towards(end, 0.15 + correlation.abs()));
        graph.nodes.push(Node { level: 1, detail: format!("r = {}", rounded(correlation)), ..node });
    }
    let [source, target] = if neighbour.relation == Relation::Regulator { [place, 0] } else { [0, place] };
    graph.edges.push(Edge { arrow: neighbour.arrow(), ..Edge::new(source, target, neighbour.effect()) });
}

fn legend() -> Vec<Key> {
    let edge = |name: &str, arrow| Key::Edge { name: name.into(), colour: Colour::MUTED, is_dashed: false, arrow };
    vec![
        Key::Node("rises with it".into(), Colour::CONTRAST, Shape::Circle),
        Key::Node("falls as it rises".into(), Colour::MAIN, Shape::Circle),
        edge("activates", Arrow::Triangle),
        edge("represses", Arrow::Tee),
        edge("regulates", Arrow::Circle),
        edge("interacts", Arrow::None),
    ]
}
