//! Editing, pinning and saving figures. The page holds each figure's `source`, and hands it back.

use std::rc::Rc;

use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{
    engine::{session, store},
    from_js, to_js,
};
use crate::{
    analysis::Printable,
    contract::Figure,
    figures::{self, DrawnFigure, Editable, Edits, Format, Look, Pin, Sheet},
    job::wire,
};

#[derive(Serialize, Tsify)]
pub struct EditedFigure {
    drawing: DrawnFigure,
    editable: Editable,
}

/// Nothing, if the figure is as it came.
#[wasm_bindgen(js_name = editsOf, unchecked_return_type = "Edits | undefined")]
pub fn edits_of(
    #[wasm_bindgen(unchecked_param_type = "number | undefined")] run: Option<usize>,
    name: &str,
    title: &str,
) -> Result<JsValue, JsError> {
    to_js(&Some(session().edits_of(run, name, title)).filter(|edits| *edits != Edits::default()))
}

#[wasm_bindgen(js_name = drawFigure, unchecked_return_type = "EditedFigure")]
pub fn draw_figure(
    source: &[u8],
    #[wasm_bindgen(unchecked_param_type = "Edits")] edits: JsValue,
) -> Result<JsValue, JsError> {
    let (figure, edits): (Figure, Edits) = (wire::decode(source)?, from_js(edits)?);
    to_js(&EditedFigure {
        drawing: DrawnFigure::from(&figures::draw(&figure, &edits)),
        editable: edits.editable(&figure),
    })
}

#[wasm_bindgen(js_name = editFigure)]
pub fn edit_figure(
    #[wasm_bindgen(unchecked_param_type = "number | undefined")] run: Option<usize>,
    source: &[u8],
    #[wasm_bindgen(unchecked_param_type = "Edits")] edits: JsValue,
) -> Result<(), JsError> {
    let mut session = session();
    session.edit(run, wire::decode(source)?, from_js(edits)?)?;
    store(session);
    Ok(())
}

/// The file's name and bytes.
#[wasm_bindgen(js_name = figureFile, unchecked_return_type = "[string, Uint8Array]")]
pub fn figure_file(
    source: &[u8],
    #[wasm_bindgen(unchecked_param_type = "Edits")] edits: JsValue,
    #[wasm_bindgen(unchecked_param_type = "FigureFile")] kind: JsValue,
) -> Result<JsValue, JsError> {
    let file = Printable::new(wire::decode(source)?, from_js(edits)?).file(from_js(kind)?)?;
    to_js(&(file.name, ByteBuf::from(file.bytes)))
}

#[wasm_bindgen(js_name = pngWithResolution)]
pub fn png_with_resolution(png: &[u8], dots_per_inch: u32) -> Result<Vec<u8>, JsError> {
    figures::with_resolution(png, dots_per_inch).ok_or_else(|| JsError::new("The browser made no whole PNG."))
}

#[wasm_bindgen(js_name = pinFigure)]
pub fn pin_figure(
    #[wasm_bindgen(unchecked_param_type = "number | undefined")] run: Option<usize>,
    source: &[u8],
    sheet: usize,
) -> Result<(), JsError> {
    let mut session = session();
    session.pin(run, wire::decode(source)?, sheet)?;
    store(session);
    Ok(())
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct SheetOutline {
    title: String,
    look: Look,
    pins: Vec<PinOutline>,
    is_patient_level: bool,
}

#[derive(Serialize, Tsify)]
pub struct PinOutline {
    title: String,
    span: u8,
    edits: Edits,
    editable: Editable,
}

#[wasm_bindgen(unchecked_return_type = "SheetOutline[]")]
pub fn sheets() -> Result<JsValue, JsError> {
    let outline = |sheet: &Sheet| {
        let pin = |Pin { figure, edits, span, .. }: &Pin| PinOutline {
            title: figure.title.clone(),
            span: *span,
            editable: Edits { look: sheet.look, ..edits.clone() }.editable(figure),
            edits: edits.clone(),
        };
        let (title, pins) = (sheet.title.clone(), sheet.pins.iter().map(pin).collect());
        SheetOutline { title, look: sheet.look, pins, is_patient_level: sheet.is_patient_level() }
    };
    to_js(&Vec::from_iter(session().album.sheets.iter().map(outline)))
}

#[derive(Serialize, Tsify)]
pub struct DrawnSheet {
    drawing: DrawnFigure,
    legend: String,
}

#[wasm_bindgen(js_name = drawSheet, unchecked_return_type = "DrawnSheet")]
pub fn draw_sheet(index: usize) -> Result<JsValue, JsError> {
    let session = session();
    let sheet = session.sheet(index)?;
    to_js(&DrawnSheet { drawing: DrawnFigure::from(&sheet.draw()), legend: sheet.legend(index + 1) })
}

#[wasm_bindgen(js_name = sheetFile)]
pub fn sheet_file(
    index: usize,
    #[wasm_bindgen(unchecked_param_type = "Format")] format: JsValue,
) -> Result<Vec<u8>, JsError> {
    let scene = session().sheet(index)?.draw();
    Ok(match from_js(format)? {
        Format::Svg => scene.svg().into(),
        Format::Pdf => scene.pdf()?,
    })
}

/// A sheet that loses its last panel is removed.
#[wasm_bindgen(js_name = changeSheet)]
pub fn change_sheet(
    index: usize,
    #[wasm_bindgen(unchecked_param_type = "SheetChange")] change: JsValue,
) -> Result<(), JsError> {
    let mut session = session();
    let sheets = &mut Rc::make_mut(&mut session.album).sheets;
    sheets.get_mut(index).ok_or_else(|| JsError::new("That figure is gone."))?.change(from_js(change)?)?;
    sheets.retain(|sheet| !sheet.pins.is_empty());
    store(session);
    Ok(())
}
