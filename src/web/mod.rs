//! The WebAssembly surface. One worker is the engine, which holds the session; the others run tasks.

mod command;
mod compute;
mod engine;
mod explore;
mod figures;
mod files;
mod jobs;
mod marks;
mod project;
mod study;

use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const VALUES: &str = "export type Values = Record<string, string>;";

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))?)
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsError> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}
