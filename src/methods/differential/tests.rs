use std::{collections::BTreeMap, path::Path};

use crate::{
    analysis::{Run, Session},
    study::{Attribute, Study},
    testing::*,
};

pub fn stored(name: &str) -> std::path::PathBuf {
    Path::new("tests/data/everyday").join(name)
}

pub fn small(matrix: &str) -> Session {
    open(&[file(&stored(matrix)).with_kind("expression"), file(&stored("clinical.tsv")).with_kind("clinical")])
}

fn arms(session: &Session, more: &[(&str, &str)]) -> Run {
    run(session, "differential", &[&[("group", "arm"), ("case", "a"), ("control", "b")], more].concat())
}

fn by_gene(run: &Run, column: &str) -> BTreeMap<String, f64> {
    let table = run.findings.table("genes").unwrap();
    let names = (0..table.row_count()).map(|row| table.columns[0].cells.display(row, &run.study).to_lowercase());
    names.zip(numbers(table, column)).collect()
}

/// The largest error over all genes of a stored table, as `error(ours, theirs)` measures it.
fn worst(
    run: &Run,
    ours: &str,
    answers: &BTreeMap<String, Vec<String>>,
    theirs: &str,
    error: fn(f64, f64) -> f64,
) -> f64 {
    let found = by_gene(run, ours);
    assert_eq!(found.len(), answers["gene"].len());
    let errors = answers["gene"]
        .iter()
        .zip(parsed(&answers[theirs]))
        .map(|(gene, answer)| error(found[&gene.to_lowercase()], answer));
    errors.max_by(f64::total_cmp).unwrap()
}

fn absolute(a: f64, b: f64) -> f64 {
    (a - b).abs()
}

fn relative(a: f64, b: f64) -> f64 {
    (a / b - 1.0).abs()
}

#[test]
fn log_values_with_gaps_agree_with_limma_trend() {
    let (session, answers) = (small("logs.tsv.gz"), read_columns(&stored("limma.tsv.gz")));
    let cases =
        [("adjusted", ("covariates", "age,sex")), ("paired", ("paired", "true")), ("three", ("more-groups", "c"))];
    for (name, setting) in cases {
        let run = arms(&session, &[setting]);
        assert_close(worst(&run, "log_fc", &answers, &format!("{name}_log_fc"), absolute), 0.0, 1e-5);
        assert_close(worst(&run, "t", &answers, &format!("{name}_t"), absolute), 0.0, 1e-4);
        assert_close(worst(&run, "p", &answers, &format!("{name}_p"), relative), 0.0, 1e-3);
    }
    let three = arms(&session, &[("more-groups", "c")]);
    assert_close(worst(&three, "log_fc_c", &answers, "three_log_fc_c", absolute), 0.0, 1e-5);
    // limma's F is approximate where values are missing.
    let found = by_gene(&three, "any_f");
    for (row, gene) in answers["gene"].iter().enumerate().filter(|(row, _)| answers["complete"][*row] == "1") {
        assert_close(found[gene], answers["three_f"][row].parse().unwrap(), 1e-3);
    }
    let crossed = arms(&session, &[("interaction", "sex")]);
    assert_close(worst(&crossed, "interaction_p", &answers, "crossed_p", relative), 0.0, 1e-3);
    assert_close(worst(&crossed, "log_fc_m", &answers, "crossed_log_fc_m", absolute), 0.0, 1e-5);
}

#[test]
fn counts_agree_with_voom() {
    let (run, answers) =
        (arms(&small("counts.tsv.gz"), &[("covariates", "age")]), read_columns(&stored("limma.tsv.gz")));
    assert_close(worst(&run, "log_fc", &answers, "voom_log_fc", absolute), 0.0, 1e-4);
    assert_close(worst(&run, "t", &answers, "voom_t", absolute), 0.0, 2e-3);
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn airway_agrees_with_voom() {
    let part = |name: &str| file(&data(&format!("studies/airway/{name}.tsv.gz")));
    let session = open_with(&[part("counts"), part("samples")], &[("ensembl-ids", "as-given")]);
    let settings = [("group", "dexamethasone"), ("case", "treated"), ("control", "untreated"), ("paired", "true")];
    let run = run(&session, "differential", &settings);
    let answers = read_columns(&data("studies/airway/reference.tsv.gz"));
    assert_close(worst(&run, "log_fc", &answers, "voom_logfc", absolute), 0.0, 1e-3);
    assert_close(worst(&run, "t", &answers, "voom_t", relative), 0.0, 0.01);
    assert_close(by_gene(&run, "q").values().filter(|&&q| q < 0.05).count() as f64, 5004.0, 10.0);
    let study = session.study();
    let factors: BTreeMap<&String, f64> =
        (0..8).map(|at| (&study.samples[at], study.depth(at).unwrap().factor)).collect();
    let expected = [1.055445, 1.021214, 0.9904567, 0.9484696, 1.030932, 0.9779832, 1.026934, 0.9538599];
    factors.values().zip(expected).for_each(|(&factor, expected)| assert_close(factor, expected, 1e-6));
}

#[test]
fn a_gene_that_only_a_small_group_expresses_is_tested_and_a_covariate_is_not() {
    let noise = |gene: usize, sample: usize| ((gene * 31 + sample * sample * 17) % 23) as f32 / 23.0;
    let values = ndarray::Array2::from_shape_fn((40, 100), |(gene, sample)| match gene {
        0 if sample >= 5 => 0.0,
        _ => 4.0 + noise(gene, sample),
    });
    let arm = Attribute {
        name: "arm".into(),
        values: (0..100).map(|at| Some(if at < 5 { "a" } else { "b" }.into())).collect(),
    };
    let names = |prefix: &str, count: usize| (0..count).map(|at| format!("{prefix}{at}")).collect();
    let mut session = small("logs.tsv.gz");
    session.open_study(Study::new(names("g", 40), names("s", 100), values, vec![arm]).unwrap()).unwrap();
    let run = arms(&session, &[("covariates", "g7")]);
    assert_eq!(run.findings.rankings[0].genes[0], "g0");
    assert!(by_gene(&run, "p")["g7"].is_nan());
}

#[test]
fn a_gene_that_one_level_lacks_keeps_its_difference_under_the_other() {
    let mut session = small("logs.tsv.gz");
    let mut study = Study::clone(session.study());
    for sample in study.clinical.attribute("sex").unwrap().samples_with("f") {
        std::sync::Arc::make_mut(&mut study.values)[[0, sample]] = f32::NAN;
    }
    // Most of each group must be measured, so the women are made the fewer.
    let women = study.clinical.attribute("sex").unwrap().samples_with("f");
    let kept = ["a", "b"].map(|arm| {
        let (of_women, of_men): (Vec<usize>, Vec<usize>) =
            study.clinical.attribute("arm").unwrap().samples_with(arm).into_iter().partition(|at| women.contains(at));
        [&of_women[..2], &of_men].concat()
    });
    let gene = study.genes[0].to_lowercase();
    session.open_study(study.select_samples(&kept.concat())).unwrap();
    let run = arms(&session, &[("interaction", "sex")]);
    assert!(by_gene(&run, "log_fc_f")[&gene].is_nan());
    assert_close(by_gene(&run, "log_fc_m")[&gene], by_gene(&run, "log_fc")[&gene], 1e-9);
}

#[test]
fn designs_without_an_answer_are_refused_with_the_cause() {
    let session = small("logs.tsv.gz");
    let refusal = |more: &[(&str, &str)]| {
        let settings = [&[("group", "arm"), ("case", "a"), ("control", "b")], more].concat();
        try_run(&session, "differential", &settings).err().unwrap().message
    };
    assert!(refusal(&[("interaction", "arm")]).contains("names the groups"));
    assert!(
        refusal(&[("interaction", "sex"), ("subset-column", "sex"), ("subset", "f")]).contains("two or more values")
    );
}

#[test]
fn gsea_takes_the_signed_ranking_and_a_result_reruns_adjusted_for_cell_content() {
    let mut session = open_example("bladder");
    let index = keep(&mut session, "differential", &[]);
    let gsea = run(&session, "gsea", &[("permutations", "100")]);
    assert!(gsea.inputs[0].entry.name.starts_with("Signed"));

    let offer = session.reruns(index).into_iter().find(|offer| offer.label.contains("cell content")).unwrap();
    let order = session.order_again(index, &offer.changes).unwrap();
    carry_out(&mut session, [order].into());
    assert_eq!(session.run(1).findings.design.as_ref().unwrap().covariate_names(), ["cells:immune", "cells:stromal"]);
    assert!(session.reruns(1).iter().all(|again| again.label != offer.label));
}
