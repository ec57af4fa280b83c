//! Takes archives and workbooks apart into their tables.

use std::io::{self, BufRead, BufReader, Read, Seek};

use flate2::{Compression, write::GzEncoder};
use zip::{CompressionMethod, ZipArchive};

use super::{
    rcc,
    source::{Source, Visibility},
    stream::{GZIP, Member, packed_size, unpacked, unpacked_limit},
    workbook, xls,
};
use crate::{ErrorKind, Result, error, fail};

/// A tar archive can only be read from its start, so its members are held in memory, packed again.
const MAX_HELD_BYTES: usize = 1 << 30;
/// An archive may hold archives, as GEO's and GDC's do, and those may hold workbooks.
const MAX_DEPTH: usize = 2;
const ZIP: &[u8] = b"PK\x03\x04";
const MAX_MEMBERS: usize = 20_000;

/// The files of an archive, the sheets of a workbook, or else the file itself.
pub fn parts(source: &Source) -> Result<Vec<Source>> {
    if source.is_part {
        return Ok(vec![source.clone()]);
    }
    let mut room = MAX_HELD_BYTES;
    let mut parts = parts_within(source, 0, &mut room)?;
    if parts.is_empty() {
        let problem = error!("{} holds no table. Check that it is the right file.", source.name);
        return Err(problem.of_kind(ErrorKind::NotText));
    } else if parts.len() > MAX_MEMBERS {
        return Err(source.unreadable(too_many()));
    }
    parts.iter_mut().for_each(|part| part.is_part = true);
    Ok(parts)
}

/// `room` is how many more bytes may be held in memory.
fn parts_within(source: &Source, depth: usize, room: &mut usize) -> Result<Vec<Source>> {
    let unreadable = |cause: io::Error| source.unreadable(cause);
    let content = || unpacked(source.container()?, source.member).map_err(unreadable);
    let mut start = Vec::new();
    content()?.take(512).read_to_end(&mut start).map_err(unreadable)?;
    let members = if start.starts_with(ZIP) || start.starts_with(xls::SIGNATURE) {
        let whole = seekable(source, room)?;
        if start.starts_with(xls::SIGNATURE) {
            return hold(xls::sheets(&whole)?, room).map_err(unreadable);
        }
        let mut archive = ZipArchive::new(BufReader::new(whole.bytes()?)).map_err(|cause| unreadable(cause.into()))?;
        if archive.len() > MAX_MEMBERS {
            return Err(unreadable(too_many()));
        } else if archive.index_for_name("xl/workbook.xml").is_some() {
            let limit = unpacked_limit(packed_size(&mut *source.container()?, source.member).map_err(unreadable)?);
            return workbook::xlsx_sheets(source, archive, limit).and_then(|all| hold(all, room)).map_err(unreadable);
        } else if ["[Content_Types].xml", "mimetype"].iter().any(|name| archive.index_for_name(name).is_some()) {
            // Word and PowerPoint files, and their open counterparts, are zip archives too. They hold no tables for us.
            return Ok(Vec::new());
        }
        zip_members(&whole, &mut archive).map_err(unreadable)?
    } else if start.get(257..262) == Some(b"ustar") {
        tar_members(source, content()?, room).map_err(unreadable)?
    } else if rcc::is_rcc(&start) {
        return Ok(vec![rcc::as_table(source)?]);
    } else {
        return Ok(vec![source.clone()]);
    };
    let mut parts = Vec::new();
    for member in members {
        let name = member.name.to_lowercase();
        let endings = [".xlsx", ".xlsm", ".xls", ".zip", ".tar", ".tgz", ".rcc"];
        if depth < MAX_DEPTH && endings.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending)) {
            parts.extend(parts_within(&member, depth + 1, room)?);
        } else {
            parts.push(member);
        }
        if parts.len() > MAX_MEMBERS {
            return Err(unreadable(too_many()));
        }
    }
    Ok(parts)
}

fn too_many() -> io::Error {
    io::Error::other(format!("it holds more than the limit of {MAX_MEMBERS} files. Give fewer."))
}

fn take_room(room: &mut usize, bytes: usize) -> io::Result<()> {
    let refusal =
        || io::Error::other("it is past the limit of 1 GB for such an archive. Unpack it, and give the folder.");
    *room = room.checked_sub(bytes).ok_or_else(refusal)?;
    Ok(())
}

fn hold(sheets: Vec<Source>, room: &mut usize) -> io::Result<Vec<Source>> {
    for sheet in &sheets {
        take_room(room, packed_size(&mut *sheet.container().map_err(io::Error::other)?, None)? as usize)?;
    }
    Ok(sheets)
}

/// A workbook or a zip archive is read by seeking, so one that lies in another packing is taken out first.
fn seekable(source: &Source, room: &mut usize) -> Result<Source> {
    let unreadable = |cause: io::Error| source.unreadable(cause);
    let mut bytes = Vec::new();
    source.container()?.take(2).read_to_end(&mut bytes).map_err(unreadable)?;
    if source.member.is_none() && bytes != GZIP {
        return Ok(source.clone());
    }
    bytes.clear();
    let content = unpacked(source.container()?, source.member).map_err(unreadable)?;
    content.take(*room as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    take_room(room, bytes.len()).map_err(unreadable)?;
    Ok(source.inner(source.name.clone(), bytes))
}

/// The one table that a setting names. Of a workbook, that is the first sheet.
pub fn only_part(source: &Source) -> Result<Source> {
    let mut parts = parts(source)?;
    if parts.len() > 1 && parts.iter().any(|part| part.sheet.is_none()) {
        fail!("{} holds {} files, and one is needed here. Unpack it and give that one.", source.name, parts.len());
    }
    let shown = parts.iter().position(|part| part.sheet != Some(Visibility::Hidden)).unwrap_or(0);
    Ok(parts.swap_remove(shown))
}

/// What operating systems leave in archives and folders.
pub fn is_hidden_path(path: &str) -> bool {
    path.split('/').any(|part| part == "__MACOSX" || part.starts_with("~$") || part.len() > 2 && part.starts_with('.'))
}

fn tar_members(source: &Source, content: impl Read, room: &mut usize) -> io::Result<Vec<Source>> {
    let (mut archive, mut members) = (tar::Archive::new(content), Vec::new());
    for entry in archive.entries()? {
        let entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_string();
        if !entry.header().entry_type().is_file() || is_hidden_path(&path) {
            continue;
        } else if members.len() == MAX_MEMBERS {
            return Err(too_many());
        }
        let size = entry.size();
        let (mut entry, mut held) = (BufReader::with_capacity(1 << 16, entry), Vec::new());
        let is_packed = entry.fill_buf().map(|start| start.starts_with(GZIP) || start.starts_with(ZIP))?;
        let read = if is_packed || size < 1 << 20 {
            entry.take(*room as u64 + 1).read_to_end(&mut held)? as u64
        } else {
            let mut packer = GzEncoder::new(&mut held, Compression::fast());
            let read = io::copy(&mut entry, &mut packer)?;
            packer.finish()?;
            read
        };
        take_room(room, held.len())?;
        if read < size {
            return Err(io::Error::other(format!("it ends inside {path}")));
        }
        members.push(source.inner(format!("{}/{path}", source.name), held));
    }
    // A whole archive ends with two blocks of zeros, and the gzip checksum comes after those.
    if io::copy(&mut archive.into_inner(), &mut io::sink())? == 0 {
        return Err(io::Error::other("its end is missing"));
    }
    Ok(members)
}

fn zip_members(source: &Source, archive: &mut ZipArchive<impl Read + Seek>) -> io::Result<Vec<Source>> {
    let (mut members, mut end) = (Vec::new(), 0);
    let mut places = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index)?;
        if file.is_dir() || is_hidden_path(file.name()) {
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
