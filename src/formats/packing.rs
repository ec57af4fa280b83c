//! Gzip, zip and xlsx, with a limit on what they unpack to.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use calamine::{Data, Reader, Xlsx};
use flate2::{
    CrcReader,
    bufread::{DeflateDecoder, MultiGzDecoder},
};
use zip::{CompressionMethod, ZipArchive};

use super::source::{Bytes, Source};
use crate::{Result, fail};

const MAX_TEXT_BYTES: u64 = 4 << 30;
/// A sheet is held in memory as text.
const MAX_SHEET_BYTES: usize = 400 << 20;
const MAX_MEMBERS: usize = 20_000;

/// Real tables shrink less than a hundredfold, so a small file that unpacks to far more is refused early.
fn unpacked_limit(packed: u64) -> u64 {
    packed.saturating_mul(200).clamp(32 << 20, MAX_TEXT_BYTES)
}

fn too_large() -> io::Error {
    io::Error::other(
        "it unpacks to more than the limit of 4 GB or 200 times its size. Unpack it yourself, or give a part of it.",
    )
}

/// The place of a file in a zip archive.
#[derive(Clone, Copy)]
pub struct Member {
    start: u64,
    packed: u64,
    is_deflated: bool,
    checksum: u32,
}

/// Fails at the end if the checksum is wrong.
struct Checked {
    inner: CrcReader<Box<dyn Read>>,
    checksum: u32,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.inner.read(buffer)? {
            0 if !buffer.is_empty() && self.inner.crc().sum() != self.checksum => Err(io::Error::other("bad checksum")),
            count => Ok(count),
        }
    }
}

struct Limited {
    inner: Box<dyn Read>,
    left: u64,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.left = self.left.checked_sub(count as u64).ok_or_else(too_large)?;
        Ok(count)
    }
}

fn packed_size(file: &mut dyn Bytes, member: Option<Member>) -> io::Result<u64> {
    member.map_or_else(|| file.seek(SeekFrom::End(0)), |member| Ok(member.packed))
}

/// The bytes of a file, or of one member if it is an archive.
pub fn saved(mut file: Box<dyn Bytes>, member: Option<Member>) -> io::Result<Box<dyn Read>> {
    file.seek(SeekFrom::Start(member.map_or(0, |member| member.start)))?;
    let file = BufReader::with_capacity(1 << 20, file);
    let Some(Member { packed, is_deflated, checksum, .. }) = member else { return Ok(Box::new(file)) };
    let stored = file.take(packed);
    let content: Box<dyn Read> = if is_deflated { Box::new(DeflateDecoder::new(stored)) } else { Box::new(stored) };
    let inner = Box::new(Checked { inner: CrcReader::new(content), checksum });
    Ok(Box::new(Limited { inner, left: unpacked_limit(packed) }))
}

/// The same bytes, and those inside them if they are gzipped.
pub fn unpacked(mut file: Box<dyn Bytes>, member: Option<Member>) -> io::Result<impl Read> {
    let left = unpacked_limit(packed_size(&mut *file, member)?);
    let mut saved = BufReader::with_capacity(1 << 16, saved(file, member)?);
    let is_gzipped = saved.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    Ok(Limited { inner: if is_gzipped { Box::new(MultiGzDecoder::new(saved)) } else { Box::new(saved) }, left })
}

/// The files of an archive, the sheets of a workbook, or else the file itself.
pub fn parts(source: &Source) -> Result<Vec<Source>> {
    let unreadable = |cause: io::Error| source.unreadable(cause);
    let mut magic = Vec::new();
    match source.member {
        Some(_) if !source.name.to_lowercase().ends_with(".xlsx") => return Ok(vec![source.clone()]),
        _ => source.bytes()?.take(4).read_to_end(&mut magic).map_err(unreadable)?,
    };
    if magic != b"PK\x03\x04" {
        return Ok(vec![source.clone()]);
    }
    let mut archive = ZipArchive::new(BufReader::new(source.bytes()?)).map_err(|cause| unreadable(cause.into()))?;
    if archive.len() > MAX_MEMBERS {
        fail!("{} holds more than the limit of {MAX_MEMBERS} files. Give fewer.", source.name);
    }
    let parts = if archive.index_for_name("xl/workbook.xml").is_some() {
        sheets(source, archive).map_err(unreadable)?
    } else if source.member.is_none() {
        let members = members(source, &mut archive).map_err(unreadable)?;
        members.iter().map(parts).collect::<Result<Vec<_>>>()?.concat()
    } else {
        Vec::new()
    };
    if parts.is_empty() {
        fail!("{} holds no table. Check that it is the right file.", source.name);
    }
    Ok(parts)
}

/// The one table that a setting names.
pub fn only_part(source: &Source) -> Result<Source> {
    let mut parts = parts(source)?;
    if parts.len() > 1 && parts.iter().any(|part| part.member.is_some()) {
        fail!("{} holds {} files, and one is needed here. Unpack it and give that one.", source.name, parts.len());
    }
    Ok(parts.swap_remove(0))
}

fn members(source: &Source, archive: &mut ZipArchive<impl Read + Seek>) -> io::Result<Vec<Source>> {
    let (mut members, mut end) = (Vec::new(), 0);
    let mut places = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index)?;
        let is_hidden =
            file.name().split('/').any(|part| part == "__MACOSX" || (part.len() > 2 && part.starts_with('.')));
        if file.is_dir() || is_hidden {
            continue;
        }
        let is_deflated = file.compression() == CompressionMethod::Deflated;
        let is_readable = !file.encrypted() && (is_deflated || file.compression() == CompressionMethod::Stored);
        let Some(start) = file.data_start().filter(|_| is_readable) else {
            return Err(io::Error::other("it is encrypted, or packed in an unusual way. Unpack it first."));
        };
        let mut member = source.clone();
        member.name = format!("{}/{}", source.name, file.name());
        member.member = Some(Member { start, packed: file.compressed_size(), is_deflated, checksum: file.crc32() });
        members.push(member);
        places.push((start, file.compressed_size()));
    }
    places.sort_unstable();
    for (start, packed) in places {
        // Members that share their bytes would get round the limit on size.
        if start < std::mem::replace(&mut end, start.saturating_add(packed)) {
            return Err(io::Error::other("its members overlap"));
        }
    }
    Ok(members)
}

fn sheets(source: &Source, mut archive: ZipArchive<impl Read + Seek>) -> io::Result<Vec<Source>> {
    // An archive can understate its sizes, and the workbook reader does not check sums, so each part is tried first.
    let mut left = unpacked_limit(packed_size(&mut *source.container().map_err(io::Error::other)?, source.member)?);
    for index in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(index)?.take(left + 1), &mut io::sink())?;
        left = left.checked_sub(size).ok_or_else(too_large)?;
    }
    let mut workbook = Xlsx::new(archive.into_inner()).map_err(io::Error::other)?;
    let is_shown = |sheet: &&calamine::Sheet| {
        sheet.typ == calamine::SheetType::WorkSheet && sheet.visible == calamine::SheetVisible::Visible
    };
    let names: Vec<String> = workbook.sheets_metadata().iter().filter(is_shown).map(|own| own.name.clone()).collect();
    let (mut texts, mut room) = (Vec::new(), MAX_SHEET_BYTES);
    for name in names {
        let text = sheet_text(&mut workbook, &name, room)?;
        room = room.saturating_sub(text.len());
        texts.extend((!text.trim().is_empty()).then_some((name, text)));
    }
    let is_alone = texts.len() == 1;
    let sheet = |(name, text): (String, String)| {
        let mut sheet =
            Source::from_bytes(if is_alone { source.name.clone() } else { format!("{}/{name}", source.name) }, text);
        (sheet.kind, sheet.stamp) = (source.kind.clone(), source.stamp.clone());
        sheet
    };
    Ok(texts.into_iter().map(sheet).collect())
}

/// A sheet with tabs between its cells, and each row padded to the width of those above.
fn sheet_text(workbook: &mut Xlsx<impl Read + Seek>, name: &str, room: usize) -> io::Result<String> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(io::Error::other)?;
    let (mut text, mut at, mut last_column) = (String::new(), (0, 0), 0);
    let repeat = |text: &mut String, letter, count: u32| text.extend(std::iter::repeat_n(letter, count as usize));
    while let Some(cell) = cells.next_cell().map_err(io::Error::other)? {
        let (row, column) = cell.get_position();
        let value = match Data::from(cell.get_value().clone()) {
            Data::Empty => continue,
            Data::DateTime(date) if (0.0..3e6).contains(&date.as_f64()) => {
                let (year, month, day, ..) = date.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}")
            }
            Data::String(text) if text.contains(['"', '\t', '\n', '\r']) => {
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            value => value.to_string(),
        };
        if (row, column) < at || row >= 1 << 20 || column >= 1 << 14 {
            return Err(io::Error::other("its cells are out of order"));
        } else if text.len() > room {
            return Err(io::Error::other("it holds more than the limit of 400 MB of cells. Save it as text."));
        } else if row > at.0 {
            repeat(&mut text, '\t', last_column - at.1);
            repeat(&mut text, '\n', row - at.0);
            at.1 = 0;
        }
        repeat(&mut text, '\t', column - at.1);
        text += &value;
        (at, last_column) = ((row, column), last_column.max(column));
    }
    repeat(&mut text, '\t', last_column - at.1);
    Ok(text + "\n")
}
