//! The factors as a tree, each under its strongest parent.

use super::{Factors, has_factors};
use crate::{
    Result,
    contract::{Colour, Edge, Exhibit, Graph, Key, Layout, Node, Scope, Shape, ViewInfo},
    methods::corex::report::top_genes,
    settings,
    study::rounded,
};

pub const INFO: ViewInfo =
    ViewInfo { id: "corex-hierarchy", tab: "Hierarchy", title: "Hierarchy of factors", applies: has_factors };

const SHAPES: [Shape; 3] = [Shape::Circle, Shape::Square, Shape::Diamond];

settings! {
    pub struct Settings {
        /// The factor whose branch is shown.
        module: usize = Factors::field(),
    }
}

pub fn show(Settings { module }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let factors = Factors::of(scope)?;
    let nodes = &factors.detail.nodes;
    let mut whole = Vec::new();
    let mut roots: Vec<usize> = factors.children(None).collect();
    roots.sort_by_key(|&root| std::cmp::Reverse(nodes[root].layer));
    for (at, &root) in roots.iter().enumerate() {
        let is_alone = factors.children(Some(root)).next().is_none();
        descend(&factors, root, if is_alone { Colour::GREY } else { Colour::series(at) }, &mut whole);
    }
    let caption = "Factors are sized by total correlation and named after their best enriched gene set, or else their \
                   top genes. The chosen one is black, and its branch is shown below.";
    let mut exhibits = vec![Exhibit::figure("hierarchy", INFO.title, caption, tree(&factors, &whole, module))];

    let Some(head) = (if nodes[module].layer > 1 { Some(module) } else { factors.parent(module) }) else {
        exhibits.push(Exhibit::Note(format!("No factor above gives weight to {}.", nodes[module].name)));
        return Ok(exhibits);
    };
    let members: Vec<usize> = std::iter::once(head).chain(factors.children(Some(head))).collect();
    let branch: Vec<(usize, Colour)> = whole.into_iter().filter(|(node, _)| members.contains(node)).collect();
    let title = format!("Branch of {}", factors.title(head, 70));
    let caption = "The factors that it joins. Thicker lines carry more weight.";
    exhibits.push(Exhibit::figure("branch", &title, caption, tree(&factors, &branch, module)));
    let mut table = scope.findings.tables[0].select(&members);
    (table.name, table.title) = ("branch-factors".into(), title);
    exhibits.push(Exhibit::Table(table));
    Ok(exhibits)
}

/// Depth first, so that each ring keeps relatives together.
fn descend(factors: &Factors, node: usize, colour: Colour, visited: &mut Vec<(usize, Colour)>) {
    visited.push((node, colour));
    factors.children(Some(node)).for_each(|child| descend(factors, child, colour, visited));
}

fn tree(factors: &Factors, shown: &[(usize, Colour)], chosen: usize) -> Graph {
    let (nodes, tc) = (&factors.detail.nodes, |node: usize| factors.detail.tcs[node][0]);
    let top = shown.iter().map(|&(node, _)| nodes[node].layer).max().unwrap_or(1);
    let largest_in =
        |layer: usize| (0..nodes.len()).filter(|&at| nodes[at].layer == layer).map(tc).fold(1e-9, f64::max);
    let largest: Vec<f64> = (0..=top).map(largest_in).collect();
    let shape = |layer: usize| SHAPES[(layer - 1) % SHAPES.len()];
    let mut graph = Graph { layout: Layout::Rings, selects: Some("module".into()), ..Graph::default() };
    for (at, &(node, colour)) in shown.iter().enumerate() {
        let (layer, genes) = (nodes[node].layer, top_genes(&factors.modules[node], 6));
        graph.nodes.push(Node {
            label: factors.title(node, 30),
            detail: format!("{}; total correlation {}; {genes}", factors.title(node, 200), rounded(tc(node))),
            shape: shape(layer),
            radius: 3.0 + 6.0 * (tc(node).max(0.0) / largest[layer]).sqrt(),
            level: top - layer,
            ..Node::new(&nodes[node].name, if node == chosen { Colour::INK } else { colour })
        });
        if let Some((parent, weight)) = nodes[node].parent
            && let Some(place) = shown.iter().position(|own| own.0 == parent)
        {
            let (colour, width) = (colour.towards(Colour::WHITE, 0.45), 0.6 + 3.0 * f64::from(weight.min(1.0)));
            graph.edges.push(Edge { colour, width, ..Edge::new(place, at, "explains") });
        }
    }
    let is_shown = |layer: &usize| shown.iter().any(|&(node, _)| nodes[node].layer == *layer);
    graph.legend = (1..=top)
        .filter(is_shown)
        .map(|layer| Key::Node(format!("Layer {layer}"), Colour::GREY, shape(layer)))
        .collect();
    graph
}
