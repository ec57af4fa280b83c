//! Counts and adjusted tests beside R's. `tests/data/design/make.R` wrote the answers.

use std::path::Path;

use super::{number, stored};
use crate::{
    analysis::Session,
    formats::source::Source,
    study::{Design, Group, Study},
    testing::*,
};

fn answers(name: &str) -> std::collections::BTreeMap<String, Vec<String>> {
    read_columns(&Path::new("tests/data/design").join(name))
}

/// Undoes log-CPM with the depth that the study has kept for the sample.
fn count_behind(study: &Study, gene: usize, sample: usize) -> f64 {
    let size = study.depth(sample).unwrap().effective_size();
    libm::exp2(study.values[[gene, sample]].into()) * (size + 1.0) / 1e6 - 0.5
}

fn place(study: &Study, id: &str) -> usize {
    study.samples.iter().position(|sample| sample == id).unwrap()
}

#[test]
fn counts_are_filtered_and_normalised_as_by_edger_and_voom() {
    let session = open(&[stored("counts.tsv")]);
    let (study, libraries, voom) = (session.study(), answers("libraries.tsv"), answers("voom.tsv"));
    assert_eq!(study.genes, voom["gene"]);
    for (at, id) in libraries["sample"].iter().enumerate() {
        let sample = place(study, id);
        let depth = study.depth(sample).unwrap();
        assert_eq!(depth.size, parsed(&libraries["size"])[at]);
        assert_close(depth.factor, parsed(&libraries["factor"])[at], 1e-9);
        for (gene, expected) in parsed(&voom[id]).into_iter().enumerate() {
            assert_close(study.values[[gene, sample]].into(), expected, 2e-6);
        }
    }
}

#[test]
fn counts_come_back_from_any_part_of_a_study_and_from_a_project() {
    let (session, counts) = (open(&[stored("counts.tsv")]), answers("counts.tsv"));
    let whole = session.study();
    for study in [&whole.select(&[3, 50, 200], &[1, 4, 6]), save_and_reopen(&session).study()] {
        let samples = Vec::from_iter(0..study.samples.len());
        for (gene, name) in study.genes.iter().enumerate() {
            let row = counts["gene"].iter().position(|other| other == name).unwrap();
            let expected: Vec<f64> = study.samples.iter().map(|id| counts[id][row].parse().unwrap()).collect();
            let recovered: Vec<f64> = samples.iter().map(|&sample| count_behind(study, gene, sample).round()).collect();
            assert_eq!(recovered, expected);
        }
        assert_eq!(study.depth(0), whole.depth(place(whole, &study.samples[0])));
    }
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn the_airway_study_has_edgers_genes_and_factors() {
    // Under other names, so that no two of them become one gene.
    let text = std::io::read_to_string(file(&data("studies/airway/counts.tsv.gz")).text().unwrap()).unwrap();
    let session = open(&[Source::from_bytes("counts.tsv", text.replace("ENSG", "ROW"))]);
    let study = session.study();
    let reference = read_columns(&data("studies/airway/reference.tsv.gz"));
    let mut expected: Vec<String> = reference["gene"].iter().map(|id| id.replace("ENSG", "ROW")).collect();
    expected.sort();
    assert!(study.genes == expected, "{} genes, not {}", study.genes.len(), expected.len());

    let factors = [1.055445, 1.021214, 0.9904567, 0.9484696, 1.030932, 0.9779832, 1.026934, 0.9538599];
    let named = open(&[file(&data("studies/airway/counts.tsv.gz"))]);
    for (run, factor) in [8, 9, 12, 13, 16, 17, 20, 21].into_iter().zip(factors) {
        for study in [study, named.study()] {
            assert_close(study.depth(place(study, &format!("SRR10395{run:02}"))).unwrap().factor, factor, 1e-6);
        }
    }

    let treated = [9, 13, 17, 21].map(|run| place(study, &format!("SRR10395{run:02}")));
    let (cases, controls) = (0..8).partition(|sample| treated.contains(sample));
    let groups = [cases, controls].map(|samples| Group { name: String::new(), samples });
    assert_eq!(Design::new(study, groups.into()).genes(study).len(), expected.len());
}

fn two_cohorts() -> Session {
    open(&[stored("expression.tsv"), stored("clinical.tsv")])
}

#[track_caller]
fn assert_answers(run: &crate::analysis::Run, column: &str, expected: &[f64]) {
    for (gene, expected) in answers("answers.tsv")["gene"].iter().zip(expected) {
        assert_close(number(run, "genes", gene, column) / expected, 1.0, 1e-4);
    }
}

#[test]
fn means_are_compared_as_by_a_linear_model() {
    let expected = answers("answers.tsv");
    let settings = [("group", "arm"), ("scores", "anova"), ("strata", "")];
    let adjusted = run(&two_cohorts(), "rivals", &[&settings[..], &[("covariates", "age,stage")]].concat());
    assert_answers(&adjusted, "anova_p", &parsed(&expected["adjusted_p"]));

    let table = std::io::read_to_string(stored("clinical.tsv").text().unwrap()).unwrap().replace("pair", "patient");
    let session = open(&[stored("expression.tsv"), Source::from_bytes("clinical.tsv", table)]);
    assert_answers(&run(&session, "rivals", &settings), "anova_p", &parsed(&expected["paired_p"]));
}

#[test]
fn the_screen_tests_each_gene_twice_and_compares_the_cohorts() {
    let (screen, expected) = (run(&two_cohorts(), "survival", &[("covariates", "age")]), answers("answers.tsv"));
    let [wald, ratio] = ["wald_p", "ratio_p"].map(|column| parsed(&expected[column]));
    let checked = |(&wald, &ratio): (&f64, &f64)| if wald < 0.05 { wald.max(ratio) } else { wald };
    assert_answers(&screen, "p", &wald);
    assert_answers(&screen, "checked_p", &Vec::from_iter(wald.iter().zip(&ratio).map(checked)));
    assert_answers(&screen, "heterogeneity_p", &parsed(&expected["heterogeneity_p"]));
}
