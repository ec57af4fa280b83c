//! Tables of results.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Leads, Study, Target};
use crate::{job::wire::packed, stats::tails::LnP};

/// The values of one column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Cells {
    /// Words.
    Text(Vec<String>),
    /// NaN stands for missing.
    Number(#[serde(with = "packed")] Vec<f64>),
    /// P-values or q-values.
    Probability(Vec<LnP>),
    /// Indices into the study's genes.
    Gene(#[serde(with = "packed")] Vec<u32>),
    /// Indices into the study's samples. Ids are never stored in results, so exports can swap them for neutral ones.
    Sample(#[serde(with = "packed")] Vec<u32>),
}

/// One column of a [`Table`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    /// Its heading in the file.
    pub name: String,
    /// One line that explains the column.
    pub help: String,
    /// Its values.
    pub cells: Cells,
    /// Columns of genes and of samples lead to their pages without saying so here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) leads: Option<Leads>,
}

/// A table of a result, in full precision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    /// The file name, without its ending.
    pub name: String,
    /// Its heading.
    pub title: String,
    /// Its columns, from the left.
    pub columns: Vec<Column>,
    /// The setting of the views that a click on a row sets to the row's first cell, such as "gene".
    pub(crate) selects: Option<String>,
    /// Set where text cells or column names may hold samples' ids or values.
    #[serde(default)]
    pub(crate) shows_patients: bool,
}

impl Cells {
    pub(crate) fn count(&self) -> usize {
        match self {
            Self::Text(cells) => cells.len(),
            Self::Number(cells) => cells.len(),
            Self::Probability(cells) => cells.len(),
            Self::Gene(cells) | Self::Sample(cells) => cells.len(),
        }
    }

    /// The cell as text, unless it is a number.
    pub fn text<'a>(&'a self, row: usize, study: &'a Study) -> Option<&'a str> {
        match self {
            Self::Text(cells) => Some(&cells[row]),
            Self::Gene(cells) => Some(&study.genes[cells[row] as usize]),
            Self::Sample(cells) => Some(&study.samples[cells[row] as usize]),
            Self::Number(_) | Self::Probability(_) => None,
        }
    }

    /// The cell as people read it, with few digits.
    pub fn display(&self, row: usize, study: &Study) -> String {
        match self {
            Self::Number(cells) => rounded(cells[row]),
            Self::Probability(cells) => cells[row].to_string(),
            _ => self.text(row, study).unwrap_or_default().into(),
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        fn select<T: Clone>(cells: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| cells[row].clone()).collect()
        }
        match self {
            Self::Text(cells) => Self::Text(select(cells, rows)),
            Self::Number(cells) => Self::Number(select(cells, rows)),
            Self::Probability(cells) => Self::Probability(select(cells, rows)),
            Self::Gene(cells) => Self::Gene(select(cells, rows)),
            Self::Sample(cells) => Self::Sample(select(cells, rows)),
        }
    }
}

/// A number for people to read: whole numbers as they are, others to three significant digits.
pub fn rounded(value: f64) -> String {
    let size = value.abs();
    if value.is_nan() {
        "NA".into()
    } else if size >= 1e9 || (size < 1e-3 && size > 0.0) {
        format!("{value:.1e}")
    } else if value.fract() == 0.0 || size >= 100.0 {
        format!("{:.0}", value + 0.0)
    } else {
        format!("{value:.*}", 1 + [10.0, 1.0, 0.1, 0.01].iter().filter(|&&step| size < step).count())
    }
}

impl Table {
    pub(crate) fn new(name: impl Into<String>, title: impl Into<String>) -> Self {
        Self { name: name.into(), title: title.into(), columns: Vec::new(), selects: None, shows_patients: false }
    }

    pub(crate) fn column(mut self, name: &str, help: &str, cells: Cells) -> Self {
        assert!(self.columns.is_empty() || cells.count() == self.row_count(), "column {name} has another length");
        self.columns.push(Column { name: name.into(), help: help.into(), cells, leads: None });
        self
    }

    pub(crate) fn text(self, name: &str, help: &str, cells: impl IntoIterator<Item: Into<String>>) -> Self {
        self.column(name, help, Cells::Text(cells.into_iter().map(Into::into).collect()))
    }

    pub(crate) fn numbers(self, name: &str, help: &str, cells: impl IntoIterator<Item: Into<f64>>) -> Self {
        // The sign and payload of NaN differ between platforms.
        let canonical = |value: f64| if value.is_nan() { f64::NAN } else { value };
        self.column(name, help, Cells::Number(cells.into_iter().map(|cell| canonical(cell.into())).collect()))
    }

    pub(crate) fn counts(self, name: &str, help: &str, cells: impl IntoIterator<Item = usize>) -> Self {
        self.numbers(name, help, cells.into_iter().map(|count| count as f64))
    }

    pub(crate) fn probabilities(self, name: &str, help: &str, cells: impl IntoIterator<Item = LnP>) -> Self {
        self.column(name, help, Cells::Probability(cells.into_iter().collect()))
    }

    pub(crate) fn genes(self, name: &str, help: &str, genes: impl IntoIterator<Item = usize>) -> Self {
        self.column(name, help, Cells::Gene(genes.into_iter().map(|gene| gene as u32).collect()))
    }

    pub(crate) fn samples(self, name: &str, help: &str, samples: impl IntoIterator<Item = usize>) -> Self {
        self.column(name, help, Cells::Sample(samples.into_iter().map(|sample| sample as u32).collect()))
    }

    /// Makes each cell of the last column lead to its own target.
    pub(crate) fn leading_to(self, targets: impl IntoIterator<Item: Into<Option<Target>>>) -> Self {
        let targets: Vec<Option<Target>> = targets.into_iter().map(Into::into).collect();
        assert_eq!(targets.len(), self.row_count(), "each row needs a target, or none");
        self.with_leads(Leads::Each(targets))
    }

    /// A column of genes that need not be in the study's matrix.
    pub(crate) fn gene_names(self, name: &str, help: &str, genes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.text(name, help, genes).with_leads(Leads::Genes)
    }

    fn with_leads(mut self, leads: Leads) -> Self {
        self.columns.last_mut().expect("links follow their column").leads = Some(leads);
        self
    }

    pub(crate) fn selects(self, setting: &str) -> Self {
        Self { selects: Some(setting.into()), ..self }
    }

    /// How many rows it has.
    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.count())
    }

    /// The cells of the column with this name.
    pub fn cells(&self, column: &str) -> Option<&Cells> {
        self.columns.iter().find(|listed| listed.name == column).map(|listed| &listed.cells)
    }

    /// The row whose first cell reads `key`.
    pub(crate) fn find_row(&self, key: &str, study: &Study) -> Option<usize> {
        (0..self.row_count()).find(|&row| self.columns[0].cells.text(row, study) == Some(key))
    }

    /// These rows, in this order.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let select = |Column { name, help, cells, leads }: &Column| Column {
            name: name.clone(),
            help: help.clone(),
            cells: cells.select(rows),
            leads: match leads {
                Some(Leads::Each(targets)) => Some(Leads::Each(rows.iter().map(|&row| targets[row].clone()).collect())),
                leads => leads.clone(),
            },
        };
        let columns = self.columns.iter().map(select).collect();
        Self { name: self.name.clone(), title: self.title.clone(), columns, selects: self.selects.clone(), ..*self }
    }

    /// With the rows of another table that has the same columns.
    pub(crate) fn followed_by(mut self, other: Self) -> Self {
        for (column, more) in self.columns.iter_mut().zip(other.columns) {
            if let (Some(Leads::Each(targets)), Some(Leads::Each(more))) = (&mut column.leads, more.leads) {
                targets.extend(more);
            }
            match (&mut column.cells, more.cells) {
                (Cells::Text(cells), Cells::Text(more)) => cells.extend(more),
                (Cells::Number(cells), Cells::Number(more)) => cells.extend(more),
                (Cells::Probability(cells), Cells::Probability(more)) => cells.extend(more),
                (Cells::Gene(cells), Cells::Gene(more)) | (Cells::Sample(cells), Cells::Sample(more)) => {
                    cells.extend(more)
                }
                _ => panic!("column {} has another type", column.name),
            }
        }
        self
    }

    pub(crate) fn of_patients(self) -> Self {
        Self { shows_patients: true, ..self }
    }

    /// Whether it shows single samples.
    pub(crate) fn is_patient_level(&self) -> bool {
        self.shows_patients || self.columns.iter().any(|column| matches!(column.cells, Cells::Sample(_)))
    }
}

/// A cell that a spreadsheet will take as text, never as a formula, and that stays in its column.
pub fn inert(cell: &str) -> Cow<'_, str> {
    let mut cell = Cow::Borrowed(cell);
    if cell.contains(char::is_control) {
        cell = cell.replace(char::is_control, " ").into();
    }
    if cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.len() > 1 && cell.parse::<f64>().is_err() {
        cell = format!("'{cell}").into();
    }
    if cell.contains('"') {
        cell = format!("\"{}\"", cell.replace('"', "\"\"")).into();
    }
    cell
}
