//! Draws a [`Graph`].

use std::f64::consts::TAU;

use super::{
    Edits,
    canvas::{Canvas, SWATCH},
    geometry::{Point, Rect, point},
    labels::{Label, Labeller},
    layout,
    scene::Field,
    style::POINTS_PER_MM,
};
use crate::contract::{Arrow, Colour, Edge, Graph, Key, Layout, Shape};

/// Views give radii and widths in units of this many points.
const UNIT: f64 = 0.5;
/// So many of the largest nodes are named, however far away their labels must go.
const ALWAYS_NAMED: usize = 12;
const HEAD_LENGTH: f64 = 4.6;
const HEAD_WIDTH: f64 = 3.8;

/// Returns where the network ends.
pub fn draw(canvas: &mut Canvas, top: f64, graph: &Graph, edits: &Edits) -> f64 {
    let (small, width) = (canvas.style.small(), canvas.style.width);
    let top = draw_keys(canvas, graph, edits, top) + 1.0;
    let natural = layout::height(graph, canvas.room(), small);
    let height =
        edits.height_mm.map_or(natural + canvas.style.slack.min(0.4 * natural), |height| height * POINTS_PER_MM);
    let height = if graph.layout == Layout::Tree { height.max(0.85 * natural) } else { height };
    let area = Rect { bottom: top + height, ..canvas.band(top) };
    canvas.scene.field = Some(Field { top, height });

    let hub = hub(graph);
    let mut radii: Vec<f64> = graph.nodes.iter().map(|node| node.radius * UNIT).collect();
    if let Some(hub) = hub {
        // The hub holds its name, and is wide enough for the arrowheads around it to stand apart.
        let heads = graph.edges.iter().filter(|edge| edge.target == hub && edge.arrow != Arrow::None).count();
        let for_heads = 1.6 * HEAD_WIDTH * heads as f64 / TAU - 1.0;
        let for_name = small.bold().width(&graph.nodes[hub].label) / 2.0 + 3.0;
        radii[hub] = radii[hub].max(for_heads).max(for_name).min(height.min(area.width()) / 6.0);
    }
    let mut centres = layout::place(graph, &radii, area, small);
    for ((centre, node), radius) in centres.iter_mut().zip(&graph.nodes).zip(&radii) {
        if let Some([x, y]) = edits.positions.get(&node.id) {
            *centre = area.grown(-radius).clamp(point(x * width, top + y * height));
        }
    }

    let mut labeller = Labeller::new(area);
    for edge in &graph.edges {
        let (from, to) = (centres[edge.source], centres[edge.target]);
        let path = match graph.layout {
            Layout::Tree => vec![from, point(from.x, to.y), to],
            _ if edge.arrow == Arrow::None => vec![from, to],
            _ => vec![from, to.towards(from, radii[edge.target] + 1.2)],
        };
        draw_edge(canvas, edge, &path);
        path.windows(2).for_each(|pair| labeller.avoid_line([pair[0], pair[1]]));
        if edge.arrow != Arrow::None {
            labeller.avoid_mark(Rect::around(path[1].towards(from, HEAD_LENGTH / 2.0), HEAD_LENGTH, HEAD_LENGTH));
        }
    }
    for (index, node) in graph.nodes.iter().enumerate() {
        let (centre, radius) = (centres[index], radii[index]);
        draw_node(canvas, centre, radius, node.colour, if hub == Some(index) { Shape::Circle } else { node.shape });
        labeller.avoid_mark(Rect::around(centre, 1.7 * radius, 1.7 * radius));
        canvas.hotspot(centre, format!("{}\n{}", node.id, node.detail).trim().into(), Some(node.id.clone()));
    }
    draw_labels(canvas, &mut labeller, graph, &centres, &radii, area);
    area.bottom
}

/// The one node at the centre of rings.
fn hub(graph: &Graph) -> Option<usize> {
    let central: Vec<usize> = (0..graph.nodes.len()).filter(|&node| graph.nodes[node].level == 0).collect();
    (graph.layout == Layout::Rings && central.len() == 1).then(|| central[0])
}

fn draw_labels(
    canvas: &mut Canvas,
    labeller: &mut Labeller,
    graph: &Graph,
    centres: &[Point],
    radii: &[f64],
    area: Rect,
) {
    let (font, nodes) = (canvas.style.small(), &graph.nodes);
    let mut waiting: Vec<usize> = (0..nodes.len()).filter(|&node| !nodes[node].label.is_empty()).collect();
    if let Some(hub) = hub(graph).filter(|&hub| font.bold().width(&nodes[hub].label) < 2.0 * radii[hub]) {
        let colour = if canvas.style.is_dark(nodes[hub].colour) { Colour::PAPER } else { Colour::TEXT };
        let font = font.bold().centred().coloured(colour);
        canvas.text(&nodes[hub].label, centres[hub], font);
        labeller.avoid_text(font.bounds(&nodes[hub].label, centres[hub]));
        waiting.retain(|&node| node != hub);
    }
    if graph.layout == Layout::Tree {
        let leaves = layout::leaves(graph);
        let most_lines = (area.height() / (leaves.len() as f64 + 1.0) / font.line_height()) as usize;
        for &leaf in &leaves {
            let start = centres[leaf] + point(7.0, 0.0);
            let lines = font.wrap_up_to(most_lines, &nodes[leaf].label, area.right - start.x);
            let size = point(font.widest(&lines), lines.len() as f64 * font.line_height());
            canvas.lines(&lines, start, font);
            labeller.avoid_text(Rect::around(start + point(size.x / 2.0, 0.0), size.x, size.y));
        }
        waiting.retain(|node| !leaves.contains(node));
    }
    waiting.sort_by(|&a, &b| nodes[a].level.cmp(&nodes[b].level).then(nodes[b].radius.total_cmp(&nodes[a].radius)));
    for (rank, &node) in waiting.iter().enumerate() {
        let mark = centres[node];
        let side = match graph.layout {
            Layout::Tree => point(-0.7, -0.7),
            _ => Point::default().towards(mark - area.centre(), 1.0),
        };
        let reach = if rank < ALWAYS_NAMED { area.width() } else { 5.0 * font.size };
        labeller.place(canvas, &Label { text: &nodes[node].label, font, mark, radius: radii[node] + 0.5, side, reach });
    }
}

fn draw_keys(canvas: &mut Canvas, graph: &Graph, edits: &Edits, top: f64) -> f64 {
    let name = |key: &Key| match key {
        Key::Node(name, ..) | Key::Edge { name, .. } => name.clone(),
    };
    let mut keys: Vec<&Key> = graph.legend.iter().collect();
    keys.sort_by_key(|key| edits.place_of(&name(key)));
    let names: Vec<String> = keys.iter().map(|key| name(key)).collect();
    canvas.legend(&names, canvas.band(top), |canvas, index, at| match *keys[index] {
        Key::Node(_, colour, shape) => draw_node(canvas, at, 2.7, colour, shape),
        Key::Edge { colour, is_dashed, arrow, .. } => {
            let edge = Edge { colour, is_dashed, arrow, width: 2.0, ..Edge::new(0, 0, "") };
            draw_edge(canvas, &edge, &[at - point(SWATCH, 0.0), at + point(SWATCH, 0.0)]);
        }
    })
}

fn draw_node(canvas: &mut Canvas, centre: Point, radius: f64, colour: Colour, shape: Shape) {
    let rim = Colour::PAPER.towards(Colour::TEXT, 0.7);
    for (radius, colour) in [(radius + 0.2, rim), (radius - 0.2, colour)] {
        match shape {
            Shape::Circle => canvas.disc(centre, radius, colour, 1.0),
            Shape::Square => canvas.rectangle(Rect::around(centre, 1.7 * radius, 1.7 * radius), colour, 1.0),
            Shape::Diamond => {
                let corners = [0.0, 0.25, 0.5, 0.75].map(|turn| centre + Point::at_turn(turn) * (1.1 * radius));
                canvas.polygon(&corners, colour, 1.0);
            }
        }
    }
}

/// The path ends at the tip of the arrow. Heads have one size, so that those of wide edges do not merge.
fn draw_edge(canvas: &mut Canvas, edge: &Edge, path: &[Point]) {
    let (before, tip) = (path[path.len() - 2], path[path.len() - 1]);
    let back = tip.towards(before, 1.0) - tip;
    let across = point(back.y, -back.x) * (HEAD_WIDTH / 2.0);
    let base = if edge.arrow == Arrow::Triangle { tip + back * HEAD_LENGTH } else { tip };
    // From the head backwards, so that a dash always meets it.
    let shaft: Vec<Point> = [base].into_iter().chain(path.iter().rev().skip(1).copied()).collect();
    let width = (0.8 * UNIT * edge.width).max(0.25);
    if edge.is_dashed {
        canvas.dashed(&shaft, edge.colour, width);
    } else {
        canvas.line(&shaft, edge.colour, width);
    }
    match edge.arrow {
        Arrow::None => {}
        Arrow::Triangle => canvas.polygon(&[tip, base + across, base - across], edge.colour, 1.0),
        Arrow::Tee => canvas.line(&[tip + across * 1.2, tip - across * 1.2], edge.colour, 1.0),
        Arrow::Circle => canvas.disc(tip + back * 1.5, 1.5, edge.colour, 1.0),
    }
}
