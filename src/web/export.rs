//! The prepared study, for other programs.

use wasm_bindgen::prelude::*;

use super::engine::session;
use crate::analysis::{archive, contents};

/// The matrix and the clinical table as one zip.
#[wasm_bindgen(js_name = exportStudy)]
pub fn export_study() -> Result<Vec<u8>, JsError> {
    let session = session();
    let mut files = session.export()?;
    files.push(contents(&files, session.hides_ids));
    Ok(archive(&files))
}
