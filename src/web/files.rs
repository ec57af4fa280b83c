//! The user's files, read in slices so that none is ever held whole.

use std::io::{self, Read, Seek, SeekFrom};

use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;
use web_sys::{File, FileReaderSync};

use super::from_js;
use crate::formats::source::Source;

struct Slices {
    file: File,
    position: u64,
}

#[wasm_bindgen(typescript_custom_section)]
const CHOSEN: &str = "export type Chosen = File | [name: string, bytes: Uint8Array];";

/// In a page that was opened from disk, WebKit lets no worker read a file. The page then sends its bytes.
#[wasm_bindgen(js_name = canRead)]
pub fn can_read(file: File) -> bool {
    Slices { file, position: 0 }.next_bytes(1).is_ok()
}

/// From a `Chosen`.
pub fn source(chosen: JsValue) -> Result<Source, JsError> {
    match chosen.dyn_into::<File>() {
        Ok(file) => {
            let stamp = format!("{} {}", file.size(), file.last_modified());
            Ok(Source::new(file.name(), move || Ok(Box::new(Slices { file: file.clone(), position: 0 })))
                .with_stamp(stamp))
        }
        Err(whole) => from_js(whole).map(|(name, bytes): (String, ByteBuf)| Source::from_bytes(name, bytes.into_vec())),
    }
}

impl Slices {
    fn next_bytes(&self, most: usize) -> Result<js_sys::Uint8Array, JsValue> {
        let slice = self.file.slice_with_f64_and_f64(self.position as f64, (self.position + most as u64) as f64)?;
        Ok(js_sys::Uint8Array::new(&FileReaderSync::new()?.read_as_array_buffer(&slice)?.into()))
    }
}

impl Read for Slices {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self
            .next_bytes(buffer.len())
            .map_err(|_| io::Error::other("it was moved or changed after it was chosen"))?;
        let length = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..length]);
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Slices {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => (self.file.size() as u64).checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
