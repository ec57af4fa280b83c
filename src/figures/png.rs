//! The resolution of a PNG file, which browsers do not state.

use flate2::Crc;

/// The signature, and the chunk that gives the picture's size.
const HEADER_LENGTH: usize = 33;
/// A chunk's length, kind and checksum take four bytes each.
const CHUNK_FRAME: usize = 12;

/// The picture with a `pHYs` chunk for this many dots per inch, in place of any that it had.
pub fn with_resolution(png: &[u8], dots_per_inch: u32) -> Option<Vec<u8>> {
    let (header, mut rest) = png.split_at_checked(HEADER_LENGTH)?;
    let per_metre = ((f64::from(dots_per_inch) / 0.0254).round() as u32).to_be_bytes();
    let body = [b"pHYs".as_slice(), &per_metre, &per_metre, &[1]].concat();
    let mut checksum = Crc::new();
    checksum.update(&body);
    let mut file = [header, &9_u32.to_be_bytes(), &body, &checksum.sum().to_be_bytes()].concat();
    while let Some(&length) = rest.first_chunk() {
        let (chunk, later) = rest.split_at_checked((u32::from_be_bytes(length) as usize).checked_add(CHUNK_FRAME)?)?;
        if &chunk[4..8] != b"pHYs" {
            file.extend(chunk);
        }
        rest = later;
    }
    Some(file)
}
