//! Prognosis and survival enrichment.

use super::made_up::{PLANTED, add, add_ranking, explore, look, session, set_column, study};
use crate::{
    analysis::{Run, Session, output_files},
    cli::Driver,
    formats::export::tsv,
    stats::survival::Baseline,
    study::Study,
    testing::{assert_close, assert_has, assert_refused, numbers, run, try_run, values},
};

/// Three cohorts on different scales; the third lacks the last gene.
fn cohorts() -> Study {
    let mut merged = study(4, 120, 360, 0.3);
    let cohort = |at: usize| usize::from(at >= 160) + usize::from(at >= 270);
    set_column(&mut merged, "cohort", |at| Some(["first", "second", "third"][cohort(at)].into()));
    for ((gene, at), value) in std::sync::Arc::make_mut(&mut merged.values).indexed_iter_mut() {
        *value = if (gene, cohort(at)) == (119, 2) { f32::NAN } else { *value * [1.0, 3.0, 0.5][cohort(at)] };
    }
    merged
}

fn text(run: &Run, table: &str) -> String {
    tsv(run.findings.table(table).unwrap(), &run.study)
}

fn keep_and_draw(session: &mut Session, run: &Run) -> usize {
    let index = session.keep(None, run.clone()).unwrap();
    for view in session.views(Some(index)) {
        assert_eq!(session.show(Some(index), view.id, &values(&[])).unwrap().problem, None, "{}", view.id);
    }
    index
}

#[test]
fn a_model_finds_the_planted_genes_and_carries_over_to_other_cohorts() {
    let mut session = session(cohorts());
    add(&mut session, "signature", "gene\tweight\nG050\t1\nG051\t-1\nG052\t0.5").unwrap();
    let found = run(&session, "prognosis", &[("covariates", "age")]);
    assert_has(&found.findings.methods, "Of 119 genes");
    let signature = found.findings.table("signature").unwrap();
    assert!(
        (0..PLANTED).all(|gene| signature.find_row(&format!("G00{gene}"), &found.study).is_some_and(|row| row < 8))
    );
    // In each test cohort: the model, the covariates, and the known signature refitted and as given.
    let indices = numbers(found.findings.table("accuracy").unwrap(), "c_index");
    assert_eq!(indices.len(), 8);
    assert!(
        indices
            .chunks(4)
            .all(|of_cohort| of_cohort[0] > 0.68 && of_cohort[1..].iter().all(|other| *other < of_cohort[0] - 0.05)),
        "{indices:?}"
    );
    assert_eq!(found.findings.table("risk").unwrap().row_count(), 200);
    let index = keep_and_draw(&mut session, &found);
    let files = output_files(&session, index, &values(&[])).unwrap();
    for name in ["c-index.svg", "time-roc.svg", "risk-groups.svg", "risk-groups-random.svg", "penalty.svg"] {
        assert!(files.iter().any(|file| file.name == name), "{name}");
    }
}

#[test]
fn tested_outcomes_never_reach_the_predictions() {
    let reversed = |study: &Study, is_changed: &dyn Fn(usize) -> bool| {
        let (mut changed, times) = (study.clone(), study.clinical.attribute("os_months").unwrap().numbers().unwrap());
        set_column(&mut changed, "os_months", |at| {
            Some(if is_changed(at) { 200.0 - times[at] } else { times[at] }.to_string())
        });
        session(changed)
    };
    let settings = [("top", "20"), ("choose-on", "second"), ("penalties", "20")];
    let risk = |session: &Session, settings: &[_]| text(&run(session, "prognosis", settings), "risk");
    assert_eq!(risk(&session(cohorts()), &settings), risk(&reversed(&cohorts(), &|at| at >= 270), &settings));

    // The table lists the outer folds in turn.
    let (single, settings) = (study(5, 80, 150, 0.3), [("top", "20"), ("penalties", "20"), ("folds", "4")]);
    let before = risk(&session(single.clone()), &settings);
    let first_fold: Vec<&str> = before.lines().skip(1).take(30).collect();
    let is_in_fold = |at: usize| first_fold.iter().any(|line| line.starts_with(&format!("S{at}\t")));
    let after = risk(&reversed(&single, &is_in_fold), &settings);
    assert_eq!(after.lines().skip(1).take(30).collect::<Vec<_>>(), first_fold);
    assert_ne!(after, before);
}

#[test]
fn one_cohort_is_cross_validated_with_any_number_of_threads() {
    let mut study = study(6, 80, 200, 0.3);
    let censored = study.clinical.attribute("os_event").unwrap().samples_with("0");
    set_column(&mut study, "site", |at| Some(if at == censored[0] { "rare" } else { ["near", "far"][at % 2] }.into()));
    let mut session = session(study);
    let settings = values(&[("covariates", "age,site"), ("penalties", "30"), ("folds", "5")]);
    let [one, three] =
        [1, 3].map(|threads| Driver::quiet(threads).unwrap().run(&session, "prognosis", &settings).unwrap());
    assert_eq!(one.recipe.to_json(), three.recipe.to_json());
    assert!(numbers(one.findings.table("accuracy").unwrap(), "gain")[0] > 0.1);
    assert!(numbers(one.findings.table("tests").unwrap(), "genes_p")[0] < 1e-4);
    let index = keep_and_draw(&mut session, &one);
    let curves = look(&session, &session.scope(Some(index)), "prognosis-curves", &[]).unwrap();
    assert_has(&curves.notes("risk-groups"), "forward-validated");

    add(&mut session, "signature", &text(&one, "signature")).unwrap();
    assert_refused(look(&session, &session.scope(None), "survival", &[]), "fitted on these patients");
    assert_refused(try_run(&session, "prognosis", &[]), "would flatter itself");
}

#[test]
fn giving_up_on_small_penalties_changes_no_model() {
    let session = session(cohorts());
    let [short, whole] =
        ["false", "true"].map(|whole| run(&session, "prognosis", &[("whole-path", whole), ("folds", "4")]));
    assert_eq!(text(&short, "signature"), text(&whole, "signature"));
}

#[test]
fn a_fitted_signature_is_shown_only_in_other_patients() {
    let mut session = session(cohorts());
    let found = run(&session, "prognosis", &[("choose-on", "second"), ("top", "30"), ("penalties", "20")]);
    add(&mut session, "signature", &text(&found, "signature")).unwrap();
    let seen = explore(&session, "survival", &[]);
    assert_eq!(numbers(seen.table("signature-survival-medians").unwrap(), "patients"), [45.0, 45.0]);
    assert_has(&seen.words(), "a part in fitting the signature (270)");
    let limited = [("patients-by", "grade"), ("patients", "high")];
    assert_has(&explore(&session, "survival", &limited).words(), "a part in fitting the signature");
}

#[test]
fn circular_and_impossible_designs_are_refused() {
    let mut study = cohorts();
    set_column(&mut study, "stage", |at| {
        (at < 270).then(|| if at < 160 { ["I", "II"] } else { ["1", "2"] }[at % 2].into())
    });
    let mut session = session(study);
    let refused =
        |session: &Session, settings: &[_], part| assert_refused(try_run(session, "prognosis", settings), part);
    refused(&session, &[("train", "first"), ("test", "first")], "cannot test a model");
    refused(&session, &[("choose-on", "second"), ("test", "second")], "cannot test a model");
    refused(&session, &[("cohort-column", ""), ("test", "second")], "no \"second\"");
    refused(&session, &[("covariates", "stage")], "Nobody in third has a value for stage");
    refused(&session, &[("covariates", "stage"), ("test", "second")], "Spell the values of stage alike");

    let screen = run(&session, "survival", &[]);
    let ranking = screen.findings.rankings[0].clone();
    session.keep(None, screen).unwrap();
    let renamed = add_ranking(&mut session, ranking.genes.into_iter().zip(ranking.scores));
    for ranking in ["Survival (result 1)", &renamed] {
        refused(&session, &[("ranking", ranking)], "itself a survival screen");
        assert_refused(try_run(&session, "survival-enrichment", &[("ranking", ranking)]), "itself a survival screen");
    }
}

#[test]
fn survival_enrichment_finds_a_ranking_that_leads_with_prognostic_genes() {
    let study = study(7, 200, 300, 0.4);
    // Kolmogorov and Smirnov's statistic by its definition, for the planted genes against all.
    let covariates = vec![study.clinical.attribute("age").unwrap().numbers().unwrap()];
    let baseline = Baseline { covariates, ..Baseline::new(study.outcomes("os_months", "os_event").unwrap().survival) };
    let z = baseline.associations((*study.values).clone()).unwrap();
    let share =
        |genes: &[f64], cut: f64| genes.iter().filter(|value| value.abs() >= cut).count() as f64 / genes.len() as f64;
    let expected = z.iter().map(|cut| share(&z[..PLANTED], cut.abs()) - share(&z, cut.abs())).fold(0.0, f64::max);

    let mut session = session(study);
    let mut enrichment = |score: fn(i32) -> i32| {
        add_ranking(&mut session, (0..200).map(|gene| (format!("G{gene:03}"), score(gene).into())));
        let found = run(
            &session,
            "survival-enrichment",
            &[("top", "5"), ("permutations", "999"), ("level", "1e-9"), ("covariates", "age")],
        );
        keep_and_draw(&mut session, &found);
        ["p", "hits", "excess"].map(|column| numbers(&found.findings.tables[0], column)[0])
    };
    let [p, hits, excess] = enrichment(|gene| -gene);
    assert_close(p, 0.001, 1e-12);
    assert!(hits >= 4.0);
    assert_close(excess, expected, 1e-6);
    assert!(enrichment(|gene| gene)[0] > 0.05);
}
