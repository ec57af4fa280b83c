//! Packs the fuzzed bytes properly, since few changed files would get past a container's checksums.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{FORM_FEED, read};

const XLSX_PARTS: [&str; 6] = [
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
];

pub fn read_xlsx(bytes: &[u8]) {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in XLSX_PARTS.into_iter().zip(bytes.split(|&byte| byte == FORM_FEED)) {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(part).unwrap();
    }
    read(archive.finish().unwrap().get_ref(), None);
}

/// The bytes are the records of the workbook. `any_file` tries the container around them.
pub fn read_xls(bytes: &[u8]) {
    let mut container = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    container.create_stream("Workbook").unwrap().write_all(bytes).unwrap();
    read(container.into_inner().get_ref(), None);
}

pub fn read_tar(bytes: &[u8]) {
    let mut archive = bytes.to_vec();
    for header in archive.chunks_exact_mut(512).filter(|block| block[257..].starts_with(b"ustar")) {
        header[148..156].fill(b' ');
        let checksum: u32 = header.iter().map(|&byte| u32::from(byte)).sum();
        header[148..155].copy_from_slice(format!("{checksum:06o}\0").as_bytes());
    }
    read(&archive, None);
}
