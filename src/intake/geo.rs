//! GEO's descriptions of samples, whose cells say `key: value`.

use std::collections::BTreeSet;

use super::{parts::Part, sheet::Sheet};
use crate::formats::{
    cells::{is_missing, slug},
    text::MAX_HELD_CELLS,
};

const MAX_FIELDS: usize = 1_000;

/// Columns that are filled one cell at a time.
struct Fields {
    samples: usize,
    columns: Vec<(String, Vec<String>)>,
}

impl Fields {
    fn put(&mut self, name: &str, sample: usize, value: &str) {
        let known = self.columns.iter().position(|(known, _)| known.eq_ignore_ascii_case(name));
        let at = known.unwrap_or(self.columns.len());
        if known.is_none() && at * self.samples < MAX_HELD_CELLS && at < MAX_FIELDS {
            self.columns.push((name.into(), vec![String::new(); self.samples]));
        }
        if let Some((_, cells)) = self.columns.get_mut(at) {
            let separator = if cells[sample].is_empty() { "" } else { "; " };
            cells[sample] += &format!("{separator}{}", value.trim());
        }
    }

    /// Samples with fewer characteristics shift up, so each cell goes by its own keys.
    fn put_keyed(&mut self, cell: &str, sample: usize, unkeyed: &str, ending: &str) {
        for (key, value) in pairs(cell).unwrap_or(vec![(unkeyed, cell)]) {
            self.put(&format!("{}{ending}", key.trim()), sample, value);
        }
    }
}

/// The one pair in `age: 50`, or the several in `age: 50; sex: F` or `age=50, sex=F`.
fn pairs(cell: &str) -> Option<Vec<(&str, &str)>> {
    let is_key = |key: &str| key.trim().starts_with(char::is_alphabetic) && key.len() <= 60;
    let several = |separator: char, mark: char| {
        let pieces = cell.split(separator).filter(|piece| !piece.trim().is_empty());
        let pairs = pieces.map(|piece| piece.split_once(mark).filter(|(key, _)| is_key(key)));
        pairs.collect::<Option<Vec<_>>>().filter(|pairs| pairs.len() > 1)
    };
    let marks = [(';', ':'), (',', ':'), ('|', ':'), (';', '='), (',', '=')];
    marks
        .into_iter()
        .find_map(|(separator, mark)| several(separator, mark))
        .or_else(|| Some(vec![cell.split_once(':')?]))
}

/// The head of a series matrix as a table.
pub fn characteristics(part: &Part) -> Sheet {
    let lines = |name: &'static str| {
        part.peek.preamble.iter().filter(move |line| line.cell(0).to_lowercase().starts_with(name))
    };
    let samples = lines("!sample_geo_accession").next().map_or(0, |line| line.extent - 1);
    let mut fields = Fields { samples, columns: Vec::new() };
    let read = |start: &'static str, name: &str, is_keyed: bool, fields: &mut Fields| {
        for line in lines(start) {
            let channel = if line.cell(0).ends_with("ch2") { " (channel 2)" } else { "" };
            for (sample, cell) in line.cells[1..].iter().take(samples).enumerate().filter(|(_, cell)| !cell.is_empty())
            {
                if is_keyed {
                    fields.put_keyed(cell, sample, name, channel);
                } else {
                    fields.put(&format!("{name}{channel}"), sample, cell);
                }
            }
        }
    };
    read("!sample_geo_accession", "geo_accession", false, &mut fields);
    read("!sample_characteristics", "characteristics", true, &mut fields);
    read("!sample_source_name_ch1", "source_name", false, &mut fields);
    read("!sample_title", "title", false, &mut fields);
    let rows =
        (0..samples).map(|sample| fields.columns.iter().map(|(_, cells)| cells[sample].clone()).collect()).collect();
    let header = fields.columns.into_iter().map(|(name, _)| name).collect();
    let mut sheet = Sheet::new(part.index, &part.source.name, "GEO characteristics", header, rows);

    // A supplementary matrix often calls its samples what these say. Each line is a column of its own.
    for start in ["!sample_description", "!sample_supplementary_file"] {
        for line in lines(start).take(10) {
            let mut fields = Fields { samples, columns: Vec::new() };
            for (sample, cell) in line.cells[1..].iter().take(samples).enumerate() {
                let (key, value) = cell.split_once(": ").unwrap_or((&start["!sample_".len()..], cell));
                fields.put(key, sample, value);
            }
            for (name, cells) in fields.columns.into_iter().take(10) {
                sheet.unlisted.insert(sheet.header.len());
                sheet.push_column(name, cells);
            }
        }
    }
    sheet
}

/// Gives each key in a table's `key: value` cells a column, as when a series' head was pasted into a sheet.
pub fn unpack_fields(sheet: &mut Sheet) {
    // GEOquery's tables have those columns already.
    if sheet.header.iter().any(|name| name.ends_with(":ch1")) {
        return;
    }
    let is_packed = |&at: &usize| {
        let mut cells = sheet.column(at).filter(|cell| !is_missing(cell)).peekable();
        let is_keyed = |cell: &String| cell.starts_with(char::is_alphabetic) && cell.contains(": ");
        let keys = || BTreeSet::from_iter(sheet.column(at).filter_map(|cell| cell.split_once(':')).map(|(key, _)| key));
        let is_characteristics = slug(&sheet.header[at]).contains("characteristics");
        cells.peek().is_some_and(|cell| is_keyed(cell) || is_characteristics && pairs(cell).is_some())
            && (is_characteristics || cells.all(is_keyed) && keys().len() == 1)
    };
    let packed: Vec<usize> = (0..sheet.header.len()).filter(is_packed).collect();
    let mut fields = Fields { samples: sheet.rows.len(), columns: Vec::new() };
    for &at in &packed {
        for (row, cell) in sheet.column(at).enumerate().filter(|(_, cell)| !is_missing(cell)) {
            fields.put_keyed(cell, row, "characteristics", "");
        }
    }
    // The rest of a series' head is about contacts and protocols.
    for (at, name) in sheet.header.iter_mut().enumerate() {
        if let Some(field) = name.to_lowercase().strip_prefix("!sample_") {
            *name = field.trim_end_matches("_ch1").into();
            if !["geo_accession", "title", "source_name"].contains(&name.as_str()) {
                sheet.unlisted.insert(at);
            }
        }
    }
    sheet.unlisted.extend(packed);
    fields.columns.into_iter().for_each(|(name, cells)| sheet.push_column(name, cells));
}
