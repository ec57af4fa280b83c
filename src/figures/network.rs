//! Draws a placed network.

use super::{
    canvas::{Canvas, Drawing, Font, MARGIN, Point, WIDTH, along, distance, draw},
    layout::{PlacedGraph, label_half_size},
};
use crate::contract::{Arrow, Colour, Edge, Graph, Key, Shape};

pub fn draw_network(title: &str, PlacedGraph { graph, spots, height }: &PlacedGraph) -> Drawing {
    draw(title, |canvas, top| {
        let top = draw_keys(canvas, graph, top);
        // Nodes that were dragged out of the frame widen it.
        let halves =
            graph.nodes.iter().map(|node| node.radius + MARGIN + 2.0 * label_half_size(&node.label).0.min(26.0));
        let overflow = spots.iter().zip(halves).map(|(spot, half)| {
            let across = (spot.x - WIDTH / 2.0).abs() / (WIDTH / 2.0 - half);
            across.max((spot.y - height / 2.0).abs() / (height / 2.0 - 24.0))
        });
        let zoom = 1.0 / overflow.fold(1.0, f64::max);
        let at = |node: usize| {
            let spot = spots[node];
            (WIDTH / 2.0 + zoom * (spot.x - WIDTH / 2.0), top + height / 2.0 + zoom * (spot.y - height / 2.0))
        };
        for edge in &graph.edges {
            let (from, to) = (at(edge.source), at(edge.target));
            draw_edge(canvas, edge, from, along(to, from, graph.nodes[edge.target].radius + 2.0));
        }
        for (index, node) in graph.nodes.iter().enumerate() {
            draw_node(canvas, at(index), node.radius, node.colour, node.shape);
        }
        for (index, (node, spot)) in graph.nodes.iter().zip(spots).enumerate() {
            if let Some(side) = spot.side {
                let centre = side.label_centre(at(index), node.radius, label_half_size(&node.label));
                if node.level == 0 {
                    let (half_width, half_height) = label_half_size(&node.label);
                    let corner = |sign: f64| (centre.0 + sign * half_width, centre.1 + sign * half_height);
                    canvas.rectangle(corner(-1.0), corner(1.0), Colour::WHITE, 0.85);
                }
                canvas.text(&node.label, centre, Font::SMALL.centred());
            }
        }
        top + height
    })
}

/// The title and legend alone, to stand above the page's explorable network.
pub fn draw_network_legend(title: &str, graph: &Graph) -> Drawing {
    draw(title, |canvas, top| draw_keys(canvas, graph, top) + 2.0)
}

fn draw_keys(canvas: &mut Canvas, graph: &Graph, top: f64) -> f64 {
    let names: Vec<&str> =
        graph.legend.iter().map(|(Key::Node(name, ..) | Key::Edge { name, .. })| name.as_str()).collect();
    canvas.legend(&names, top, |canvas, index, (x, y)| match graph.legend[index] {
        Key::Node(_, colour, shape) => draw_node(canvas, (x, y), 5.5, colour, shape),
        Key::Edge { colour, is_dashed, arrow, .. } => {
            let edge = Edge { colour, is_dashed, arrow, width: 1.8, ..Edge::new(0, 0, "") };
            draw_edge(canvas, &edge, (x - 10.0, y), (x + 10.0, y));
        }
    })
}

fn draw_node(canvas: &mut Canvas, (x, y): Point, radius: f64, colour: Colour, shape: Shape) {
    for (radius, colour) in [(radius + 0.5, colour.towards(Colour::INK, 0.45)), (radius - 0.5, colour)] {
        match shape {
            Shape::Circle => canvas.disc((x, y), radius, colour, 1.0),
            Shape::Square => canvas.rectangle((x - radius, y - radius), (x + radius, y + radius), colour, 1.0),
            Shape::Diamond => {
                canvas.polygon(&[(x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius)], colour, 1.0)
            }
        }
    }
}

fn draw_edge(canvas: &mut Canvas, edge: &Edge, from: Point, tip: Point) {
    let size = 3.0 + 0.7 * edge.width;
    let length = distance(from, tip).max(1e-9);
    let across = |(x, y): Point, sign: f64| {
        (x + sign * size * (tip.1 - from.1) / length, y - sign * size * (tip.0 - from.0) / length)
    };
    let base = if edge.arrow == Arrow::Triangle { along(tip, from, 1.8 * size) } else { tip };
    if edge.is_dashed {
        canvas.dashed(&[base, from], edge.colour, edge.width);
    } else {
        canvas.line(&[base, from], edge.colour, edge.width);
    }
    match edge.arrow {
        Arrow::None => {}
        Arrow::Triangle => canvas.polygon(&[tip, across(base, 1.0), across(base, -1.0)], edge.colour, 1.0),
        Arrow::Tee => canvas.line(&[across(tip, 1.0), across(tip, -1.0)], edge.colour, 2.0),
        Arrow::Circle => canvas.disc(along(tip, from, 0.8 * size), 0.8 * size, edge.colour, 1.0),
    }
}
