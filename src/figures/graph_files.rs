//! Networks as files for other programs.

use super::escape;
use crate::{
    contract::{Graph, Shape},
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

/// GraphML with each node's name, colour and shape and each edge's kind.
pub fn graphml(graph: &Graph) -> String {
    let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    text += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
    for (owner, key) in
        [("node", "name"), ("node", "detail"), ("node", "colour"), ("node", "shape"), ("edge", "interaction")]
    {
        text += &format!("<key id=\"{key}\" for=\"{owner}\" attr.name=\"{key}\" attr.type=\"string\"/>\n");
    }
    text += "<graph edgedefault=\"directed\">\n";
    let data = |key: &str, value: &str| format!("<data key=\"{key}\">{}</data>", escape(value));
    for (index, node) in graph.nodes.iter().enumerate() {
        let shape = match node.shape {
            Shape::Circle => "circle",
            Shape::Square => "square",
            Shape::Diamond => "diamond",
        };
        let fields = [
            data("name", &node.id),
            data("detail", &node.detail),
            data("colour", &node.colour.hex()),
            data("shape", shape),
        ];
        text += &format!("<node id=\"n{index}\">{}</node>\n", fields.concat());
    }
    for edge in &graph.edges {
        let (source, target, kind) = (edge.source, edge.target, data("interaction", &edge.kind));
        text += &format!("<edge source=\"n{source}\" target=\"n{target}\">{kind}</edge>\n");
    }
    text + "</graph>\n</graphml>\n"
}
