//! The engine's side of a running analysis. The page carries stages to the task workers and outputs back.

use std::cell::Cell;

use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{
    engine::{session, store},
    from_js, to_js,
};
use crate::{
    analysis::{Run, Started},
    job::{Stage, Step},
};

struct Active {
    started: Started,
    /// Where its early findings are kept.
    index: Option<usize>,
}

thread_local! {
    static ACTIVE: Cell<Option<Active>> = const { Cell::new(None) };
}

fn take_active() -> Result<Active, JsError> {
    ACTIVE.take().ok_or_else(|| JsError::new("The analysis was cancelled."))
}

#[derive(Serialize, Tsify)]
pub struct StageMessage {
    task: &'static str,
    #[tsify(type = "Uint8Array")]
    input: ByteBuf,
    count: usize,
    #[tsify(type = "[number, Uint8Array][]")]
    parcels: Vec<(u32, ByteBuf)>,
    released: Vec<u32>,
    memory: f64,
}

#[derive(Serialize, Tsify)]
pub struct Advance {
    /// The next stage, or nothing once the analysis is done.
    stage: Option<StageMessage>,
    /// The index of the result, if it is new or has changed.
    result: Option<usize>,
}

#[wasm_bindgen(js_name = startAnalysis)]
pub fn start_analysis(
    analysis: &str,
    #[wasm_bindgen(unchecked_param_type = "Values")] values: JsValue,
) -> Result<(), JsError> {
    ACTIVE.set(Some(Active { started: session().start(analysis, &from_js(values)?)?, index: None }));
    Ok(())
}

#[wasm_bindgen(unchecked_return_type = "Advance")]
pub fn advance() -> Result<JsValue, JsError> {
    let mut active = take_active()?;
    match active.started.running.advance() {
        Step::Done(run) => to_js(&Advance { stage: None, result: Some(keep(active.index, run?)?) }),
        Step::Stage(Stage { task, input, count, parcels, released, memory }) => {
            let result = active.started.take_preview().map(|run| keep(active.index, run)).transpose()?;
            ACTIVE.set(Some(Active { index: result.or(active.index), ..active }));
            let parcels = parcels.into_iter().map(|parcel| (parcel.id, parcel.encode().into())).collect();
            let stage = StageMessage { task, input: input.into(), count, parcels, released, memory: memory as f64 };
            to_js(&Advance { stage: Some(stage), result })
        }
    }
}

fn keep(replaced: Option<usize>, run: Run) -> Result<usize, JsError> {
    let mut session = session();
    let index = session.keep(replaced, run)?;
    store(session);
    Ok(index)
}

#[wasm_bindgen(js_name = finishTask, unchecked_return_type = "Progress")]
pub fn finish_task(index: usize, output: Vec<u8>, elapsed_seconds: f64) -> Result<JsValue, JsError> {
    let active = take_active()?;
    active.started.running.finish_task(index, output);
    let progress = active.started.running.progress(elapsed_seconds);
    ACTIVE.set(Some(active));
    to_js(&progress)
}

#[wasm_bindgen(js_name = cancelAnalysis)]
pub fn cancel_analysis() {
    ACTIVE.take();
}
