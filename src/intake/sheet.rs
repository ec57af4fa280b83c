//! Tables about samples, as they stand in their files.

use std::collections::{BTreeMap, BTreeSet};

use super::{cls, geo, grid::GridRole, layout::Layout, parts::Part, peek::Line};
use crate::{
    Result, fail,
    formats::{
        cells::{is_missing, is_named},
        text::MAX_HELD_CELLS,
    },
};

pub const PLAIN: &str = "";
/// The clinical data within a matrix.
pub const BESIDE: &str = "beside the genes";

#[derive(Clone, Default)]
pub struct Sheet {
    /// The index of its part.
    pub part: usize,
    pub name: String,
    pub format: &'static str,
    pub header: Vec<String>,
    /// Each as long as the header.
    pub rows: Vec<Vec<String>>,
    /// The line of each row, if the file has it as a row.
    pub lines: Vec<u64>,
    /// Notes and other rows that were not read.
    pub skipped: Vec<Line>,
    /// The roles that the user gave to columns.
    pub stated: BTreeMap<usize, GridRole>,
    /// The columns that may name the samples, but are no clinical data unless the user says so.
    pub unlisted: BTreeSet<usize>,
    /// Whether it is part of a matrix's file.
    pub is_inside: bool,
}

impl Sheet {
    pub fn new(part: usize, name: &str, format: &'static str, header: Vec<String>, rows: Vec<Vec<String>>) -> Self {
        Self { part, name: name.into(), format, header, rows, ..Self::default() }
    }

    pub fn read(part: &Part) -> Result<Self> {
        let (source, peek) = (&part.source, &part.peek);
        if cls::is_cls(peek) {
            return cls::read(part);
        } else if peek.is_series_matrix() {
            return Ok(geo::characteristics(part));
        }
        let (header, width) = (&peek.header, peek.header.extent);
        if width < 2 {
            let problem = "there is no table here. Give a column of sample ids, and others beside it.";
            return Err(source.fault(peek.lines.first().map_or(1, |line| line.number), 1, problem));
        }
        let (mut rows, mut lines, mut skipped) = (Vec::<Vec<String>>::new(), Vec::new(), Vec::new());
        part.scan_below(header.number, &mut skipped, |row| {
            let is_note = row.extent() == 1 && row.cells[0].contains(' ');
            // Editors strip tabs from the ends of lines, but nothing strips commas.
            let is_short = row.cells.len() < width && !(row.separator == b'\t' && row.is_ended);
            if is_note {
                return Ok(false);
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
            lines.push(row.line);
            Ok(true)
        })?;
        if rows.is_empty() {
            return Err(source.fault(header.number, 1, "no rows follow the header. Get the whole file."));
        }
        let mut sheet =
            Self { lines, skipped, ..Self::new(part.index, &source.name, PLAIN, peek.headings().to_vec(), rows) };
        geo::unpack_fields(&mut sheet);
        sheet.unpool();
        sheet.spread_parameters();
        Ok(sheet)
    }

    /// GEO's sample characteristics, or the sample annotations of GCT 1.3.
    pub fn inside_matrix(part: &Part, layout: &Layout) -> Option<Self> {
        let peek = &part.peek;
        if peek.is_series_matrix() {
            return Some(Self { is_inside: true, ..geo::characteristics(part) });
        }
        let lines: Vec<&Line> =
            peek.lines.iter().skip(1).take_while(|line| line.number <= layout.last_header_line).collect();
        if !peek.is_gct() || lines.len() < 2 {
            return None;
        }
        // CMap writes -666 for a missing value.
        let cell = |line: &Line, at: usize| {
            if is_named(line.cell(at), &["666", "666_0"]) && line.cell(at).starts_with('-') {
                ""
            } else {
                line.cell(at)
            }
            .into()
        };
        let rows = layout.values.iter().map(|(at, _)| lines.iter().map(|line| cell(line, *at)).collect()).collect();
        let header = lines.iter().map(|line| line.cell(0).into()).collect();
        Some(Self { is_inside: true, ..Self::new(part.index, &part.source.name, "GCT annotations", header, rows) })
    }

    pub fn column(&self, at: usize) -> impl Iterator<Item = &String> + Clone {
        self.rows.iter().map(move |row| &row[at])
    }

    /// The first column that has one of these names.
    pub fn named(&self, names: &[&str]) -> Option<usize> {
        self.header.iter().position(|name| is_named(name, names))
    }

    /// What a column is, unless it joins the table.
    pub fn role(&self, at: usize) -> GridRole {
        let is_unlisted = self.unlisted.contains(&at) || self.header[at].is_empty();
        match self.stated.get(&at) {
            Some(GridRole::Ignored) => GridRole::Ignored,
            Some(&role @ (GridRole::Time | GridRole::Event)) => role,
            None if is_unlisted => GridRole::Ignored,
            _ => GridRole::Clinical,
        }
    }

    pub fn push_column(&mut self, name: String, cells: impl IntoIterator<Item = String>) {
        self.header.push(name);
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }

    /// With a column for each row, as Firehose's clinical files need.
    pub fn transposed(&self) -> Self {
        let line = |at: usize| [&self.header[at]].into_iter().chain(self.column(at)).cloned().collect();
        Self::new(self.part, &self.name, self.format, line(0), (1..self.header.len()).map(line).collect())
    }

    /// For a file made from several samples, GDC's sample sheet lists each value once for each. The first stands for all.
    fn unpool(&mut self) {
        let Some(sample) = self.named(&["file_name"]).and(self.named(&["sample_id"])) else { return };
        for row in &mut self.rows {
            let count = row[sample].split(',').count();
            for cell in row.iter_mut().filter(|cell| count > 1 && cell.split(',').count() == count) {
                cell.truncate(cell.find(',').unwrap_or(cell.len()));
            }
        }
    }

    pub fn is_cdisc(&self) -> bool {
        self.named(&["aval"]).is_some() && self.named(&["cnsr"]).is_some()
    }

    /// CDISC's table of times to events has a row for each patient and endpoint. Gives each endpoint its own columns.
    fn spread_parameters(&mut self) {
        let columns = [["paramcd"], ["aval"], ["cnsr"]].map(|name| self.named(&name));
        let [Some(code), Some(time), Some(censoring)] = columns else { return };
        let codes: BTreeSet<String> =
            self.column(code).filter(|code| !is_missing(code)).map(|code| code.to_uppercase()).collect();
        if !(2..=30).contains(&codes.len()) {
            return;
        }
        let of_endpoint = [
            "paramcd", "param", "paramn", "aval", "avalu", "cnsr", "adt", "startdt", "evntdesc", "cnsdtdsc", "srcdom",
            "srcvar", "srcseq",
        ];
        self.unlisted.extend((0..self.header.len()).filter(|&at| is_named(&self.header[at], &of_endpoint)));
        let unit = self.named(&["avalu"]);
        for wanted in codes {
            let first =
                self.rows.iter().find(|row| row[code].to_uppercase() == wanted).expect("the code is from a row");
            let unit = unit.map(|at| first[at].to_lowercase()).filter(|unit| !unit.is_empty()).unwrap_or("time".into());
            for (at, name) in [(time, unit), (censoring, "CNSR".into())] {
                let cells: Vec<String> = self
                    .rows
                    .iter()
                    .map(|row| if row[code].to_uppercase() == wanted { row[at].clone() } else { String::new() })
                    .collect();
                self.push_column(format!("{wanted} {name}"), cells);
            }
        }
    }
}
