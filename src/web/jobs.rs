//! The engine's side of a running analysis. The page carries stages to the task workers and outputs back.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{
    command,
    engine::{session, store},
    from_js, to_js,
};
use crate::{
    analysis::{Plan, Run, Started},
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
    /// What is still to start.
    static PLAN: RefCell<Plan> = const { RefCell::new(Plan::new()) };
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
    /// How the result differs from the recipe that it repeats.
    difference: Option<String>,
}

pub fn plan(plan: Plan) {
    PLAN.set(plan);
}

#[wasm_bindgen(js_name = planAnalysis)]
pub fn plan_analysis(
    analysis: &str,
    #[wasm_bindgen(unchecked_param_type = "Values")] values: JsValue,
) -> Result<(), JsError> {
    let session = session();
    plan([session.order(analysis, &session.shown_values(analysis, &from_js(values)?)?)?].into());
    Ok(())
}

/// Plans a result's analysis again, with these settings changed.
#[wasm_bindgen(js_name = planAgain)]
pub fn plan_again(
    index: usize,
    #[wasm_bindgen(unchecked_param_type = "Values")] changes: JsValue,
) -> Result<(), JsError> {
    plan([session().order_again(index, &from_js(changes)?)?].into());
    Ok(())
}

/// Plans every method with its values, and returns what the study does not allow.
#[wasm_bindgen(js_name = planAll, unchecked_return_type = "[analysis: string, reason: string][]")]
pub fn plan_all(
    #[wasm_bindgen(unchecked_param_type = "Record<string, Values>")] values: JsValue,
) -> Result<JsValue, JsError> {
    let values: BTreeMap<String, Values> = from_js(values)?;
    // What is set under "all" holds for every method, over its own settings.
    let of = |analysis: &str| values.get(analysis).cloned().unwrap_or_default();
    let (all, left_out) = session().plan_all(|analysis| of(analysis).into_iter().chain(of("all")).collect())?;
    plan(all);
    to_js(&Vec::from_iter(left_out.iter().map(|left_out| (left_out.analysis, left_out.reason.to_string()))))
}

/// Takes up one of [`paused_plans`] again.
#[wasm_bindgen(js_name = planPaused)]
pub fn plan_paused(position: usize) -> Result<(), JsError> {
    let mut session = session();
    plan(session.take_paused(position)?);
    store(session);
    Ok(())
}

#[wasm_bindgen(js_name = discardPaused)]
pub fn discard_paused(position: usize) -> Result<(), JsError> {
    let mut session = session();
    session.take_paused(position)?;
    store(session);
    Ok(())
}

/// The analyses that are left of each plan that stopped early.
#[wasm_bindgen(js_name = pausedPlans, unchecked_return_type = "string[][]")]
pub fn paused_plans() -> Result<JsValue, JsError> {
    let analyses = |plan: &Plan| plan.iter().map(|order| order.analysis.clone()).collect::<Vec<_>>();
    to_js(&Vec::from_iter(session().paused.iter().map(|plan| analyses(plan))))
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    analysis: String,
    may_fail: bool,
    is_verified: bool,
}

#[wasm_bindgen(js_name = nextPlanned, unchecked_return_type = "Planned | undefined")]
pub fn next_planned() -> Result<JsValue, JsError> {
    let planned = PLAN.with_borrow(|plan| {
        let order = plan.front()?;
        Some(Planned {
            analysis: order.analysis.clone(),
            may_fail: order.may_fail,
            is_verified: order.expected.is_some(),
        })
    });
    to_js(&planned)
}

/// An order that cannot start stays in the plan, with any work that it has.
#[wasm_bindgen(js_name = startPlanned)]
pub fn start_planned() -> Result<(), JsError> {
    let order = PLAN.with_borrow(|plan| plan.front().cloned()).ok_or_else(|| JsError::new("Nothing is planned."))?;
    ACTIVE.set(Some(Active { index: order.result(), started: session().begin(order)? }));
    Ok(())
}

#[wasm_bindgen(unchecked_return_type = "Advance")]
pub fn advance() -> Result<JsValue, JsError> {
    let mut active = take_active()?;
    match active.started.running.advance() {
        Step::Done(run) => {
            let run = run?;
            let difference = active.started.order().check(&run).err().map(|error| error.to_string());
            let result = Some(keep(active.index, run)?);
            PLAN.with_borrow_mut(|plan| if difference.is_some() { plan.clear() } else { drop(plan.pop_front()) });
            to_js(&Advance { stage: None, result, difference })
        }
        Step::Stage(Stage { task, input, pending, parcels, released, memory }) => {
            let result = active.started.take_preview().map(|run| keep(active.index, run)).transpose()?;
            ACTIVE.set(Some(Active { index: result.or(active.index), ..active }));
            let parcels = parcels.into_iter().map(|parcel| (parcel.id, parcel.encode().into())).collect();
            let stage = StageMessage { task, input: input.into(), pending, parcels, released, memory: memory as f64 };
            to_js(&Advance { stage: Some(stage), result, difference: None })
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
pub fn command_line() -> Result<String, JsError> {
    let active = take_active()?;
    let command = command::command_line(&session(), &active.started);
    ACTIVE.set(Some(active));
    Ok(command)
}

/// Ends an analysis that failed or was cancelled, and sets aside whatever can go on later.
#[wasm_bindgen(js_name = stopPlanned)]
pub fn stop_planned(is_cancelled: bool) {
    let (mut session, mut rest) = (session(), PLAN.take());
    let Some(mut order) = rest.pop_front() else { return };
    if let Some(Active { started, index }) = ACTIVE.take() {
        order = started.pause(index);
    }
    if order.may_fail && !is_cancelled {
        plan(std::mem::take(&mut rest));
    }
    if is_cancelled || order.has_work() {
        rest.push_front(order);
        session.set_aside(rest);
    }
    store(session);
}
