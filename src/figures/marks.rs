//! Draws a chart's layers inside its axes.

use std::collections::BTreeSet;

use super::{
    canvas::{Canvas, SWATCH},
    geometry::{Point, Rect, point},
    labels::{Label, Labeller},
    numbers::reading,
    scale::Scale,
};
use crate::contract::{Axis, Chart, Layer, Mark};

const LINE_WIDTH: f64 = 1.0;
const RULE_WIDTH: f64 = 0.6;
/// So few points of one colour are there to be seen, however many others there are.
const HIGHLIGHTED: usize = 3;
const BOX_OPACITY: f64 = 0.75;

pub struct Plot {
    pub x: Scale,
    pub y: Scale,
    pub area: Rect,
}

pub fn swatch(canvas: &mut Canvas, layer: &Layer, at: Point) {
    let ends = [at - point(SWATCH, 0.0), at + point(SWATCH, 0.0)];
    match layer.mark {
        Mark::Points | Mark::Labels => canvas.disc(at, 2.0, layer.colour, 1.0),
        Mark::Area => canvas.rectangle(Rect::around(at, 8.0, 5.0), layer.colour, 0.3),
        Mark::Boxes => canvas.rectangle(Rect::around(at, 8.0, 5.0), layer.colour, BOX_OPACITY),
        Mark::Dashed | Mark::VerticalRule | Mark::HorizontalRule => canvas.dashed(&ends, layer.colour, 0.8),
        Mark::Line | Mark::Segments | Mark::Ticks => canvas.line(&ends, layer.colour, 1.4),
    }
}

impl Plot {
    pub fn draw_layers(&self, canvas: &mut Canvas, chart: &Chart) {
        let clouds = chart.layers.iter().filter(|layer| layer.mark == Mark::Points);
        let point_count = clouds.map(|layer| layer.points.len()).sum();
        for layer in &chart.layers {
            self.draw_layer(canvas, layer, point_count);
            self.add_hotspots(canvas, chart, layer);
        }
        self.draw_labels(canvas, chart);
    }

    fn place(&self, &(x, y): &(f64, f64)) -> Point {
        point(self.x.place(x), self.y.place(y))
    }

    fn shows(&self, at: Point) -> bool {
        self.area.clamp(at).distance(at) < 0.01
    }

    /// The stretches of a line that are inside the axes.
    fn visible(&self, points: &[Point]) -> Vec<Vec<Point>> {
        let mut stretches: Vec<Vec<Point>> = Vec::new();
        for [from, to] in points.windows(2).filter_map(|pair| self.area.grown(0.01).clip([pair[0], pair[1]])) {
            match stretches.last_mut() {
                Some(stretch) if stretch.last().is_some_and(|end| end.distance(from) < 0.01) => stretch.push(to),
                _ => stretches.push(vec![from, to]),
            }
        }
        stretches
    }

    /// `point_count` is of the whole chart, so that a smaller group does not get larger points.
    fn draw_layer(&self, canvas: &mut Canvas, layer: &Layer, point_count: usize) {
        let (area, colour) = (self.area, layer.colour);
        let placed: Vec<Point> = layer.points.iter().map(|value| self.place(value)).collect();
        let pairs = placed.as_chunks::<2>().0.iter().filter(|pair| pair.iter().all(|end| end.is_known()));
        let mut points: Vec<Point> = placed.iter().copied().filter(|at| at.is_known()).collect();
        match layer.mark {
            Mark::Line => {
                // Thousands of corners within a fraction of a point only make the file large.
                let last = points.last().copied();
                points.dedup_by(|next, kept| next.distance(*kept) < 0.12 && Some(*next) != last);
                self.visible(&points).iter().for_each(|stretch| canvas.line(stretch, colour, LINE_WIDTH));
            }
            Mark::Dashed => self.visible(&points).iter().for_each(|stretch| canvas.dashed(stretch, colour, 0.7)),
            Mark::Area => canvas.polygon(&points.iter().map(|&at| area.clamp(at)).collect::<Vec<_>>(), colour, 0.15),
            Mark::Points => {
                let (radius, opacity) = match point_count {
                    _ if points.len() <= HIGHLIGHTED => (1.9, 0.9),
                    ..=60 => (1.9, 0.9),
                    61..=1500 => (1.25, 0.65),
                    _ => (0.8, 0.45),
                };
                let mut drawn = BTreeSet::new();
                points.retain(|&at| self.shows(at) && drawn.insert(((2.0 * at.x) as i32, (2.0 * at.y) as i32)));
                points.iter().for_each(|&at| canvas.disc(at, radius, colour, opacity));
            }
            Mark::Ticks => {
                for &at in points.iter().filter(|&&at| self.shows(at)) {
                    canvas.line(&[at - point(0.0, 1.8), at + point(0.0, 1.8)], colour, 0.45);
                }
            }
            Mark::Segments => {
                pairs.flat_map(|pair| self.visible(pair)).for_each(|part| canvas.line(&part, colour, 0.8))
            }
            Mark::Boxes => {
                pairs.for_each(|&[a, b]| {
                    canvas.rectangle(Rect::between(area.clamp(a), area.clamp(b)), colour, BOX_OPACITY)
                });
            }
            Mark::VerticalRule | Mark::HorizontalRule => {
                let rule = |at: &Point| match layer.mark {
                    Mark::VerticalRule => [point(at.x, area.top), point(at.x, area.bottom)],
                    _ => [point(area.left, at.y), point(area.right, at.y)],
                };
                for ends in placed.iter().map(rule).filter(|&[start, _]| self.shows(start)) {
                    canvas.dashed(&ends, colour, RULE_WIDTH);
                }
            }
            Mark::Labels => {}
        }
    }

    /// Labels go on last, and keep off each other and the points that they name.
    fn draw_labels(&self, canvas: &mut Canvas, chart: &Chart) {
        let small = canvas.style.small();
        let mut labels = Vec::new();
        for layer in chart.layers.iter().filter(|layer| layer.mark == Mark::Labels) {
            for (value, text) in layer.points.iter().zip(&layer.labels) {
                let (mark, font) = (self.place(value), small.coloured(layer.colour));
                if self.shows(mark) && !text.is_empty() {
                    labels.push(Label { text, font, mark, radius: 1.5, side: point(1.0, 0.0), reach: 28.0 });
                }
            }
        }
        let mut labeller = Labeller::new(Rect { top: self.area.top - small.size, ..self.area.grown(-0.5) });
        labels.iter().for_each(|label| labeller.avoid_mark(Rect::around(label.mark, 3.0, 3.0)));
        let data =
            chart.layers.iter().filter(|layer| !labels.is_empty() && matches!(layer.mark, Mark::Points | Mark::Line));
        data.flat_map(|layer| &layer.points).for_each(|value| labeller.spare(self.place(value)));
        for label in &labels {
            labeller.place(canvas, label);
        }
    }

    fn add_hotspots(&self, canvas: &mut Canvas, chart: &Chart, layer: &Layer) {
        let step = match layer.mark {
            Mark::Line | Mark::Points => 1,
            Mark::Boxes => 2,
            _ => return,
        };
        let part = |axis: &Axis, value: f64| match axis.label.as_str() {
            "" => reading(axis, value),
            label => format!("{label}: {}", reading(axis, value)),
        };
        let mut covered = BTreeSet::new();
        for (index, value @ &(x, y)) in layer.points.iter().enumerate().skip(step - 1).step_by(step) {
            let at = self.place(value);
            if self.shows(at) && covered.insert(((at.x / 2.0) as i32, (at.y / 2.0) as i32)) {
                let name = layer.labels.get(index).unwrap_or(&layer.name);
                let text = format!("{name}\n{}\n{}", part(&chart.x, x), part(&chart.y, y));
                canvas.hotspot(at, text.trim().into(), None);
            }
        }
    }
}
