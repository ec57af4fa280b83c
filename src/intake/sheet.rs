//! Tables about samples, as they stand in their files.

use std::{collections::BTreeMap, ops::ControlFlow};

use super::{
    layout::Layout,
    peek::{Line, Peek, is_aside},
};
use crate::{
    Result, fail,
    formats::{
        rows,
        source::{MAX_HELD_CELLS, Source},
    },
    study::fold,
};

#[derive(Clone, Default)]
pub struct Sheet {
    pub name: String,
    pub format: &'static str,
    pub header: Vec<String>,
    /// Each as long as the header.
    pub rows: Vec<Vec<String>>,
    /// Whether the user gave it as clinical data, so that it must match some samples.
    pub is_stated: bool,
}

pub const CLS: &str = "CLS";

/// A line with the numbers of samples and classes and a 1, or `#numeric`.
pub fn is_cls(peek: &Peek) -> bool {
    let first = peek.lines.first().map(|line| line.cells.join(" ")).unwrap_or_default();
    let numbers: Vec<_> = first.split_whitespace().map(|word| word.parse::<u32>().ok()).collect();
    matches!(numbers[..], [Some(_), Some(_), Some(1)]) || peek.has_preamble("#numeric")
}

impl Sheet {
    pub fn read(source: &Source) -> Result<Self> {
        let peek = Peek::new(source)?;
        if is_cls(&peek) {
            return Self::read_cls(source, &peek);
        } else if peek.is_series_matrix() {
            return Ok(Self::of_series(source, &peek));
        }
        let (header, mut rows) = (&peek.header, Vec::new());
        if header.extent < 2 {
            let problem = "there is no table here. Give a column of sample ids, and others beside it.";
            return Err(source.fault(peek.lines.first().map_or(1, |line| line.number), 1, problem));
        }
        let width = header.extent;
        rows::scan(source, |row| {
            let is_note = row.extent() == 1 && row.cells[0].contains(' ');
            // Editors strip tabs from the ends of lines, but nothing strips commas.
            let is_short = row.cells.len() < width && !(row.separator == b'\t' && row.is_ended);
            if row.line <= header.number || is_aside(row) || is_note {
                return Ok(ControlFlow::Continue(()));
            } else if is_short || row.extent() > width {
                let found = if is_short { row.cells.len() } else { row.extent() };
                let problem =
                    format!("the row has {found} cells and the header {width}. Mend the row, or get the whole file.");
                return Err(source.fault(row.line, found.min(width) + 1, problem));
            } else if rows.len() * width > MAX_HELD_CELLS {
                fail!(
                    "{} is past the limit of 10 million cells for a clinical table. Give fewer columns.",
                    source.name
                );
            }
            rows.push((0..width).map(|at| row.cells.get(at).copied().unwrap_or_default().into()).collect());
            Ok(ControlFlow::Continue(()))
        })?;
        if rows.is_empty() {
            return Err(source.fault(header.number, 1, "no rows follow the header. Get the whole file."));
        }
        Ok(Self::new(&source.name, "clinical table", header.cells[..width].to_vec(), rows))
    }

    pub fn new(name: &str, format: &'static str, header: Vec<String>, rows: Vec<Vec<String>>) -> Self {
        Self { name: name.into(), format, header, rows, is_stated: false }
    }

    /// Labels alone. The format gives them in the order of the matrix's columns.
    fn read_cls(source: &Source, peek: &Peek) -> Result<Self> {
        let words = |line: &Line| -> Vec<String> {
            line.cells.join(" ").trim_start_matches('#').split_whitespace().map(String::from).collect()
        };
        let names = peek.preamble.last().map(words).unwrap_or_default();
        let table = |name: String, labels: Vec<String>| {
            Self::new(&source.name, CLS, vec![name], labels.into_iter().map(|label| vec![label]).collect())
        };
        if peek.has_preamble("#numeric") {
            let name = peek.preamble.get(1).map(words).unwrap_or_default().join(" ");
            return Ok(table(name, peek.lines.first().map(words).unwrap_or_default()));
        }
        let labels: Vec<String> = peek.lines[1..].iter().flat_map(words).collect();
        let stated = words(&peek.lines[0]).swap_remove(0);
        if stated != labels.len().to_string() {
            let problem =
                format!("this says {stated} samples, and there are {} labels. Mend one of them.", labels.len());
            return Err(source.fault(peek.lines[0].number, 1, problem));
        }
        // Labels are the names themselves, their numbers from 0, or other words that take the names in order.
        let mut seen = BTreeMap::new();
        for label in &labels {
            let next = seen.len();
            seen.entry(label).or_insert(next);
        }
        let are_names = labels.iter().any(|label| names.iter().any(|name| fold(name) == fold(label)));
        let are_numbers = labels.iter().all(|label| label.parse().is_ok_and(|number: usize| number < names.len()));
        let name = |label: &String| {
            let index = if are_numbers { label.parse().unwrap_or_default() } else { seen[label] };
            names.get(index).filter(|_| !are_names).unwrap_or(label).clone()
        };
        Ok(table("class".into(), labels.iter().map(name).collect()))
    }

    /// GEO's sample characteristics, or the sample annotations of GCT 1.3.
    pub fn inside_matrix(source: &Source, peek: &Peek, layout: &Layout) -> Option<Self> {
        if peek.is_series_matrix() {
            return Some(Self::of_series(source, peek));
        }
        let lines: Vec<&Line> = peek.lines[1..].iter().filter(|line| line.number <= layout.last_header_line).collect();
        let row = |(at, _): &(usize, String)| lines.iter().map(|line| line.cell(*at).replace("-666", "")).collect();
        let header = lines.iter().map(|line| line.cell(0).into()).collect();
        (peek.is_gct() && lines.len() > 1)
            .then(|| Self::new(&source.name, "GCT annotations", header, layout.values.iter().map(row).collect()))
    }

    fn of_series(source: &Source, peek: &Peek) -> Self {
        let lines =
            |name: &'static str| peek.preamble.iter().filter(move |line| line.cell(0).to_lowercase().starts_with(name));
        let count = lines("!sample_geo_accession").next().map_or(0, |line| line.extent - 1);
        let mut columns = Vec::<(String, Vec<String>)>::new();
        let mut put = |name: &str, sample: usize, value: &str| {
            let at = columns.iter().position(|column| column.0.eq_ignore_ascii_case(name)).unwrap_or(columns.len());
            if at == columns.len() && at * count < MAX_HELD_CELLS && at < 1_000 {
                columns.push((name.into(), vec![String::new(); count]));
            }
            if let Some(cell) = columns.get_mut(at).map(|column| &mut column.1[sample]) {
                *cell += &format!("{}{}", if cell.is_empty() { "" } else { "; " }, value.trim());
            }
        };
        let fields = [
            ("!sample_geo_accession", "geo_accession"),
            ("!sample_characteristics", ""),
            ("!sample_source_name_ch1", "source_name"),
            ("!sample_title", "title"),
        ];
        for (start, name) in fields {
            for line in lines(start) {
                // Samples with fewer characteristics shift up, so each cell goes by its own label.
                for (sample, cell) in line.cells[1..].iter().take(count).enumerate().filter(|cell| !cell.1.is_empty()) {
                    let labelled = cell.split_once(':').unwrap_or(("characteristics", cell));
                    let (name, value) = if name.is_empty() { labelled } else { (name, cell.as_str()) };
                    let channel = if line.cell(0).ends_with("ch2") { " (channel 2)" } else { "" };
                    put(&format!("{}{channel}", name.trim()), sample, value);
                }
            }
        }
        let rows = (0..count).map(|sample| columns.iter().map(|column| column.1[sample].clone()).collect()).collect();
        Self::new(&source.name, "GEO characteristics", columns.into_iter().map(|column| column.0).collect(), rows)
    }

    pub fn column(&self, at: usize) -> impl Iterator<Item = &String> + Clone {
        self.rows.iter().map(move |row| &row[at])
    }

    /// With a column for each row, as Firehose's clinical files need.
    pub fn transposed(&self) -> Self {
        let line = |at: usize| [&self.header[at]].into_iter().chain(self.column(at)).cloned().collect();
        Self { header: line(0), rows: (1..self.header.len()).map(line).collect(), name: self.name.clone(), ..*self }
    }
}
