//! A back end for plotters that writes one page of vector PDF, with its fonts embedded.

use std::{collections::BTreeSet, convert::Infallible, io::Write};

use flate2::{Compression, write::ZlibEncoder};
use pdf_writer::{
    Content, Filter, Finish, Name, Pdf, Rect, Ref, Str, TextStr,
    types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap},
};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind, FontStyle,
    FontTransform,
};

use super::{
    font::{FACES, Face, Font, UNITS_PER_EM},
    scene::{TYPE_FACTOR, UNITS_PER_POINT},
};

/// The height of a small letter, in ems.
const X_HEIGHT: f32 = 0.528;
const IDENTITY: SystemInfo = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

pub struct PdfBackend {
    /// In points.
    width: f32,
    height: f32,
    content: Content,
    /// The colour that is set for fills and strokes alike, with its opacity in percent.
    paint: Option<((u8, u8, u8), u8)>,
    opacities: BTreeSet<u8>,
    /// Those used of each face.
    letters: [BTreeSet<char>; 2],
}

impl PdfBackend {
    pub fn new(width: f64, height: f64) -> Self {
        let (mut content, scale) = (Content::new(), 1.0 / UNITS_PER_POINT as f32);
        // plotters counts downwards, and PDF upwards.
        content.transform([scale, 0.0, 0.0, -scale, 0.0, height as f32]).set_line_join(LineJoinStyle::RoundJoin);
        let (width, height) = (width as f32, height as f32);
        Self { width, height, content, paint: None, opacities: BTreeSet::new(), letters: Default::default() }
    }

    pub fn finish(self, title: &str) -> Vec<u8> {
        let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
        let [catalogue, pages, page_id, content, info] = [(); 5].map(|()| next.bump());
        pdf.catalog(catalogue).pages(pages);
        pdf.pages(pages).kids([page_id]).count(1);
        pdf.document_info(info).title(TextStr(title)).producer(TextStr("Oncowire"));
        pdf.stream(content, &deflate(&self.content.finish())).filter(Filter::FlateDecode);
        let mut fonts = Vec::new();
        for (face, letters) in FACES.iter().zip(&self.letters).filter(|(_, letters)| !letters.is_empty()) {
            fonts.push((Name(face.name.as_bytes()), embed(&mut pdf, &mut next, face, letters)));
        }
        let mut page = pdf.page(page_id);
        page.parent(pages).media_box(Rect::new(0.0, 0.0, self.width, self.height)).contents(content);
        let mut resources = page.resources();
        resources.fonts().pairs(fonts);
        let mut states = resources.ext_g_states();
        for &percent in &self.opacities {
            let (name, opacity) = (opacity_name(percent), f32::from(percent) / 100.0);
            states.insert(Name(name.as_bytes())).dict().pair(Name(b"CA"), opacity).pair(Name(b"ca"), opacity);
        }
        states.finish();
        resources.finish();
        page.finish();
        pdf.finish()
    }

    fn set_paint(&mut self, BackendColor { rgb, alpha }: BackendColor) {
        let percent = (alpha * 100.0).round() as u8;
        if self.paint.replace((rgb, percent)) != Some((rgb, percent)) {
            let [red, green, blue] = <[u8; 3]>::from(rgb).map(|part| f32::from(part) / 255.0);
            self.content.set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
            self.content.set_parameters(Name(opacity_name(percent).as_bytes()));
            self.opacities.insert(percent);
        }
    }

    /// Fills or strokes a path, unless it has no points.
    fn path(
        &mut self,
        points: impl IntoIterator<Item = BackendCoord>,
        style: &impl BackendStyle,
        fills: bool,
    ) -> Drawn {
        let mut points = points.into_iter();
        let Some((x, y)) = points.next() else { return Ok(()) };
        self.begin(style, fills).move_to(x as f32, y as f32);
        for (x, y) in points {
            self.content.line_to(x as f32, y as f32);
        }
        self.end(fills)
    }

    fn begin(&mut self, style: &impl BackendStyle, fills: bool) -> &mut Content {
        self.set_paint(style.color());
        if fills { &mut self.content } else { self.content.set_line_width(style.stroke_width() as f32) }
    }

    fn end(&mut self, fills: bool) -> Drawn {
        if fills {
            self.content.fill_nonzero()
        } else {
            self.content.stroke()
        };
        Ok(())
    }
}

impl DrawingBackend for PdfBackend {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        ((self.width * UNITS_PER_POINT as f32) as u32, (self.height * UNITS_PER_POINT as f32) as u32)
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        (left, top): BackendCoord,
        (right, bottom): BackendCoord,
        style: &S,
        fills: bool,
    ) -> Drawn {
        self.begin(style, fills).rect(left as f32, top as f32, (right - left) as f32, (bottom - top) as f32);
        self.end(fills)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, points: I, style: &S) -> Drawn {
        self.path(points, style, false)
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, points: I, style: &S) -> Drawn {
        self.path(points, style, true)
    }

    fn draw_circle<S: BackendStyle>(&mut self, (x, y): BackendCoord, radius: u32, style: &S, fills: bool) -> Drawn {
        let (x, y, radius) = (x as f32, y as f32, radius as f32);
        // The handles of a Bézier curve that follows a quarter circle.
        let handle = (0.5523 * radius).round();
        self.begin(style, fills)
            .move_to(x + radius, y)
            .cubic_to(x + radius, y + handle, x + handle, y + radius, x, y + radius)
            .cubic_to(x - handle, y + radius, x - radius, y + handle, x - radius, y)
            .cubic_to(x - radius, y - handle, x - handle, y - radius, x, y - radius)
            .cubic_to(x + handle, y - radius, x + radius, y - handle, x + radius, y);
        self.end(fills)
    }

    /// The text is centred across its height, and is level or reads upwards: a scene has no other.
    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, (x, y): BackendCoord) -> Drawn {
        let is_bold = matches!(style.style(), FontStyle::Bold);
        let font = Font { is_bold, anchor: style.anchor().h_pos, ..Font::new(style.size() / TYPE_FACTOR) };
        let (lead, drop) = (font.lead(font.width(text)) as f32, font.size as f32 * X_HEIGHT / 2.0);
        let matrix = match style.transform() {
            FontTransform::Rotate270 => [0.0, -1.0, -1.0, 0.0, x as f32 + drop, y as f32 + lead],
            _ => [1.0, 0.0, 0.0, -1.0, x as f32 - lead, y as f32 + drop],
        };
        let glyphs: Vec<u8> = text.chars().flat_map(|letter| font.face().glyphs[&letter].id.to_be_bytes()).collect();
        self.letters[usize::from(is_bold)].extend(text.chars());
        self.set_paint(style.color());
        self.content.begin_text().set_font(Name(font.face().name.as_bytes()), font.size as f32);
        self.content.set_text_matrix(matrix).show(Str(&glyphs)).end_text();
        Ok(())
    }
}

fn opacity_name(percent: u8) -> String {
    format!("Opacity{percent}")
}

/// Writes a font, with what lets a reader search and copy its text.
fn embed(pdf: &mut Pdf, next: &mut Ref, face: &Face, letters: &BTreeSet<char>) -> Ref {
    let [font, glyphs_id, descriptor, program, to_unicode] = [(); 5].map(|()| next.bump());
    let name = Name(face.name.as_bytes());
    pdf.type0_font(font)
        .base_font(name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(glyphs_id)
        .to_unicode(to_unicode);

    let mut glyphs = pdf.cid_font(glyphs_id);
    glyphs.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY).font_descriptor(descriptor);
    glyphs.cid_to_gid_map_predefined(Name(b"Identity"));
    let (mut widths, mut meanings) = (glyphs.widths(), UnicodeCmap::new(Name(b"Letters"), IDENTITY));
    for &letter in letters {
        let glyph = face.glyphs[&letter];
        widths.same(glyph.id, glyph.id, f32::from(glyph.advance) * 1000.0 / UNITS_PER_EM as f32);
        meanings.pair(glyph.id, letter);
    }
    widths.finish();
    glyphs.finish();
    pdf.cmap(to_unicode, &meanings.finish());

    // Arimo's measures, in thousandths of an em.
    pdf.font_descriptor(descriptor)
        .name(name)
        .flags(FontFlags::SYMBOLIC)
        .bbox(Rect::new(-204.0, -232.0, 1059.0, 966.0))
        .italic_angle(0.0)
        .ascent(905.0)
        .descent(-212.0)
        .cap_height(688.0)
        .stem_v(90.0)
        .font_file2(program);
    pdf.stream(program, &deflate(face.program))
        .filter(Filter::FlateDecode)
        .pair(Name(b"Length1"), face.program.len() as i32);
    font
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory takes any write")
}
