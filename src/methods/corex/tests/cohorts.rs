//! Real tumours.

use super::model_file;
use crate::testing::{numbers, open_study, run, texts};

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn ovarian_tumours_have_a_stromal_and_an_immune_factor_that_transfer() {
    let fitted = run(&open_study("tcga-ov-881"), "corex", &[]);
    let genes = fitted.findings.table("genes").unwrap();
    let factor_of = |gene: &str| &texts(genes, "factor")[genes.find_row(gene, &fitted.study).unwrap()];
    assert_ne!(factor_of("POSTN"), factor_of("CXCL9"));

    let mut other = open_study("ovarian-gse51088");
    other.add(&model_file(&fitted)).unwrap();
    let applied = run(&other, "corex-apply", &[]);
    assert!(applied.findings.scores[0].values.iter().all(|score| score.is_finite()));
    for (gene, companion) in [("POSTN", "COL11A1"), ("CXCL9", "CCL5")] {
        let row = applied.findings.tables[0].find_row(factor_of(gene), &applied.study).unwrap();
        assert!(applied.findings.modules[0].modules[row].genes.iter().any(|gene| gene == companion));
        assert!(numbers(&applied.findings.tables[0], "tc")[row] > 0.1, "{gene}");
    }
}
