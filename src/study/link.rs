//! Links, as data. The page follows them; on the command line and in a report a link is its text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

/// Whose views a link opens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    /// The study or the result that shows the link.
    Here,
    Study,
    /// A result, by its index.
    Result(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Target {
    /// A view, by its id. An empty id leaves the open tab as it is.
    View {
        place: Place,
        id: String,
        #[tsify(type = "Values")]
        values: BTreeMap<String, String>,
    },
    /// Starts an analysis of the study.
    Analysis {
        id: String,
        #[tsify(type = "Values")]
        values: BTreeMap<String, String>,
    },
}

impl Target {
    pub fn view(place: Place, id: &str) -> Self {
        Self::View { place, id: id.into(), values: BTreeMap::new() }
    }

    pub fn analysis(id: &str) -> Self {
        Self::Analysis { id: id.into(), values: BTreeMap::new() }
    }

    /// A gene's page.
    pub fn gene(name: &str) -> Self {
        Self::view(Place::Study, "gene").with("gene", name)
    }

    /// The page of a sample's patient. Results hold no ids, so this is for views only.
    pub fn patient(sample: &str) -> Self {
        Self::view(Place::Study, "patient").with("sample", sample)
    }

    /// With one more setting.
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        let (Self::View { values, .. } | Self::Analysis { values, .. }) = &mut self;
        values.insert(key.into(), value.to_string());
        self
    }
}

/// Some text that leads somewhere, or plain text between links.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Link {
    pub text: String,
    pub target: Option<Target>,
}

impl Link {
    pub fn new(text: impl Into<String>, target: Target) -> Self {
        Self { text: text.into(), target: Some(target) }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), target: None }
    }

    /// A gene's name, which leads to its page.
    pub fn gene(name: &str) -> Self {
        Self::new(name, Target::gene(name))
    }

    /// A sentence's text.
    pub fn join(parts: &[Self]) -> String {
        parts.iter().map(|part| part.text.as_str()).collect()
    }
}

/// Where the cells of a table's column lead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Leads {
    /// Each to the page of the gene that it names.
    Genes,
    /// Each to the page of the sample that it names.
    Samples,
    /// Row by row.
    Each(Vec<Option<Target>>),
}
