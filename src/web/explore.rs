//! The study as a whole: its search box, and its export for other programs.

use wasm_bindgen::prelude::*;

use super::{engine::session, to_js};
use crate::{
    analysis::{archive, contents},
    validate::explore,
};

/// The matrix and the clinical table as one zip.
#[wasm_bindgen(js_name = exportStudy)]
pub fn export_study() -> Result<Vec<u8>, JsError> {
    let session = session();
    let mut files = session.export()?;
    files.push(contents(&files, session.hides_ids));
    Ok(archive(&files))
}

/// The genes and samples that the text may mean.
#[wasm_bindgen(unchecked_return_type = "Found[]")]
pub fn search(text: &str) -> Result<JsValue, JsError> {
    let session = session();
    let mut scope = session.scope(None);
    scope.study = session.presented(&scope.study);
    to_js(&explore::search(&scope, text))
}

/// Reads one of the bundled tables that the pages use, ahead of time. False if there is none at this place.
#[wasm_bindgen(js_name = unpackForPages)]
pub fn unpack_for_pages(place: usize) -> bool {
    const TABLES: [&str; 5] = ["collectri", "progeny", "ensembl", "depmap", "string"];
    let library = session().scope(None).library;
    let found = TABLES.get(place).and_then(|name| library.listed().iter().find(|listed| listed.entry.name == *name));
    found.is_some_and(|listed| listed.entry.content().is_ok())
}

#[wasm_bindgen(js_name = suggestedGene)]
pub fn suggested_gene() -> Option<String> {
    explore::suggested_gene(&session().scope(None))
}
