//! Scales, filters and batches. `tests/data/import/make.R` made the references.

use super::*;

#[track_caller]
fn assert_agrees(inputs: &[&str], decisions: &[(&str, &str)], reference: &str) {
    let study = try_sources(&inputs.iter().map(|name| stored(name)).collect::<Vec<_>>(), decisions).unwrap().study;
    let text = std::io::read_to_string(stored(reference).text().unwrap()).unwrap();
    let (rows, mut largest) = (cells(&text), 0.0f64);
    assert_eq!(study.values.dim(), (rows.len() - 1, rows[0].len() - 1));
    for row in &rows[1..] {
        for (id, cell) in rows[0].iter().zip(row).skip(1) {
            let (found, expected) = (f64::from(value(&study, row[0], id)), cell.parse().unwrap_or(f64::NAN));
            assert_eq!(found.is_nan(), expected.is_nan());
            largest = largest.max((found - expected).abs());
        }
    }
    println!("{reference}: largest difference {largest:.1e}");
    assert!(largest < 1e-5, "{largest}");
}

#[test]
fn log_cpm_agrees_with_limma() {
    assert_agrees(&["counts.tsv"], &[("normalise", "total"), ("count-filter", "detected")], "counts-voom.tsv");
}

#[test]
fn combat_agrees_with_sva() {
    assert_agrees(&["batched.tsv", "batches.tsv"], &[("batch", "batch")], "batched-combat-group.tsv");
    assert_agrees(&["batched.tsv", "batches.tsv"], &[("batch", "batch"), ("batch-keep", "none")], "batched-combat.tsv");
    assert_agrees(&["gaps.tsv", "batches.tsv"], &[("batch", "batch")], "gaps-combat-group.tsv");
}

#[test]
fn combat_refuses_a_batch_that_is_confounded_with_the_groups() {
    let clinical = "sample\tgroup\tbatch\nS1\ttumour\ta\nS2\ttumour\ta\nS3\tnormal\tb\nS4\tnormal\tb\n";
    assert_has(&refusal(&[("m", MATRIX), ("c", clinical)], &[("batch", "batch")]), "confounded");
    let unnamed = clinical.replace("group", "arm").replace("normal", "x");
    assert_eq!(
        question(&try_read(&[("m", MATRIX), ("c", &unnamed)], &[("batch", "batch")]).unwrap()),
        Some("batch-keep")
    );
}

#[test]
fn scales_are_told_apart_and_nothing_is_logged_twice() {
    let matrix = |cells: &str| format!("gene\tA\tB\nTP53\t{cells}\nMYC\t3\t7\n");
    let scale = |cells: &str| try_read(&[("m", &matrix(cells))], &[]).unwrap().decisions["scale"].clone();
    assert_eq!(["14.5\t-2", "1023\t0.5", "1023\t0", "45.5\t2"].map(scale), ["log", "linear", "counts", ""]);
    assert_eq!(question(&try_read(&[("m", &matrix("45.5\t2"))], &[]).unwrap()), Some("scale"));
    assert_eq!(value(&study(&[("m", &matrix("1023\t0.5"))]), "TP53", "A"), 10.0);
    assert_has(&refusal(&[("m", MATRIX)], &[("transform", "log2")]), "log values already");
    assert_eq!(value(&read(&[("m", &matrix("15\t0.5"))], &[("scale", "linear")]).study, "TP53", "A"), 4.0);
}

#[test]
fn percentiles_are_mid_ranks_within_a_sample() {
    let study = read(
        &[("m", "gene\tA\tB\nTP53\t1.5\t9\nMYC\t1.5\tNA\nEGFR\t0\t2\nKRAS\t7\tNA\n")],
        &[("transform", "percentiles")],
    )
    .study;
    assert_eq!(["EGFR", "TP53", "MYC", "KRAS"].map(|gene| value(&study, gene, "A")), [0.25, 0.625, 0.625, 1.0]);
    assert_eq!(["EGFR", "TP53"].map(|gene| value(&study, gene, "B")), [0.5, 1.0]);
}

#[test]
fn repeated_genes_collapse_by_the_stated_rule() {
    let matrix = "gene\tA\tB\tC\nTP53\t2\t3\t5\ntp53\t9\t4\t2\nTP53\t6\t7\t8\nTP53\tNA\tNA\t20\n";
    let first = |rule| {
        let decisions = [("repeats", rule), ("scale", "linear"), ("transform", "none")];
        value(&read(&[("m", matrix)], &decisions).study, "TP53", "A")
    };
    assert_eq!(["highest-mean", "correlated", "mean", "sum"].map(first), [6.0, 4.0, 17.0 / 3.0, 17.0]);
}

#[test]
fn filters_leave_out_low_and_steady_genes() {
    let matrix = "gene\tA\tB\tC\nTP53\t200\t201\t202.5\nMYC\t1\t2\t9\nEGFR\t10\t100\t400\nKRAS\t3\t3\t3\n";
    let kept = |decisions: &[(&str, &str)]| read(&[("m", matrix)], decisions).study.genes.join(" ");
    assert_eq!(kept(&[("min-value", "9")]), "EGFR MYC TP53");
    assert_eq!(kept(&[("min-value", "9"), ("min-share", "0.5")]), "EGFR TP53");
    assert_eq!(kept(&[("min-mean", "50"), ("min-cv", "0.3")]), "EGFR");
    assert_eq!(kept(&[("min-mean", "50"), ("min-cv", "0.3"), ("filter-rule", "either")]), "EGFR MYC TP53");
    assert_eq!(kept(&[("most-variable", "2")]), "EGFR MYC");
    assert_has(&review(&read(&[("m", matrix)], &[("min-value", "9")])), "KRAS\tGenes\tLeft out: low expression");
}

#[test]
fn missing_values_follow_the_stated_rule() {
    let with = |rule| read(&[("m", MATRIX)], &[("missing", rule)]).study;
    assert!(value(&with("keep"), "MYC", "S2").is_nan());
    assert_eq!((value(&with("mean"), "MYC", "S2"), value(&with("zero"), "MYC", "S2")), (13.25 / 3.0, 0.0));
    assert_eq!(with("drop").genes, ["EGFR", "TP53"]);
}
