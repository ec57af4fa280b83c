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

#[derive(Clone, Serialize, Deserialize)]
pub struct Figure {
    /// The file name, without its ending.
    pub name: String,
    pub title: String,
    /// How to read it, in a sentence or two.
    pub caption: String,
    pub content: FigureContent,
    /// Whether the figure or its numbers show single patients' values.
    pub is_patient_level: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum FigureContent {
    Chart(Chart),
    HeatMap(HeatMap),
    Graph(Graph),
}

impl Exhibit {
    pub fn figure(
        name: &str,
        title: impl Into<String>,
        caption: impl Into<String>,
        content: impl Into<FigureContent>,
    ) -> Self {
        let (name, title, caption) = (name.into(), title.into(), caption.into());
        Self::Figure(Box::new(Figure { name, title, caption, content: content.into(), is_patient_level: false }))
    }

    /// Marks a figure that shows single patients' values, such as survival times or a point for each sample.
    pub fn of_patients(mut self) -> Self {
        if let Self::Figure(figure) = &mut self {
            figure.is_patient_level = true;
        }
        self
    }
}

impl From<Chart> for FigureContent {
    fn from(chart: Chart) -> Self {
        Self::Chart(chart)
    }
}

impl From<HeatMap> for FigureContent {
    fn from(map: HeatMap) -> Self {
        Self::HeatMap(map)
    }
}

impl From<Graph> for FigureContent {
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
