//! The real lung cohorts.

use crate::testing::{assert_close, data, file, numbers, open, open_study, parsed, read_columns, run};

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn the_screen_matches_coxph_on_every_gene() {
    let screen = run(&open_study("tcga-luad"), "survival", &[]);
    let (table, reference) = (&screen.findings.tables[0], read_columns(&data("reference/tcga-luad/cox.tsv.gz")));
    let rows: std::collections::BTreeMap<&String, usize> = screen.findings.rankings[0].genes.iter().zip(0..).collect();
    assert_eq!(rows.len(), reference["gene"].len());
    for column in ["log_hr", "se", "p"] {
        let (found, mut worst) = (numbers(table, column), 0.0_f64);
        for (gene, expected) in reference["gene"].iter().zip(parsed(&reference[column])) {
            let scale = if column == "p" { expected } else { 1.0 };
            worst = worst.max((found[rows[gene]] - expected).abs() / scale);
        }
        println!("{column}: {worst:e}");
        assert_close(worst, 0.0, 1e-4);
    }
    assert_eq!(numbers(table, "p").iter().filter(|&&p| p < 0.01).count(), 1680);
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn a_model_trained_on_tcga_beats_chance_in_two_other_cohorts() {
    let source = |study: &str, name: &str, role: &str| {
        let mut source = file(&data(&format!("studies/{study}/{name}"))).with_kind(role);
        source.name = format!("{study}/{name}");
        source
    };
    let files = |study| [source(study, "expression.tsv.gz", "expression"), source(study, "clinical.tsv", "clinical")];
    let found = run(&open(&["tcga-luad", "luad-gse50081", "luad-beer"].map(files).concat()), "prognosis", &[]);
    let (accuracy, tests) = (found.findings.table("accuracy").unwrap(), found.findings.table("tests").unwrap());
    println!("{}", found.findings.summary);
    assert_eq!(numbers(tests, "events"), [51.0, 24.0]);
    let (indices, errors) = (numbers(accuracy, "c_index"), numbers(accuracy, "se"));
    assert!([0, 2].iter().all(|&row| indices[row] - errors[row] > 0.5), "{indices:?}");
}
