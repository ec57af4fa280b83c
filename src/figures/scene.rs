//! A figure that is laid out, and its way to a file through plotters' back ends.

use plotters::prelude::{Color, DrawingBackend, FontStyle, FontTransform, IntoFont, RGBColor, SVGBackend};
use plotters_backend::{
    BackendCoord, DrawingErrorKind,
    text_anchor::{Pos, VPos},
};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{
    font::Font,
    geometry::{Point, Rect, point},
    pdf::PdfBackend,
    style::{POINTS_PER_MM, Rgb},
};
use crate::{Result, fail};

/// plotters has whole-number coordinates, so it draws this much larger and the file scales it back.
pub const UNITS_PER_POINT: f64 = 20.0;
/// plotters' sizes of type are this much larger than the em.
pub const TYPE_FACTOR: f64 = 1.24;
/// All of these have the embedded font's widths.
const FAMILIES: &str = "Arial, Helvetica, Liberation Sans, Arimo, sans-serif";
const INFALLIBLE: &str = "drawing into memory cannot fail";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Svg,
    Pdf,
}

#[derive(Clone)]
pub enum Outline {
    Line {
        points: Vec<Point>,
        width: f64,
    },
    Polygon(Vec<Point>),
    /// Rectangles side by side, with the same top and bottom.
    Rectangles(Vec<Rect>),
    Disc {
        centre: Point,
        radius: f64,
    },
    /// One line, centred on `at` across its height.
    Text {
        text: String,
        at: Point,
        font: Font,
    },
}

#[derive(Clone)]
pub struct Shape {
    pub form: Outline,
    pub rgb: Rgb,
    pub opacity: f64,
    /// Where the panel that it belongs to starts on a sheet.
    pub origin: Point,
}

/// A place in a figure with something to say on hover.
#[derive(Clone, Serialize, Tsify)]
pub struct Hotspot {
    pub x: f64,
    pub y: f64,
    pub text: String,
    /// The id of the network's node that is there.
    pub node: Option<String>,
}

/// The band that a network's nodes are in. Their positions are kept as shares of it.
#[derive(Clone, Copy, Serialize, Tsify)]
pub struct Field {
    pub top: f64,
    pub height: f64,
}

/// Lengths are in points.
#[derive(Clone, Default)]
pub struct Scene {
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub(super) shapes: Vec<Shape>,
    pub hotspots: Vec<Hotspot>,
    pub field: Option<Field>,
}

/// A scene for the page.
#[derive(Clone, Serialize, Tsify)]
pub struct DrawnFigure {
    pub svg: String,
    pub width: f64,
    pub height: f64,
    pub hotspots: Vec<Hotspot>,
    pub field: Option<Field>,
}

impl From<&Scene> for DrawnFigure {
    fn from(scene: &Scene) -> Self {
        Self {
            svg: scene.svg_for(Medium::Screen),
            width: scene.width,
            height: scene.height,
            hotspots: scene.hotspots.clone(),
            field: scene.field,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Medium {
    Screen,
    File,
}

impl Scene {
    pub fn svg(&self) -> String {
        self.svg_for(Medium::File)
    }

    fn svg_for(&self, medium: Medium) -> String {
        let mut document = String::new();
        self.play(&mut SVGBackend::with_string(&mut document, (0, 0)), medium).expect(INFALLIBLE);
        // plotters' own root tag knows no millimetres.
        let (_, body) = document.split_once('\n').expect("the root tag has a line of its own");
        let (width, height) = (self.width / POINTS_PER_MM, self.height / POINTS_PER_MM);
        let (box_width, box_height) = units(point(self.width, self.height));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.2}mm\" height=\"{height:.2}mm\" \
             viewBox=\"0 0 {box_width} {box_height}\" stroke-linejoin=\"round\" text-rendering=\"geometricPrecision\" \
             style=\"font-kerning:none\" role=\"img\" aria-label=\"{}\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#FFFFFF\"/>\n{body}",
            escape(&self.title)
        )
    }

    /// Fails if the text has a letter that the font lacks.
    pub fn pdf(&self) -> Result<Vec<u8>> {
        for (text, font) in self.texts() {
            if let Some(letter) = text.chars().find(|letter| !font.face().glyphs.contains_key(letter)) {
                fail!("The font for PDF has no \"{letter}\", which is in \"{text}\". Change that text, or use SVG.");
            }
        }
        let mut backend = PdfBackend::new(self.width, self.height);
        self.play(&mut backend, Medium::File).expect(INFALLIBLE);
        Ok(backend.finish(&self.title))
    }

    fn texts(&self) -> impl Iterator<Item = (&str, Font)> {
        self.shapes.iter().filter_map(|shape| match &shape.form {
            Outline::Text { text, font, .. } => Some((text.as_str(), *font)),
            _ => None,
        })
    }

    fn play<B: DrawingBackend>(&self, backend: &mut B, medium: Medium) -> Result<(), DrawingErrorKind<B::ErrorType>> {
        let length = |length: f64| (length * UNITS_PER_POINT).round() as u32;
        for Shape { form, rgb: [red, green, blue], opacity, origin } in &self.shapes {
            let paint = RGBColor(*red, *green, *blue).mix(*opacity);
            let place = |at: &Point| units(*origin + *at);
            match form {
                Outline::Line { points, width } => {
                    let mut path: Vec<BackendCoord> = points.iter().map(place).collect();
                    path.dedup();
                    backend.draw_path(path, &paint.stroke_width(length(*width)))?;
                }
                Outline::Polygon(points) => backend.fill_polygon(points.iter().map(place), &paint.filled())?,
                // Browsers are slow with thousands of elements, so these are joined along their bottom into one. Files
                // keep them apart, since some printers would draw the joins as hairlines.
                Outline::Rectangles(rects) if medium == Medium::Screen && rects.len() > 1 => {
                    let corners = |&Rect { left, top, right, bottom }: &Rect| {
                        [point(left, bottom), point(left, top), point(right, top), point(right, bottom)]
                    };
                    backend.fill_polygon(rects.iter().flat_map(corners).map(|at| place(&at)), &paint.filled())?;
                }
                Outline::Rectangles(rects) => {
                    for &Rect { left, top, right, bottom } in rects {
                        let (first, last) = (point(left, top), point(right, bottom));
                        backend.draw_rect(place(&first), place(&last), &paint.filled(), true)?;
                    }
                }
                Outline::Disc { centre, radius } => {
                    backend.draw_circle(place(centre), length(*radius), &paint.filled(), true)?
                }
                Outline::Text { text, at, font } => {
                    let face = (FAMILIES, f64::from(length(font.size)) * TYPE_FACTOR).into_font();
                    let face = face.style(if font.is_bold { FontStyle::Bold } else { FontStyle::Normal });
                    let face =
                        face.transform(if font.is_upright { FontTransform::Rotate270 } else { FontTransform::None });
                    // plotters centres the small letters. Digits and capitals look right a little lower.
                    let drop = if font.is_upright { point(0.06, 0.0) } else { point(0.0, 0.06) } * font.size;
                    let style = face.color(&paint).pos(Pos::new(font.anchor, VPos::Center));
                    backend.draw_text(text, &style, place(&(*at + drop)))?;
                }
            }
        }
        backend.present()
    }
}

fn units(Point { x, y }: Point) -> BackendCoord {
    ((x * UNITS_PER_POINT).round() as i32, (y * UNITS_PER_POINT).round() as i32)
}

/// Makes text safe inside XML and HTML, attributes included.
pub fn escape(text: &str) -> String {
    let lines: Vec<String> = text.split('\n').map(printable).collect();
    lines.join("\n").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// XML forbids most control characters, even escaped.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}'), " ")
}
