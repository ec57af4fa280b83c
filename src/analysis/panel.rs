//! Exhibits, drawn and ready to place in the page or a report.

use serde::{Serialize, Serializer};
use tsify::Tsify;

use super::{Printable, headings::heading};
use crate::{
    Error,
    contract::{Control, Exhibit, Fact, Figure, FigureContent},
    figures::{DrawnFigure, Edits, Scene},
    formats::export::tsv,
    job::wire,
    study::{Cells, Leads, Link, Product, Study, Table},
};

/// A view's settings and what it shows with them.
#[derive(Serialize, Tsify)]
pub struct ShownView {
    pub(crate) controls: Vec<Control>,
    /// What the view shows.
    pub panels: Vec<Panel>,
    /// Why it shows nothing, if so.
    pub problem: Option<String>,
    /// The problem, or else a value that had no effect. The page's views share their values, so it ignores the latter.
    #[serde(skip)]
    pub(crate) objection: Option<Error>,
}

/// One exhibit, drawn or put into words.
#[derive(Serialize, Tsify)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Panel {
    /// A chart, a heat map or a graph.
    Figure {
        /// The stem of its file's name.
        name: String,
        /// Its heading.
        title: String,
        /// The text of its legend.
        caption: String,
        /// Its shapes, and the places in it that can be pointed at. The page gets the shapes as SVG.
        #[serde(serialize_with = "draw_for_page")]
        #[tsify(type = "DrawnFigure")]
        drawing: Scene,
        /// The page gets the figure encoded, and hands it back to have it edited, pinned or saved.
        #[serde(serialize_with = "encode_figure")]
        #[tsify(type = "Uint8Array")]
        source: Box<Printable>,
        /// The setting of the views that a double click on a node sets to its id.
        selects: Option<String>,
        /// Whether it shows single patients.
        is_patient_level: bool,
    },
    /// Rows and columns.
    Table {
        /// The table, in words.
        grid: Grid,
    },
    /// Values with labels.
    Facts {
        /// Each label with its value.
        facts: Vec<Fact>,
    },
    /// A remark.
    Note {
        /// Its words.
        text: String,
    },
    /// Something that a reader must know.
    Caution {
        /// Its words.
        text: String,
    },
    /// A file to save.
    Download {
        /// Its name and content.
        product: Product,
    },
    /// A sentence, parts of which lead to other views.
    Sentence {
        /// Its parts, in order.
        parts: Vec<Link>,
    },
    /// Ways to go on.
    Buttons {
        /// Where each button leads.
        links: Vec<Link>,
    },
}

/// A table as people read it.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Grid {
    /// The stem of its file's name.
    pub name: String,
    /// Its heading.
    pub title: String,
    /// Its columns, from the left.
    pub columns: Vec<GridColumn>,
    pub(crate) selects: Option<String>,
    /// The table as its file has it, in full precision.
    pub tsv: String,
    pub(crate) is_patient_level: bool,
}

/// One column of a [`Grid`].
#[derive(Serialize, Tsify)]
pub struct GridColumn {
    /// As the file has it.
    pub name: String,
    /// As people read it.
    pub heading: String,
    /// What the column holds.
    pub help: String,
    /// Its values, rounded for reading.
    pub cells: Vec<String>,
    /// What to sort by, unless the cells are text.
    pub(crate) keys: Option<Vec<f64>>,
    pub(crate) leads: Option<Leads>,
}

impl Grid {
    pub(crate) fn new(table: &Table, study: &Study) -> Self {
        let columns = table.columns.iter().map(|column| GridColumn {
            name: column.name.clone(),
            heading: heading(&column.name, study),
            help: column.help.clone(),
            cells: (0..table.row_count()).map(|row| column.cells.display(row, study)).collect(),
            keys: match &column.cells {
                Cells::Number(numbers) => Some(numbers.clone()),
                Cells::Probability(tests) => Some(tests.iter().map(|p| p.ln()).collect()),
                _ => None,
            },
            leads: column.leads.clone().or(match column.cells {
                Cells::Gene(_) => Some(Leads::Genes),
                Cells::Text(_) if column.name == "gene" => Some(Leads::Genes),
                Cells::Sample(_) => Some(Leads::Samples),
                _ => None,
            }),
        });
        let (name, title, selects) = (table.name.clone(), table.title.clone(), table.selects.clone());
        Self {
            name,
            title,
            columns: columns.collect(),
            selects,
            tsv: tsv(table, study),
            is_patient_level: table.is_patient_level(),
        }
    }
}

impl Panel {
    pub(crate) fn render<'a>(exhibits: impl Iterator<Item = &'a Exhibit>, study: &Study) -> Vec<Self> {
        let render = |exhibit: &Exhibit| match exhibit {
            Exhibit::Figure(figure) => Self::figure(figure),
            Exhibit::Table(table) => Self::Table { grid: Grid::new(table, study) },
            Exhibit::Facts(facts) => Self::Facts { facts: facts.clone() },
            Exhibit::Note(text) => Self::Note { text: text.clone() },
            Exhibit::Caution(text) => Self::Caution { text: text.clone() },
            Exhibit::Download(product) => Self::Download { product: product.clone() },
            Exhibit::Sentence(parts) => Self::Sentence { parts: parts.clone() },
            Exhibit::Buttons(links) => Self::Buttons { links: links.clone() },
        };
        exhibits.map(render).collect()
    }

    fn figure(figure: &Figure) -> Self {
        let source = Printable::new(figure.clone(), Edits::default());
        Self::Figure {
            name: figure.name.clone(),
            title: figure.title.clone(),
            caption: figure.caption.clone(),
            drawing: source.scene(),
            source: Box::new(source),
            selects: if let FigureContent::Graph(graph) = &figure.content { graph.selects.clone() } else { None },
            is_patient_level: figure.is_patient_level,
        }
    }
}

fn draw_for_page<S: Serializer>(scene: &Scene, serializer: S) -> Result<S::Ok, S::Error> {
    DrawnFigure::from(scene).serialize(serializer)
}

fn encode_figure<S: Serializer>(source: &Printable, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&wire::encode(&source.figure))
}
