//! Prior knowledge about genes, each kind in a canonical form.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{Result, error, fail, resource, study::Study};

/// Methods hold a few square matrices of this side in every worker.
const MAX_REGULATORS: usize = 8_000;

/// Distinct genes in order of name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeneList {
    /// Their names, sorted.
    pub genes: Vec<String>,
}
resource!(GeneList, "gene list");

impl GeneList {
    pub(crate) fn new(genes: impl IntoIterator<Item = String>) -> Self {
        Self { genes: genes.into_iter().collect::<BTreeSet<_>>().into_iter().collect() }
    }

    /// Whether it lists this gene.
    pub fn contains(&self, name: &str) -> bool {
        self.genes.binary_search_by(|gene| gene.as_str().cmp(name)).is_ok()
    }

    /// The positions in `genes`, some of the study's, of those that are in this list of regulators.
    pub(crate) fn as_regulators(&self, study: &Study, genes: &[usize]) -> Result<Vec<usize>> {
        let found: Vec<usize> = (0..genes.len()).filter(|&at| self.contains(&study.genes[genes[at]])).collect();
        if found.is_empty() {
            let examples = |genes: &[String]| genes[..genes.len().min(3)].join(", ");
            let problem = error!(
                "None of the {} regulators (such as {}) is among the {} genes that vary in the matrix (such as {}). \
                 Give a list of regulators that uses the matrix's own ids.",
                self.genes.len(),
                examples(&self.genes),
                genes.len(),
                examples(&study.genes),
            );
            return Err(problem.in_setting("regulators", "Regulators"));
        } else if found.len() > MAX_REGULATORS {
            fail!(
                "{} regulators are in the matrix, and the limit is {MAX_REGULATORS}. Give a shorter list.",
                found.len()
            );
        }
        Ok(found)
    }
}

/// One of a collection of [`GeneSets`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeneSet {
    /// What it is called.
    pub name: String,
    /// The source's own id, such as `GO:0009256`.
    pub(crate) id: String,
    /// Rising indices into [`GeneSets::genes`].
    pub members: Vec<u32>,
}

/// Gene sets in order of name, over one list of genes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeneSets {
    /// The names of all members, sorted.
    pub genes: Vec<String>,
    /// The sets themselves.
    pub sets: Vec<GeneSet>,
}
resource!(GeneSets, "gene set collection");

impl GeneSets {
    /// From (name, id, genes).
    pub(crate) fn new(sets: Vec<(String, String, Vec<String>)>) -> Self {
        let genes = distinct(sets.iter().flat_map(|(_, _, members)| members));
        let positions = positions(&genes);
        let index = |(name, id, members): (String, String, Vec<String>)| {
            let members: BTreeSet<u32> = members.iter().map(|gene| positions[gene]).collect();
            GeneSet { name, id, members: members.into_iter().collect() }
        };
        let mut sets: Vec<GeneSet> = sets.into_iter().map(index).collect();
        sets.sort_by(|a, b| (&a.name, &a.members).cmp(&(&b.name, &b.members)));
        Self { genes, sets }
    }
}

/// MSigDB writes "mitotic cell cycle" as GOBP_MITOTIC_CELL_CYCLE. Other names are left alone.
pub fn readable(name: &str) -> String {
    const ACRONYMS: &str = "DNA RNA MHC ATP II III UV MYC KRAS JAK AKT MTOR MAPK TGF TNFA NFKB WNT BMP";
    let sources = ["GOBP_", "GOCC_", "GOMF_", "HALLMARK_", "KEGG_", "REACTOME_", "WP_"];
    let words = sources.iter().find_map(|source| name.strip_prefix(source));
    let spell = |word: &str| {
        // Genes and complexes, such as E2F, have digits. Proteins named by their size, such as p53, are in lower case.
        let is_symbol =
            word.contains(|letter: char| letter.is_ascii_digit()) && word.trim_end_matches(char::is_numeric) != "P";
        let is_acronym = word.len() == 1 || ACRONYMS.split(' ').any(|acronym| acronym == word);
        if is_symbol || is_acronym { word.to_string() } else { word.to_lowercase() }
    };
    words.map_or(name.into(), |words| words.split('_').map(spell).collect::<Vec<String>>().join(" "))
}

/// An undirected network without loops or repeated edges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// The names of its genes, sorted.
    pub genes: Vec<String>,
    /// Indices into `genes`, the smaller first, in rising order.
    pub edges: Vec<(u32, u32)>,
    /// Each edge's confidence from 0 to 1, or nothing if the source gives none.
    pub(crate) confidences: Vec<f32>,
}
resource!(Network, "network");

impl Network {
    /// From (gene, gene, confidence). A repeated edge keeps its highest confidence.
    pub(crate) fn new(mut listed: Vec<(String, String, Option<f32>)>) -> Self {
        listed.retain(|(a, b, _)| a != b);
        let genes = distinct(listed.iter().flat_map(|(a, b, _)| [a, b]));
        let positions = positions(&genes);
        let index = |(a, b, confidence): &(String, String, Option<f32>)| {
            let (a, b) = (positions[a], positions[b]);
            ((a.min(b), a.max(b)), confidence.unwrap_or(1.0))
        };
        let mut edges: Vec<_> = listed.iter().map(index).collect();
        edges.sort_by(|(a, a_confidence), (b, b_confidence)| a.cmp(b).then(b_confidence.total_cmp(a_confidence)));
        edges.dedup_by_key(|(ends, _)| *ends);
        let (edges, confidences) = edges.into_iter().unzip();
        let is_scored = listed.iter().any(|(_, _, confidence)| confidence.is_some());
        Self { genes, edges, confidences: if is_scored { confidences } else { Vec::new() } }
    }

    /// The edges of at least this confidence whose genes were both measured, as pairs of the study's genes.
    pub(crate) fn edges_in(&self, study: &Study, confidence: f32) -> Vec<(usize, usize)> {
        let measured: Vec<Option<usize>> = self.genes.iter().map(|gene| study.gene(gene)).collect();
        let is_trusted = |edge: usize| self.confidences.get(edge).is_none_or(|&given| given >= confidence);
        let trusted = self.edges.iter().enumerate().filter(|(edge, _)| is_trusted(*edge));
        trusted.filter_map(|(_, &(a, b))| measured[a as usize].zip(measured[b as usize])).collect()
    }
}

fn distinct<'a>(genes: impl Iterator<Item = &'a String>) -> Vec<String> {
    let distinct: HashSet<&String> = genes.collect();
    GeneList::new(distinct.into_iter().cloned()).genes
}

fn positions(genes: &[String]) -> HashMap<&String, u32> {
    genes.iter().zip(0..).collect()
}
