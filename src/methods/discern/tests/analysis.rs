use std::path::Path;

use crate::{
    analysis::{Run, Session},
    cli::Driver,
    formats::source::Source,
    intake::examples::example,
    methods::discern::null::{Draw, is_settled},
    numeric::random::Random,
    stats::roc::Roc,
    study::{GeneList, Resource, Study, simulated::simulate},
    testing::*,
};

fn with_study(study: Study) -> Session {
    let mut session = open_example("simulated");
    let mut files = example("simulated").unwrap().files(&session.bundle);
    files.retain(|file| file.name == "simulated-regulators.tsv");
    session.open_study(study).unwrap();
    session.add(&files[0]).unwrap();
    session
}

fn column(run: &Run, name: &str) -> Vec<f64> {
    numbers(&run.findings.tables[0], name)
}

#[test]
fn planted_genes_are_found() {
    let (run, planted) = (run(&open_example("simulated"), "discern", &[]), simulate(1).rewired);
    let ranking = &run.findings.rankings[0];
    let is_planted: Vec<bool> = ranking.genes.iter().map(|gene| planted.contains(gene)).collect();
    assert!(Roc::new(&ranking.scores, &is_planted).unwrap().auc > 0.95);
    let called: Vec<bool> = column(&run, "q")
        .iter()
        .zip(is_planted)
        .filter(|&(&q, _)| q < 0.05)
        .map(|(_, is_planted)| is_planted)
        .collect();
    let hits = called.iter().filter(|&&planted| planted).count();
    assert!(hits >= 30 && called.len() - hits <= 6, "{hits} of {}", called.len());
}

#[test]
fn shuffled_labels_call_nothing() {
    let (mut quiet_runs, mut low_p) = (0, [0, 0]);
    for seed in 0..10 {
        let mut study = simulate(seed).study;
        Random::new(seed, "labels", 0).shuffle(&mut study.clinical.attributes[0].values);
        let run = run(&with_study(study), "discern", &[("lambda", "0.08,0.15"), ("shuffles", "20")]);
        quiet_runs += usize::from(column(&run, "q").iter().all(|&q| q >= 0.05));
        let fit = column(&run, "r2_case");
        let middle = crate::numeric::rank::median(&fit);
        column(&run, "p")
            .iter()
            .zip(fit)
            .for_each(|(&p, fit)| low_p[usize::from(fit > middle)] += usize::from(p < 0.05));
    }
    assert!(quiet_runs >= 9);
    low_p.into_iter().for_each(|count| assert_close(count as f64 / 5000.0, 0.05, 0.015));
}

#[test]
fn shuffling_stops_early_only_where_many_calls_are_beyond_doubt() {
    let random = &mut Random::new(1, "scores", 0);
    let mut draws = |count: usize, shift: f64| -> Vec<Draw> {
        (0..count).map(|_| Draw((random.normal() + shift) as f32, random.uniform() as f32)).collect()
    };
    let shuffles: Vec<Vec<Draw>> = (0..20).map(|_| draws(300, 0.0)).collect();
    let mut is_settled_with =
        |rewired: usize| is_settled(&[draws(rewired, 5.0), draws(10_000 - rewired, 0.0)].concat(), &shuffles, 5);
    assert!(is_settled_with(4000));
    assert!(!is_settled_with(100));
    assert!(!is_settled_with(0));
}

#[test]
fn results_depend_on_the_seed_and_not_on_threads_or_order() {
    let tables = |study: Study, threads, seed| {
        let settings = values(&[("shuffles", "3"), ("seed", seed)]);
        Driver::quiet(threads).unwrap().run(&with_study(study), "discern", &settings).unwrap().recipe.tables
    };
    let (study, random) = (simulate(1).study, &mut Random::new(1, "order", 0));
    let shuffled = study.select(&random.permutation(study.genes.len()), &random.permutation(study.samples.len()));
    assert_eq!(tables(study.clone(), 1, "1"), tables(shuffled.into_canonical(), 3, "1"));
    assert_ne!(tables(study.clone(), 1, "1"), tables(study, 1, "2"));
}

#[test]
fn refusals_name_the_cause() {
    let small = [("group", "phenotype"), ("case", "B-E2A-PBX1"), ("control", "T-ALL")];
    let error = try_run(&open_example("leukaemia"), "discern", &small).err().unwrap();
    assert!(error.message.contains("\"B-E2A-PBX1\" has 5 samples"), "{error}");

    let mut session = open_example("simulated");
    let list = session.add(&Source::from_bytes("mine.txt", "TP53\nMYC\n").with_kind(GeneList::kind())).unwrap();
    let error = try_run(&session, "discern", &[("regulators", &list)]).err().unwrap();
    assert!(error.message.contains("None of the 2 regulators"), "{error}");
}

#[test]
fn scores_match_those_of_glmnet() {
    let stored = |name: &str| Path::new("tests/data/discern").join(name);
    let regulators = file(&stored("regulators.txt")).with_kind(GeneList::kind());
    let session = open(&[file(&stored("expression.tsv")), file(&stored("clinical.tsv")), regulators]);
    let groups = [("group", "group"), ("case", "case"), ("control", "control")];
    let settings = [("regulators", "regulators.txt"), ("lambda", "0.08,0.15"), ("shuffles", "0")];
    let (run, expected) = (run(&session, "discern", &[groups, settings].concat()), read_columns(&stored("scores.tsv")));
    let table = &run.findings.tables[0];
    assert_eq!(table.row_count(), 70);
    for name in ["score", "d0"] {
        let found = numbers(table, name);
        for (gene, expected) in expected["gene"].iter().zip(parsed(&expected[name])) {
            assert_close(found[table.find_row(gene, &run.study).unwrap()] / expected, 1.0, 1e-3);
        }
    }
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn lung_scores_match_the_reference() {
    let run = run(&open_study("tcga-luad"), "discern", &[("lambda", "0.04,0.12"), ("shuffles", "0")]);
    let (reference, ranking) = (read_columns(&data("reference/tcga-luad/discern.tsv.gz")), &run.findings.rankings[0]);
    let expected: std::collections::BTreeMap<_, _> =
        reference["gene"].iter().zip(parsed(&reference["discern"])).collect();
    let errors: Vec<f64> =
        ranking.genes.iter().zip(&ranking.scores).map(|(gene, score)| (score / expected[gene] - 1.0).abs()).collect();
    assert_eq!(errors.len(), 13_778);
    assert!(errors.iter().all(|&error| error < 0.01));
    assert!(errors.iter().filter(|&&error| error < 0.002).count() as f64 >= 0.99 * 13_778.0);
}
