//! Opening a study: from its files alone, or as a recipe or a stored result read it.

use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{
    engine::{session, store},
    files, from_js, jobs, to_js,
};
use crate::{
    analysis::{self, Panel, Recipe, Session, ShownView, StoredResult},
    contract::{Control, Values, ViewInfo},
    formats::source::Source,
    intake::{self, ColumnKind, FileView, examples::example},
};

/// What was understood of the files.
#[derive(Serialize, Tsify)]
pub struct Review {
    name: String,
    genes: usize,
    samples: usize,
    /// Its problem is what stopped the reading, if something did.
    shown: ShownView,
    views: Vec<ViewInfo>,
    files: Vec<FileView>,
    /// The questions that leave the rest of the study usable.
    doubts: Vec<Control>,
    #[tsify(type = "[string, ColumnKind][]")]
    columns: Vec<(String, ColumnKind)>,
    /// Whether there is a list, ranking or other resource among the files.
    #[serde(rename = "hasResources")]
    has_resources: bool,
}

impl Review {
    pub fn of(session: &Session) -> Self {
        let (imported, study) = (&session.imported, session.study());
        let panels = Panel::render(imported.review.iter(), study);
        let problem = imported.fault.as_ref().map(ToString::to_string);
        Self {
            name: session.reading.name.clone(),
            genes: study.genes.len(),
            samples: study.samples.len(),
            shown: ShownView { controls: imported.controls.clone(), panels, problem, objection: None },
            views: session.views(None),
            files: imported.files.clone(),
            doubts: imported.doubts.clone(),
            columns: imported.columns(),
            has_resources: !imported.entries.is_empty(),
        }
    }
}

fn sources(session: &Session, files: Vec<JsValue>, example_id: Option<&str>) -> Result<Vec<Source>, JsError> {
    let mut sources = example_id.map(example).transpose()?.map_or(Vec::new(), |example| example.files(&session.bundle));
    sources.extend(files.into_iter().map(files::source).collect::<Result<Vec<_>, _>>()?);
    Ok(sources)
}

#[derive(Serialize, Tsify)]
pub struct Opened {
    review: Review,
    /// Those that were given, without the earlier ones that no longer fit.
    #[tsify(type = "Values")]
    decisions: Values,
    /// Why each of those was dropped.
    dropped: Vec<String>,
}

/// Unless it `is_new`, this is the open study, with other files or decisions. If the files cannot be read, the review
/// says why, and takes the place of the open one only if `keeps_fault`.
#[wasm_bindgen(js_name = openStudy, unchecked_return_type = "Opened")]
pub fn open_study(
    #[wasm_bindgen(unchecked_param_type = "Chosen[]")] files: Vec<JsValue>,
    #[wasm_bindgen(unchecked_param_type = "string | undefined")] example_id: Option<String>,
    #[wasm_bindgen(unchecked_param_type = "Values")] decisions: JsValue,
    is_new: bool,
    keeps_fault: bool,
) -> Result<JsValue, JsError> {
    let mut session = session();
    let dropped = session.attempt(&sources(&session, files, example_id.as_deref())?, &from_js(decisions)?, is_new)?;
    let dropped = dropped.iter().map(ToString::to_string).collect();
    let opened = to_js(&Opened { review: Review::of(&session), decisions: session.decisions().clone(), dropped });
    if keeps_fault || session.imported.fault.is_none() {
        store(session);
    }
    opened
}

/// Unpacks the gene map, which every reading needs.
#[wasm_bindgen(js_name = prepareReading)]
pub fn prepare_reading() -> Result<(), JsError> {
    session().bundle.gene_names()?;
    Ok(())
}

/// Whether these files can only be meant for the open study.
#[wasm_bindgen(js_name = areAdditions)]
pub fn are_additions(#[wasm_bindgen(unchecked_param_type = "Chosen[]")] files: Vec<JsValue>) -> Result<bool, JsError> {
    let session = session();
    let lacks_clinical =
        session.imported.files.iter().all(|file| file.kind != "clinical") && session.study().endpoints.is_empty();
    Ok(intake::are_additions(&sources(&session, files, None)?, lacks_clinical, &session.bundle)?)
}

#[wasm_bindgen(js_name = columnEditor, unchecked_return_type = "ColumnEditor")]
pub fn column_editor(column: &str) -> Result<JsValue, JsError> {
    to_js(&session().imported.editor(column)?)
}

/// Whether a file is a recipe or holds stored results. Such a record needs its study.
#[wasm_bindgen(js_name = isRecord)]
pub fn is_record(#[wasm_bindgen(unchecked_param_type = "Chosen")] file: JsValue) -> Result<bool, JsError> {
    let source = files::source(file)?;
    // A workbook or a tar archive would be unpacked for nothing.
    let could_hold_results = [".msgpack", ".zip"].iter().any(|ending| source.name.to_lowercase().ends_with(ending));
    Ok(is_recipe(&source) || could_hold_results && !StoredResult::sources_in(&source).is_empty())
}

/// The names in a result folder's list of contents.
#[wasm_bindgen(js_name = listedFiles)]
pub fn listed_files(text: &str) -> Vec<String> {
    analysis::listed_files(text).unwrap_or_default().into_iter().map(String::from).collect()
}

/// A CorEx model is JSON too.
fn is_recipe(source: &Source) -> bool {
    let name = source.name.to_lowercase();
    name.ends_with(".json")
        && (name.contains("recipe") || source.head().is_ok_and(|head| head.contains("\"analysis\"")))
}

/// Where the study of some records is to come from.
#[derive(serde::Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum StudyFrom {
    /// The open study, which stays as it is.
    Open,
    /// The files that are given, as a new study.
    Files,
    /// The files that are given, which are the open study's and some more.
    MoreFiles,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TakenUp {
    review: Review,
    example: Option<String>,
    #[tsify(type = "Values")]
    decisions: Values,
    /// The stored results that are now open.
    results: Vec<usize>,
    /// Whether a recipe is now planned.
    has_plan: bool,
}

/// Opens stored results and plans the rerun of recipes. If they do not fit the study, nothing changes.
/// Gives nothing if there is no study to try them on.
#[wasm_bindgen(js_name = takeUp, unchecked_return_type = "TakenUp | undefined")]
pub fn take_up(
    #[wasm_bindgen(unchecked_param_type = "Chosen[]")] records: Vec<JsValue>,
    #[wasm_bindgen(unchecked_param_type = "StudyFrom")] from: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Chosen[]")] files: Vec<JsValue>,
    #[wasm_bindgen(unchecked_param_type = "string | undefined")] example_id: Option<String>,
) -> Result<JsValue, JsError> {
    let (mut session, mut recipes, mut stored) = (session(), Vec::new(), Vec::new());
    for source in sources(&session, records, None)? {
        if is_recipe(&source) {
            recipes.push(Recipe::from_json(std::io::read_to_string(source.text()?)?.as_bytes())?);
        }
        for part in StoredResult::sources_in(&source) {
            stored.push(StoredResult::read(&part)?);
        }
    }
    // A result that used others comes after them.
    stored.sort_by_key(|result| result.recipe().upstream.len());
    let first = recipes.iter().chain(stored.iter().map(StoredResult::recipe)).next();
    let needs_study = first.is_some_and(Recipe::needs_study);
    let import = first.map(|recipe| recipe.import.clone()).unwrap_or_default();
    match from_js(from)? {
        StudyFrom::Open => {}
        StudyFrom::Files => {
            let example_id = stored.iter().find_map(StoredResult::example);
            session.open(&sources(&session, files, example_id)?, &intake::replaying(&import))?;
        }
        StudyFrom::MoreFiles => {
            let decisions = session.decisions().clone();
            session.review(&sources(&session, files, example_id.as_deref())?, &decisions)?;
        }
    }
    if needs_study && session.imported.matrix_name.is_none() && session.study().genes.is_empty() {
        return Ok(JsValue::UNDEFINED);
    }

    let results = stored.into_iter().map(|result| session.restore(result)).collect::<Result<Vec<_>, _>>()?;
    let plans = recipes.iter().map(|recipe| session.plan_recipe(recipe)).collect::<Result<Vec<_>, _>>()?;
    // A missing input shows only when an analysis starts.
    for first in plans.iter().filter_map(|plan| plan.front()) {
        session.begin(first.clone())?;
    }
    // The recipe's decisions become ordinary ones, so that the user can go on to change them.
    let is_replay = *session.decisions() == intake::replaying(&import);
    let decisions = if is_replay { &session.imported.decisions } else { session.decisions() }.clone();
    let example = session.reading.example.clone();
    let taken_up =
        to_js(&TakenUp { review: Review::of(&session), example, decisions, results, has_plan: !plans.is_empty() });
    if !plans.is_empty() {
        jobs::plan(plans.into_iter().flatten().collect());
    }
    store(session);
    taken_up
}
