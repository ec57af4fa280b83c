//! What a view shows, as data. `figures` draws it; the page and the report place it.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{Chart, Graph, HeatMap};
use crate::study::{Link, Product, Table};

pub enum Exhibit {
    Figure(Box<Figure>),
    Table(Table),
    /// A few labelled numbers in a row.
    Facts(Vec<Fact>),
    Note(String),
    /// Something that limits what may be concluded.
    Caution(String),
    Download(Product),
    /// A paragraph, some of whose parts lead somewhere.
    Sentence(Vec<Link>),
    /// A row of buttons. Only the page shows them.
    Buttons(Vec<Link>),
}

pub struct Figure {
    /// The file name, without its ending.
    pub name: String,
    pub title: String,
    /// How to read it, in a sentence or two.
    pub caption: String,
    pub picture: Picture,
    /// Whether the figure or its numbers show single patients' values.
    pub is_patient_level: bool,
}

pub enum Picture {
    Chart(Chart),
    HeatMap(HeatMap),
    Graph(Graph),
}

impl Exhibit {
    pub fn figure(
        name: &str,
        title: impl Into<String>,
        caption: impl Into<String>,
        picture: impl Into<Picture>,
    ) -> Self {
        let (name, title, caption) = (name.into(), title.into(), caption.into());
        Self::Figure(Box::new(Figure { name, title, caption, picture: picture.into(), is_patient_level: false }))
    }

    /// Marks a figure that shows single patients' values, such as survival times or a point for each sample.
    pub fn of_patients(mut self) -> Self {
        if let Self::Figure(figure) = &mut self {
            figure.is_patient_level = true;
        }
        self
    }
}

impl From<Chart> for Picture {
    fn from(chart: Chart) -> Self {
        Self::Chart(chart)
    }
}

impl From<HeatMap> for Picture {
    fn from(map: HeatMap) -> Self {
        Self::HeatMap(map)
    }
}

impl From<Graph> for Picture {
    fn from(graph: Graph) -> Self {
        Self::Graph(graph)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct Fact {
    pub label: String,
    pub value: String,
    /// One line that explains the term.
    pub help: String,
}

impl Fact {
    pub fn new(label: impl Into<String>, value: impl ToString, help: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.to_string(), help: help.into() }
    }
}

/// Red, green and blue. The named colours follow Okabe and Ito, and stay apart for colour-blind readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct Colour(pub u8, pub u8, pub u8);

impl Colour {
    pub const BLUE: Self = Self(0x00, 0x72, 0xB2);
    pub const VERMILION: Self = Self(0xD5, 0x5E, 0x00);
    pub const GREEN: Self = Self(0x00, 0x9E, 0x73);
    pub const PURPLE: Self = Self(0xCC, 0x79, 0xA7);
    pub const ORANGE: Self = Self(0xE6, 0x9F, 0x00);
    pub const SKY: Self = Self(0x56, 0xB4, 0xE9);
    pub const INK: Self = Self(0x1F, 0x29, 0x33);
    pub const GREY: Self = Self(0x8A, 0x94, 0x9E);
    pub const PALE: Self = Self(0xE4, 0xE8, 0xEC);
    pub const WHITE: Self = Self(0xFF, 0xFF, 0xFF);

    /// The colour of the `index`th series.
    pub fn series(index: usize) -> Self {
        let more = [Self(0x33, 0x22, 0x88), Self(0x99, 0x99, 0x33), Self(0x88, 0x22, 0x55), Self(0x66, 0x44, 0x11)];
        let first = [Self::BLUE, Self::VERMILION, Self::GREEN, Self::PURPLE, Self::ORANGE, Self::SKY];
        *first.iter().chain(&more).cycle().nth(index).expect("a cycle has no end")
    }

    /// `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let mix = |a: u8, b: u8| (f64::from(a) + (f64::from(b) - f64::from(a)) * share.clamp(0.0, 1.0)).round() as u8;
        Self(mix(self.0, other.0), mix(self.1, other.1), mix(self.2, other.2))
    }

    pub fn hex(self) -> String {
        format!("#{:02X}{:02X}{:02X}", self.0, self.1, self.2)
    }
}
