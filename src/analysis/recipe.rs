//! What it takes to get the same result again. A recipe holds no patient values, ids or paths.

use std::{collections::BTreeMap, rc::Rc};

use serde::{Deserialize, Serialize};

use super::{
    Reading, Session,
    digests::{is_absent_assay, usable_columns, with_only},
    neutral::names_patients,
};
use crate::{
    Error, ErrorKind, Result,
    contract::{AnalysisInfo, Catalogue, Control, Form, Input, Values, Widget, covariates, field::split_list},
    error, fail,
    formats::export::tsv,
    intake,
    job::wire,
    study::{Findings, Origin, Study},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What it takes to repeat a result: its settings, and digests of its inputs and tables. It holds no ids or paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub(crate) oncowire: String,
    /// The analysis's id, which is also its command.
    pub analysis: String,
    /// The analysis's revision. Version 0.1.0, which did not write it, had the first of each.
    #[serde(default = "first_revision")]
    pub(crate) revision: u32,
    /// The values of its settings.
    pub settings: Values,
    /// How the files were read.
    pub(crate) import: Values,
    /// SHA-256 of each input in canonical form.
    pub(crate) inputs: BTreeMap<String, String>,
    /// The columns that the digest of the clinical data covers. Version 0.1.0 did not name them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) columns: Option<Vec<String>>,
    /// SHA-256 of each result table, written with its samples numbered in canonical order.
    pub(crate) tables: BTreeMap<String, String>,
    /// The recipes of the study's earlier results that this one used, each after those that it used in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) upstream: Vec<Recipe>,
}

/// Settings that version 0.1.0 called otherwise, with their names now.
pub const FORMER_KEYS: [(&str, &str); 2] = [("adjust-for", "covariates"), ("stack", "strata")];

/// The decisions that read files as version 0.1.0 did. It had no choice in these, and so did not record them.
pub const FIRST_READING: [(&str, &str); 3] =
    [("normalise", "total"), ("count-filter", "detected"), ("look-alikes", "separate")];

/// The same settings, under the keys that they have now.
pub(super) fn with_current_keys(values: &Values) -> Values {
    let current =
        |key: &str| FORMER_KEYS.iter().find(|(former, _)| *former == key).map_or(key, |(_, now)| now).to_string();
    values.iter().map(|(key, value)| (current(key), value.clone())).collect()
}

fn first_revision() -> u32 {
    1
}

impl Recipe {
    pub(super) fn new(info: AnalysisInfo) -> Self {
        Self { oncowire: VERSION.into(), analysis: info.id.into(), revision: info.revision, ..Self::default() }
    }

    /// Reads a `recipe.json`.
    pub fn from_json(text: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            oncowire: String,
        }
        let recipe: Self = serde_json::from_slice(text).map_err(|cause| match serde_json::from_slice(text) {
            Ok(Header { oncowire }) if oncowire != VERSION => {
                error!("This recipe cannot be read ({cause}). It is from version {oncowire}: verify it with that.")
            }
            _ => error!("This is not a recipe ({cause}). Give a result's recipe.json."),
        })?;
        if let Some(key) = recipe.steps().flat_map(|step| step.import.keys()).find(|key| !intake::is_decision(key)) {
            fail!("The recipe reads its files with \"{key}\", which this version does not know. {}", recipe.advice());
        }
        Ok(recipe.migrated())
    }

    /// A recipe of version 0.1.0 gains the decisions that it took for granted.
    pub(super) fn migrated(mut self) -> Self {
        if self.is_of_first_version() && self.needs_study() {
            self.import.extend(FIRST_READING.map(|(key, value)| (key.into(), value.into())));
        }
        self.upstream = self.upstream.into_iter().map(Self::migrated).collect();
        self
    }

    fn is_of_first_version(&self) -> bool {
        self.oncowire == "0.1.0"
    }

    /// As its own version wrote it.
    pub fn to_json(&self) -> String {
        let mut written = self.clone();
        if self.is_of_first_version() {
            written.import.retain(|key, _| FIRST_READING.iter().all(|(added, _)| added != key));
        }
        serde_json::to_string_pretty(&written).expect("a recipe is plain data") + "\n"
    }

    /// The recipes that it depends on, and then itself.
    pub(crate) fn steps(&self) -> impl Iterator<Item = &Self> {
        self.upstream.iter().chain([self])
    }

    /// A simulation needs none.
    pub(crate) fn needs_study(&self) -> bool {
        self.inputs.contains_key("expression")
    }

    /// The recipe's own study within a reading, which may have more columns and assays. Fails, naming the input, if it
    /// is not there.
    pub(crate) fn find_study(&self, reading: &Rc<Reading>) -> Result<Rc<Reading>> {
        if !self.needs_study() {
            return Ok(Rc::default());
        } else if reading.study.genes.is_empty() {
            let problem = error!("The recipe needs its study. Give the expression and clinical files too.");
            return Err(problem.of_kind(ErrorKind::Differs));
        }
        let study = with_only(&reading.study, self.columns.as_deref(), &self.inputs);
        let found =
            if study.extends(&reading.study) { reading.clone() } else { Rc::new(reading.with_study(Rc::new(study))) };
        self.check_inputs(found.digests())?;
        if let Some(lacking) = self.inputs.keys().find(|input| is_absent_assay(&found.study, input)) {
            return Err(error!("The recipe's study had {lacking} too. Give that file.").of_kind(ErrorKind::Differs));
        }
        Ok(found)
    }

    pub(crate) fn check_inputs(&self, given: &BTreeMap<String, String>) -> Result<()> {
        // Samples are ordered by expression, so a change there also moves the clinical data.
        let differs = |input: &&str| given.get(*input).is_some_and(|digest| self.inputs.get(*input) != Some(digest));
        let Some(input) = ["expression"].into_iter().chain(given.keys().map(String::as_str)).find(differs) else {
            return Ok(());
        };
        let mut problem = if self.inputs.contains_key(input) {
            error!("The {input} input differs from the one in the recipe. Give the same data, unchanged.")
        } else {
            error!("The recipe was made without the {input} input that this run takes.")
        };
        if self.oncowire != VERSION && self.inputs.contains_key(input) {
            problem.message += &format!(" If it is the same, use version {}, which made the recipe.", self.oncowire);
        }
        Err(problem.of_kind(ErrorKind::Differs))
    }

    /// Fails, naming the tables, unless a rerun gave the same ones.
    pub fn check_tables(&self, rerun: &Self) -> Result<()> {
        let names = self.tables.keys().chain(rerun.tables.keys().filter(|name| !self.tables.contains_key(*name)));
        let differing: Vec<&str> =
            names.filter(|name| self.tables.get(*name) != rerun.tables.get(*name)).map(String::as_str).collect();
        if differing.is_empty() {
            return Ok(());
        } else if self.tables.is_empty() {
            fail!(
                "This recipe was written before any run, so it has no result to compare. Give a result's recipe.json."
            );
        }
        let cause = match self.revised_since(rerun.revision) {
            Some(revised) => revised,
            None if self.oncowire == VERSION => {
                "Inputs and version match, so the recipe's settings or digests were probably edited.".into()
            }
            None => format!("The recipe is from version {}, and this is {VERSION}. {}", self.oncowire, self.advice()),
        };
        let problem = error!("These tables differ from the recipe's: {}. {cause}", differing.join(", "));
        Err(problem.of_kind(ErrorKind::Differs))
    }

    /// Adds to a failure to start the recipe that its analysis has changed, if it has.
    pub(super) fn explain(&self, mut error: Error, catalogue: &Catalogue) -> Error {
        let revised = catalogue.analysis(&self.analysis).ok().and_then(|now| self.revised_since(now.info.revision));
        error.message.extend(revised.map(|revised| format!(" {revised}")));
        error
    }

    fn revised_since(&self, revision: u32) -> Option<String> {
        (revision != self.revision).then(|| {
            format!(
                "The analysis \"{}\" has changed: the recipe is of revision {}, and version {VERSION} has revision {revision}. {}",
                self.analysis,
                self.revision,
                self.advice()
            )
        })
    }

    fn advice(&self) -> String {
        match self.oncowire.as_str() {
            VERSION => "Give the recipe as it was written.".into(),
            other => format!("Verify it with version {other}."),
        }
    }

    pub(super) fn add_study(&mut self, reading: &Reading) {
        if !reading.study.genes.is_empty() {
            self.import = reading.import.clone();
            self.inputs.extend(reading.digests().clone());
            self.columns = Some(usable_columns(&reading.study));
        }
    }

    /// Records a form's values. Files and earlier results go in by digest, since their names may say too much.
    pub(super) fn add_settings(&mut self, form: &Form) -> Result<()> {
        for control in form.controls.iter().filter(|control| control.is_shown) {
            refuse_ids(control, &form.scope.study)?;
            let (mut names, mut digests) = (Vec::new(), Vec::new());
            for Input { entry, .. } in form.inputs.iter().filter(|input| input.role == control.key) {
                let digest = entry.digest()?;
                names.push(if entry.origin == Origin::Bundled {
                    entry.name.clone()
                } else {
                    format!("sha256:{digest}")
                });
                digests.push(digest);
            }
            if !digests.is_empty() {
                self.inputs.insert(control.key.clone(), digests.join(","));
            }
            self.settings
                .insert(control.key.clone(), if names.is_empty() { control.value.clone() } else { names.join(",") });
        }
        Ok(())
    }

    /// Takes along the recipes of the inputs that the same files can give again. Another study's result stays a file.
    pub(super) fn add_upstream(&mut self, inputs: &[Input], reading: &Reading, session: &Session) -> Result<()> {
        for Input { entry, .. } in inputs {
            let Some(json) = &entry.recipe else { continue };
            let recipe = Self::from_json(json.as_bytes())?;
            let maker = entry.maker().and_then(|maker| session.kept.get(&maker.result?));
            let is_of_study = recipe.inputs.get("expression") == self.inputs.get("expression")
                || maker.is_some_and(|kept| kept.run.reading.number == reading.number);
            if is_of_study || !recipe.needs_study() {
                for step in recipe.steps().map(|step| Self { upstream: Vec::new(), ..step.clone() }) {
                    if !self.upstream.contains(&step) {
                        self.upstream.push(step);
                    }
                }
            }
        }
        Ok(())
    }

    pub(crate) fn add_tables(&mut self, findings: &Findings, study: &Study) {
        let samples = (1..=study.samples.len()).map(|number| format!("S{number:04}")).collect();
        let names = Study { genes: study.genes.clone(), samples, ..Study::default() };
        for table in &findings.tables {
            self.tables.insert(format!("{}.tsv", table.name), wire::digest_bytes(tsv(table, &names).as_bytes()));
        }
        for product in &findings.products {
            self.tables.insert(product.file_name.clone(), wire::digest_bytes(product.text.as_bytes()));
        }
    }
}

/// The values of a column that an analysis uses reach its recipe, its summary and its tables.
fn refuse_ids(control: &Control, study: &Study) -> Result<()> {
    let column = |name: &str| study.clinical.attribute(name).ok();
    let offers_columns = match &control.widget {
        Widget::Select { offers } | Widget::Several { offers } => {
            offers.iter().all(|offer| column(&offer.value).is_some())
        }
        _ => false,
    };
    let takes_columns = offers_columns || covariates::KEYS.contains(&control.key.as_str());
    let chosen = split_list(&control.value, |name| column(name).is_some());
    match chosen.iter().filter_map(|name| column(name)).find(|column| takes_columns && names_patients(column, study)) {
        Some(column) => {
            let problem = error!(
                "The column \"{}\" names single patients or samples, and recipes and results hold no ids. Choose a \
                 column of groups, or leave samples out where the study is reviewed.",
                column.name
            );
            Err(problem.in_setting(&control.key, &control.label).remedy("exclude", ""))
        }
        None => Ok(()),
    }
}
