//! The embedded font, whose widths are those of Arial and Helvetica, and text that is measured with it.

use std::{collections::BTreeMap, sync::LazyLock};

use plotters_backend::text_anchor::HPos;

use super::geometry::{Point, Rect, point};
use crate::contract::Colour;

pub const UNITS_PER_EM: f64 = 2048.0;
const LINE_SPACING: f64 = 1.2;

pub struct Face {
    pub name: &'static str,
    /// TrueType.
    pub program: &'static [u8],
    pub glyphs: BTreeMap<char, Glyph>,
}

#[derive(Clone, Copy)]
pub struct Glyph {
    pub id: u16,
    pub advance: u16,
}

/// Regular, then bold.
pub static FACES: LazyLock<[Face; 2]> = LazyLock::new(|| {
    [
        Face::new("OncowireSans-Regular", include_bytes!("font/regular.ttf"), include_str!("font/regular.tsv")),
        Face::new("OncowireSans-Bold", include_bytes!("font/bold.ttf"), include_str!("font/bold.tsv")),
    ]
});

impl Face {
    fn new(name: &'static str, program: &'static [u8], metrics: &str) -> Self {
        let glyph = |line: &str| {
            let mut numbers = line.split('\t').flat_map(str::parse::<u16>);
            Some((char::from_u32(numbers.next()?.into())?, Glyph { id: numbers.next()?, advance: numbers.next()? }))
        };
        Self { name, program, glyphs: metrics.lines().filter_map(glyph).collect() }
    }
}

#[derive(Clone, Copy)]
pub struct Font {
    /// In points.
    pub size: f64,
    pub colour: Colour,
    pub anchor: HPos,
    pub is_bold: bool,
    /// Whether it reads upwards.
    pub is_upright: bool,
}

impl Font {
    pub fn new(size: f64) -> Self {
        Self { size, colour: Colour::TEXT, anchor: HPos::Left, is_bold: false, is_upright: false }
    }

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn centred(self) -> Self {
        Self { anchor: HPos::Center, ..self }
    }

    pub fn right_aligned(self) -> Self {
        Self { anchor: HPos::Right, ..self }
    }

    pub fn upright(self) -> Self {
        Self { is_upright: true, ..self }
    }

    pub fn face(self) -> &'static Face {
        &FACES[usize::from(self.is_bold)]
    }

    pub fn line_height(self) -> f64 {
        LINE_SPACING * self.size
    }

    /// A letter that the font lacks counts as a square, as Chinese ones are.
    pub fn width(self, text: &str) -> f64 {
        let glyphs = &self.face().glyphs;
        let advance = |letter: char| glyphs.get(&letter).map_or(UNITS_PER_EM, |glyph| glyph.advance.into());
        text.chars().map(advance).sum::<f64>() * self.size / UNITS_PER_EM
    }

    pub fn widest(self, texts: impl IntoIterator<Item: AsRef<str>>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    /// How far before its anchor the text starts.
    pub fn lead(self, width: f64) -> f64 {
        match self.anchor {
            HPos::Left => 0.0,
            HPos::Center => width / 2.0,
            HPos::Right => width,
        }
    }

    /// What one line covers.
    pub fn bounds(self, text: &str, at: Point) -> Rect {
        let width = self.width(text);
        let to_middle = width / 2.0 - self.lead(width);
        if self.is_upright {
            Rect::around(at - point(0.0, to_middle), self.size, width)
        } else {
            Rect::around(at + point(to_middle, 0.0), width, self.size)
        }
    }

    /// The text in lines no wider than `room`.
    pub fn wrap(self, text: &str, room: f64) -> Vec<String> {
        // Room that was measured from the text itself must hold it, whatever the rounding.
        let room = room + 1e-6;
        let mut lines: Vec<String> = Vec::new();
        for phrase in phrases(text) {
            for (index, piece) in self.pieces(&phrase, room).into_iter().enumerate() {
                let joined = lines.last().map(|line| format!("{line}{}{piece}", if index == 0 { " " } else { "" }));
                match joined.filter(|joined| self.width(joined) <= room) {
                    Some(joined) => *lines.last_mut().expect("it was joined to one") = joined,
                    None => lines.push(piece.into()),
                }
            }
        }
        lines.iter().map(|line| line.trim_end().into()).collect()
    }

    /// Like [`Self::wrap`], but what does not fit in `most` lines gives way to an ellipsis.
    pub fn wrap_up_to(self, most: usize, text: &str, room: f64) -> Vec<String> {
        let mut lines = self.wrap(text, room);
        if lines.len() > most {
            lines.truncate(most.max(1));
            let last = lines.last_mut().expect("one is kept");
            while self.width(last) + self.width("…") > room && last.pop().is_some() {}
            last.push('…');
        }
        lines
    }

    /// A phrase that is too wide is parted after its punctuation, and failing that between any letters.
    fn pieces(self, phrase: &str, room: f64) -> Vec<&str> {
        if self.width(phrase) <= room {
            return vec![phrase];
        }
        let mut pieces = Vec::new();
        for piece in phrase.split_inclusive([' ', '_', '-', '/', ',', ';', ':']) {
            if self.width(piece) <= room {
                pieces.push(piece);
            } else {
                pieces.extend(piece.split_inclusive(|_| true));
            }
        }
        pieces
    }
}

/// The words, with those around a sign kept together: "p = 0.01".
fn phrases(text: &str) -> Vec<String> {
    let is_sign = |word: &str| matches!(word, "=" | "<" | ">" | "≤" | "≥");
    let mut phrases: Vec<String> = Vec::new();
    let mut follows_sign = false;
    for word in text.split_ascii_whitespace() {
        match phrases.last_mut() {
            Some(phrase) if follows_sign || is_sign(word) => *phrase += &format!(" {word}"),
            _ => phrases.push(word.into()),
        }
        follows_sign = is_sign(word);
    }
    phrases
}
