//! The clinical table: text per sample, which callers read as levels or numbers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{Error, Result, error};

/// The most levels that a category can have, and the most if they are all numbers.
const MAX_LEVELS: usize = 60;
const MAX_CODES: usize = 10;

/// The form in which names and values are compared: letter case and stray spaces do not count.
pub fn fold(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.to_ascii_lowercase();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// One column, with a value or nothing for each sample. A level is spelled one way throughout.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Attribute {
    /// Its heading.
    pub name: String,
    /// Its value in each sample, if known.
    pub values: Vec<Option<String>>,
}

impl Attribute {
    /// Each distinct value with its number of samples, the commonest first.
    pub(crate) fn levels(&self) -> Vec<(&str, usize)> {
        let mut counts = HashMap::<&str, usize>::new();
        for value in self.values.iter().flatten() {
            *counts.entry(value).or_default() += 1;
        }
        let mut levels: Vec<_> = counts.into_iter().collect();
        levels.sort_by_cached_key(|&(level, count)| (std::cmp::Reverse(count), fold(level), level));
        levels
    }

    /// Whether there are more distinct values than this. It stops early, since forms ask it of every column.
    pub(crate) fn has_more_levels(&self, count: usize) -> bool {
        let mut levels = BTreeSet::new();
        self.values.iter().flatten().any(|value| levels.insert(value) && levels.len() > count)
    }

    pub(crate) fn samples_with(&self, level: &str) -> Vec<usize> {
        let (level, mut tried) = (fold(level), BTreeSet::new());
        let spelled = self.values.iter().flatten().find(|value| tried.insert(*value) && fold(value) == level);
        (0..self.values.len()).filter(|&sample| spelled.is_some() && self.values[sample].as_ref() == spelled).collect()
    }

    /// The values as numbers, NaN where missing, if that is what they all are.
    pub(crate) fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(|value| value.as_deref().map_or(Some(f64::NAN), number)).collect()
    }

    /// Why a column that is evidently meant as numbers cannot be used, as when one age is `>89`.
    pub(crate) fn stray_text(&self) -> Option<Error> {
        let (numbers, texts): (Vec<&str>, Vec<&str>) =
            self.values.iter().flatten().map(String::as_str).partition(|value| number(value).is_some());
        let first = texts.iter().min().filter(|_| numbers.len() >= 4 * texts.len())?;
        (BTreeSet::from_iter(numbers).len() > MAX_CODES).then(|| {
            error!(
                "The column \"{}\" holds numbers, and also \"{first}\". Make that a number, or leave it empty.",
                self.name
            )
        })
    }

    /// Whether the values sort samples into a few groups.
    pub(crate) fn is_category(&self) -> bool {
        let known = self.values.iter().flatten().count();
        let has_at_most = |levels: usize| known > 0 && !self.has_more_levels(levels.min(known - 1));
        has_at_most(MAX_CODES) || has_at_most(MAX_LEVELS) && self.numbers().is_none()
    }
}

/// The clinical data of a study.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Clinical {
    /// Its columns.
    pub attributes: Vec<Attribute>,
    /// The level that a category's others are compared with, by the column's name, where one was chosen.
    #[serde(default)]
    pub(crate) references: BTreeMap<String, String>,
}

impl Clinical {
    pub(crate) fn new(attributes: Vec<Attribute>) -> Self {
        Self { attributes, references: BTreeMap::new() }
    }

    /// The chosen reference level of a column.
    pub(crate) fn reference(&self, column: &Attribute) -> Option<&str> {
        self.references.get(&column.name).map(String::as_str)
    }

    pub(crate) fn attribute(&self, name: &str) -> Result<&Attribute> {
        let wanted = fold(name);
        // Nearly every name is asked for as it is spelled, which is far quicker to find than its folded form.
        let exact = self.attributes.iter().find(|attribute| attribute.name == name);
        exact.or_else(|| self.attributes.iter().find(|attribute| fold(&attribute.name) == wanted)).ok_or_else(|| {
            let names: Vec<&str> = self.attributes.iter().take(30).map(|attribute| attribute.name.as_str()).collect();
            if names.is_empty() {
                error!("There is no column \"{name}\", because the study has no clinical table. Add one.")
            } else {
                error!("The clinical table has no column \"{name}\". Choose from: {}.", names.join(", "))
            }
        })
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        let select = |attribute: &Attribute| Attribute {
            name: attribute.name.clone(),
            values: samples.iter().map(|&sample| attribute.values[sample].clone()).collect(),
        };
        Self { attributes: self.attributes.iter().map(select).collect(), references: self.references.clone() }
    }
}
