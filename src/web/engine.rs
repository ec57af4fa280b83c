//! The session, as the page sees it.
//!
//! Each call works on a clone of the session and stores it only at the end. A trap therefore loses that call alone,
//! never the study or a result.

use std::cell::RefCell;

use super::{files, from_js, to_js};
use crate::{
    analysis::{self, Grid, Rerun, Session},
    contract::{AnalysisInfo, ViewInfo},
    formats::export::tsv,
    intake::{
        Bundle,
        examples::{EXAMPLES, Example},
    },
};
use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

const ARCHIVE: &str = "all.zip";

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
    /// Growing WebAssembly memory is slow, so this much is asked for at the start. Until it is written to, it takes no RAM.
    static RESERVE: RefCell<Vec<u8>> = RefCell::new(Vec::with_capacity(112 << 20));
}

pub fn session() -> Session {
    SESSION.with_borrow(Clone::clone).expect("the engine was started")
}

/// What a trapped call held is never freed. This makes room to go on and save the work, should that have been all.
#[wasm_bindgen(js_name = releaseReserve)]
pub fn release_reserve() {
    if SESSION.with_borrow(Option::is_some) {
        RESERVE.take();
    }
}

pub fn store(session: Session) {
    drop(SESSION.replace(Some(session)));
}

#[derive(Serialize, Tsify)]
pub struct Contents {
    version: &'static str,
    analyses: Vec<AnalysisInfo>,
    examples: &'static [Example],
}

/// Starts an empty session. `bundled` holds each file of `data/` in base 64, by its path.
#[wasm_bindgen(js_name = startSession, unchecked_return_type = "Contents")]
pub fn start_session(#[wasm_bindgen(unchecked_param_type = "Values")] bundled: JsValue) -> Result<JsValue, JsError> {
    let session = Session::new(Bundle::new(move |path| {
        let text = js_sys::Reflect::get(&bundled, &path.into()).expect("only bundled files are asked for");
        atob(&text).chars().map(|byte| byte as u8).collect()
    }))?;
    RESERVE.with(|_| {});
    let analyses = session.catalogue.analyses.iter().map(|analysis| analysis.info).collect();
    store(session);
    to_js(&Contents { version: env!("CARGO_PKG_VERSION"), analyses, examples: EXAMPLES })
}

#[wasm_bindgen]
extern "C" {
    fn atob(text: &JsValue) -> String;
}

#[wasm_bindgen(js_name = hideIds)]
pub fn hide_ids(hide: bool) {
    let mut session = session();
    session.hides_ids = hide;
    store(session);
}

#[wasm_bindgen(js_name = closeResult)]
pub fn close_result(index: usize) {
    let mut session = session();
    session.close(index);
    store(session);
}

/// Adds a file of this kind to the library, for the setting whose key is `role`, and returns its name there.
#[wasm_bindgen(js_name = addResource)]
pub fn add_resource(
    #[wasm_bindgen(unchecked_param_type = "Chosen")] file: JsValue,
    kind: &str,
    role: &str,
) -> Result<String, JsError> {
    let mut session = session();
    let name = session.add_for(Some(role), &files::source(file)?.with_kind(kind), None)?;
    store(session);
    Ok(name)
}

#[wasm_bindgen(js_name = addedResources, unchecked_return_type = "Offer[]")]
pub fn added_resources(kind: &str) -> Result<JsValue, JsError> {
    to_js(&session().added_files(kind))
}

#[wasm_bindgen(js_name = removeResource)]
pub fn remove_resource(kind: &str, name: &str) {
    let mut session = session();
    session.remove(kind, name);
    store(session);
}

#[wasm_bindgen(unchecked_return_type = "Control[]")]
pub fn form(
    analysis: &str,
    #[wasm_bindgen(unchecked_param_type = "Values")] values: JsValue,
) -> Result<JsValue, JsError> {
    to_js(&session().form(analysis, &from_js(values)?)?)
}

/// The settings that all methods share.
#[wasm_bindgen(js_name = sharedForm, unchecked_return_type = "Control[]")]
pub fn shared_form(#[wasm_bindgen(unchecked_param_type = "Values")] values: JsValue) -> Result<JsValue, JsError> {
    to_js(&session().shared_form(&from_js(values)?)?)
}

/// The analyses that can run without an expression matrix.
#[wasm_bindgen(js_name = analysesWithoutMatrix, unchecked_return_type = "string[]")]
pub fn analyses_without_matrix() -> Result<JsValue, JsError> {
    let catalogue = session().catalogue;
    to_js(&Vec::from_iter(
        catalogue.analyses.iter().filter(|analysis| !analysis.needs_matrix).map(|analysis| analysis.info.id),
    ))
}

#[wasm_bindgen(unchecked_return_type = "ShownView")]
pub fn show(
    #[wasm_bindgen(unchecked_param_type = "number | undefined")] run: Option<usize>,
    view: &str,
    #[wasm_bindgen(unchecked_param_type = "Values")] values: JsValue,
) -> Result<JsValue, JsError> {
    to_js(&session().show(run, view, &from_js(values)?)?)
}

/// The part of a result's outline that a new reading of the study can change.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ResultStanding {
    has_review_changed: bool,
    is_of_open_study: bool,
    views: Vec<ViewInfo>,
}

impl ResultStanding {
    fn of(session: &Session, index: usize) -> Self {
        Self {
            has_review_changed: session.has_review_changed(index),
            is_of_open_study: session.is_of_open_study(index),
            views: session.views(Some(index)),
        }
    }
}

#[wasm_bindgen(js_name = resultStandings, unchecked_return_type = "[number, ResultStanding][]")]
pub fn result_standings() -> Result<JsValue, JsError> {
    let session = session();
    to_js(&Vec::from_iter(session.run_indices().into_iter().map(|index| (index, ResultStanding::of(&session, index)))))
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    index: usize,
    info: AnalysisInfo,
    summary: String,
    /// Who was compared and who was left out.
    compared: Option<String>,
    reruns: Vec<Rerun>,
    timing: Option<String>,
    methods: String,
    cautions: Vec<String>,
    is_complete: bool,
    grid: Option<Grid>,
    study: String,
    #[serde(flatten)]
    standing: ResultStanding,
    /// What `resultFile` can give, and whether each holds patient-level data where that is known beforehand.
    files: Vec<(String, Option<bool>)>,
}

#[wasm_bindgen(unchecked_return_type = "Outline")]
pub fn outline(index: usize) -> Result<JsValue, JsError> {
    let session = session();
    let (run, findings) = (session.run(index), &session.run(index).findings);
    let tables = findings.tables.iter().map(|table| (format!("{}.tsv", table.name), Some(table.is_patient_level())));
    let products = findings.products.iter().map(|product| (product.file_name.clone(), Some(false)));
    let whole = [("recipe.json", Some(false)), ("report.html", None), (ARCHIVE, None)];
    let whole =
        whole.into_iter().filter(|_| run.is_complete).map(|(name, is_patient_level)| (name.into(), is_patient_level));
    to_js(&Outline {
        index,
        info: run.info,
        summary: findings.summary.clone(),
        compared: run.compared(),
        reruns: session.reruns(index),
        timing: findings.timing.clone(),
        methods: findings.methods.clone(),
        cautions: run.cautions(),
        is_complete: run.is_complete,
        grid: findings.tables.first().map(|table| Grid::new(table, &session.presented(&run.study))),
        study: if run.recipe.needs_study() { run.reading.name.clone() } else { String::new() },
        standing: ResultStanding::of(&session, index),
        files: tables.chain(products).chain(whole).collect(),
    })
}

/// One of a result's files. The report shows the views with these values.
#[wasm_bindgen(js_name = resultFile)]
pub fn result_file(
    index: usize,
    name: &str,
    #[wasm_bindgen(unchecked_param_type = "Values")] values: JsValue,
) -> Result<Vec<u8>, JsError> {
    let session = session();
    let run = session.run(index);
    if let Some(table) = name.strip_suffix(".tsv").and_then(|stem| run.findings.table(stem)) {
        return Ok(tsv(table, &session.presented(&run.study)).into());
    } else if name == "recipe.json" {
        return Ok(run.recipe.to_json().into());
    }
    let files = analysis::output_files(&session, index, &from_js(values)?)?;
    if name == ARCHIVE {
        return Ok(analysis::archive(&files));
    }
    Ok(files
        .into_iter()
        .find(|file| file.name == name)
        .ok_or_else(|| JsError::new("The result has no such file."))?
        .bytes)
}
