//! What it takes to get the same result again. A recipe holds no patient values, ids or paths.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::neutral::{is_identifier, names_patients, neutral_ids};
use crate::{
    Result,
    contract::{Control, Form, Values, Widget, field::split_list},
    error, fail,
    formats::export::tsv,
    job::wire,
    study::{Findings, Origin, Study, fold},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub oncowire: String,
    pub analysis: String,
    pub settings: Values,
    /// How the files were read.
    pub import: Values,
    /// SHA-256 of each input in canonical form.
    pub inputs: BTreeMap<String, String>,
    /// SHA-256 of each result table, written with neutral sample ids.
    pub tables: BTreeMap<String, String>,
}

impl Recipe {
    pub fn new(analysis: &str, import: Values, study: &Study) -> Self {
        // A simulation has no study, so none is read for it.
        let import = if study.genes.is_empty() { Values::new() } else { import };
        Self {
            oncowire: VERSION.into(),
            analysis: analysis.into(),
            import,
            inputs: study_digests(study),
            ..Self::default()
        }
    }

    pub fn from_json(text: &[u8]) -> Result<Self> {
        serde_json::from_slice(text)
            .map_err(|cause| error!("This is not a recipe ({cause}). Give a result's recipe.json."))
    }

    /// Fails, naming the input, unless this is the study that the recipe was made from.
    pub fn check_study(&self, study: &Study) -> Result<()> {
        if !self.inputs.contains_key("expression") {
            return Ok(());
        } else if study.genes.is_empty() {
            fail!("The recipe needs its study. Give the expression and clinical files too.");
        }
        self.check_inputs(&study_digests(study))
    }

    pub fn check_inputs(&self, given: &BTreeMap<String, String>) -> Result<()> {
        // Samples are ordered by expression, so a change there also moves the clinical data.
        let differs = |input: &&str| given.get(*input).is_some_and(|digest| self.inputs.get(*input) != Some(digest));
        match ["expression"].into_iter().chain(given.keys().map(String::as_str)).find(differs) {
            Some(input) => {
                fail!("The {input} input differs from the one in the recipe. Give the same data, unchanged.")
            }
            None => Ok(()),
        }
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
        let cause = if self.oncowire == VERSION {
            "Inputs and version match, so the recipe's settings or digests were probably edited.".into()
        } else {
            format!("The recipe is from version {}, and this is {VERSION}. Verify it with that version.", self.oncowire)
        };
        fail!("These tables differ from the recipe's: {}. {cause}", differing.join(", "))
    }

    /// Records a form's values. Files and earlier results go in by digest, since their names may say too much.
    pub fn add_settings(&mut self, form: &Form) -> Result<()> {
        for control in form.controls.iter().filter(|control| control.is_shown) {
            refuse_ids(control, &form.scope.study)?;
            let (mut names, mut digests) = (Vec::new(), Vec::new());
            for (_, entry) in form.picks.iter().filter(|pick| pick.0 == control.key) {
                let digest = entry.content()?.digest();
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

    pub fn add_tables(&mut self, findings: &Findings, study: &Study) {
        let names = Study { genes: study.genes.clone(), samples: neutral_ids(study), ..Study::default() };
        for table in &findings.tables {
            self.tables.insert(format!("{}.tsv", table.name), wire::digest_bytes(tsv(table, &names).as_bytes()));
        }
        for product in &findings.products {
            self.tables.insert(product.file_name.clone(), wire::digest_bytes(product.text.as_bytes()));
        }
    }

    /// The settings that a result's views start from, so that they show the endpoint that was analysed.
    pub fn view_values(&self) -> Values {
        self.settings
            .clone()
            .into_iter()
            .filter(|(key, value)| ["time", "event"].contains(&key.as_str()) && !value.is_empty())
            .collect()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a recipe is plain data") + "\n"
    }
}

/// The values of a column that an analysis uses reach its recipe, its summary and its tables.
fn refuse_ids(control: &Control, study: &Study) -> Result<()> {
    let column = |name: &str| study.clinical.attribute(name).ok();
    let (Widget::Select { offers } | Widget::Several { offers }) = &control.widget else { return Ok(()) };
    let takes_columns = offers.iter().all(|offer| column(&offer.value).is_some());
    let chosen = split_list(&control.value, |name| column(name).is_some());
    match chosen.iter().filter_map(|name| column(name)).find(|column| takes_columns && names_patients(column, study)) {
        Some(column) => fail!(
            "{} (--{}): The column \"{}\" names single patients or samples, and recipes and results hold no ids. Choose \
             a column of groups, or leave samples out with --exclude.",
            control.label,
            control.key,
            column.name
        ),
        None => Ok(()),
    }
}

fn study_digests(study: &Study) -> BTreeMap<String, String> {
    if study.genes.is_empty() {
        return BTreeMap::new();
    }
    [("expression".into(), study.expression_digest()), ("clinical".into(), clinical_digest(study))].into()
}

/// Covers what analyses can use: numbers, categories, and which samples are normal or share a patient. Ids are left out.
fn clinical_digest(study: &Study) -> String {
    let mut columns = BTreeMap::new();
    for attribute in study.clinical.attributes.iter().filter(|attribute| !is_identifier(attribute, study)) {
        let digest = match attribute.numbers() {
            Some(numbers) => wire::digest(&numbers.iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>()),
            None => wire::digest(&attribute.values.iter().map(|value| value.as_deref().map(fold)).collect::<Vec<_>>()),
        };
        columns.insert(fold(&attribute.name), digest);
    }
    wire::digest(&(columns, &study.patients, &study.is_normal))
}
