//! What is known of each gene: where it lies, and whether cancer cells need it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::resource;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// As [`super::chromosome_name`] spells it.
    pub chromosome: String,
    /// The first and the last base, counted from 1.
    pub start: u32,
    pub end: u32,
    /// Such as "17p13.1".
    pub cytoband: Option<String>,
    /// In bases, with the stop codon.
    pub coding_length: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GenePositions {
    pub genes: BTreeMap<String, Position>,
}
resource!(GenePositions, "table of gene positions");

/// What knocking a gene out does to cancer cell lines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependency {
    /// Nearly every line needs it.
    pub is_common_essential: bool,
    /// Some lines need it far more than the rest do.
    pub is_strongly_selective: bool,
    /// 0 is no effect on growth, and -1 is that of a typical essential gene.
    pub mean_effect: Option<f64>,
}

impl Dependency {
    pub fn describe(&self) -> &'static str {
        match (self.is_common_essential, self.is_strongly_selective) {
            (true, true) => "common essential, strongly selective",
            (true, false) => "common essential",
            (false, true) => "strongly selective",
            (false, false) => "none",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependencies {
    pub genes: BTreeMap<String, Dependency>,
}
resource!(Dependencies, "table of dependencies");
