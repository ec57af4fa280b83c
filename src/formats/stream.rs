//! The bytes of a file, of a member of a zip archive, or inside gzip, with a limit on what they unpack to.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use flate2::{
    CrcReader,
    bufread::{DeflateDecoder, MultiGzDecoder},
};

const MAX_TEXT_BYTES: u64 = 4 << 30;
pub const GZIP: &[u8] = &[0x1f, 0x8b];

pub trait Bytes: Read + Seek {}
impl<T: Read + Seek> Bytes for T {}

/// Real tables shrink less than a hundredfold, so a small file that unpacks to far more is refused early.
pub fn unpacked_limit(packed: u64) -> u64 {
    packed.saturating_mul(200).clamp(32 << 20, MAX_TEXT_BYTES)
}

pub fn too_large() -> io::Error {
    io::Error::other(
        "it unpacks to more than the limit of 4 GB or 200 times its size. Unpack it yourself, or give a part of it.",
    )
}

/// The place of a file in a zip archive.
#[derive(Clone, Copy)]
pub struct Member {
    pub(super) start: u64,
    pub(super) packed: u64,
    pub(super) is_deflated: bool,
    pub(super) checksum: u32,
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

pub fn packed_size(file: &mut dyn Bytes, member: Option<Member>) -> io::Result<u64> {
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
    let is_gzipped = saved.fill_buf()?.starts_with(GZIP);
    Ok(Limited { inner: if is_gzipped { Box::new(MultiGzDecoder::new(saved)) } else { Box::new(saved) }, left })
}
