//! Studies to try. They are files like any other, and go through the same reader.

pub mod doses;
mod epigenome;
mod lesions;

use serde::Serialize;
use tsify::Tsify;

use super::{Bundle, COPY_NUMBER, MUTATIONS};
use crate::{
    Result, error,
    formats::{export::tsv, source::Source},
    study::{Doses, GeneList, Network, Resource, Table, simulated::simulate},
};

/// A bundled study.
#[derive(Clone, Copy, Serialize, Tsify)]
pub struct Example {
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    pub(crate) description: &'static str,
    pub(crate) credit: &'static str,
    pub(crate) caveat: &'static str,
    /// The analysis that one click runs, and its settings.
    pub(crate) analysis: &'static str,
    pub(crate) settings: &'static [(&'static str, &'static str)],
    #[serde(skip)]
    sources: fn(&Bundle) -> Vec<Source>,
}

impl Example {
    /// Its files, ready to be opened.
    pub fn files(&self, bundle: &Bundle) -> Vec<Source> {
        let mut files = (self.sources)(bundle);
        files.iter_mut().for_each(|file| file.example = Some(self.id));
        files
    }
}

pub const EXAMPLES: &[Example] = &[
    Example {
        id: "endometrial",
        title: "Endometrial carcinoma",
        description: "95 tumours with mutations and copy number, and 14 samples of adjacent normal tissue.",
        credit: "Dou et al., Cell 180:729, 2020 (CPTAC). Data from the Python package cptac 0.4.1, Apache-2.0.",
        caveat: "The data predate the study's paper, and have no survival.",
        analysis: "drivers",
        settings: &[],
        sources: |bundle| {
            let mut files = bundled_files(bundle, "endometrial-cptac");
            files.push(bundle.source("examples/endometrial-cptac/mutations.maf.tsv.gz").with_kind(MUTATIONS));
            files.push(bundle.source("examples/endometrial-cptac/copy_number.tsv.gz").with_kind(COPY_NUMBER));
            files
        },
    },
    Example {
        id: "simulated",
        title: "Simulated study",
        description: "240 tumours and 80 normals, with survival, a network, 4 planted drivers and 40 of 1,000 genes rewired.",
        credit: "Generated on demand.",
        caveat: "Simulated: these genes and patients do not exist.",
        analysis: "discern",
        settings: &[],
        sources: |_| simulated_files(),
    },
    Example {
        id: "leukaemia",
        title: "Acute lymphoblastic leukaemia",
        description: "128 adults in five phenotypes, three with a known fusion, and time to relapse.",
        credit: "Chiaretti et al., Blood 103:2771, 2004. Data package by Xiaochun Li, Artistic-2.0.",
        caveat: "There are no normal samples and no overall survival, and genes with retired probe ids are absent.",
        analysis: "discern",
        settings: &[("group", "phenotype"), ("case", "B-BCR-ABL"), ("control", "B-no-fusion")],
        sources: |bundle| bundled_files(bundle, "all-chiaretti"),
    },
    Example {
        id: "bladder",
        title: "Bladder carcinoma",
        description: "40 tumours and 17 samples of non-tumour urothelium, without survival.",
        credit: "Dyrskjot et al., Cancer Res 64:4040, 2004 (GSE3167). Data package by Jeffrey T. Leek, Artistic-2.0.",
        caveat: "Processing batch is confounded with phenotype, and normals are few: a demonstration, not findings.",
        analysis: "discern",
        settings: &[],
        sources: |bundle| bundled_files(bundle, "bladder-gse3167"),
    },
];

/// The bundled study with this id, as `--example` takes it.
pub fn example(id: &str) -> Result<&'static Example> {
    EXAMPLES.iter().find(|example| example.id == id).ok_or_else(|| {
        let ids: Vec<&str> = EXAMPLES.iter().map(|example| example.id).collect();
        error!("There is no example \"{id}\". Choose from: {}.", ids.join(", "))
    })
}

fn bundled_files(bundle: &Bundle, folder: &str) -> Vec<Source> {
    let file = |name: &str, kind: &str| bundle.source(&format!("examples/{folder}/{name}")).with_kind(kind);
    vec![file("expression.tsv.gz", "expression"), file("clinical.tsv", "clinical")]
}

fn simulated_files() -> Vec<Source> {
    let simulated = simulate(1);
    let (study, network) = (&simulated.study, &simulated.network);
    let mut expression = Table::new("expression", "").text("gene", "", &study.genes);
    for (sample, values) in study.samples.iter().zip(study.values.columns()) {
        expression = expression.numbers(sample, "", values.iter().map(|&value| (f64::from(value) * 1e3).round() / 1e3));
    }
    let mut clinical = Table::new("clinical", "").text("sample", "", &study.samples);
    for attribute in &study.clinical.attributes {
        clinical =
            clinical.text(&attribute.name, "", attribute.values.iter().map(|value| value.as_deref().unwrap_or("NA")));
    }
    let ends = |end: fn(&(u32, u32)) -> u32| network.edges.iter().map(move |edge| &network.genes[end(edge) as usize]);
    let edges = Table::new("simulated-network", "").text("gene_a", "", ends(|&(first, _)| first)).text(
        "gene_b",
        "",
        ends(|&(_, second)| second),
    );
    let list = |name: &str, list: &GeneList| Table::new(name, "").text("gene", "", &list.genes);
    let tables = [
        (expression, "expression"),
        (clinical, "clinical"),
        (edges, Network::kind()),
        (list("simulated-regulators", &simulated.regulators), GeneList::kind()),
        (list("planted-rewired-genes", &simulated.rewired), GeneList::kind()),
        (doses::doses(study), Doses::kind()),
        (lesions::mutations(&simulated), MUTATIONS),
    ];
    let files = tables
        .map(|(table, kind)| Source::from_bytes(format!("{}.tsv", table.name), tsv(&table, study)).with_kind(kind));
    files.into_iter().chain(epigenome::simulated_files(&simulated)).collect()
}
