//! The sheets of a workbook, as text with tabs between the cells.

use std::io::{self, Read, Seek, Write};

use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{
    source::{Source, Visibility},
    stream::too_large,
};

/// The sheets are held in memory as text.
pub const MAX_SHEET_BYTES: usize = 400 << 20;
/// A sheet has 16,384 columns.
const LAST_COLUMN: u32 = 16_383;

/// Takes a sheet's cells in reading order. Each row is padded to the width of those above.
pub struct SheetText {
    name: String,
    visibility: Visibility,
    /// It starts with a byte-order mark, so that no encoding chosen for other files applies to it.
    text: String,
    room: usize,
    /// The row that is being filled, from 0, and its cells.
    row: u32,
    cells: Vec<String>,
    width: usize,
    /// The merged ranges below this row, the nearest last.
    ranges: Vec<Dimensions>,
    /// Those that have begun, with their value.
    open_ranges: Vec<(Dimensions, String)>,
    /// The formulas that were saved without a value, and where the first is.
    uncomputed: usize,
    first_uncomputed: String,
}

impl SheetText {
    pub fn new(name: String, visibility: Visibility, mut ranges: Vec<Dimensions>, room: usize) -> Self {
        ranges.sort_by_key(|range| std::cmp::Reverse(range.start));
        Self {
            name,
            visibility,
            text: "\u{feff}".into(),
            room,
            row: 0,
            cells: Vec::new(),
            width: 0,
            ranges,
            open_ranges: Vec::new(),
            uncomputed: 0,
            first_uncomputed: String::new(),
        }
    }

    pub fn put(&mut self, row: u32, column: u32, value: Data) -> io::Result<()> {
        let value = match value {
            Data::Empty => return Ok(()),
            Data::DateTime(date) if (0.0..3e6).contains(&date.as_f64()) => {
                let (year, month, day, ..) = date.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}")
            }
            Data::String(text) if text.contains(['"', '\t', '\n', '\r']) => {
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            value => value.to_string(),
        };
        if (row, column as usize) < (self.row, self.cells.len()) || row >= 1 << 20 || column >= 1 << 14 {
            return Err(io::Error::other("its cells are out of order"));
        } else if row > self.row {
            self.end_row()?;
            self.text.extend(std::iter::repeat_n('\n', (row - self.row - 1) as usize));
            self.row = row;
        }
        self.take_room(value.len())?;
        self.cells.resize(column as usize, String::new());
        self.cells.push(value);
        Ok(())
    }

    fn take_room(&mut self, bytes: usize) -> io::Result<()> {
        let refusal = || io::Error::other("it holds more than the limit of 400 MB of cells. Save it as text.");
        self.room = self.room.checked_sub(bytes).ok_or_else(refusal)?;
        Ok(())
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.fill_merged()?;
        self.width = self.width.max(self.cells.len());
        self.take_room(self.width)?;
        self.cells.resize(self.width, String::new());
        self.text += &self.cells.join("\t");
        self.text.push('\n');
        self.cells.clear();
        Ok(())
    }

    /// Gives every cell of a merged range its value. A title across the table stays one cell.
    fn fill_merged(&mut self) -> io::Result<()> {
        let row = self.row;
        let mut open_ranges = std::mem::take(&mut self.open_ranges);
        open_ranges.retain(|&(Dimensions { end: (last_row, _), .. }, _)| last_row >= row);
        let is_alone = open_ranges.is_empty() && self.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
        while let Some(range) = self.ranges.pop_if(|&mut Dimensions { start: (first_row, _), .. }| first_row <= row) {
            let Dimensions { start: (first_row, first_column), end: (_, last_column) } = range;
            let is_title = is_alone && last_column > first_column;
            let value = self.cells.get(first_column as usize).filter(|_| first_row == row && !is_title);
            if let Some(value) = value.filter(|value| !value.is_empty()).cloned() {
                self.take_room(value.len())?;
                open_ranges.push((range, value));
            }
        }
        for (range, value) in &open_ranges {
            let Dimensions { start: (_, first), end: (_, last) } = *range;
            let (first, last) = (first as usize, last.min(LAST_COLUMN) as usize);
            self.take_room((value.len() + 1).saturating_mul(last.saturating_sub(first) + 1))?;
            self.cells.resize(self.cells.len().max(last + 1), String::new());
            for cell in self.cells.iter_mut().take(last + 1).skip(first).filter(|cell| cell.is_empty()) {
                cell.clone_from(value);
            }
        }
        self.open_ranges = open_ranges;
        Ok(())
    }

    fn note_uncomputed(&mut self, row: u32, column: u32) {
        if self.uncomputed == 0 {
            self.first_uncomputed = format!("row {}, column {}", u64::from(row) + 1, u64::from(column) + 1);
        }
        self.uncomputed += 1;
    }

    /// Adds the sheet to those of its workbook, unless it is empty. Returns the room that is left.
    pub fn finish(mut self, sheets: &mut Vec<Self>) -> io::Result<usize> {
        self.end_row()?;
        let room = self.room;
        if !self.text.trim_start_matches('\u{feff}').trim().is_empty() {
            sheets.push(self);
        }
        Ok(room)
    }
}

/// A workbook's only shown sheet goes by the workbook's name.
pub fn sources(workbook: &Source, sheets: Vec<SheetText>) -> Vec<Source> {
    let shown = sheets.iter().filter(|sheet| sheet.visibility == Visibility::Shown).count();
    let source = |sheet: SheetText| {
        let is_alone = shown == 1 && sheet.visibility == Visibility::Shown;
        let name = if is_alone { workbook.name.clone() } else { format!("{}/{}", workbook.name, sheet.name) };
        let mut source = workbook.inner(name, sheet.text);
        source.sheet = Some(sheet.visibility);
        if sheet.uncomputed > 0 {
            source.cautions.push(format!(
                "{} has formulas that were saved without their values: {}, from {} on. They count as missing. \
                 Open the workbook in a spreadsheet program, and save it again.",
                source.file_name(),
                sheet.uncomputed,
                sheet.first_uncomputed
            ));
        }
        source
    };
    sheets.into_iter().map(source).collect()
}

/// Notices whether merged cells are mentioned in what is written to it.
#[derive(Default)]
struct MergeSpotter {
    tail: Vec<u8>,
    has_merged: bool,
}

impl Write for MergeSpotter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const WORD: &[u8] = b"mergeCells";
        self.tail.extend_from_slice(bytes);
        self.has_merged |= memchr::memmem::find(&self.tail, WORD).is_some();
        self.tail.drain(..self.tail.len().saturating_sub(WORD.len()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `limit` is the most that the workbook may unpack to.
pub fn xlsx_sheets(source: &Source, mut archive: ZipArchive<impl Read + Seek>, limit: u64) -> io::Result<Vec<Source>> {
    // An archive can understate its sizes, and the workbook reader does not check sums, so each part is tried first.
    let (mut left, mut spotter) = (limit, MergeSpotter::default());
    for index in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(index)?.take(left + 1), &mut spotter)?;
        left = left.checked_sub(size).ok_or_else(too_large)?;
    }
    let mut workbook = Xlsx::new(archive.into_inner()).map_err(io::Error::other)?;
    let (mut sheets, mut room) = (Vec::new(), MAX_SHEET_BYTES);
    for about in workbook.sheets_metadata().to_vec().into_iter().filter(|about| about.typ == SheetType::WorkSheet) {
        // Listing merged cells takes a second pass over the sheet, so it is done only if the workbook has any.
        let ranges = if spotter.has_merged { workbook.merge_cells_by_sheet_name(&about.name) } else { Ok(Vec::new()) };
        let visibility = if about.visible == SheetVisible::Visible { Visibility::Shown } else { Visibility::Hidden };
        let mut sheet = SheetText::new(about.name.clone(), visibility, ranges.map_err(io::Error::other)?, room);
        let mut cells = workbook.worksheet_cells_reader(&about.name).map_err(io::Error::other)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(io::Error::other)? {
            let ((row, column), value) = (cell.pos, Data::from(cell.value));
            if cell.formula.is_some() && value == Data::Empty {
                sheet.note_uncomputed(row, column);
            }
            sheet.put(row, column, value)?;
        }
        room = sheet.finish(&mut sheets)?;
    }
    Ok(sources(source, sheets))
}
