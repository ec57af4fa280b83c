//! Draws a [`Chart`].

use std::collections::BTreeSet;

use super::{
    canvas::{Canvas, Drawing, Font, LINE_HEIGHT, MARGIN, Occupied, Point, WIDTH, distance, draw},
    scale::Scale,
};
use crate::{
    contract::{Axis, Chart, Colour, Layer, Mark},
    study::{Table, rounded},
};

const PLOT_HEIGHT: f64 = 270.0;
const SQUARE_SIDE: f64 = 360.0;
const LONGEST_NAME: f64 = 270.0;

struct Frame {
    x: Scale,
    y: Scale,
}

pub fn draw_chart(title: &str, chart: &Chart) -> Drawing {
    draw(title, |canvas, top| {
        let top = chart.notes.iter().fold(top, |top, note| canvas.paragraph(note, top, Font::BODY));
        let named: Vec<&Layer> = chart.layers.iter().filter(|layer| !layer.name.is_empty()).collect();
        let names: Vec<&str> = named.iter().map(|layer| layer.name.as_str()).collect();
        let top = canvas.legend(&names, top + 2.0, |canvas, index, at| swatch(canvas, named[index], at));
        let frame = Frame::new(chart, top + 12.0);
        let bottom = frame.draw_axes(canvas, chart);
        let mut labels = Occupied::default();
        for layer in &chart.layers {
            frame.draw_layer(canvas, layer, &mut labels);
            frame.add_hotspots(canvas, chart, layer);
        }
        frame.draw_rows(canvas, chart, bottom) + 8.0
    })
}

/// The points behind a chart.
pub fn chart_numbers(name: &str, chart: &Chart) -> Table {
    let series = |(index, layer): (usize, &Layer)| match layer.name.as_str() {
        "" => format!("layer {}", index + 1),
        name => name.into(),
    };
    let rows = || chart.layers.iter().enumerate().flat_map(|pair| (0..pair.1.points.len()).map(move |at| (pair, at)));
    let with_axis = |table: Table, axis: &Axis, fallback: &str, part: fn(Point) -> f64| {
        let (name, values) = (
            if axis.label.is_empty() { fallback } else { &axis.label },
            rows().map(|(pair, at)| part(pair.1.points[at])),
        );
        if axis.categories.is_empty() {
            table.numbers(name, "", values)
        } else {
            table.text(name, "", values.map(|value| reading(axis, value)))
        }
    };
    let table = Table::new(name, "").text("series", "", rows().map(|(pair, _)| series(pair)));
    let table = with_axis(with_axis(table, &chart.x, "x", |point| point.0), &chart.y, "y", |point| point.1);
    table.text("label", "", rows().map(|(pair, at)| pair.1.labels.get(at).cloned().unwrap_or_default()))
}

fn reading(axis: &Axis, value: f64) -> String {
    axis.categories.get(value.round() as usize).cloned().unwrap_or_else(|| rounded(value))
}

fn swatch(canvas: &mut Canvas, layer: &Layer, (x, y): Point) {
    let ends = [(x - 10.0, y), (x + 10.0, y)];
    match layer.mark {
        Mark::Points | Mark::Labels => canvas.disc((x, y), 4.0, layer.colour, 1.0),
        Mark::Area | Mark::Boxes => canvas.rectangle((x - 8.0, y - 5.0), (x + 8.0, y + 5.0), layer.colour, 0.6),
        Mark::Dashed | Mark::VerticalRule | Mark::HorizontalRule => canvas.dashed(&ends, layer.colour, 1.5),
        Mark::Line | Mark::Segments | Mark::Ticks => canvas.line(&ends, layer.colour, 2.0),
    }
}

impl Frame {
    fn new(chart: &Chart, top: f64) -> Self {
        let points = |except: Mark| {
            chart.layers.iter().filter(move |layer| layer.mark != except).flat_map(|layer| &layer.points)
        };
        let mut x = Scale::new(&chart.x, points(Mark::HorizontalRule).map(|point| point.0), &chart.ticks);
        let mut y = Scale::new(&chart.y, points(Mark::VerticalRule).map(|point| point.1), &[]);
        let tick_room = Font::SMALL.widest(y.ticks.iter().map(|tick| &tick.1)).min(LONGEST_NAME);
        let label_room = if chart.y.label.is_empty() { 0.0 } else { LINE_HEIGHT + 4.0 };
        let row_room = Font::SMALL.widest(chart.rows.iter().map(|row| &row.name)).min(LONGEST_NAME / 2.0) + 22.0;
        let left = MARGIN + (label_room + tick_room + 8.0).max(row_room);
        x.pixels = (left, if chart.is_square { left + SQUARE_SIDE } else { WIDTH - 2.0 * MARGIN });
        y.pixels = match chart.y.categories.len() {
            0 => (top + if chart.is_square { SQUARE_SIDE } else { PLOT_HEIGHT }, top),
            rows => (top, top + 20.0 * rows as f64 + 4.0),
        };
        Self { x, y }
    }

    fn top_and_bottom(&self) -> (f64, f64) {
        (self.y.pixels.0.min(self.y.pixels.1), self.y.pixels.0.max(self.y.pixels.1))
    }

    fn place(&self, (x, y): Point) -> Point {
        (self.x.place(x), self.y.place(y))
    }

    /// Returns where the horizontal axis's text ends.
    fn draw_axes(&self, canvas: &mut Canvas, chart: &Chart) -> f64 {
        let ((left, right), (top, bottom)) = (self.x.pixels, self.top_and_bottom());
        for (value, label) in &self.y.ticks {
            let y = self.y.place(*value);
            canvas.line(&[(left, y), (right, y)], Colour::PALE, 0.7);
            canvas.text(&Font::SMALL.fit(label, LONGEST_NAME), (left - 7.0, y), Font::SMALL.right_aligned());
        }
        let widest = Font::SMALL.widest(self.x.ticks.iter().map(|tick| &tick.1)).min(LONGEST_NAME / 2.0);
        let is_crowded = !chart.x.categories.is_empty() && (widest + 6.0) * self.x.ticks.len() as f64 > right - left;
        let mut taken = Occupied::default();
        for (value, label) in &self.x.ticks {
            let (x, label) = (self.x.place(*value), Font::SMALL.fit(label, LONGEST_NAME / 2.0));
            let half_width = if is_crowded { 6.0 } else { Font::SMALL.width(&label) / 2.0 + 2.0 };
            canvas.line(&[(x, bottom), (x, bottom + 4.0)], Colour::GREY, 1.0);
            if taken.claim((x, 0.0), (half_width, 1.0)) {
                let (font, gap) = if is_crowded {
                    (Font::SMALL.right_aligned().upright(), 8.0)
                } else {
                    (Font::SMALL.centred(), 14.0)
                };
                canvas.text(&label, (x, bottom + gap), font);
            }
        }
        canvas.line(&[(left, top), (left, bottom), (right, bottom)], Colour::GREY, 1.0);
        let y_label = Font::BODY.fit(&chart.y.label, bottom - top + 50.0);
        canvas.text(&y_label, (MARGIN + 6.0, (top + bottom) / 2.0), Font::BODY.centred().upright());
        let below = bottom + if is_crowded { widest + 12.0 } else { 24.0 };
        let x_label = Font::BODY.fit(&chart.x.label, right - left + 2.0 * MARGIN);
        canvas.text(&x_label, ((left + right) / 2.0, below + 9.0), Font::BODY.centred());
        below + if x_label.is_empty() { 0.0 } else { LINE_HEIGHT }
    }

    fn draw_rows(&self, canvas: &mut Canvas, chart: &Chart, top: f64) -> f64 {
        let mut y = canvas.paragraph(&chart.rows_title, top, Font { is_bold: true, ..Font::SMALL });
        for row in &chart.rows {
            let middle = y + LINE_HEIGHT / 2.0;
            canvas.text(
                &Font::SMALL.fit(&row.name, LONGEST_NAME / 2.0),
                (MARGIN, middle),
                Font { colour: row.colour, ..Font::SMALL },
            );
            for (&tick, cell) in chart.ticks.iter().zip(&row.cells) {
                canvas.text(cell, (self.x.place(tick), middle), Font::SMALL.centred());
            }
            y += LINE_HEIGHT;
        }
        y
    }

    fn draw_layer(&self, canvas: &mut Canvas, layer: &Layer, labels: &mut Occupied) {
        let ((left, right), (top, bottom), colour) = (self.x.pixels, self.top_and_bottom(), layer.colour);
        let placed = || layer.points.iter().map(|&point| self.place(point));
        let is_known = |point: &Point| !point.0.is_nan() && !point.1.is_nan();
        let mut points: Vec<Point> = placed().filter(is_known).collect();
        let pairs = || {
            layer
                .points
                .as_chunks::<2>()
                .0
                .iter()
                .map(|pair| pair.map(|point| self.place(point)))
                .filter(|pair| pair.iter().all(is_known))
        };
        match layer.mark {
            Mark::Line => {
                // Thousands of corners within a fraction of a pixel only make the file large.
                let last = points.last().copied();
                points.dedup_by(|next, kept| distance(*next, *kept) < 0.3 && Some(*next) != last);
                canvas.line(&points, colour, 1.8);
            }
            Mark::Dashed => canvas.dashed(&points, colour, 1.3),
            Mark::Area => canvas.polygon(&points, colour, 0.15),
            Mark::Points => {
                let (radius, opacity) = match points.len() {
                    ..=60 => (3.6, 0.9),
                    61..=1500 => (2.4, 0.65),
                    _ => (1.5, 0.45),
                };
                let mut drawn = BTreeSet::new();
                points.retain(|&(x, y)| drawn.insert((x as i32, y as i32)));
                points.iter().for_each(|&point| canvas.disc(point, radius, colour, opacity));
            }
            Mark::Ticks => points.iter().for_each(|&(x, y)| canvas.line(&[(x, y - 3.5), (x, y + 3.5)], colour, 0.9)),
            Mark::Segments => pairs().for_each(|pair| canvas.line(&pair, colour, 1.5)),
            Mark::Boxes => pairs().for_each(|[a, b]| canvas.rectangle(a, b, colour, 0.6)),
            Mark::VerticalRule => placed().for_each(|(x, _)| canvas.dashed(&[(x, top), (x, bottom)], colour, 1.1)),
            Mark::HorizontalRule => placed().for_each(|(_, y)| canvas.dashed(&[(left, y), (right, y)], colour, 1.1)),
            Mark::Labels => {
                points.iter().for_each(|&point| labels.reserve(point, (3.0, 3.0)));
                for ((x, y), text) in placed().zip(&layer.labels).filter(|pair| is_known(&pair.0)) {
                    let half = (Font::SMALL.width(text) / 2.0 + 1.0, 6.0);
                    let beside = [(x + half.0 + 5.0, y), (x - half.0 - 5.0, y)];
                    let mut spots = beside.into_iter().chain([-12.0, 12.0, -25.0].map(|rise| (x, y + rise)));
                    let is_inside = |spot: Point| spot.0 - half.0 > left && (top - 6.0..bottom - 5.0).contains(&spot.1);
                    if let Some(spot) = spots.find(|&spot| is_inside(spot) && labels.claim(spot, half)) {
                        canvas.rectangle(
                            (spot.0 - half.0, spot.1 - half.1),
                            (spot.0 + half.0, spot.1 + half.1),
                            Colour::WHITE,
                            0.7,
                        );
                        canvas.text(text, spot, Font { colour, ..Font::SMALL.centred() });
                    }
                }
            }
        }
    }

    fn add_hotspots(&self, canvas: &mut Canvas, chart: &Chart, layer: &Layer) {
        let step = match layer.mark {
            Mark::Line | Mark::Points => 1,
            Mark::Boxes => 2,
            _ => return,
        };
        let mut covered = BTreeSet::new();
        for (index, &point) in layer.points.iter().enumerate().skip(step - 1).step_by(step) {
            let (x, y) = self.place(point);
            if x.is_finite() && y.is_finite() && covered.insert(((x / 4.0) as i32, (y / 4.0) as i32)) {
                let part = |axis: &Axis, value| {
                    [axis.label.as_str(), &reading(axis, value)].join(if axis.label.is_empty() { "" } else { ": " })
                };
                let name = layer.labels.get(index).unwrap_or(&layer.name);
                canvas.hotspot(
                    (x, y),
                    format!("{name}\n{}\n{}", part(&chart.x, point.0), part(&chart.y, point.1)).trim().into(),
                );
            }
        }
    }
}
