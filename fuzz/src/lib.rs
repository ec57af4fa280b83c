//! What the fuzz targets share.

use oncowire::{
    cli,
    contract::Values,
    formats::{bundle::Bundle, import::import, source::Source},
};

const MATRIX: &str = "gene\tS1\tS2\tTCGA-AA-0001-01\tTCGA-AA-0001-11\nTP53\t1.5\t2\t3\t4\n1_at\t5.5\tNA\t0\t8\n2_at\t9\t1\t2\t3\n";

thread_local! {
    static BUNDLE: Bundle = cli::bundle();
}

/// Imports the bytes as one kind of file, or as whatever they look like. Any outcome but a panic is fine.
pub fn read(bytes: &[u8], kind: Option<&str>) {
    let source = Source::from_bytes("fuzzed", bytes);
    let mut sources = vec![kind.map_or(source.clone(), |kind| source.with_role(kind))];
    if kind.is_some_and(|kind| kind != "expression") {
        sources.push(Source::from_bytes("matrix", MATRIX).with_role("expression"));
    }
    if let Ok(imported) = BUNDLE.with(|bundle| import(&sources, &Values::new(), bundle)) {
        imported.entries.iter().for_each(|entry| drop(entry.content()));
    }
}
