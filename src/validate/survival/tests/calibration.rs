//! With survival unrelated to expression, each p-value must fall below 0.05 in 3 to 7% of 1,000 simulations.

use std::{collections::BTreeMap, rc::Rc};

use super::made_up::{add, add_ranking, explore, look, replace_study, session, study};
use crate::{
    analysis::Session,
    cli::Driver,
    study::{Findings, Scores},
    testing::{numbers, values},
};

const SIMULATIONS: u64 = 1000;

fn assert_calibrated(
    mut session: Session,
    (genes, patients): (usize, usize),
    tests: impl Fn(&Session, &str) -> Vec<(&'static str, f64)>,
) {
    let mut below = BTreeMap::<&str, usize>::new();
    for seed in 0..SIMULATIONS {
        replace_study(&mut session, study(seed, genes, patients, 0.0));
        for (name, p) in tests(&session, &seed.to_string()) {
            *below.entry(name).or_default() += usize::from(p < 0.05);
        }
    }
    println!("{below:?}");
    assert!(below.values().all(|count| (30..=70).contains(count)), "of 1,000: {below:?}");
}

#[test]
fn the_explorer_is_calibrated() {
    let mut session = session(study(0, 40, 100, 0.0));
    add(&mut session, "signature", "gene\tweight\nG001\t1\nG002\t-0.5\nG003\t2").unwrap();
    assert_calibrated(session, (40, 100), |session, _| {
        let gene = |settings: &[_]| explore(session, "kaplan-meier", &[&[("gene", "G000")], settings].concat());
        let (plain, adjusted) = (gene(&[]), gene(&[("covariates", "age,grade"), ("strata", "arm")]));
        let signature = explore(session, "survival", &[]);
        let mut scope = session.scope(None);
        let mostly_zero = scope.study.values.mapv(|value| (value - 9.1).max(0.0));
        let (labels, samples) = (scope.study.genes.clone(), (0..100).collect());
        Rc::<Findings>::make_mut(&mut scope.findings).scores =
            vec![Scores { subject: "gene".into(), name: "influence".into(), labels, samples, values: mostly_zero }];
        let sparse = look(session, &scope, "score-survival", &[("gene", "G004")]).unwrap();
        vec![
            ("median", plain.p("kaplan-meier")),
            ("stratified", adjusted.p("kaplan-meier")),
            ("thirds", gene(&[("split", "thirds")]).p("kaplan-meier")),
            ("quartiles", gene(&[("split", "quartiles")]).p("kaplan-meier")),
            ("best cut", gene(&[("split", "best")]).p("kaplan-meier")),
            ("Cox", numbers(plain.table("kaplan-meier-cox").unwrap(), "p")[0]),
            ("adjusted Cox", numbers(adjusted.table("kaplan-meier-cox").unwrap(), "p")[0]),
            ("proportional hazards", plain.p("kaplan-meier-forest")),
            ("category", explore(session, "survival", &[("category", "grade")]).p("category-survival")),
            ("signature", signature.p("signature-survival")),
            ("random signatures", signature.p("signature-survival-random")),
            ("mostly zeros", sparse.p("score-survival")),
            ("Cox of mostly zeros", sparse.table("score-survival-cox").map_or(1.0, |table| numbers(table, "p")[0])),
        ]
    });
}

/// Few genes and penalties keep a thousand runs short; genes are still screened inside the folds.
#[test]
fn the_analyses_are_calibrated() {
    let (mut session, driver) = (session(study(0, 24, 100, 0.0)), Driver::quiet(1).unwrap());
    let ranking = add_ranking(&mut session, (0..24).map(|gene| (format!("G{gene:03}"), f64::from(-gene))));
    assert_calibrated(session, (24, 100), |session, seed| {
        let run = |id: &str, settings: &[_]| {
            driver.run(session, id, &values(&[&[("seed", seed)], settings].concat())).unwrap()
        };
        let prognosis = |settings: &[_]| {
            let quick = [("top", "6"), ("folds", "3"), ("penalties", "6"), ("compare-known", "false")];
            let findings = run("prognosis", &[&quick, settings].concat()).findings;
            ["log_rank_p", "genes_p"].map(|column| numbers(findings.table("tests").unwrap(), column)[0])
        };
        let (across, nested) = (prognosis(&[("cohort-column", "arm")]), prognosis(&[]));
        let screen = run("survival", &[]);
        let genes = screen.findings.table("genes").unwrap();
        let enrichment =
            run("survival-enrichment", &[("ranking", &ranking), ("top", "5"), ("permutations", "199")]).findings;
        vec![
            ("screen", numbers(genes, "p")[genes.find_row("G000", &screen.study).unwrap()]),
            ("log-rank in a test cohort", across[0]),
            ("genes in a test cohort", across[1]),
            ("cross-validated log-rank", nested[0]),
            ("cross-validated genes", nested[1]),
            ("survival enrichment", numbers(&enrichment.tables[0], "p")[0]),
        ]
    });
}
