//! The clinical table: text per sample, which callers read as levels or numbers.

use std::collections::BTreeMap;

use crate::{Result, error};

/// The form in which names and values are compared: letter case and stray spaces do not count.
pub fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// One column, with a value or nothing for each sample. A level is spelled one way throughout.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Attribute {
    pub name: String,
    pub values: Vec<Option<String>>,
}

impl Attribute {
    /// Each distinct value with its number of samples, the commonest first.
    pub fn levels(&self) -> Vec<(&str, usize)> {
        let mut counts = BTreeMap::<&str, usize>::new();
        for value in self.values.iter().flatten() {
            *counts.entry(value).or_default() += 1;
        }
        let mut levels: Vec<_> = counts.into_iter().collect();
        levels.sort_by_cached_key(|&(level, count)| (std::cmp::Reverse(count), fold(level)));
        levels
    }

    pub fn samples_with(&self, level: &str) -> Vec<usize> {
        let level = fold(level);
        let matches = |sample: &usize| self.values[*sample].as_deref().is_some_and(|value| fold(value) == level);
        (0..self.values.len()).filter(matches).collect()
    }

    /// The values as numbers, NaN where missing, if that is what they all are.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        let number = |text: &String| text.parse().ok().filter(|value: &f64| value.is_finite());
        self.values.iter().map(|value| value.as_ref().map_or(Some(f64::NAN), number)).collect()
    }

    /// Whether the values sort samples into a few groups.
    pub fn is_category(&self) -> bool {
        let (levels, known) = (self.levels().len(), self.values.iter().flatten().count());
        levels >= 1 && levels <= if self.numbers().is_some() { 10 } else { 60 } && levels < known
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Clinical {
    pub attributes: Vec<Attribute>,
}

impl Clinical {
    pub fn attribute(&self, name: &str) -> Result<&Attribute> {
        self.attributes.iter().find(|attribute| fold(&attribute.name) == fold(name)).ok_or_else(|| {
            let names: Vec<&str> = self.attributes.iter().take(30).map(|attribute| attribute.name.as_str()).collect();
            if names.is_empty() {
                error!("There is no column \"{name}\", because the study has no clinical table. Add one.")
            } else {
                error!("The clinical table has no column \"{name}\". Choose from: {}.", names.join(", "))
            }
        })
    }

    pub fn select(&self, samples: &[usize]) -> Self {
        let select = |attribute: &Attribute| Attribute {
            name: attribute.name.clone(),
            values: samples.iter().map(|&sample| attribute.values[sample].clone()).collect(),
        };
        Self { attributes: self.attributes.iter().map(select).collect() }
    }
}
