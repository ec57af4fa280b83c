//! Peaks, motifs and start sites, in canonical form. Positions count from 0, and intervals leave out their end.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::resource;

/// The scan counts in 16 bits, which would leave too few levels for each position of a longer motif.
pub const LONGEST_MOTIF: usize = 64;

/// One spelling for UCSC's, Ensembl's and RefSeq's names: `chr7`, `7` and `NC_000007.14` are all `7`.
pub fn chromosome_name(given: &str) -> String {
    let upper = given.to_ascii_uppercase();
    let accession = upper.strip_prefix("NC_").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    match (accession, upper.strip_prefix("CHR").unwrap_or(&upper)) {
        (Some(number @ 1..=22), _) => number.to_string(),
        (Some(23), _) => "X".into(),
        (Some(24), _) => "Y".into(),
        (Some(12920), _) | (_, "M") => "MT".into(),
        (_, bare) => bare.into(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Peak {
    pub start: u32,
    pub end: u32,
    /// An index into [`Peaks::factors`]; 0 if there are none.
    pub factor: u32,
}

/// Open chromatin, a histone mark, or the ChIP peaks of one factor or several.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Peaks {
    /// Each chromosome's peaks, in order.
    pub chromosomes: BTreeMap<String, Vec<Peak>>,
    /// The factors that the file's fourth column names, in order; empty if it does not.
    pub factors: Vec<String>,
    /// The genome build, if the file states it.
    pub build: Option<String>,
}
resource!(Peaks, "peak file", |peaks| (&peaks.chromosomes, &peaks.factors));

#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Motif {
    pub factor: String,
    /// The counts of A, C, G and T at each position.
    pub counts: Vec<[f64; 4]>,
}

/// In order of factor. A factor may have several.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Motifs {
    pub motifs: Vec<Motif>,
}
resource!(Motifs, "motif file");

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StartSite {
    pub gene: String,
    pub chromosome: String,
    /// The first base that is transcribed.
    pub position: u32,
    pub is_forward: bool,
}

/// In order of gene. A gene may have several.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StartSites {
    pub sites: Vec<StartSite>,
}
resource!(StartSites, "table of start sites");
