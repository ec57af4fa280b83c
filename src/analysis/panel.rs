//! Exhibits, drawn and ready to place in the page or a report.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::{
    Error,
    contract::{Control, Exhibit, Fact, Figure, Picture},
    figures::{self, Drawing, PlacedGraph, graphml, sif},
    formats::export::tsv,
    study::{Cells, Leads, Link, Product, Study, Table},
};

/// A view's settings and what it shows with them.
#[derive(Serialize, Tsify)]
pub struct Shown {
    pub controls: Vec<Control>,
    pub panels: Vec<Panel>,
    pub problem: Option<String>,
    /// The problem, or else a value that had no effect. The page's views share their values, so it ignores the latter.
    #[serde(skip)]
    pub objection: Option<Error>,
}

#[derive(Serialize, Tsify)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Panel {
    Figure {
        name: String,
        title: String,
        caption: String,
        drawing: Drawing,
        tsv: String,
        is_patient_level: bool,
    },
    Network {
        name: String,
        title: String,
        caption: String,
        legend: Drawing,
        placed: PlacedGraph,
        is_patient_level: bool,
    },
    Table {
        grid: Grid,
    },
    Facts {
        facts: Vec<Fact>,
    },
    Note {
        text: String,
    },
    Caution {
        text: String,
    },
    Download {
        product: Product,
    },
    Sentence {
        parts: Vec<Link>,
    },
    Buttons {
        links: Vec<Link>,
    },
}

/// A table as people read it.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Grid {
    pub name: String,
    pub title: String,
    pub columns: Vec<GridColumn>,
    pub selects: Option<String>,
    pub tsv: String,
    pub is_patient_level: bool,
}

#[derive(Serialize, Tsify)]
pub struct GridColumn {
    pub name: String,
    pub help: String,
    pub cells: Vec<String>,
    /// What to sort by, unless the cells are text.
    pub keys: Option<Vec<f64>>,
    pub leads: Option<Leads>,
}

impl Grid {
    pub fn new(table: &Table, study: &Study) -> Self {
        let columns = table.columns.iter().map(|column| GridColumn {
            name: column.name.clone(),
            help: column.help.clone(),
            cells: (0..table.row_count()).map(|row| column.cells.display(row, study)).collect(),
            keys: match &column.cells {
                Cells::Number(numbers) => Some(numbers.clone()),
                Cells::Probability(tests) => Some(tests.iter().map(|p| p.0).collect()),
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
    pub fn render<'a>(exhibits: impl Iterator<Item = &'a Exhibit>, study: &Study) -> Vec<Self> {
        let render = |exhibit: &Exhibit| match exhibit {
            Exhibit::Figure(figure) => Self::figure(figure, study),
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

    fn figure(figure: &Figure, study: &Study) -> Self {
        let (name, title, caption) = (figure.name.clone(), figure.title.clone(), figure.caption.clone());
        let is_patient_level = figure.is_patient_level;
        let (drawing, numbers) = match &figure.picture {
            Picture::Chart(chart) => (figures::draw_chart(&title, chart), figures::chart_numbers(&name, chart)),
            Picture::HeatMap(map) => (figures::draw_heat_map(&title, map), figures::heat_map_numbers(&name, map)),
            Picture::Graph(graph) => {
                let legend = figures::draw_network_legend(&title, graph);
                let placed = figures::place_graph(graph.clone());
                return Self::Network { name, title, caption, legend, placed, is_patient_level };
            }
        };
        Self::Figure { name, title, caption, drawing, tsv: tsv(&numbers, study), is_patient_level }
    }
}

#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum NetworkFormat {
    Svg,
    Graphml,
    Sif,
}

pub fn export_network(title: &str, placed: &PlacedGraph, format: NetworkFormat) -> String {
    match format {
        NetworkFormat::Svg => figures::draw_network(title, placed).svg,
        NetworkFormat::Graphml => graphml(&placed.graph),
        NetworkFormat::Sif => sif(&placed.graph),
    }
}
