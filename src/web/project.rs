//! Saving and reopening the session.

use std::io::Read;

use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{
    engine::{session, store},
    study::Review,
    to_js,
};
use crate::analysis::{Keeping, Reopened};

/// `state` is whatever the page wants back.
#[wasm_bindgen(js_name = saveProject)]
pub fn save_project(state: String) -> Vec<u8> {
    session().to_project(state, Keeping::AllFiles)
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct OpenedProject {
    state: String,
    review: Review,
    #[tsify(type = "[string, Uint8Array][]")]
    files: Vec<(String, ByteBuf)>,
    results: Vec<usize>,
    hides_ids: bool,
}

#[wasm_bindgen(js_name = openProject, unchecked_return_type = "OpenedProject")]
pub fn open_project(bytes: &[u8]) -> Result<JsValue, JsError> {
    let Reopened { session, state } = session().reopen(bytes)?;
    let mut files = Vec::new();
    for source in session.dropped_files() {
        let mut bytes = Vec::new();
        source.bytes()?.read_to_end(&mut bytes)?;
        files.push((source.name.clone(), bytes.into()));
    }
    let opened = to_js(&OpenedProject {
        state,
        review: Review::of(&session),
        files,
        results: session.run_indices(),
        hides_ids: session.hides_ids,
    })?;
    store(session);
    Ok(opened)
}
