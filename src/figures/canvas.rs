//! Shapes and text on plotters' SVG back end, in fractional pixels.

use plotters::{
    prelude::{Color, DrawingBackend, FontStyle, FontTransform, IntoFont, RGBColor, SVGBackend},
    style::text_anchor::{HPos, Pos, VPos},
};
use serde::Serialize;
use tsify::Tsify;

use crate::contract::Colour;

pub type Point = (f64, f64);

pub const WIDTH: f64 = 640.0;
pub const MARGIN: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 17.0;
/// plotters has whole-number coordinates, so it draws this much larger and the view box scales it back.
const UNITS: f64 = 10.0;
/// plotters divides font sizes by this.
const FONT_FACTOR: f64 = 1.24;

/// A place in a figure with something to say on hover.
#[derive(Clone, Serialize, Tsify)]
pub struct Hotspot {
    pub x: f64,
    pub y: f64,
    pub text: String,
}

#[derive(Clone, Serialize, Tsify)]
pub struct Drawing {
    pub svg: String,
    pub width: f64,
    pub height: f64,
    pub hotspots: Vec<Hotspot>,
}

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub colour: Colour,
    pub anchor: HPos,
    pub is_bold: bool,
    pub is_upright: bool,
}

impl Font {
    pub const BODY: Self =
        Self { size: 12.0, colour: Colour::INK, anchor: HPos::Left, is_bold: false, is_upright: false };
    pub const SMALL: Self = Self { size: 11.0, ..Self::BODY };
    const TITLE: Self = Self { size: 14.0, is_bold: true, ..Self::BODY };

    pub fn centred(self) -> Self {
        Self { anchor: HPos::Center, ..self }
    }

    pub fn right_aligned(self) -> Self {
        Self { anchor: HPos::Right, ..self }
    }

    pub fn upright(self) -> Self {
        Self { is_upright: true, ..self }
    }

    /// A slightly generous estimate for Helvetica and Arial.
    pub fn width(self, text: &str) -> f64 {
        let em = |letter: char| match letter {
            'i' | 'j' | 'l' | 'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | ';' => 0.28,
            'r' | '-' | '(' | ')' => 0.34,
            'm' | 'w' | 'M' | 'W' | '%' => 0.88,
            'A'..='Z' => 0.71,
            _ if letter.len_utf8() > 2 => 1.0,
            _ => 0.56,
        };
        text.chars().map(em).sum::<f64>() * self.size * if self.is_bold { 1.08 } else { 1.0 }
    }

    pub fn widest<'a>(self, texts: impl IntoIterator<Item = &'a String>) -> f64 {
        texts.into_iter().map(|text| self.width(text)).fold(0.0, f64::max)
    }

    /// The text, cut short with an ellipsis if it is wider than `room`.
    pub fn fit(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.into();
        }
        let mut cut = String::new();
        for letter in text.chars() {
            if self.width(&cut) + 2.0 * self.size > room {
                break;
            }
            cut.push(letter);
        }
        cut + "…"
    }
}

/// Makes text safe inside XML and HTML, attributes included.
pub fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// XML forbids most control characters, even escaped.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| (letter.is_control() && letter != '\n') || matches!(letter, '\u{FFFE}' | '\u{FFFF}'),
        " ",
    )
}

pub struct Canvas<'a> {
    backend: SVGBackend<'a>,
    hotspots: Vec<Hotspot>,
}

/// Makes a figure. `paint` is told where the title ends, and returns the height that it used.
pub fn draw(title: &str, paint: impl FnOnce(&mut Canvas, f64) -> f64) -> Drawing {
    let mut document = String::new();
    let mut canvas = Canvas { backend: SVGBackend::with_string(&mut document, (0, 0)), hotspots: Vec::new() };
    let top = canvas.paragraph(title, 8.0, Font::TITLE) + 4.0;
    let height = paint(&mut canvas, top).ceil();
    let hotspots = std::mem::take(&mut canvas.hotspots);
    // Dropping the back end closes the document.
    drop(canvas);
    let (_, body) = document.split_once('\n').expect("the root tag has a line of its own");
    let (box_width, box_height) = (WIDTH * UNITS, height * UNITS);
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {box_width} {box_height}\" stroke-linejoin=\"round\" role=\"img\" aria-label=\"{}\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#FFFFFF\"/>\n{body}",
        escape(title)
    );
    Drawing { svg, width: WIDTH, height, hotspots }
}

fn units((x, y): Point) -> (i32, i32) {
    ((x * UNITS).round() as i32, (y * UNITS).round() as i32)
}

fn paint(Colour(red, green, blue): Colour) -> RGBColor {
    RGBColor(red, green, blue)
}

const INFALLIBLE: &str = "drawing into a string cannot fail";

impl Canvas<'_> {
    pub fn line(&mut self, points: &[Point], colour: Colour, width: f64) {
        let mut path: Vec<_> = points.iter().copied().map(units).collect();
        path.dedup();
        self.backend.draw_path(path, &paint(colour).stroke_width((width * UNITS) as u32)).expect(INFALLIBLE);
    }

    pub fn dashed(&mut self, points: &[Point], colour: Colour, width: f64) {
        const DASH: f64 = 6.0;
        const GAP: f64 = 4.0;
        let (mut dash, mut is_down, mut left) = (points[..points.len().min(1)].to_vec(), true, DASH);
        for pair in points.windows(2) {
            let mut from = pair[0];
            while distance(from, pair[1]) > left {
                from = along(from, pair[1], left);
                dash.push(from);
                if is_down {
                    self.line(&dash, colour, width);
                }
                (dash, is_down, left) = (vec![from], !is_down, if is_down { GAP } else { DASH });
            }
            left -= distance(from, pair[1]);
            dash.push(pair[1]);
        }
        if is_down {
            self.line(&dash, colour, width);
        }
    }

    pub fn polygon(&mut self, points: &[Point], colour: Colour, opacity: f64) {
        self.backend
            .fill_polygon(points.iter().copied().map(units), &paint(colour).mix(opacity).filled())
            .expect(INFALLIBLE);
    }

    pub fn rectangle(&mut self, a: Point, b: Point, colour: Colour, opacity: f64) {
        let (first, last) = ((a.0.min(b.0), a.1.min(b.1)), (a.0.max(b.0), a.1.max(b.1)));
        self.backend
            .draw_rect(units(first), units(last), &paint(colour).mix(opacity).filled(), true)
            .expect(INFALLIBLE);
    }

    pub fn disc(&mut self, centre: Point, radius: f64, colour: Colour, opacity: f64) {
        let style = paint(colour).mix(opacity).filled();
        self.backend.draw_circle(units(centre), (radius * UNITS) as u32, &style, true).expect(INFALLIBLE);
    }

    /// One line of text, centred on `at` across its height.
    pub fn text(&mut self, text: &str, at: Point, font: Font) {
        if text.is_empty() {
            return;
        }
        let face = ("Helvetica, Arial, sans-serif", font.size * UNITS * FONT_FACTOR).into_font();
        let face = face.style(if font.is_bold { FontStyle::Bold } else { FontStyle::Normal });
        let face = face.transform(if font.is_upright { FontTransform::Rotate270 } else { FontTransform::None });
        let style = face.color(&paint(font.colour)).pos(Pos::new(font.anchor, VPos::Center));
        self.backend.draw_text(&printable(text), &style, units(at)).expect(INFALLIBLE);
    }

    /// Text wrapped to the figure's width. Returns where it ends.
    pub fn paragraph(&mut self, text: &str, top: f64, font: Font) -> f64 {
        let room = WIDTH - 2.0 * MARGIN;
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines.last_mut() {
                Some(line) if font.width(line) + font.width(" ") + font.width(word) <= room => {
                    *line += &format!(" {word}")
                }
                _ => lines.push(font.fit(word, room)),
            }
        }
        for (index, line) in lines.iter().enumerate() {
            self.text(line, (MARGIN, top + LINE_HEIGHT * (index as f64 + 0.5)), font);
        }
        top + LINE_HEIGHT * lines.len() as f64
    }

    /// Names in rows, each after a swatch that `swatch` draws around the point it is given. Returns where they end.
    pub fn legend(&mut self, names: &[&str], top: f64, mut swatch: impl FnMut(&mut Self, usize, Point)) -> f64 {
        const SWATCH: f64 = 26.0;
        let (mut x, mut y) = (MARGIN, top + LINE_HEIGHT / 2.0);
        for (index, name) in names.iter().enumerate() {
            let name = Font::BODY.fit(name, WIDTH - 2.0 * MARGIN - SWATCH);
            let width = SWATCH + Font::BODY.width(&name);
            if x > MARGIN && x + width > WIDTH - MARGIN {
                (x, y) = (MARGIN, y + LINE_HEIGHT);
            }
            swatch(self, index, (x + 10.0, y));
            self.text(&name, (x + SWATCH, y), Font::BODY);
            x += width + 16.0;
        }
        if names.is_empty() { top } else { y + LINE_HEIGHT / 2.0 }
    }

    pub fn hotspot(&mut self, (x, y): Point, text: String) {
        self.hotspots.push(Hotspot { x, y, text });
    }
}

pub fn distance(a: Point, b: Point) -> f64 {
    ((a.0 - b.0) * (a.0 - b.0) + (a.1 - b.1) * (a.1 - b.1)).sqrt()
}

/// The point `length` along the way from `from` to `to`.
pub fn along(from: Point, to: Point, length: f64) -> Point {
    let share = length / distance(from, to).max(1e-9);
    (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
}

/// Finds room for labels so that none covers another, or anything else that was reserved.
#[derive(Default)]
pub struct Occupied(Vec<(Point, Point)>);

impl Occupied {
    pub fn reserve(&mut self, centre: Point, half: Point) {
        self.0.push((centre, half));
    }

    /// Takes the box if it is free.
    pub fn claim(&mut self, centre: Point, half: Point) -> bool {
        let overlaps = |(other, size): &(Point, Point)| {
            (centre.0 - other.0).abs() < half.0 + size.0 && (centre.1 - other.1).abs() < half.1 + size.1
        };
        let is_free = centre.0 > half.0 && centre.0 + half.0 < WIDTH && !self.0.iter().any(overlaps);
        if is_free {
            self.reserve(centre, half);
        }
        is_free
    }
}
