//! A file, wherever the host keeps it.

use std::{
    io::{self, BufRead, BufReader, Cursor, Read, Seek},
    rc::Rc,
};

use crate::{Error, Result, error};

pub trait Bytes: Read + Seek {}
impl<T: Read + Seek> Bytes for T {}

#[derive(Clone)]
pub struct Source {
    /// The name or path that the user knows it by.
    pub name: String,
    /// What the user said it is: "expression", "clinical" or a kind of resource. Otherwise its content decides.
    pub role: Option<String>,
    open: Rc<dyn Fn() -> io::Result<Box<dyn Bytes>>>,
}

impl Source {
    pub fn new(name: impl Into<String>, open: impl Fn() -> io::Result<Box<dyn Bytes>> + 'static) -> Self {
        Self { name: name.into(), role: None, open: Rc::new(open) }
    }

    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes: Rc<[u8]> = bytes.into().into();
        Self::new(name, move || Ok(Box::new(Cursor::new(bytes.clone()))))
    }

    pub fn with_role(self, role: &str) -> Self {
        Self { role: Some(role.into()), ..self }
    }

    /// The name without any folders.
    pub fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub fn bytes(&self) -> Result<Box<dyn Bytes>> {
        (self.open)().map_err(|cause| self.unreadable(cause))
    }

    /// The content as UTF-8, unpacked if it is gzipped.
    pub fn text(&self) -> Result<Box<dyn BufRead>> {
        let mut raw = BufReader::with_capacity(1 << 20, self.bytes()?);
        let is_gzipped = raw.fill_buf().map_err(|cause| self.unreadable(cause))?.starts_with(&[0x1f, 0x8b]);
        let unpacked: Box<dyn Read> =
            if is_gzipped { Box::new(flate2::bufread::MultiGzDecoder::new(raw)) } else { Box::new(raw) };
        Ok(Box::new(BufReader::with_capacity(1 << 18, encoding_rs_io::DecodeReaderBytes::new(unpacked))))
    }

    /// The start of the text, enough to tell its kind.
    pub fn head(&self) -> Result<String> {
        let mut head = Vec::new();
        self.text()?.take(1 << 16).read_to_end(&mut head).map_err(|cause| self.unreadable(cause))?;
        Ok(String::from_utf8_lossy(&head).into())
    }

    /// Calls `visit` with the number and the trimmed cells of each line that is not blank.
    pub fn for_each_row(&self, mut visit: impl FnMut(u64, &[&str]) -> Result<()>) -> Result<()> {
        let (text, has_tabs) = (self.text()?, self.head()?.contains('\t'));
        let mut reader = csv::ReaderBuilder::new();
        let mut reader =
            reader.delimiter(if has_tabs { b'\t' } else { b',' }).has_headers(false).flexible(true).from_reader(text);
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record).map_err(|cause| self.unreadable(cause))? {
            let cells: Vec<&str> = record.iter().map(str::trim_ascii).collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                visit(record.position().map_or(0, csv::Position::line), &cells)?;
            }
        }
        Ok(())
    }

    pub fn unreadable(&self, cause: impl std::fmt::Display) -> Error {
        error!("{} cannot be read: {cause}. Check that the file exists and is whole.", self.name)
    }

    /// A fault at a line and column, both counted from 1. `problem` ends with the remedy.
    pub fn fault(&self, line: u64, column: usize, problem: impl std::fmt::Display) -> Error {
        error!("{}, line {line}, column {column}: {problem}", self.name)
    }
}
