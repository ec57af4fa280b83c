//! Tables and networks as files.

use std::fmt::Write;

use crate::{
    contract::{Graph, Shape},
    study::{Cells, Study, Table, inert},
};

/// Tab-separated text with a header.
pub fn tsv(table: &Table, study: &Study) -> String {
    let mut text = table.columns.iter().map(|column| inert(&column.name)).collect::<Vec<_>>().join("\t");
    for row in 0..table.row_count() {
        for (index, column) in table.columns.iter().enumerate() {
            text.push(if index == 0 { '\n' } else { '\t' });
            match &column.cells {
                Cells::Number(cells) => write_number(&mut text, cells[row]),
                Cells::Probability(cells) => text += &cells[row].to_text(7),
                cells => text += &inert(cells.text(row, study).unwrap_or_default()),
            }
        }
    }
    text + "\n"
}

/// Whole numbers in full, others with the seven or so digits of a 32-bit float.
fn write_number(text: &mut String, value: f64) {
    let short = value as f32;
    let written = match value.abs() {
        _ if value.is_nan() => write!(text, "NA"),
        ..1e15 if value.fract() == 0.0 => write!(text, "{}", value as i64),
        1e-4..1e15 => write!(text, "{short}"),
        _ if short.is_normal() => write!(text, "{short:e}"),
        _ => write!(text, "{value:.6e}"),
    };
    written.expect("writing to a string cannot fail");
}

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

/// GraphML with each node's name, colour and shape and each edge's kind. `escape` makes text safe in XML.
pub fn graphml(graph: &Graph, escape: fn(&str) -> String) -> String {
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
