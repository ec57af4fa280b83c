//! A file, wherever the host keeps it.

use std::{
    io::{self, BufRead, BufReader, Cursor, Read},
    rc::Rc,
};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    cells::{Notation, Verdict, quoted},
    stream::{self, Bytes},
};
use crate::{Error, Result, error};

/// A name without any folders.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Shown,
    Hidden,
}

/// A file to read, on disk or in memory.
#[derive(Clone)]
pub struct Source {
    /// The name or path that the user knows it by.
    pub name: String,
    /// What the user said it is: "expression", "clinical" or a kind of resource. Otherwise its content decides.
    pub(crate) kind: Option<String>,
    /// The id of the bundled example that it belongs to.
    pub(crate) example: Option<&'static str>,
    /// Changes whenever the content does. A matrix with a stamp is parsed only once.
    pub(crate) stamp: Option<String>,
    /// Where the content lies, if `open` gives a zip archive that holds it.
    pub(crate) member: Option<stream::Member>,
    /// Whether it is known to be one table, and no archive or workbook.
    pub(crate) is_part: bool,
    /// Set if it is a sheet of a workbook.
    pub(crate) sheet: Option<Visibility>,
    /// What could not be taken out of its workbook, as whole sentences.
    pub(crate) cautions: Vec<String>,
    /// Of text without a byte-order mark, if the user chose one. Otherwise UTF-8.
    pub(crate) encoding: Option<&'static Encoding>,
    /// The column that the user chose to rank by, should it be read as a ranking.
    pub(crate) ranked_by: Option<String>,
    open: Rc<dyn Fn() -> io::Result<Box<dyn Bytes>>>,
}

impl Source {
    pub(crate) fn new(name: impl Into<String>, open: impl Fn() -> io::Result<Box<dyn Bytes>> + 'static) -> Self {
        Self {
            name: name.into(),
            kind: None,
            example: None,
            stamp: None,
            member: None,
            is_part: false,
            sheet: None,
            cautions: Vec::new(),
            encoding: None,
            ranked_by: None,
            open: Rc::new(open),
        }
    }

    /// A file that is in memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes: Rc<[u8]> = bytes.into().into();
        Self::new(name, move || Ok(Box::new(Cursor::new(bytes.clone()))))
    }

    /// Something that was taken out of this file, under a name of its own.
    pub(super) fn inner(&self, name: String, bytes: impl Into<Vec<u8>>) -> Self {
        let (kind, stamp, ranked_by) = (self.kind.clone(), self.stamp.clone(), self.ranked_by.clone());
        Self { kind, stamp, ranked_by, ..Self::from_bytes(name, bytes) }
    }

    /// Says what the file holds, such as `expression`, so that this is not guessed.
    pub fn with_kind(self, kind: &str) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    pub(crate) fn with_stamp(self, stamp: String) -> Self {
        Self { stamp: Some(stamp), ..self }
    }

    pub(crate) fn file_name(&self) -> &str {
        file_name(&self.name)
    }

    /// The file as it was saved, or taken out of its zip archive.
    pub(crate) fn bytes(&self) -> Result<Box<dyn Bytes>> {
        let file = self.container()?;
        let Some(member) = self.member else { return Ok(file) };
        let mut bytes = Vec::new();
        let unpacked = stream::saved(file, Some(member)).and_then(|mut saved| saved.read_to_end(&mut bytes));
        unpacked.map_err(|cause| self.unreadable(cause))?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    pub(super) fn container(&self) -> Result<Box<dyn Bytes>> {
        (self.open)().map_err(|cause| self.unreadable(cause))
    }

    /// The content as UTF-8, unpacked, of one table: this file itself, or a part of it.
    pub(super) fn text_of(&self, part: &Self) -> Result<Box<dyn BufRead>> {
        let unpacked = stream::unpacked(part.container()?, part.member).map_err(|cause| self.unreadable(cause))?;
        let decoded =
            DecodeReaderBytesBuilder::new().encoding(self.encoding).bom_override(true).strip_bom(true).build(unpacked);
        Ok(Box::new(BufReader::with_capacity(1 << 16, decoded)))
    }

    /// How to read these (line, column from 0, cell): together they must show whether `1,000` is one or a thousand.
    pub(crate) fn notation<'a>(&self, cells: impl Iterator<Item = (u64, usize, &'a str)> + Clone) -> Result<Notation> {
        let mut notation = Notation::default();
        for (_, _, cell) in cells.clone() {
            notation.read(cell);
        }
        match (notation.verdict(), cells.into_iter().find(|(_, _, cell)| Notation::is_doubtful(cell))) {
            (Verdict::Ambiguous, Some((line, column, cell))) => {
                let remedy = "Leave out marks between thousands, and give decimals a fourth digit.";
                Err(self.fault(
                    line,
                    column + 1,
                    format!("the mark in {} could group thousands. {remedy}", quoted(cell)),
                ))
            }
            (verdict, _) => Ok(Notation::with(verdict.mark())),
        }
    }

    pub(crate) fn unreadable(&self, cause: impl std::fmt::Display) -> Error {
        let cause = cause.to_string();
        // Our own refusals are whole sentences, with their remedy.
        let remedy = if cause.ends_with('.') { "" } else { ". Check that the file exists and is whole." };
        error!("{} cannot be read: {cause}{remedy}", self.name)
    }

    /// A fault at a line and column, both counted from 1. `problem` ends with the remedy.
    pub(crate) fn fault(&self, line: u64, column: usize, problem: impl std::fmt::Display) -> Error {
        error!("{}, line {line}, column {column}: {problem}", self.name)
    }
}
