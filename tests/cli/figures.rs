//! The flags for figures.

use std::fs;

use crate::{command, common::assert_has};

#[test]
fn figures_take_a_format_a_width_and_edits() {
    let folder = tempfile::tempdir().unwrap();
    let edits =
        r#"[{"figure": "kaplan-meier", "title": "Survival by SIM002 expression", "edits": {"words": {"Low": "Few"}}}]"#;
    fs::write(folder.path().join("edits.json"), edits).unwrap();
    let view =
        |flags: &str| command(folder.path(), &format!("view kaplan-meier --example simulated --out @/out {flags}"));
    let read = |name: &str| fs::read(folder.path().join("out").join(name));

    assert!(!view("--gene SIM002 --edits @/edits.json").unwrap().contains("were not used"));
    assert_has(str::from_utf8(&read("kaplan-meier.svg").unwrap()).unwrap(), "Few");
    assert_has(&view("--gene SIM001 --edits @/edits.json").unwrap(), "were not used");
    view("--gene SIM002 --format pdf --width-mm 127").unwrap();
    assert!(read("kaplan-meier.svg").is_err());
    assert!(String::from_utf8_lossy(&read("kaplan-meier.pdf").unwrap()).contains("/MediaBox [0 0 360 "));
    assert_has(&view("--gene SIM002 --width-mm 5").unwrap_err(), "--width-mm");
}
