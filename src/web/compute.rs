//! What a task worker does.

use wasm_bindgen::prelude::*;

use crate::{
    analysis::catalogue,
    job::{Runner, Worker},
};

thread_local! {
    static WORKER: Worker = Worker::default();
    static RUNNER: std::cell::RefCell<Option<Runner>> = const { std::cell::RefCell::new(None) };
}

#[wasm_bindgen]
pub fn receive(id: u32, bytes: Vec<u8>) {
    WORKER.with(|worker| worker.receive_encoded(id, bytes));
}

#[wasm_bindgen(js_name = beginStage)]
pub fn begin_stage(task: &str, input: &[u8], released: Vec<u32>) -> Result<(), JsError> {
    WORKER.with(|worker| released.into_iter().for_each(|id| worker.release(id)));
    RUNNER.set(Some(catalogue().tasks.runner(task, input)?));
    Ok(())
}

#[wasm_bindgen(js_name = runTask)]
pub fn run_task(index: usize) -> Vec<u8> {
    RUNNER.with_borrow(|runner| WORKER.with(|worker| runner.as_ref().expect("a stage has begun")(index, worker)))
}
