//! The top genes and the interactions among them, drawn as in the paper.

use std::collections::BTreeSet;

use super::{Focus, GAIN, LOSS, is_idea};
use crate::{
    Result,
    contract::{Arrow, Colour, Edge, Exhibit, Graph, Key, Node, Scope, Shape, ViewInfo, field, nested},
    methods::idea::{
        outcome::{MODULE_SIZE, Outcome, Phenotype},
        score::{Call, Level},
        tables::edges_among,
    },
    settings,
    stats::tails::LnP,
    study::{interactome::Kind, rounded},
};

pub const INFO: ViewInfo =
    ViewInfo { id: "idea-module", tab: "Module", title: "The top genes' module", applies: is_idea };

const PROTEIN: Colour = Colour::FOCUS.towards(Colour::FAINT, 0.55);
/// The paper's red and green, changed to a pair that colour-blind readers can tell apart.
const UP: Colour = Colour::CONTRAST;
const DOWN: Colour = Colour::SOFT;

settings! {
    pub struct Settings {
        focus: Focus = nested(),
        /// How many of the top genes to draw.
        module_size: usize = field::count("Genes drawn", 2..=100).default(MODULE_SIZE),
        /// Genes are coloured as up or down below this p-value of differential expression.
        colour_p: f64 = field::number("Colour below p", 0.0..=1.0).default("1e-8").advanced(),
    }
}

pub fn show(Settings { focus, module_size, colour_p }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (outcome, level) = (scope.findings.detail::<Outcome>()?, focus.level);
    let phenotype = &outcome.phenotypes[focus.phenotype];
    if let Some(message) = outcome.without_calls(phenotype, level) {
        return Ok(vec![Exhibit::Caution(message)]);
    }
    let scores = outcome.scores(phenotype, level);
    let genes: Vec<usize> = scores.ranked().into_iter().take(module_size).collect();
    let node = |(rank, &gene): (usize, &usize)| {
        let (t, p) = (phenotype.differential.t[gene], LnP(phenotype.differential.ln_p[gene]));
        let (score, shifted) = (scores.of(gene).total(), if t > 0.0 { UP } else { DOWN });
        Node {
            shape: if outcome.tested.is_factor[gene] { Shape::Circle } else { Shape::Square },
            radius: 6.0 + 5.0 * (score / scores.top()).sqrt(),
            detail: format!("rank {}, score {}; expression t = {}, p = {p}", rank + 1, rounded(score), rounded(t)),
            ..Node::new(&scope.study.genes[gene], if p.is_below(colour_p) { shifted } else { Colour::FAINT })
        }
    };
    let graph = Graph {
        nodes: genes.iter().enumerate().map(node).collect(),
        edges: edges(&outcome, phenotype, level, &genes),
        legend: legend(colour_p),
        selects: Some("gene".into()),
        ..Graph::default()
    };
    let title = format!("The top {} genes in {}, {} level", genes.len(), phenotype.group.name, level.name());
    let caption = "Larger genes score higher. Called edges are wide, and keep the arrowhead of their kind. A modulator \
                   points to the factor whose edges it controls. Called edges to genes outside the picture count too.";
    Ok(vec![Exhibit::figure("module", title, caption, graph)])
}

fn style(kind: Kind) -> (Colour, Arrow) {
    [(PROTEIN, Arrow::None), (Colour::INK, Arrow::Triangle), (Colour::MAIN, Arrow::Circle)][kind as usize]
}

fn edge(kind: Kind, [source, target]: [usize; 2], call: Option<Call>) -> Edge {
    let (colour, arrow) = style(kind);
    let plain = Edge { colour, arrow, ..Edge::new(source, target, kind.code()) };
    let Some(call) = call else { return plain };
    let (colour, kind) = (if call.is_gain { GAIN } else { LOSS }, format!("{}-{}", kind.code(), call.name()));
    Edge { colour, kind, width: 3.0, is_dashed: !call.is_gain, ..plain }
}

fn edges(outcome: &Outcome, phenotype: &Phenotype, level: Level, genes: &[usize]) -> Vec<Edge> {
    let (tested, mut edges) = (&outcome.tested, Vec::new());
    let position = |gene: u32| genes.iter().position(|&listed| listed == gene as usize);
    for (number, _) in edges_among(outcome, genes) {
        let mut interactions: Vec<_> = tested.interactions(number).collect();
        if interactions.is_empty() {
            // The pair is known only from a modulation, whose triple says which of the two genes is the factor.
            let factor = tested.modulations[tested.modulations.partition_point(|triple| triple[0] < number as u32)][2];
            let [a, b] = tested.edges[number];
            interactions.push((Kind::Dna, if a == factor { [a, b] } else { [b, a] }));
        }
        let call = outcome.call(phenotype, number, level);
        let drawn = |(kind, ends): (Kind, [u32; 2])| Some(edge(kind, [position(ends[0])?, position(ends[1])?], call));
        edges.extend(interactions.into_iter().filter_map(drawn));
    }
    let controls = tested.modulations.iter().filter_map(|triple| Some([position(triple[1])?, position(triple[2])?]));
    edges.extend(controls.collect::<BTreeSet<_>>().into_iter().map(|ends| edge(Kind::Modulation, ends, None)));
    edges.sort_by(|a, b| a.width.total_cmp(&b.width));
    edges
}

fn legend(colour_p: f64) -> Vec<Key> {
    let line = |name: &str, (colour, arrow), is_dashed| Key::Edge { name: name.into(), colour, is_dashed, arrow };
    vec![
        Key::Node("Transcription factor".into(), Colour::FAINT, Shape::Circle),
        Key::Node("Other gene".into(), Colour::FAINT, Shape::Square),
        Key::Node(format!("Up (p < {})", rounded(colour_p)), UP, Shape::Square),
        Key::Node("Down".into(), DOWN, Shape::Square),
        line("Protein-protein", style(Kind::Protein), false),
        line("Protein-DNA", style(Kind::Dna), false),
        line("Modulation", style(Kind::Modulation), false),
        line("Gain of correlation", (GAIN, Arrow::None), false),
        line("Loss of correlation", (LOSS, Arrow::None), true),
    ]
}
