//! The engine's side of a running analysis. The page carries stages to the task workers and outputs back.

use std::{cell::Cell, rc::Rc};

use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{
    engine::{session, store},
    from_js, to_js,
};
use crate::{
    analysis::{Recipe, Run, Started},
    contract::Values,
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
    pending: Vec<usize>,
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

#[wasm_bindgen(js_name = resumeAnalysis)]
pub fn resume_analysis() -> Result<(), JsError> {
    let mut session = session();
    let paused = session.paused.take().ok_or_else(|| JsError::new("No analysis is waiting to go on."))?;
    ACTIVE.set(Some(Active { index: paused.run, started: session.resume(Rc::unwrap_or_clone(paused))? }));
    store(session);
    Ok(())
}

#[derive(Serialize, Tsify)]
pub struct RecipeOutline {
    analysis: String,
    #[tsify(type = "Values")]
    decisions: Values,
}

#[wasm_bindgen(js_name = readRecipe, unchecked_return_type = "RecipeOutline")]
pub fn read_recipe(json: &str) -> Result<JsValue, JsError> {
    let recipe = Recipe::from_json(json.as_bytes())?;
    to_js(&RecipeOutline { analysis: recipe.analysis, decisions: recipe.import })
}

#[wasm_bindgen(js_name = startRecipe)]
pub fn start_recipe(json: &str) -> Result<(), JsError> {
    ACTIVE.set(Some(Active { started: session().start_recipe(&Recipe::from_json(json.as_bytes())?)?, index: None }));
    Ok(())
}

/// Fails, naming the tables that differ, unless the result is the recipe's.
#[wasm_bindgen]
pub fn verify(json: &str, index: usize) -> Result<(), JsError> {
    Ok(Recipe::from_json(json.as_bytes())?.check_tables(&session().run(index).recipe)?)
}

/// The analyses that "all methods" runs on the open study.
#[wasm_bindgen(js_name = planAll)]
pub fn plan_all() -> Result<Vec<String>, JsError> {
    Ok(session().plan_all(&Values::new())?.into_iter().map(String::from).collect())
}

#[wasm_bindgen(unchecked_return_type = "Advance")]
pub fn advance() -> Result<JsValue, JsError> {
    let mut active = take_active()?;
    match active.started.running.advance() {
        Step::Done(run) => to_js(&Advance { stage: None, result: Some(keep(active.index, run?)?) }),
        Step::Stage(Stage { task, input, pending, parcels, released, memory }) => {
            let result = active.started.take_preview().map(|run| keep(active.index, run)).transpose()?;
            ACTIVE.set(Some(Active { index: result.or(active.index), ..active }));
            let parcels = parcels.into_iter().map(|parcel| (parcel.id, parcel.encode().into())).collect();
            let stage = StageMessage { task, input: input.into(), pending, parcels, released, memory: memory as f64 };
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
    let mut active = take_active()?;
    active.started.running.finish_task(index, output);
    let progress = active.started.running.progress(elapsed_seconds);
    ACTIVE.set(Some(active));
    to_js(&progress)
}

#[wasm_bindgen(js_name = commandLine)]
pub fn command_line(
    #[wasm_bindgen(unchecked_param_type = "string | undefined")] example: Option<String>,
) -> Result<String, JsError> {
    let active = take_active()?;
    let command = session().command_line(&active.started, example.as_deref());
    ACTIVE.set(Some(active));
    Ok(command)
}

/// Stops the analysis if it has not ended, and tells whether it left finished tasks from which it can go on.
#[wasm_bindgen(js_name = pauseAnalysis)]
pub fn pause_analysis() -> bool {
    let Some(Active { started, index }) = ACTIVE.take().filter(|active| !active.started.running.journal.is_empty())
    else {
        return false;
    };
    let mut session = session();
    session.paused = Some(Rc::new(started.pause(index)));
    store(session);
    true
}
