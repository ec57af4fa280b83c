//! Networks as files for other programs.

use super::{
    Edits, draw, escape,
    style::{Style, hex},
};
use crate::{
    contract::{Arrow, Figure, Graph, Shape},
    study::inert,
};

/// Cytoscape's simple interaction format: an edge on each line, then the nodes that have none.
pub fn sif(graph: &Graph) -> String {
    let id = |node: usize| inert(&graph.nodes[node].id);
    let edges =
        graph.edges.iter().map(|edge| format!("{}\t{}\t{}\n", id(edge.source), inert(&edge.kind), id(edge.target)));
    let linked: std::collections::BTreeSet<usize> =
        graph.edges.iter().flat_map(|edge| [edge.source, edge.target]).collect();
    edges
        .chain((0..graph.nodes.len()).filter(|node| !linked.contains(node)).map(|node| format!("{}\n", id(node))))
        .collect()
}

const KEYS: [[&str; 3]; 12] = [
    ["node", "name", "string"],
    ["node", "detail", "string"],
    ["node", "colour", "string"],
    ["node", "shape", "string"],
    ["node", "size", "double"],
    ["node", "x", "double"],
    ["node", "y", "double"],
    ["edge", "interaction", "string"],
    ["edge", "directed", "boolean"],
    ["edge", "weight", "double"],
    ["edge", "sign", "int"],
    ["edge", "width", "double"],
];

/// GraphML of a figure's `graph`, with each node where the figure draws it, in points from the top left.
///
/// Common readers refuse a mix of directed and undirected edges. So one arrow makes the graph directed, and each edge
/// says whether it is.
pub fn graphml(graph: &Graph, figure: &Figure, edits: &Edits) -> String {
    let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    text += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
    for [owner, key, kind] in KEYS {
        text += &format!("<key id=\"{key}\" for=\"{owner}\" attr.name=\"{key}\" attr.type=\"{kind}\"/>\n");
    }
    let is_directed = graph.edges.iter().any(|edge| edge.arrow != Arrow::None);
    text += &format!("<graph edgedefault=\"{}\">\n", if is_directed { "directed" } else { "undirected" });
    let data = |key: &str, value: &str| format!("<data key=\"{key}\">{}</data>", escape(value));
    let style = Style { recoloured: edits.recoloured(figure), ..Style::new(&edits.look) };
    for (index, (node, spot)) in graph.nodes.iter().zip(draw(figure, edits).hotspots).enumerate() {
        let shape = match node.shape {
            Shape::Circle => "circle",
            Shape::Square => "square",
            Shape::Diamond => "diamond",
        };
        let fields = [
            data("name", &node.id),
            data("detail", &node.detail),
            data("colour", &hex(style.rgb(node.colour))),
            data("shape", shape),
            data("size", &format!("{:.2}", node.radius)),
            data("x", &format!("{:.2}", spot.x)),
            data("y", &format!("{:.2}", spot.y)),
        ];
        text += &format!("<node id=\"n{index}\">{}</node>\n", fields.concat());
    }
    for edge in &graph.edges {
        let mut fields = data("interaction", &edge.kind) + &data("directed", &(edge.arrow != Arrow::None).to_string());
        if let Some(weight) = edge.weight {
            fields += &data("weight", &weight.to_string());
            fields += &data("sign", if weight < 0.0 { "-1" } else { "1" });
        }
        fields += &data("width", &format!("{:.2}", edge.width));
        text += &format!("<edge source=\"n{}\" target=\"n{}\">{fields}</edge>\n", edge.source, edge.target);
    }
    text + "</graph>\n</graphml>\n"
}
