//! Networks to draw.

use serde::{Deserialize, Serialize};

use super::Colour;
use crate::study::Module;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Circle,
    Square,
    Diamond,
}

/// The mark at an edge's target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arrow {
    None,
    Triangle,
    Tee,
    Circle,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    /// Linked nodes pull together.
    #[default]
    Force,
    /// Level 0 in the centre and each further level on a ring around it, in the order given. Suits hubs.
    Rings,
    /// From left to right by level, with a line for each leaf in the order given. Edges lead from parent to child.
    Tree,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    /// Names the node in exports and to the views; must be unique.
    pub id: String,
    /// Drawn beside the node; may be empty.
    pub label: String,
    /// Read out on hover.
    pub detail: String,
    pub colour: Colour,
    pub shape: Shape,
    /// 7 is usual. The largest nodes are always named.
    pub radius: f64,
    pub level: usize,
}

impl Node {
    pub fn new(id: impl Into<String>, colour: Colour) -> Self {
        let id = id.into();
        Self { label: id.clone(), id, detail: String::new(), colour, shape: Shape::Circle, radius: 7.0, level: 0 }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    /// The kind of interaction, for SIF and GraphML.
    pub kind: String,
    pub colour: Colour,
    pub width: f64,
    pub is_dashed: bool,
    pub arrow: Arrow,
    /// With its sign, for GraphML.
    pub weight: Option<f64>,
}

impl Edge {
    pub fn new(source: usize, target: usize, kind: impl Into<String>) -> Self {
        let kind = kind.into();
        Self {
            source,
            target,
            kind,
            colour: Colour::MUTED,
            width: 1.0,
            is_dashed: false,
            arrow: Arrow::None,
            weight: None,
        }
    }
}

/// An entry of a legend.
#[derive(Clone, Serialize, Deserialize)]
pub enum Key {
    Node(String, Colour, Shape),
    Edge { name: String, colour: Colour, is_dashed: bool, arrow: Arrow },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub legend: Vec<Key>,
    pub layout: Layout,
    /// The setting of the views that a double click on a node sets to its id.
    pub selects: Option<String>,
}

impl Graph {
    /// Any method's module: its first `limit` genes, sized by weight, and the edges among them.
    pub fn of_module(module: &Module, limit: usize) -> Self {
        let largest = module.weights.iter().fold(f64::MIN_POSITIVE, |largest, weight| weight.abs().max(largest));
        let node = |(gene, weight): (&String, &f64)| Node {
            radius: 4.0 + 6.0 * (weight.abs() / largest).sqrt(),
            detail: format!("weight {}", crate::study::rounded(*weight)),
            ..Node::new(gene, Colour::SOFT)
        };
        let shown = module.edges.iter().filter(|&&(a, b)| (a.max(b) as usize) < limit);
        Self {
            nodes: module.genes.iter().zip(&module.weights).take(limit).map(node).collect(),
            edges: shown.map(|&(a, b)| Edge::new(a as usize, b as usize, "interacts")).collect(),
            selects: Some("gene".into()),
            ..Self::default()
        }
    }
}

impl Graph {
    /// The place of the node that has this one's id. It is added if there is none.
    pub fn place_of(&mut self, node: Node) -> usize {
        self.nodes.iter().position(|other| other.id == node.id).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}
