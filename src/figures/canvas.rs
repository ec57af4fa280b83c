//! What all kinds of figure draw with: shapes, text and legends in a style.

use super::{
    font::Font,
    geometry::{Point, Rect, point},
    scene::{Hotspot, Outline, Scene, Shape, printable},
    style::Style,
};
use crate::contract::Colour;

pub const MARGIN: f64 = 4.0;
/// The width of axes and other thin lines.
pub const HAIRLINE: f64 = 0.5;
/// Half of the width of a legend's swatch.
pub const SWATCH: f64 = 5.5;
/// Bands and lines that lead the eye.
pub const GUIDE: Colour = Colour::PAPER.towards(Colour::TEXT, 0.05);

pub struct Canvas {
    pub style: Style,
    pub scene: Scene,
}

impl Canvas {
    pub fn new(style: Style, title: &str) -> Self {
        Self { scene: Scene { title: title.into(), width: style.width, ..Scene::default() }, style }
    }

    /// `bottom` is where the drawing ends.
    pub fn finish(self, bottom: f64) -> Scene {
        Scene { height: (bottom + MARGIN).ceil(), ..self.scene }
    }

    /// Where the right margin starts.
    pub fn right(&self) -> f64 {
        self.style.width - MARGIN
    }

    /// The width between the margins.
    pub fn room(&self) -> f64 {
        self.style.width - 2.0 * MARGIN
    }

    fn add(&mut self, form: Outline, colour: Colour, opacity: f64) {
        self.scene.shapes.push(Shape { form, rgb: self.style.rgb(colour), opacity, origin: Point::default() });
    }

    pub fn line(&mut self, points: &[Point], colour: Colour, width: f64) {
        if points.len() > 1 {
            self.add(Outline::Line { points: points.into(), width }, colour, 1.0);
        }
    }

    /// plotters' back ends know no dashes, so each is a line of its own.
    pub fn dashed(&mut self, points: &[Point], colour: Colour, width: f64) {
        const DASH: f64 = 3.0;
        const GAP: f64 = 2.0;
        let mut dash: Vec<Point> = points.first().into_iter().copied().collect();
        let (mut is_down, mut remaining) = (true, DASH);
        for pair in points.windows(2) {
            let (mut from, to) = (pair[0], pair[1]);
            while from.distance(to) > remaining {
                from = from.towards(to, remaining);
                dash.push(from);
                if is_down {
                    self.line(&dash, colour, width);
                }
                dash = vec![from];
                is_down = !is_down;
                remaining = if is_down { DASH } else { GAP };
            }
            remaining -= from.distance(to);
            dash.push(to);
        }
        if is_down {
            self.line(&dash, colour, width);
        }
    }

    pub fn polygon(&mut self, points: &[Point], colour: Colour, opacity: f64) {
        self.add(Outline::Polygon(points.into()), colour, opacity);
    }

    pub fn rectangle(&mut self, rect: Rect, colour: Colour, opacity: f64) {
        self.add(Outline::Rectangles(vec![rect]), colour, opacity);
    }

    /// Cells of one row.
    pub fn cells(&mut self, cells: Vec<Rect>, colour: Colour) {
        self.add(Outline::Rectangles(cells), colour, 1.0);
    }

    pub fn outline(&mut self, Rect { left, top, right, bottom }: Rect, colour: Colour) {
        let corners =
            [point(left, top), point(right, top), point(right, bottom), point(left, bottom), point(left, top)];
        self.line(&corners, colour, 0.3);
    }

    pub fn disc(&mut self, centre: Point, radius: f64, colour: Colour, opacity: f64) {
        self.add(Outline::Disc { centre, radius }, colour, opacity);
    }

    /// One line of text, centred on `at` across its height.
    pub fn text(&mut self, text: &str, at: Point, font: Font) {
        if !text.trim().is_empty() {
            self.add(Outline::Text { text: printable(text), at, font }, font.colour, 1.0);
        }
    }

    /// Several lines, which together are centred on `at` across their height.
    pub fn lines(&mut self, lines: &[String], at: Point, font: Font) {
        let step = if font.is_upright { point(1.0, 0.0) } else { point(0.0, 1.0) } * font.line_height();
        for (index, line) in lines.iter().enumerate() {
            self.text(line, at + step * (index as f64 - (lines.len() - 1) as f64 / 2.0), font);
        }
    }

    /// Lines from `start` downwards. Returns where they end.
    pub fn block(&mut self, lines: &[String], start: Point, font: Font) -> f64 {
        let height = font.line_height() * lines.len() as f64;
        self.lines(lines, start + point(0.0, height / 2.0), font);
        start.y + height
    }

    /// Text wrapped to the figure's width. Returns where it ends.
    pub fn paragraph(&mut self, text: &str, top: f64, font: Font) -> f64 {
        self.block(&font.wrap(text, self.room()), point(MARGIN, top), font)
    }

    /// The title, after the panel's letter if it has one. Returns where it ends.
    pub fn heading(&mut self, title: &str) -> f64 {
        let font = self.style.title();
        let Some(letter) = self.style.letter else { return self.paragraph(title, MARGIN, font) + 2.0 };
        let letter_font = Font { size: font.size + 2.0, ..font };
        self.text(&letter.to_string(), point(MARGIN, MARGIN + font.line_height() / 2.0 - 0.6), letter_font);
        let (left, plain) = (MARGIN + 1.2 * letter_font.size, Font { is_bold: false, ..font });
        let end = self.block(&plain.wrap(title, self.right() - left), point(left, MARGIN), plain);
        end.max(MARGIN + letter_font.size) + 2.0
    }

    /// Names in one row or else in columns, within the sides of `area` and from its top. Each follows a swatch, which
    /// `swatch` draws around the point that it is given. Returns where they end.
    pub fn legend(&mut self, names: &[String], area: Rect, mut swatch: impl FnMut(&mut Self, usize, Point)) -> f64 {
        const INDENT: f64 = 2.0 * SWATCH + 3.0;
        const GAP: f64 = 7.0;
        let font = self.style.small();
        let entries: Vec<Vec<String>> =
            names.iter().map(|name| font.wrap_up_to(4, name, area.width() - INDENT)).collect();
        let width = |column: &[Vec<String>]| INDENT + font.widest(column.iter().flatten()) + GAP;
        let fits = |rows: &usize| entries.chunks(*rows).map(width).sum::<f64>() - GAP <= area.width();
        let rows = (1..entries.len()).find(fits).unwrap_or(entries.len().max(1));
        let (mut left, mut bottom) = (area.left, area.top);
        for (place, column) in entries.chunks(rows).enumerate() {
            let mut top = area.top;
            for (row, lines) in column.iter().enumerate() {
                swatch(self, place * rows + row, point(left + SWATCH, top + font.line_height() / 2.0));
                top = self.block(lines, point(left + INDENT, top), font) + 1.0;
            }
            bottom = bottom.max(top);
            left += width(column);
        }
        bottom
    }

    /// From margin to margin, at this height.
    pub fn band(&self, top: f64) -> Rect {
        Rect { left: MARGIN, top, right: self.right(), bottom: top }
    }

    pub fn hotspot(&mut self, Point { x, y }: Point, text: String, node: Option<String>) {
        self.scene.hotspots.push(Hotspot { x, y, text, node });
    }
}
