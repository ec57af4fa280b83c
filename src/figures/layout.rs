//! Places a network's nodes and labels. No chance is involved, so a network always looks the same.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::canvas::{Font, Occupied, Point, WIDTH, distance};
use crate::contract::{Graph, Layout};

/// Room for labels between the outermost nodes and the figure's edge.
const PADDING: Point = (74.0, 28.0);

#[derive(Clone, Copy, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Serialize, Deserialize, Tsify)]
pub struct Spot {
    pub x: f64,
    pub y: f64,
    /// Where the label goes, if there is room for it.
    pub side: Option<Side>,
}

/// What the page, the saved SVG and the report all draw.
#[derive(Clone, Serialize, Deserialize, Tsify)]
pub struct PlacedGraph {
    pub graph: Graph,
    pub spots: Vec<Spot>,
    pub height: f64,
}

impl Side {
    /// The centre of a label of this half size beside a node.
    pub fn label_centre(self, (x, y): Point, radius: f64, half: Point) -> Point {
        match self {
            Self::Left => (x - radius - 3.0 - half.0, y),
            Self::Right => (x + radius + 3.0 + half.0, y),
            Self::Top => (x, y - radius - 2.0 - half.1),
            Self::Bottom => (x, y + radius + 2.0 + half.1),
        }
    }
}

pub fn label_half_size(label: &str) -> Point {
    (Font::SMALL.width(label) / 2.0, 6.0)
}

pub fn place_graph(graph: Graph) -> PlacedGraph {
    let height = (200.0 + 36.0 * (graph.nodes.len() as f64).sqrt()).min(600.0).round();
    let points = match graph.layout {
        Layout::Rings => rings(&graph),
        Layout::Force => stretch(force(&graph)),
    };
    let (reach_x, reach_y) = ((WIDTH / 2.0 - PADDING.0).min(0.62 * height), height / 2.0 - PADDING.1);
    let points: Vec<Point> =
        points.iter().map(|(x, y)| (WIDTH / 2.0 + x * reach_x, height / 2.0 + y * reach_y)).collect();

    let mut occupied = Occupied::default();
    points.iter().zip(&graph.nodes).for_each(|(&point, node)| occupied.reserve(point, (node.radius, node.radius)));
    let spot = |(&(x, y), node): (&Point, &crate::contract::Node)| {
        let (across, down) = (x - WIDTH / 2.0, y - height / 2.0);
        let [outward, inward] = if across < 0.0 { [Side::Left, Side::Right] } else { [Side::Right, Side::Left] };
        let [over, under] = if down < 0.0 { [Side::Top, Side::Bottom] } else { [Side::Bottom, Side::Top] };
        let sides = if across.abs() > 0.45 * down.abs() {
            [outward, over, under, inward]
        } else {
            [over, outward, inward, under]
        };
        let half = label_half_size(&node.label);
        let fits =
            |side: &Side| !node.label.is_empty() && occupied.claim(side.label_centre((x, y), node.radius, half), half);
        Spot { x, y, side: sides.into_iter().find(fits) }
    };
    let spots = points.iter().zip(&graph.nodes).map(spot).collect();
    PlacedGraph { graph, spots, height }
}

fn on_circle(turn: f64, radius: f64) -> Point {
    (radius * libm::sin(TAU * turn), -radius * libm::cos(TAU * turn))
}

/// Positions within the unit circle. A crowded ring zigzags, to leave room for labels.
fn rings(graph: &Graph) -> Vec<Point> {
    let outermost = graph.nodes.iter().map(|node| node.level).max().unwrap_or(0);
    let on_level = |level: usize| (0..graph.nodes.len()).filter(move |&node| graph.nodes[node].level == level);
    let core = if on_level(0).count() > 1 { 0.5 } else { 0.0 };
    let mut points = vec![(0.0, 0.0); graph.nodes.len()];
    for level in 0..=outermost {
        let (count, radius) =
            (on_level(level).count() as f64, (level as f64 + core) / (outermost as f64 + core).max(0.5));
        for (place, node) in on_level(level).enumerate() {
            let inset = if count > 30.0 * radius && place % 2 == 1 { 0.84 } else { 1.0 };
            points[node] = on_circle((place as f64 + 0.5) / count, radius * inset);
        }
    }
    points
}

/// Fruchterman and Reingold's method from a spiral, with a pull to the centre that keeps loose nodes near.
fn force(graph: &Graph) -> Vec<Point> {
    const GOLDEN_TURN: f64 = 0.381_966;
    let count = graph.nodes.len();
    let mut points: Vec<Point> =
        (0..count).map(|node| on_circle(node as f64 * GOLDEN_TURN, (node as f64 + 0.5).sqrt())).collect();
    // Dense networks would otherwise collapse into a knot.
    let stiffness = (0.5 * count as f64 / graph.edges.len().max(1) as f64).min(0.5);
    let rounds = (12_000_000 / (count * count + graph.edges.len()).max(1)).clamp(10, 300);
    for round in 0..rounds {
        let mut pushes: Vec<Point> = points.iter().map(|point| (-0.8 * point.0, -0.8 * point.1)).collect();
        let mut push_apart = |a: usize, b: usize, strength: f64| {
            let (x, y) = (strength * (points[a].0 - points[b].0), strength * (points[a].1 - points[b].1));
            pushes[a] = (pushes[a].0 + x, pushes[a].1 + y);
            pushes[b] = (pushes[b].0 - x, pushes[b].1 - y);
        };
        for a in 0..count {
            for b in 0..a {
                let (x, y) = (points[a].0 - points[b].0, points[a].1 - points[b].1);
                let squared = (x * x + y * y).max(1e-4);
                push_apart(a, b, (1.0 + 1.0 / squared) / squared);
            }
        }
        for edge in &graph.edges {
            push_apart(edge.source, edge.target, -stiffness * distance(points[edge.source], points[edge.target]));
        }
        let longest_step = 0.02 + 1.0 - round as f64 / rounds as f64;
        for (point, push) in points.iter_mut().zip(pushes) {
            let share = (longest_step / distance(push, (0.0, 0.0))).min(0.3);
            *point = (point.0 + share * push.0, point.1 + share * push.1);
        }
    }
    points
}

/// Stretches the points to fill the square from -1 to 1.
fn stretch(points: Vec<Point>) -> Vec<Point> {
    let scaled = |part: fn(&Point) -> f64| {
        let (low, high) =
            points.iter().map(part).fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        points.iter().map(move |point| (2.0 * part(point) - low - high) / (high - low).max(1.0))
    };
    scaled(|point| point.0).zip(scaled(|point| point.1)).collect()
}
