//! Endpoints, cohorts and rare levels in survival figures.

use crate::{
    study::tests::{refusal, stored, view},
    testing::{assert_has, draft::Draft, *},
};

#[test]
fn one_endpoints_times_meet_anothers_events_only_if_both_are_named() {
    let session = Draft::new(20, 60)
        .with_survival()
        .column("rfs_days", |sample| 10 + 3 * sample)
        .column("rfs_event", |sample| u8::from(sample % 3 == 0))
        .column("age", |sample| 30 + sample)
        .open();
    let chosen = |settings: &[(&str, &str)]| {
        let endpoint = run(&session, "survival", settings).endpoint.unwrap();
        format!("{} {}", endpoint.time, endpoint.event)
    };
    assert_eq!(chosen(&[]), "os_days os_event");
    assert_eq!(chosen(&[("time", "rfs_days")]), "rfs_days rfs_event");
    assert_eq!(chosen(&[("event", "rfs_event")]), "rfs_days rfs_event");
    assert_eq!(chosen(&[("time", "os_days"), ("event", "rfs_event")]), "os_days rfs_event");
    assert_has(&refusal(&session, "survival", &[("time", "age")]), "Name it too");
}

#[test]
fn every_figure_counts_who_is_left_out_and_why() {
    let session = Draft::new(20, 100)
        .column("patient", |sample| format!("P{}", sample % 90))
        .column("tissue", |sample| if sample < 94 { "tumour" } else { "normal" })
        .column(
            "os_days",
            |sample| if (20..23).contains(&sample) { "NA".into() } else { (9 + sample % 90).to_string() },
        )
        .column("os_event", |sample| if sample == 30 { "NA" } else { ["1", "1", "0"][sample % 3] })
        .column("grade", |sample| if sample == 40 || sample == 41 { "NA" } else { ["low", "high"][sample % 2] })
        .open();
    let seen = view(&session, None, "kaplan-meier", &[("gene", "MADEUP1"), ("covariates", "grade")]);
    for figure in &seen.figures {
        for reason in ["normal tissue (6)", "second sample of a patient (4", "no time (3", "no event code (1"] {
            assert_has(figure, reason);
        }
    }
    // The curves need no covariate.
    ["no grade (2", "84 patients"].iter().for_each(|part| assert_has(&seen.figures[1], part));
    let filtered =
        view(&session, None, "kaplan-meier", &[("gene", "MADEUP1"), ("patients", "grade=high,tissue=tumour")]);
    assert_has(&filtered.figures.concat(), "43 patients");
}

#[test]
fn cohorts_that_disagree_are_shown_apart() {
    let session = open(&[stored("expression.tsv"), stored("clinical.tsv")]);
    let seen = view(&session, None, "kaplan-meier", &[("gene", "MADEUP001"), ("covariates", "age")]);
    assert_has(&seen.figures[0], "The cohorts disagree");
    assert_has(&seen.figures[0], "heterogeneity p = 0.018");
    ["north\t", "south\t"].iter().for_each(|row| assert_has(&seen.tables, row));
}

#[test]
fn a_level_of_three_patients_gets_no_hazard_ratio() {
    let session = Draft::new(20, 80)
        .column("os_days", |sample| 5 + sample * 11)
        .column("os_event", |sample| u8::from(sample % 4 != 3))
        .column("site", |sample| if [0, 2, 5].contains(&sample) { "rare" } else { ["left", "right"][sample % 2] })
        .open();
    let seen = view(&session, None, "kaplan-meier", &[("gene", "MADEUP1"), ("covariates", "site")]);
    let row = seen.tables.lines().find(|line| line.contains("rare")).unwrap();
    assert_has(row, "\tNA\tNA\tNA\tNA");
}

#[test]
fn models_compare_with_the_chosen_reference_level() {
    let draft = Draft::new(20, 120)
        .with_survival()
        .column("stage", |sample| ["1A", "1B", "2A", "2B", "2B", "3"][sample % 6])
        .column("subtype", |sample| if sample < 3 { 4 } else { 1 + sample % 3 });
    let terms = |decisions: &[(&str, &str)], covariates: &str| {
        let session = open_with(&draft.files(), decisions);
        view(&session, None, "kaplan-meier", &[("gene", "MADEUP1"), ("covariates", covariates)]).tables
    };
    assert_has(&terms(&[("stages", "merged")], "stage"), "stage: III against II\t");
    assert_has(&terms(&[("stages", "merged"), ("reference", "stage=I")], "stage"), "stage: III against I\t");
    assert_has(&terms(&[], "subtype"), "subtype, per unit");
    assert_has(&terms(&[("reference", "subtype=3")], "subtype"), "subtype: 1 against 3\t");
    assert_has(&terms(&[("reference", "subtype=4")], "subtype"), "subtype: 4 against 1\tNA");
}

#[test]
fn a_column_that_review_did_not_take_for_events_raises_the_same_doubts() {
    let draft = Draft::new(20, 90)
        .with_survival()
        .column("wait", |sample| 5 + sample)
        .column("fate", |sample| ["alive", "relapse", "dead"][sample % 3])
        .column("flag", |sample| ["yes", ""][sample % 2]);
    let session = draft.open();
    assert_has(&refusal(&session, "survival", &[("time", "wait"), ("event", "fate")]), "mixes relapse and death");
    assert_has(&refusal(&session, "survival", &[("time", "wait"), ("event", "flag")]), "the blanks may be the others");
    for (relapse, events) in [("event", "60 events"), ("censored", "30 events")] {
        let codes = format!("fate:relapse={relapse},fate:dead=event");
        let session = open_with(&draft.files(), &[("event-codes", &codes)]);
        assert_has(&run(&session, "survival", &[("time", "wait"), ("event", "fate")]).findings.summary, events);
    }
}

#[test]
fn a_refusal_names_what_is_wrong_with_a_column_or_missing_for_a_view() {
    let draft = Draft::new(20, 130).column("site", |sample| format!("ward{}", sample % 61));
    let session = draft.open();
    assert_has(&session.unsuited_view(None, "kaplan-meier").message, "needs survival");
    assert_has(&session.unsuited_view(None, "wiring").message, "a result of DISCERN");
    let session = draft.with_survival().open();
    assert_has(&refusal(&session, "survival", &[("strata", "site")]), "has 61 different values");
}
