//! Places a network's nodes. No chance is involved, so a network always looks the same.

use super::{
    font::Font,
    geometry::{Point, Rect, point},
};
use crate::contract::{Graph, Layout};

/// The height that suits a network, in a figure of this width.
pub fn height(graph: &Graph, width: f64, font: Font) -> f64 {
    let count = graph.nodes.len() as f64;
    match graph.layout {
        Layout::Tree => (leaves(graph).len() as f64 + 1.0) * tree_pitch(graph, width, font),
        Layout::Rings => (90.0 + 22.0 * count.sqrt()).min(330.0),
        // A narrow figure makes up in height for the area that the labels need.
        Layout::Force => (90.0 + 22.0 * count.sqrt()).max(1100.0 * count / width).min(440.0),
    }
}

pub fn place(graph: &Graph, radii: &[f64], area: Rect, font: Font) -> Vec<Point> {
    // Room for labels between the outermost nodes and the figure's edge.
    let label_room = (font.widest(graph.nodes.iter().map(|node| &node.label)) + 8.0).min(0.2 * area.width());
    let reach_y = area.height() / 2.0 - 2.2 * font.size;
    let spread = |points: Vec<Point>, reach_x: f64| -> Vec<Point> {
        points.iter().map(|at| area.centre() + point(at.x * reach_x, at.y * reach_y)).collect()
    };
    match graph.layout {
        Layout::Tree => tree(graph, area, font),
        Layout::Rings => spread(rings(graph), (area.width() / 2.0 - label_room).min(1.35 * reach_y)),
        Layout::Force => {
            let points = spread(stretch(force(graph)), (area.width() / 2.0 - 0.7 * label_room).min(2.0 * reach_y));
            part(points, radii, area.grown(-1.5 * font.size))
        }
    }
}

pub fn leaves(graph: &Graph) -> Vec<usize> {
    (0..graph.nodes.len()).filter(|&node| graph.edges.iter().all(|edge| edge.source != node)).collect()
}

/// The share of a tree's width that its leaves' labels may take.
pub const TREE_LABEL_SHARE: f64 = 0.62;

fn tree_pitch(graph: &Graph, width: f64, font: Font) -> f64 {
    let widest = font.widest(leaves(graph).iter().map(|&leaf| &graph.nodes[leaf].label));
    font.line_height() * if widest > TREE_LABEL_SHARE * width { 2.2 } else { 1.45 }
}

fn tree(graph: &Graph, area: Rect, font: Font) -> Vec<Point> {
    let leaves = leaves(graph);
    let label_room =
        font.widest(leaves.iter().map(|&leaf| &graph.nodes[leaf].label)).min(TREE_LABEL_SHARE * area.width());
    let deepest = graph.nodes.iter().map(|node| node.level).max().unwrap_or(0);
    let first = area.left + if deepest == 0 { 6.0 } else { 4.0 * font.size };
    let step = ((area.right - label_room - 8.0 - first) / deepest.max(1) as f64).min(70.0);
    let mut points: Vec<Point> = graph.nodes.iter().map(|node| point(first + step * node.level as f64, 0.0)).collect();
    for (row, &leaf) in leaves.iter().enumerate() {
        points[leaf].y = area.top + area.height() * (row as f64 + 1.0) / (leaves.len() as f64 + 1.0);
    }
    // Children come after their parent, so they are placed by the time that it is.
    for parent in (0..points.len()).rev().filter(|node| !leaves.contains(node)) {
        let heights: Vec<f64> =
            graph.edges.iter().filter(|edge| edge.source == parent).map(|edge| points[edge.target].y).collect();
        points[parent].y = (heights[0] + heights[heights.len() - 1]) / 2.0;
    }
    points
}

/// Positions within the unit circle.
fn rings(graph: &Graph) -> Vec<Point> {
    let outermost = graph.nodes.iter().map(|node| node.level).max().unwrap_or(0);
    let on_level = |level: usize| (0..graph.nodes.len()).filter(move |&node| graph.nodes[node].level == level);
    let core = if on_level(0).count() > 1 { 0.5 } else { 0.0 };
    let mut points = vec![Point::default(); graph.nodes.len()];
    for level in 0..=outermost {
        let count = on_level(level).count() as f64;
        let radius = (level as f64 + core) / (outermost as f64 + core).max(0.5);
        for (place, node) in on_level(level).enumerate() {
            let turn = (place as f64 + 0.5) / count;
            // Labels are wider than tall, so a crowded ring thins out at its top and bottom.
            let thinning = if count > 12.0 { 0.028 * Point::at_turn(2.0 * turn).x } else { 0.0 };
            points[node] = Point::at_turn(turn + thinning) * radius;
        }
    }
    points
}

/// Fruchterman and Reingold's method from a spiral, with a pull to the centre that keeps loose nodes near.
fn force(graph: &Graph) -> Vec<Point> {
    const GOLDEN_TURN: f64 = 0.381_966;
    let count = graph.nodes.len();
    let on_spiral = |node: usize| Point::at_turn(node as f64 * GOLDEN_TURN) * (node as f64 + 0.5).sqrt();
    let mut points: Vec<Point> = (0..count).map(on_spiral).collect();
    // Dense networks would otherwise collapse into a knot.
    let stiffness = (0.5 * count as f64 / graph.edges.len().max(1) as f64).min(0.5);
    let rounds = (12_000_000 / (count * count + graph.edges.len()).max(1)).clamp(10, 300);
    for round in 0..rounds {
        let mut pushes: Vec<Point> = points.iter().map(|&at| at * -0.8).collect();
        let mut push_apart = |a: usize, b: usize, strength: f64| {
            let push = (points[a] - points[b]) * strength;
            pushes[a] = pushes[a] + push;
            pushes[b] = pushes[b] - push;
        };
        for a in 0..count {
            for b in 0..a {
                let Point { x, y } = points[a] - points[b];
                let squared = (x * x + y * y).max(1e-4);
                push_apart(a, b, (1.0 + 1.0 / squared) / squared);
            }
        }
        for edge in &graph.edges {
            push_apart(edge.source, edge.target, -stiffness * points[edge.source].distance(points[edge.target]));
        }
        let longest_step = 0.02 + 1.0 - round as f64 / rounds as f64;
        for (at, push) in points.iter_mut().zip(pushes) {
            *at = *at + push * (longest_step / push.length()).min(0.3);
        }
    }
    points
}

/// Stretches the points to fill the square from -1 to 1.
fn stretch(points: Vec<Point>) -> Vec<Point> {
    let scaled = |part: fn(&Point) -> f64| {
        let low = points.iter().map(part).fold(f64::MAX, f64::min);
        let high = points.iter().map(part).fold(f64::MIN, f64::max);
        points.iter().map(move |at| (2.0 * part(at) - low - high) / (high - low).max(1.0))
    };
    scaled(|at| at.x).zip(scaled(|at| at.y)).map(|(x, y)| point(x, y)).collect()
}

/// Moves nodes apart until an arrowhead fits between any two.
fn part(mut points: Vec<Point>, radii: &[f64], area: Rect) -> Vec<Point> {
    const GAP: f64 = 9.0;
    for _ in 0..30 {
        for a in 0..points.len() {
            for b in 0..a {
                let lack = radii[a] + radii[b] + GAP - points[a].distance(points[b]);
                if lack > 0.0 {
                    let (first, second) = (points[a], points[b]);
                    points[a] = area.clamp(first.towards(second, -lack / 2.0));
                    points[b] = area.clamp(second.towards(first, -lack / 2.0));
                }
            }
        }
    }
    points
}
