//! What it takes to get the same result again. A recipe holds no patient values, ids or paths.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    contract::{Form, Values},
    formats::export::tsv,
    job::wire,
    study::{Findings, Origin, Study, fold},
};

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
        let inputs = [("expression".into(), study.expression_digest()), ("clinical".into(), clinical_digest(study))];
        let oncowire = env!("CARGO_PKG_VERSION").into();
        Self { oncowire, analysis: analysis.into(), import, inputs: inputs.into(), ..Self::default() }
    }

    /// Records a form's values. Files and earlier results go in by digest, since their names may say too much.
    pub fn add_settings(&mut self, form: &Form) -> Result<()> {
        for control in form.controls.iter().filter(|control| control.is_shown) {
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

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a recipe is plain data") + "\n"
    }
}

/// Sample ids that tell only the place in canonical order.
pub fn neutral_ids(study: &Study) -> Vec<String> {
    (1..=study.samples.len()).map(|number| format!("S{number:04}")).collect()
}

/// Covers what analyses can use: numbers, categories, and which samples are normal or share a patient. Ids are left out.
fn clinical_digest(study: &Study) -> String {
    let mut columns = BTreeMap::new();
    for attribute in &study.clinical.attributes {
        let digest = match attribute.numbers() {
            Some(numbers) => wire::digest(&numbers.iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>()),
            None if attribute.is_category() => {
                wire::digest(&attribute.values.iter().map(|value| value.as_deref().map(fold)).collect::<Vec<_>>())
            }
            None => continue,
        };
        columns.insert(fold(&attribute.name), digest);
    }
    wire::digest(&(columns, &study.patients, &study.is_normal))
}
