//! The workbooks of Excel 97 to 2003, after Microsoft's specification [MS-XLS].
//!
//! Calamine reads them too, but trusts their offsets and sizes: a damaged file makes it panic or exhaust the memory.

use std::{
    collections::BTreeMap,
    io::{self, BufReader, Read},
};

use calamine::{Data, Dimensions, ExcelDateTime, ExcelDateTimeType};

use super::{
    source::{Source, Visibility},
    workbook::{self, MAX_SHEET_BYTES, SheetText},
};
use crate::Result;

pub const SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

const FORMULA: u16 = 0x0006;
const END: u16 = 0x000A;
const DATE_1904: u16 = 0x0022;
const PASSWORD: u16 = 0x002F;
const CONTINUE: u16 = 0x003C;
const SHEET: u16 = 0x0085;
const SHORT_NUMBERS: u16 = 0x00BD;
const STYLE: u16 = 0x00E0;
const MERGED: u16 = 0x00E5;
const SHARED_TEXTS: u16 = 0x00FC;
const SHARED_TEXT: u16 = 0x00FD;
const NUMBER: u16 = 0x0203;
const TEXT: u16 = 0x0204;
const TRUTH_OR_ERROR: u16 = 0x0205;
const FORMULA_TEXT: u16 = 0x0207;
const SHORT_NUMBER: u16 = 0x027E;
const NUMBER_FORMAT: u16 = 0x041E;
const BEGIN: u16 = 0x0809;
const VERSION_97: u16 = 0x0600;

fn damaged() -> io::Error {
    io::Error::other("it is damaged")
}

/// What is left to read of one record, and of the records that continue it.
struct Record<'a> {
    kind: u16,
    bytes: &'a [u8],
    /// The next one last.
    continuations: Vec<&'a [u8]>,
}

impl<'a> Record<'a> {
    /// Takes the first record off a stream.
    fn first_of(stream: &mut &'a [u8]) -> io::Result<Self> {
        let piece = |stream: &mut &'a [u8]| {
            let (&[a, b, c, d], rest) = stream.split_first_chunk().ok_or_else(damaged)?;
            let (bytes, rest) = rest.split_at_checked(u16::from_le_bytes([c, d]).into()).ok_or_else(damaged)?;
            *stream = rest;
            io::Result::Ok((u16::from_le_bytes([a, b]), bytes))
        };
        let ((kind, bytes), mut continuations) = (piece(stream)?, Vec::new());
        while stream.starts_with(&CONTINUE.to_le_bytes()) {
            let (_, continuation) = piece(stream)?;
            continuations.push(continuation);
        }
        continuations.reverse();
        Ok(Self { kind, bytes, continuations })
    }

    fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.continuations.is_empty()
    }

    fn byte(&mut self) -> io::Result<u8> {
        while self.bytes.is_empty() {
            self.bytes = self.continuations.pop().ok_or_else(damaged)?;
        }
        let first = self.bytes[0];
        self.bytes = &self.bytes[1..];
        Ok(first)
    }

    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        for byte in &mut bytes {
            *byte = self.byte()?;
        }
        Ok(bytes)
    }

    fn short(&mut self) -> io::Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn long(&mut self) -> io::Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// A text of `length` letters, of one or two bytes each. Where it runs into the next record, it says again which.
    fn letters(&mut self, length: u16) -> io::Result<String> {
        let flags = self.byte()?;
        let styles = if flags & 8 != 0 { self.short()? } else { 0 };
        let phonetic_bytes = if flags & 4 != 0 { self.long()? } else { 0 };
        let (mut is_wide, mut units) = (flags & 1 != 0, Vec::new());
        for _ in 0..length {
            if self.bytes.is_empty() {
                is_wide = self.byte()? & 1 != 0;
            }
            units.push(if is_wide { self.short()? } else { self.byte()?.into() });
        }
        for _ in 0..4 * u64::from(styles) + u64::from(phonetic_bytes) {
            self.byte()?;
        }
        Ok(String::from_utf16_lossy(&units))
    }

    fn text(&mut self) -> io::Result<String> {
        let length = self.short()?;
        self.letters(length)
    }

    /// Thirty bits of a whole number or of a float, perhaps in hundredths.
    fn short_number(&mut self) -> io::Result<f64> {
        let bits = self.long()?;
        let number =
            if bits & 2 != 0 { f64::from(bits as i32 >> 2) } else { f64::from_bits(u64::from(bits & !3) << 32) };
        Ok(if bits & 1 != 0 { number / 100.0 } else { number })
    }
}

struct ListedSheet {
    name: String,
    visibility: Visibility,
    start: usize,
}

/// What all sheets share.
#[derive(Default)]
struct Book {
    sheets: Vec<ListedSheet>,
    texts: Vec<String>,
    /// The number format of each style, and whether each of the workbook's own formats shows a date.
    formats: Vec<u16>,
    is_date_format: BTreeMap<u16, bool>,
    is_from_1904: bool,
}

impl Book {
    fn read(mut stream: &[u8]) -> io::Result<Self> {
        let mut first = Record::first_of(&mut stream)?;
        if first.kind != BEGIN || first.short()? != VERSION_97 {
            return Err(io::Error::other("it is from before Excel 97. Save it as xlsx."));
        }
        let mut book = Self::default();
        loop {
            let mut record = Record::first_of(&mut stream)?;
            match record.kind {
                END => return Ok(book),
                PASSWORD => return Err(io::Error::other("it has a password. Save it without one.")),
                DATE_1904 => book.is_from_1904 = record.short()? == 1,
                STYLE => book.formats.push(record.short().and_then(|_font| record.short())?),
                NUMBER_FORMAT => {
                    book.is_date_format.insert(record.short()?, shows_date(&record.text()?));
                }
                SHEET => {
                    let start = record.long()? as usize;
                    let [state, kind, length] = record.array()?;
                    let visibility = if state & 3 == 0 { Visibility::Shown } else { Visibility::Hidden };
                    // The other kinds are charts and macros.
                    if kind == 0 {
                        book.sheets.push(ListedSheet { name: record.letters(length.into())?, visibility, start });
                    }
                }
                SHARED_TEXTS => {
                    record.array::<8>()?;
                    while !record.is_empty() {
                        book.texts.push(record.text()?);
                    }
                }
                _ => {}
            }
        }
    }

    fn number(&self, value: f64, style: u16) -> Data {
        let format = self.formats.get(usize::from(style)).copied().unwrap_or(0);
        let is_built_in_date = matches!(format, 14..=17 | 22 | 27..=31 | 34..=36 | 50..=58);
        if self.is_date_format.get(&format).copied().unwrap_or(is_built_in_date) {
            Data::DateTime(ExcelDateTime::new(value, ExcelDateTimeType::DateTime, self.is_from_1904))
        } else {
            Data::Float(value)
        }
    }

    /// Reads one sheet off the stream.
    fn sheet(&self, listed: &ListedSheet, stream: &mut &[u8], room: usize) -> io::Result<SheetText> {
        let (mut cells, mut ranges) = (BTreeMap::new(), Vec::new());
        let (mut depth, mut formula_place) = (0, (0, 0));
        loop {
            let mut record = Record::first_of(stream)?;
            match record.kind {
                BEGIN => depth += 1,
                END if depth <= 1 => break,
                END => depth -= 1,
                // A chart within the sheet has cells of its own.
                _ if depth != 1 => {}
                FORMULA_TEXT => {
                    cells.insert(formula_place, Cell::Value(Data::String(record.text()?)));
                }
                MERGED => {
                    for _ in 0..record.short()? {
                        let [top, bottom, left, right] =
                            [record.short()?, record.short()?, record.short()?, record.short()?];
                        ranges.push(Dimensions::new((top.into(), left.into()), (bottom.into(), right.into())));
                    }
                }
                SHORT_NUMBERS => {
                    let (row, first) = (record.short()?, record.short()?);
                    for column in (first..=u16::MAX).take(record.bytes.len() / 6) {
                        let style = record.short()?;
                        cells.insert((row, column), Cell::Value(self.number(record.short_number()?, style)));
                    }
                }
                NUMBER | SHORT_NUMBER | SHARED_TEXT | TEXT | TRUTH_OR_ERROR | FORMULA => {
                    let (place, style) = ((record.short()?, record.short()?), record.short()?);
                    formula_place = place;
                    cells.insert(place, self.cell(&mut record, style)?);
                }
                _ => {}
            }
        }
        let mut text = SheetText::new(listed.name.clone(), listed.visibility, ranges, room);
        for ((row, column), cell) in cells {
            let value = match cell {
                Cell::Value(value) => value,
                Cell::Shared(index) => Data::String(self.texts.get(index).ok_or_else(damaged)?.clone()),
            };
            text.put(row.into(), column.into(), value)?;
        }
        Ok(text)
    }

    fn cell(&self, record: &mut Record, style: u16) -> io::Result<Cell> {
        let error = || Data::String("#N/A".into());
        Ok(Cell::Value(match record.kind {
            SHARED_TEXT => return Ok(Cell::Shared(record.long()? as usize)),
            SHORT_NUMBER => self.number(record.short_number()?, style),
            TEXT => Data::String(record.text()?),
            TRUTH_OR_ERROR => match record.array()? {
                [value, 0] => Data::Bool(value != 0),
                _ => error(),
            },
            _ => match record.array::<8>()? {
                [1, _, value, .., 0xFF, 0xFF] => Data::Bool(value != 0),
                [2, .., 0xFF, 0xFF] => error(),
                // A formula's text follows in a record of its own.
                [.., 0xFF, 0xFF] => Data::Empty,
                bytes => self.number(f64::from_le_bytes(bytes), style),
            },
        }))
    }
}

enum Cell {
    Value(Data),
    /// The place of one of the workbook's texts.
    Shared(usize),
}

/// Whether a number format has a day, month or year outside its quoted, bracketed and escaped parts.
fn shows_date(format: &str) -> bool {
    let mut letters = format.chars();
    while let Some(letter) = letters.next() {
        match letter.to_ascii_lowercase() {
            '"' => {
                letters.find(|&other| other == '"');
            }
            '[' => {
                letters.find(|&other| other == ']');
            }
            '\\' | '_' | '*' => {
                letters.next();
            }
            'd' | 'y' => return true,
            _ => {}
        }
    }
    false
}

/// None if the file is some other document of that time.
pub fn sheets(source: &Source) -> Result<Vec<Source>> {
    let file = BufReader::new(source.bytes()?);
    let read = || {
        let mut document = cfb::CompoundFile::open(file)?;
        if document.is_stream("EncryptedPackage") {
            return Err(io::Error::other("it has a password. Save it without one."));
        }
        let Some(name) = ["Workbook", "Book"].into_iter().find(|name| document.is_stream(name)) else {
            return Ok(Vec::new());
        };
        let mut stream = Vec::new();
        document.open_stream(name)?.take(MAX_SHEET_BYTES as u64).read_to_end(&mut stream)?;
        let book = Book::read(&stream)?;
        let (mut sheets, mut room, mut unread) = (Vec::new(), MAX_SHEET_BYTES, stream.len());
        for listed in &book.sheets {
            let mut rest = stream.get(listed.start..).ok_or_else(damaged)?;
            let before = rest.len();
            room = book.sheet(listed, &mut rest, room)?.finish(&mut sheets)?;
            // Sheets that share their bytes would take time without end.
            unread = unread.checked_sub(before - rest.len()).ok_or_else(damaged)?;
        }
        Ok(sheets)
    };
    Ok(workbook::sources(source, read().map_err(|cause| source.unreadable(cause))?))
}
