//! Figures to SVG and PDF.
//!
//! A figure, with the user's [`Edits`], is laid out as a [`Scene`] of shapes and text, in points. The scene is then
//! played onto one of plotters' back ends. Text is measured with the embedded font, never by the platform, so both
//! hosts draw the same picture.

mod canvas;
mod chart;
mod edits;
mod font;
mod geometry;
mod graph_files;
mod heat_map;
mod labels;
mod layout;
mod marks;
mod network;
mod numbers;
mod pdf;
mod png;
mod scale;
mod scene;
mod sheet;
mod style;

#[cfg(test)]
pub(crate) mod tests;

pub use edits::{Editable, Edits, words};
pub use graph_files::{graphml, sif};
pub use numbers::numbers;
pub use png::with_resolution;
pub use scene::{DrawnFigure, Format, Scene, escape};
pub use sheet::{Pin, Sheet};
pub use style::Look;

use self::{canvas::Canvas, style::Style};
use crate::contract::{Figure, FigureContent};

pub fn draw(figure: &Figure, edits: &Edits) -> Scene {
    draw_in(Style::new(&edits.look), figure, edits)
}

fn draw_in(style: Style, figure: &Figure, edits: &Edits) -> Scene {
    let style = Style { recoloured: edits.recoloured(figure), ..style };
    let figure = edits.apply(figure);
    let mut canvas = Canvas::new(style, &figure.title);
    let top = canvas.heading(&figure.title);
    let height = match &figure.content {
        FigureContent::Chart(chart) => chart::draw(&mut canvas, top, chart, edits),
        FigureContent::HeatMap(map) => heat_map::draw(&mut canvas, top, map, edits),
        FigureContent::Graph(graph) => network::draw(&mut canvas, top, graph, edits),
    };
    canvas.finish(height)
}
