//! IDEA, and the assembly of its network.

mod analysis;
mod assemble;

use crate::{
    analysis::Session,
    formats::source::Source,
    study::{Study, Table},
    testing,
};

/// Opens genes with their values, and a phenotype for each sample.
pub fn open(genes: &[(String, Vec<f64>)], phenotype: impl Fn(usize) -> String) -> Session {
    let samples = 0..genes[0].1.len();
    let line = |name: &str, cells: Vec<String>| format!("{name}\t{}\n", cells.join("\t"));
    let mut matrix = line("gene", samples.clone().map(|sample| format!("S{sample}")).collect());
    matrix.extend(genes.iter().map(|(name, values)| line(name, values.iter().map(f64::to_string).collect())));
    let rows: String = samples.map(|sample| format!("S{sample}\t{}\n", phenotype(sample))).collect();
    let files = [
        Source::from_bytes("expression.tsv", matrix).with_kind("expression"),
        Source::from_bytes("clinical.tsv", format!("sample\tphenotype\n{rows}")).with_kind("clinical"),
    ];
    // The lenient filter keeps the sparse genes that some tests are about.
    testing::open_with(&files, &[("count-filter", "detected")])
}

pub fn add(session: &mut Session, name: &str, text: &str) {
    session.add(&Source::from_bytes(name, text)).unwrap();
}

/// One cell, as people read it.
pub fn cell(table: &Table, key: &str, column: &str, study: &Study) -> String {
    table.cells(column).unwrap().display(table.find_row(key, study).unwrap(), study)
}
