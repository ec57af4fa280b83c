use crate::{
    analysis::Run,
    methods::differential::tests::{small, stored},
    stats::basic::spearman,
    testing::*,
};

fn score(run: &Run, label: &str, id: &str) -> f64 {
    let sample = run.study.samples.iter().position(|sample| sample == id).unwrap();
    let mut sets = run.findings.scores.iter();
    sets.find_map(|set| Some(set.values[[set.labels.iter().position(|other| other == label)?, sample]])).unwrap().into()
}

#[test]
fn activities_agree_with_decoupler() {
    let run = run(&open_example("bladder"), "activity", &[]);
    let mut answers = read_columns(&stored("decoupler.tsv.gz"));
    let names = answers.remove("name").unwrap();
    let columns = ["regulators", "pathways"].map(|name| run.findings.table(name).unwrap().columns.len() - 1);
    assert_eq!(columns[0] + columns[1], names.len());
    for (sample, values) in &answers {
        names.iter().zip(parsed(values)).for_each(|(name, value)| assert_close(score(&run, name, sample), value, 1e-4));
    }
    assert!(run.findings.table("genes").is_none());
}

#[test]
fn groups_give_a_ranking_of_regulators_and_scores_serve_as_covariates() {
    let mut session = open_example("bladder");
    let index = keep(&mut session, "activity", &[("case", "tumour")]);
    let files = exports(&session, index);
    for name in ["genes.tsv", "regulators.tsv", "pathways.tsv", "cells.tsv", "gene-sets.tsv", "activity-volcano.svg"] {
        assert!(files.contains_key(name), "{name}");
    }
    for view in session.views(Some(index)) {
        assert_eq!(session.show(Some(index), view.id, &values(&[])).unwrap().problem, None, "{}", view.id);
    }
    let adjusted = run(&session, "differential", &[("covariates", "score:Fibroblasts")]);
    assert_eq!(adjusted.findings.design.as_ref().unwrap().covariate_names(), ["score:Fibroblasts"]);
}

#[test]
fn the_bundled_mixed_network_has_the_regulons_and_can_be_scored() {
    let run = run(&open_example("bladder"), "activity", &[("learnt-network", "bundled")]);
    let regulators = run.findings.table("regulators").unwrap();
    assert!(["MYC", "TP53", "STAT3"].iter().all(|name| regulators.cells(name).is_some()));
}

#[test]
fn a_matrix_of_unknown_genes_is_refused() {
    let refusal = try_run(&small("logs.tsv.gz"), "activity", &[]).err().unwrap();
    assert!(refusal.message.contains("known targets or markers"));
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn cell_content_falls_as_purity_rises() {
    let run = run(&open_study("tcga-luad"), "activity", &[]);
    let reference = read_columns(&data("reference/tcga-luad/purity.tsv"));
    let pairs = reference["sample"].iter().zip(parsed(&reference["absolute"]));
    let (ids, purities): (Vec<&String>, Vec<f64>) =
        pairs.filter(|(id, purity)| !purity.is_nan() && run.study.samples.contains(id)).unzip();
    let correlation = |labels: &[&str]| {
        let content: Vec<f64> = ids.iter().map(|id| labels.iter().map(|label| score(&run, label, id)).sum()).collect();
        spearman(&content, &purities)
    };
    let found = [correlation(&["immune"]), correlation(&["stromal"]), correlation(&["immune", "stromal"])];
    println!("immune, stromal, both: {found:?}");
    assert!(found[2] <= -0.6, "{found:?}");
}
