//! Made-up studies, as the files that a user would give.

use std::path::{Path, PathBuf};

use crate::{
    analysis::Session,
    formats::source::Source,
    methods::influence::{simulation::graphs::Kind, topology::Topology},
    numeric::random::Random,
    testing,
};

pub const GENES: usize = 400;
/// Its neighbours are raised in every tumour.
pub const DRIVER: usize = 40;

pub fn stored(name: &str) -> PathBuf {
    Path::new("tests/data/influence").join(name)
}

pub fn name(node: usize) -> String {
    format!("NODE{node:04}")
}

pub fn topology() -> Topology {
    Kind::Preferential.draw(GENES, &mut Random::new(1, "network", 0))
}

pub fn network(edges: impl Iterator<Item = (usize, usize)>) -> String {
    format!("gene_a\tgene_b\n{}", edges.map(|(a, b)| format!("{}\t{}\n", name(a), name(b))).collect::<String>())
}

/// Patients P0, P1, ... alternate between sites; the first `normals` of them also have a normal sample.
/// `shift` gives what is added at a node for (patient, is tumour).
pub fn open(
    genes: usize,
    [tumours, normals]: [usize; 2],
    network: &str,
    shift: impl Fn(usize, usize, bool) -> f64,
) -> Session {
    let samples: Vec<(usize, bool)> =
        (0..tumours).map(|at| (at, true)).chain((0..normals).map(|at| (at, false))).collect();
    let id = |&(patient, is_tumour): &(usize, bool)| format!("{}{patient}", if is_tumour { "T" } else { "N" });
    let mut random = Random::new(1, "expression", 0);
    let mut expression = format!("gene\t{}\n", samples.iter().map(id).collect::<Vec<_>>().join("\t"));
    for node in 0..genes {
        let cell = |&(patient, is_tumour): &(usize, bool)| {
            format!("\t{:.3}", 9.0 + 0.3 * random.normal() + shift(node, patient, is_tumour))
        };
        expression += &format!("{}{}\n", name(node), samples.iter().map(cell).collect::<String>());
    }
    let line = |sample: &(usize, bool)| {
        format!(
            "{}\tP{}\t{}\t{}\n",
            id(sample),
            sample.0,
            if sample.1 { "tumour" } else { "normal" },
            ["east", "west"][sample.0 % 2]
        )
    };
    let clinical = format!("sample\tpatient\tgroup\tsite\n{}", samples.iter().map(line).collect::<String>());
    let source = |role: &str, text: &str| Source::from_bytes(format!("{role}.tsv"), text.as_bytes().to_vec());
    let mut session = testing::open(&[
        source("expression", &expression).with_kind("expression"),
        source("clinical", &clinical).with_kind("clinical"),
    ]);
    session.add(&source("network", network)).unwrap();
    session
}

pub fn driven(sizes: [usize; 2]) -> Session {
    let topology = topology();
    let shift = |node, _, is_tumour| if is_tumour && topology.are_linked(DRIVER, node) { 2.0 } else { 0.0 };
    open(GENES, sizes, &network(topology.edges()), shift)
}
