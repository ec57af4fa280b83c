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
const MOST_SHOWN: usize = 30;
/// A factor that explains less than this share of what the strongest does is dead.
const DEAD_SHARE: f64 = 0.01;

settings! {
    pub struct Settings {
        /// The factor whose branch is shown.
        module: usize = Factors::field(),
    }
}

pub fn show(Settings { module }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let factors = Factors::of(scope)?;
    let nodes = &factors.detail.nodes;
    let strongest = strongest(&factors, factors.first_layer().collect(), module);
    let mut roots: Vec<usize> = factors.children(None).collect();
    roots.sort_by_key(|&root| std::cmp::Reverse(nodes[root].layer));
    let mut whole = Vec::new();
    roots.iter().for_each(|&root| descend(&factors, root, &strongest, &mut whole));
    let caption = format!(
        "The {} strongest of the {} factors of genes, under the factors that join them. Each is sized by its total \
         correlation and named after its best enriched gene set, or else its top genes. The chosen one is black.",
        strongest.len(),
        factors.first_layer().len()
    );
    let mut exhibits = vec![Exhibit::figure("hierarchy", INFO.title, caption, tree(&factors, &whole, module))];

    let Some(head) = (if nodes[module].layer > 1 { Some(module) } else { factors.parent(module) }) else {
        exhibits.push(Exhibit::Note(format!("No factor above gives weight to {}.", nodes[module].name)));
        return Ok(exhibits);
    };
    let members: Vec<usize> = std::iter::once(head).chain(factors.children(Some(head))).collect();
    let shown = self::strongest(&factors, members[1..].to_vec(), module);
    let branch: Vec<usize> = std::iter::once(head).chain(shown).collect();
    let title = format!("Branch of {}", factors.title(head, 70));
    let caption = "The strongest factors that it joins. Thicker lines carry more weight.";
    exhibits.push(Exhibit::figure("branch", &title, caption, tree(&factors, &branch, module)));
    let mut table = scope.findings.tables[0].select(&members);
    (table.name, table.title) = ("branch-factors".into(), title);
    exhibits.push(Exhibit::Table(table));
    Ok(exhibits)
}

/// Those of the candidates that explain most, strongest first. Dead factors are left out, unless one is the chosen.
fn strongest(factors: &Factors, mut candidates: Vec<usize>, chosen: usize) -> Vec<usize> {
    let tc = |node: usize| factors.detail.tcs[node][0];
    candidates.sort_by(|&a, &b| tc(b).total_cmp(&tc(a)));
    let least = candidates.first().map_or(0.0, |&best| DEAD_SHARE * tc(best));
    let is_shown = |&(rank, node): &(usize, usize)| node == chosen || (rank < MOST_SHOWN && tc(node) > least);
    candidates.into_iter().enumerate().filter(is_shown).map(|(_, node)| node).collect()
}

/// Lists the `wanted` factors below a node with their ancestors, each parent before its children.
fn descend(factors: &Factors, node: usize, wanted: &[usize], visited: &mut Vec<usize>) {
    visited.push(node);
    let count = visited.len();
    factors.children(Some(node)).for_each(|child| descend(factors, child, wanted, visited));
    if visited.len() == count && !wanted.contains(&node) {
        visited.pop();
    }
}

fn tree(factors: &Factors, shown: &[usize], chosen: usize) -> Graph {
    let (nodes, tc) = (&factors.detail.nodes, |node: usize| factors.detail.tcs[node][0]);
    let top = shown.iter().map(|&node| nodes[node].layer).max().unwrap_or(1);
    let largest_in =
        |layer: usize| (0..nodes.len()).filter(|&at| nodes[at].layer == layer).map(tc).fold(1e-9, f64::max);
    let largest: Vec<f64> = (0..=top).map(largest_in).collect();
    let shape = |layer: usize| SHAPES[(layer - 1) % SHAPES.len()];
    // A factor of the second layer gives its colour to those that it joins.
    let families: Vec<usize> = shown.iter().copied().filter(|&node| nodes[node].layer == 2).collect();
    let colour = |node: usize| {
        let family = families.iter().position(|&head| head == node || factors.parent(node) == Some(head));
        family.map_or(Colour::MUTED, Colour::series)
    };
    let mut graph = Graph { layout: Layout::Tree, selects: Some("module".into()), ..Graph::default() };
    for (at, &node) in shown.iter().enumerate() {
        let (layer, genes) = (nodes[node].layer, top_genes(&factors.modules[node], 6));
        let is_leaf = shown.iter().all(|&other| factors.parent(other) != Some(node));
        graph.nodes.push(Node {
            label: if is_leaf { factors.title(node, 90) } else { nodes[node].name.clone() },
            detail: format!("{}; total correlation {}; {genes}", factors.title(node, 200), rounded(tc(node))),
            shape: shape(layer),
            radius: 2.5 + 5.5 * (tc(node).max(0.0) / largest[layer]).sqrt(),
            level: top - layer,
            ..Node::new(&nodes[node].name, if node == chosen { Colour::INK } else { colour(node) })
        });
        if let Some((parent, weight)) = nodes[node].parent
            && let Some(place) = shown.iter().position(|&other| other == parent)
        {
            let (colour, width) = (colour(node).towards(Colour::PAPER, 0.45), 0.6 + 2.0 * f64::from(weight.min(1.0)));
            graph.edges.push(Edge { colour, width, weight: Some(weight.into()), ..Edge::new(place, at, "explains") });
        }
    }
    let is_shown = |layer: &usize| shown.iter().any(|&node| nodes[node].layer == *layer);
    graph.legend = (1..=top)
        .filter(is_shown)
        .map(|layer| Key::Node(format!("Layer {layer}"), Colour::MUTED, shape(layer)))
        .collect();
    graph
}
