//! Any file as text or as rows, whatever it is packed in.

use std::{
    io::{BufRead, Read},
    ops::ControlFlow,
};

use super::{
    packing,
    rows::{self, Row},
    source::Source,
};
use crate::{Result, fail};

/// For tables that are held as text.
pub const MAX_HELD_CELLS: usize = 10_000_000;

pub struct NumberedRow {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Source {
    /// The content as UTF-8, unpacked. A workbook gives its first sheet, separated by tabs.
    pub fn text(&self) -> Result<Box<dyn BufRead>> {
        self.text_of(&packing::only_part(self)?)
    }

    /// The start of the text, enough to tell its kind.
    pub(crate) fn head(&self) -> Result<String> {
        let mut head = Vec::new();
        self.text()?.take(1 << 16).read_to_end(&mut head).map_err(|cause| self.unreadable(cause))?;
        Ok(String::from_utf8_lossy(&head).replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Visits each row that is not blank, until `visit` breaks off.
    pub(crate) fn scan(&self, visit: impl FnMut(&Row) -> Result<ControlFlow<()>>) -> Result<()> {
        rows::scan(self, self.text()?, visit)
    }

    /// Calls `visit` with the line number and the trimmed cells of each row, whatever separates them.
    ///
    /// Blank rows, `#` comments, titles above the table and empty columns after it are left out.
    pub(crate) fn for_each_row(&self, mut visit: impl FnMut(u64, &[&str]) -> Result<()>) -> Result<()> {
        let mut width = None;
        self.scan(|row| {
            if !row.is_comment() && (width.is_some() || !row.is_title()) {
                let width = *width.get_or_insert(row.extent());
                visit(row.line, &row.cells[..row.extent().max(width).min(row.cells.len())])?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// The same rows, held in memory.
    pub(crate) fn rows(&self) -> Result<Vec<NumberedRow>> {
        let (mut rows, mut count) = (Vec::new(), 0);
        self.for_each_row(|line, cells| {
            count += cells.len();
            if count > MAX_HELD_CELLS {
                fail!("{} is past the limit of 10 million cells for such a table. Give a part of it.", self.name);
            }
            rows.push(NumberedRow { line, cells: cells.iter().map(|cell| cell.to_string()).collect() });
            Ok(())
        })?;
        Ok(rows)
    }
}
