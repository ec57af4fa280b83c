//! The survival views and the screen.

use std::rc::Rc;

use super::made_up::{add, explore, look, session, set_column, study};
use crate::{
    analysis::Session,
    contract::Scope,
    formats::source::Source,
    study::{Findings, Module, Modules, Scores, Signature, Study},
    testing::{assert_close, assert_has, assert_refused, numbers, run, try_run, values},
};

fn planted() -> Study {
    study(1, 60, 200, 0.3)
}

fn with_findings(session: &Session, fill: impl FnOnce(&mut Findings)) -> Scope {
    let mut findings = Findings::default();
    fill(&mut findings);
    Scope { findings: Rc::new(findings), analysis: "method".into(), ..session.scope(None) }
}

#[test]
fn every_split_is_drawn_with_its_groups() {
    let session = session(planted());
    let sizes = [
        ("median", vec![100.0, 100.0]),
        ("thirds", vec![67.0, 66.0, 67.0]),
        ("30-40-30", vec![60.0, 80.0, 60.0]),
        ("quartiles", vec![50.0, 50.0]),
        ("moved", vec![40.0, 160.0]),
    ];
    for (split, expected) in sizes {
        let settings = [("gene", "G000"), ("split", split), ("cut-percent", "20"), ("residuals", "true")];
        let seen = explore(&session, "kaplan-meier", &settings);
        assert_eq!(numbers(seen.table("kaplan-meier-medians").unwrap(), "patients"), expected);
        assert_eq!(session.show(None, "kaplan-meier", &values(&settings)).unwrap().problem, None);
    }
    let fixed = explore(&session, "kaplan-meier", &[("gene", "G000"), ("split", "value"), ("cut-value", "99")]);
    assert_has(&fixed.notes("kaplan-meier"), "one group");
}

#[test]
fn a_searched_or_moved_cut_shows_only_the_corrected_p() {
    let session = session(study(2, 10, 200, 0.0));
    let plain = explore(&session, "kaplan-meier", &[("gene", "G000")]).p("kaplan-meier");
    for split in ["best", "moved"] {
        let notes = explore(&session, "kaplan-meier", &[("gene", "G000"), ("split", split)]).notes("kaplan-meier");
        assert_has(&notes, "corrected for the search");
        assert!(notes.matches("p = ").count() == 1 && !notes.contains("CI"), "{notes}");
    }
    assert!(explore(&session, "kaplan-meier", &[("gene", "G000"), ("split", "moved")]).p("kaplan-meier") > plain);
}

#[test]
fn few_events_and_fits_that_diverge_give_words() {
    let mut few = planted();
    set_column(&mut few, "os_event", |at| Some(u8::from(at < 6).to_string()));
    let few = session(few);
    for split in ["median", "best"] {
        let seen = explore(&few, "kaplan-meier", &[("gene", "G000"), ("split", split)]);
        assert_eq!(seen.notes("kaplan-meier"), "Too few events (6) to compare the groups");
        assert!(seen.table("kaplan-meier-cox").is_none());
        assert_has(&seen.words(), "Too few events");
    }
    assert!(explore(&few, "survival", &[("category", "grade")]).p("category-survival").is_nan());
    assert_refused(try_run(&few, "survival", &[]), "Too few events");
    assert_refused(try_run(&few, "prognosis", &[]), "Too few events");

    let mut perfect = planted();
    let gene = perfect.values.row(0).to_vec();
    set_column(&mut perfect, "os_months", |at| Some((20.0 - gene[at]).to_string()));
    let perfect = session(perfect);
    let seen = explore(&perfect, "kaplan-meier", &[("gene", "G000")]);
    assert!(seen.p("kaplan-meier").is_nan() && seen.table("kaplan-meier-cox").is_none());
    assert_has(&seen.words(), "does not converge");
    let screen = run(&perfect, "survival", &[]).findings;
    assert!(numbers(&screen.tables[0], "p")[59].is_nan());
    assert_has(&screen.cautions[0], "No p-value for 1 of the genes");
}

#[test]
fn covariates_lose_only_the_patients_that_they_must() {
    let mut study = planted();
    let censored = study.clinical.attribute("os_event").unwrap().samples_with("0");
    set_column(&mut study, "subtype", |at| {
        (at != censored[0]).then(|| if at == censored[1] { 9 } else { at % 3 }.to_string())
    });
    let session = session(study);
    let terms = |settings: &[_]| {
        let seen =
            explore(&session, "kaplan-meier", &[&[("gene", "G000"), ("covariates", "subtype")], settings].concat());
        assert_eq!(numbers(seen.table("kaplan-meier-medians").unwrap(), "patients"), [100.0, 100.0]);
        (seen.table("kaplan-meier-cox").unwrap().row_count(), seen.words())
    };
    assert_eq!(terms(&[]).0, 2);
    let (count, words) = terms(&[("categorical", "subtype")]);
    assert_eq!(count, 3);
    assert_has(&words, "Left out: no subtype (1)");
    assert_has(&words, "subtype 9, where nobody had the event");
    let within_arms = run(&session, "survival", &[("covariates", "arm"), ("strata", "arm")]);
    assert_eq!(within_arms.recipe.tables, run(&session, "survival", &[("strata", "arm")]).recipe.tables);
    assert_refused(try_run(&session, "survival", &[("covariates", "os_event")]), "is an outcome");
}

#[test]
fn a_gene_from_the_screen_keeps_its_q_value_and_the_screens_model() {
    let mut session = session(planted());
    let screen = run(&session, "survival", &[("covariates", "age,grade"), ("strata", "arm")]);
    let (table, gene) = (screen.findings.tables[0].clone(), screen.findings.rankings[0].genes[2].clone());
    let q = table.cells("q").unwrap().display(2, &screen.study);
    let index = session.keep(None, screen).unwrap();
    let seen = look(&session, &session.scope(Some(index)), "kaplan-meier", &[("gene", &gene)]).unwrap();
    for figure in ["kaplan-meier", "kaplan-meier-forest"] {
        assert_has(&seen.notes(figure), &format!("Among the 60 genes of this screen, q = {q}"));
    }
    assert_close(numbers(seen.table("kaplan-meier-cox").unwrap(), "p")[0] / numbers(&table, "p")[2], 1.0, 1e-4);
    assert_has(&explore(&session, "kaplan-meier", &[("gene", &gene)]).notes("kaplan-meier"), &format!("q = {q}"));
}

#[test]
fn a_difference_between_cohorts_is_not_taken_for_a_gene_effect() {
    let mut merged = study(3, 40, 300, 0.0);
    let times = merged.clinical.attribute("os_months").unwrap().numbers().unwrap();
    set_column(&mut merged, "cohort", |at| Some(["first", "second"][at % 2].into()));
    set_column(&mut merged, "os_months", |at| Some((times[at] * [1.0, 4.0][at % 2]).to_string()));
    std::sync::Arc::make_mut(&mut merged.values)
        .indexed_iter_mut()
        .for_each(|((_, at), value)| *value += [0.0, 5.0][at % 2]);
    let session = session(merged);
    assert_has(&run(&session, "survival", &[]).findings.summary, "0 of 40 genes");
    assert_has(&run(&session, "survival", &[("strata", "")]).findings.summary, "40 of 40 genes");
    assert!(explore(&session, "kaplan-meier", &[("gene", "G000")]).p("kaplan-meier") > 0.01);
    let one = explore(&session, "kaplan-meier", &[("gene", "G000"), ("patients-by", "cohort"), ("patients", "second")]);
    assert_eq!(numbers(one.table("kaplan-meier-medians").unwrap(), "patients"), [75.0, 75.0]);
}

#[test]
fn scores_and_modules_of_any_method_split_patients() {
    let session = session(planted());
    let study = session.study().clone();
    let scores = |subject: &str| {
        // In reverse, and without the first ten samples.
        let samples: Vec<usize> = (10..200).rev().collect();
        let mut values = study.standardised(&[0, 30, 31], &samples);
        values.row_mut(2).iter_mut().skip(3).for_each(|value| *value = 0.0);
        Scores {
            subject: subject.into(),
            name: "influence".into(),
            labels: study.gene_names(&[0, 30, 31]),
            samples,
            values,
        }
    };
    let scope = with_findings(&session, |findings| findings.scores = vec![scores("gene"), scores("module")]);
    for (view, key) in [("score-survival", "gene"), ("module-survival", "module")] {
        let seen = look(&session, &scope, view, &[(key, "G000")]).unwrap();
        assert!(seen.p(view) < 0.01);
        assert_has(&seen.words(), "Left out: no value to split by (10");
        let sparse = look(&session, &scope, view, &[(key, "G031")]).unwrap();
        assert!(sparse.p(view).is_nan() && sparse.table(&format!("{view}-cox")).is_none());
    }
    assert_has(&look(&session, &scope, "module-survival", &[]).unwrap().notes("module-survival"), "2 modules, q = ");
    assert_refused(look(&session, &scope, "score-survival", &[("gene", "G001")]), "has no influence");

    let module =
        |name: &str, genes: &[usize]| Module { name: name.into(), genes: study.gene_names(genes), ..Module::default() };
    let modules = vec![module("other", &[20, 21, 22]), module("planted", &[0, 1, 2, 3, 4])];
    let scope = with_findings(&session, |findings| {
        findings.modules = vec![Modules { name: "M".into(), universe: Vec::new(), modules }]
    });
    let seen = look(&session, &scope, "module-survival", &[("module", "planted")]).unwrap();
    assert!(seen.p("module-survival") < 1e-6 && seen.p("module-survival-random") < 0.01);
    assert_eq!(seen.table("module-survival-all").unwrap().find_row("planted", &study), Some(0));
}

#[test]
fn a_signature_reads_alike_however_it_was_saved() {
    let mut session = session(planted());
    let mut read = |text: &str| {
        let name = add(&mut session, "signature", text)?;
        session.scope(None).library.find::<Signature>(&name).unwrap().load()
    };
    let clean = read("gene\tweight\nEGFR\t1.5\nTP53\t-2\n").unwrap();
    assert_eq!(clean.genes, [("EGFR".into(), 1.5), ("TP53".into(), -2.0)]);
    let variants = [
        "TP53,-2\r\nEGFR,1.5",
        "\u{feff}\"Symbol\",\"Coefficient\"\n\"TP53\",\u{2212}2\n\n\"EGFR\",1.5e0\n",
        "p\tbeta\tgene\n0.1\t1,5\tEGFR\n0.2\t-2\tENSG00000141510\n",
        "name\tvalue\nEGFR\t1.5\nTP53\t-2\nEGFR\t1.5\n",
    ];
    variants.iter().for_each(|text| assert_eq!(read(text).unwrap(), clean, "{text}"));
    assert_eq!(read("EGFR\nTP53\n").unwrap().genes, [("EGFR".into(), 1.0), ("TP53".into(), 1.0)]);
    assert_refused(read("gene\tweight\nEGFR\thigh\n"), "line 2, column 2");
    assert_refused(read("gene\tweight\nEGFR\t1\nEGFR\t2\n"), "another weight");
    assert_refused(read("gene\ta\tb\nEGFR\t1\t2\n"), "several columns");
    assert_refused(read("gene\tweight\n"), "lists no genes");
    session.add(&Source::from_bytes("dropped.csv", "gene,weight\nEGFR,1\n")).unwrap();
    assert_refused(look(&session, &session.scope(None), "survival", &[]), "None of the signature's genes");
}
