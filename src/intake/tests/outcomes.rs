//! Survival loses nobody in silence.

use super::*;
use crate::formats::dates::{DateOrder, day_number};

fn with_matrix(count: usize, tables: &[&str], decisions: &[(&str, &str)]) -> Imported {
    let (matrix, names) = (matrix_of_samples(&numbered(count)), ["a", "b", "c"]);
    let files: Vec<(&str, &str)> =
        [("m", &*matrix)].into_iter().chain(names.into_iter().zip(tables.iter().copied())).collect();
    let imported = read(&files, decisions);
    replay(&imported, &files);
    imported
}

fn is_refused(study: &Study) -> bool {
    study.outcomes(&study.endpoints[0].time, &study.endpoints[0].event).is_err()
}

#[test]
fn the_latest_visit_counts_in_any_order_of_the_rows() {
    let rows = ["P1,6,Alive", "P1,20,Dead", "P2,30,Alive", "P2,12,Alive", "P3,9,Dead"];
    for header in ["patient,follow_up_months,status", "patient,os_months,os_status"] {
        for rows in [rows.to_vec(), rows.into_iter().rev().collect()] {
            let imported = with_matrix(3, &[&format!("{header}\n{}\n", rows.join("\n"))], &[]);
            assert_eq!(survival(&imported.study), [("P1", 20.0, true), ("P2", 30.0, false), ("P3", 9.0, true)]);
            assert_has(&review(&imported), "latest visit counts");
        }
    }
}

#[test]
fn visits_after_a_relapse_do_not_move_it() {
    let visits =
        "patient,visit,months,relapse\nP1,1,6,no\nP1,2,12,yes\nP1,3,18,yes\nP2,1,6,no\nP2,2,12,no\nP3,1,7,no\n";
    assert_eq!(
        survival(&with_matrix(3, &[visits], &[]).study),
        [("P1", 12.0, true), ("P2", 12.0, false), ("P3", 7.0, false)]
    );
}

#[test]
fn the_primary_diagnosis_counts_and_borrows_nothing() {
    let table = "id,diagnoses.classification_of_tumor,diagnoses.stage,diagnoses.age\nP1,metastasis,IV,70\nP1,primary,,60\nP2,primary,II,50\n";
    let study = with_matrix(2, &[table], &[]).study;
    assert_eq!((cell(&study, "diagnoses.age", "P1"), cell(&study, "diagnoses.stage", "P1")), (Some("60"), None));
    assert_eq!(cell(&with_matrix(2, &[table], &[("repeated-rows", "agreeing")]).study, "diagnoses.age", "P1"), None);
}

#[test]
fn a_patient_may_have_any_number_of_visits_in_another_table() {
    let visits: String = (1..=80).map(|day| format!("P1\t{day}\nP2\t{}\n", 2 * day)).collect();
    let tables = [
        "cases.submitter_id\tdemographic.vital_status\tdemographic.days_to_death\nP1\tAlive\t'--\nP2\tDead\t200\n",
        &format!("cases.submitter_id\tfollow_ups.days_to_follow_up\n{visits}"),
    ];
    assert_eq!(survival(&with_matrix(2, &tables, &[]).study), [("P1", 80.0, false), ("P2", 200.0, true)]);
}

#[test]
fn codes_1_and_2_are_asked_about_even_if_the_samples_have_only_one() {
    let table = "sample,time,status\nP1,1,1\nP2,2,1\nP3,3,2\n";
    let asked = with_matrix(2, &[table], &[]);
    assert!(is_refused(&asked.study) && doubts(&asked) == ["event-codes/status:1"]);
    assert_eq!(
        survival(&with_matrix(2, &[table], &[("event-codes", "1=censored")]).study),
        [("P1", 1.0, false), ("P2", 2.0, false)]
    );
    // No subset of the patients can be read without the answer.
    let whole = with_matrix(3, &[table], &[]).study;
    assert!(is_refused(&whole.select_samples(&[sample(&whole, "P1")])));
}

#[test]
fn a_recipe_that_says_nothing_of_new_guesses_is_read_as_version_0_1_0_did() {
    let table =
        sheet("id,time,status,sex", 6, |at| format!("{at},{},{}", 1 + at % 2, if at == 1 { "male." } else { "male" }));
    let files = [("m", &*matrix_of_samples(&numbered(6))), ("c", &table)];
    let earlier = read(&files, &[("event-codes", "1=censored,2=event"), ("levels", "sex:male.=male.")]);
    replay(&Imported { decisions: testing::values(&[("scale", "log"), ("transform", "none")]), ..earlier }, &files);
}

#[test]
fn blanks_beside_one_mark_are_asked_about() {
    for (mark, answer, events) in [
        ("yes", "blank=censored", 4),
        ("1", "blank=censored", 4),
        ("x", "x=event,blank=censored", 4),
        ("censored", "blank=event", 8),
    ] {
        let table = sheet("id,os_months,os_event", 12, |at| format!("{at},{}", if at % 3 == 0 { mark } else { "" }));
        let asked = with_matrix(12, &[&table], &[]);
        assert!(is_refused(&asked.study) && doubts(&asked).contains(&"event-codes/os_event:blank"), "{mark}");
        let answered = with_matrix(12, &[&table], &[("event-codes", answer)]).study;
        assert_eq!(
            (survival(&answered).len(), survival(&answered).iter().filter(|&&(_, _, event)| event).count()),
            (12, events)
        );
    }
}

#[test]
fn a_status_that_mixes_relapse_and_death_is_asked_about() {
    let table = |header: &str| sheet(header, 3, |at| format!("{at},{}", ["Alive", "Relapse", "Dead"][at - 1]));
    let asked = with_matrix(3, &[&table("id,months,status")], &[]);
    assert!(is_refused(&asked.study));
    assert_has(&review(&asked), "mixes relapse and death");
    let answered = with_matrix(3, &[&table("id,months,status")], &[("event-codes", "Relapse=censored,Dead=event")]);
    assert_eq!(survival(&answered.study), [("P1", 1.0, false), ("P2", 2.0, false), ("P3", 3.0, true)]);
    assert!(doubts(&with_matrix(3, &[&table("id,pfs_months,pfs_status")], &[])).is_empty());
}

#[test]
fn outcomes_are_found_by_their_values_too() {
    let table =
        |header: &str| sheet(header, 12, |at| format!("{},{},{}", 60 + at % 5, at * at, ["Dead", "Alive"][at % 2]));
    for (header, unit) in [
        ("id,age,Follow-up (y),Current state", "years"),
        ("id,age,Monate,Zustand", "months"),
        ("id,age,OS_d,Outcome", "days"),
    ] {
        let study = with_matrix(12, &[&table(header)], &[]).study;
        assert_eq!((survival(&study)[0], &*study.endpoints[0].unit), (("P1", 1.0, false), unit), "{header}");
    }
    // A column that is not named as a time could be anything.
    let unnamed = table("id,age,x,y");
    assert_eq!(doubts(&with_matrix(12, &[&unnamed], &[])), ["time-of/y"]);
    assert_eq!(survival(&with_matrix(12, &[&unnamed], &[("time-of/y", "x")]).study).len(), 12);
    assert!(doubts(&with_matrix(12, &[&unnamed], &[("time-of", "y=none")])).is_empty());
}

#[test]
fn cdisc_gives_an_outcome_for_each_parameter() {
    let rows: String =
        (1..=4).map(|at| format!("P{at},OS,{},DAYS,{}\nP{at},PFS,{at},DAYS,0\n", 10 * at, at % 3)).collect();
    let study = with_matrix(4, &[&format!("USUBJID,PARAMCD,AVAL,AVALU,CNSR\n{rows}")], &[]).study;
    assert_eq!(survival(&study), [("P1", 10.0, false), ("P2", 20.0, false), ("P3", 30.0, true), ("P4", 40.0, false)]);
    assert_eq!((&*study.endpoints[1].time, &*study.endpoints[1].unit), ("PFS days", "days"));
}

#[test]
fn dates_give_survival_and_relapse() {
    let table = "id,Date of birth,Date of diagnosis,Date of relapse,Date of death,Last follow-up\n\
                 P1,01/01/1950,13/01/2020,23/01/2020,02/02/2020,\nP2,01/01/1960,01/03/2020,,,01/03/2021\nP3,01/01/1960,01/03/2020,,,05/03/2020\n";
    let study = with_matrix(3, &[table], &[]).study;
    assert_eq!(survival(&study), [("P1", 20.0, true), ("P2", 365.0, false), ("P3", 4.0, false)]);
    let relapse = study.outcomes(&study.endpoints[1].time, &study.endpoints[1].event).unwrap().survival;
    assert_eq!((relapse.times.iter().sum::<f64>(), relapse.event_count()), (379.0, 1));
}

#[test]
fn dates_that_could_be_read_in_two_ways_are_asked_about() {
    let table = "id,surgery,biopsy,last visit,status\nP1,01/02/2020,01/01/2020,01/03/2020,Dead\nP2,01/02/2020,01/01/2020,02/02/2020,Alive\nP3,01/02/2020,01/01/2020,03/02/2020,Alive\n";
    assert_eq!(doubts(&read(&[("c", table)], &[])), ["time-from"]);
    assert_eq!(doubts(&read(&[("c", table)], &[("time-from", "surgery")])), ["date-order"]);
    for (order, days) in [("day-first", 29.0), ("month-first", 1.0)] {
        assert_eq!(
            survival(&with_matrix(3, &[table], &[("time-from", "surgery"), ("date-order", order)]).study)[0],
            ("P1", days, true)
        );
    }
}

#[test]
fn every_day_of_two_centuries_follows_the_last() {
    let dates = (1900..2100)
        .flat_map(|year| (1..=12).flat_map(move |month| (1..=31).map(move |day| format!("{year}-{month}-{day}"))));
    assert!(dates.filter_map(|date| day_number(&date, DateOrder::DayFirst)).eq(-25_567..47_482));
    for date in [
        "2020-02-01T10:00:00",
        "1 Feb 2020",
        "February 1, 2020",
        "01-FEB-20",
        "1.2.2020 08:15",
        "20200201",
        "43862",
        "2020年2月1日",
    ] {
        assert_eq!(day_number(date, DateOrder::DayFirst), Some(18_293), "{date}");
    }
}

#[test]
fn outcomes_are_found_as_people_head_and_type_them() {
    let table = |header: &str, row: &dyn Fn(usize, usize) -> String| {
        let rows = (1..=24).map(|patient| format!("P{patient},{}\n", row(7 * patient, patient % 2)));
        format!("id,{header}\n{}", rows.collect::<String>())
    };
    let plain = |time, event| format!("{time},{event}");
    for (text, unit) in [
        (table("OS (Y),Dead(1)", &plain), "years"),
        (table("t.os,e.os", &plain), ""),
        (table("os,status", &|time, event| format!("{time} days,{event}")), "days"),
    ] {
        let study = with_matrix(24, &[&text], &[]).study;
        assert_eq!(study.endpoints[0].unit, unit);
        assert_eq!(survival(&study)[0], ("P1", 7.0, true));
    }
    let marked = table("os_days,death", &|time, event| format!("{time},{}", ["", "x"][event]));
    assert!(is_refused(&with_matrix(24, &[&marked], &[]).study));
    let study = with_matrix(24, &[&marked], &[("event-codes", "x=event,blank=censored")]).study;
    assert_eq!(survival(&study).iter().filter(|(_, _, has_event)| *has_event).count(), 12);

    let foreign = table("Beobachtung_Tage,Status", &|time, event| format!("{time},{}", ["lebt", "tot"][event]));
    assert_has(with_matrix(24, &[&foreign], &[]).doubts[0].problem.as_ref().unwrap(), "events in \"Status\"");
}

#[test]
fn a_sample_joins_its_patient_by_the_id_before_its_last_letters() {
    let samples = ["P1T", "P2T", "P12T", "P3T"].map(String::from);
    let table = "id,os_days,os_event\nP1,10,1\nP2,20,0\nP3,30,1\nP12,120,1\n";
    let study = read(&[("m", &matrix_of_samples(&samples)), ("c", table)], &[]).study;
    assert!(survival(&study).contains(&("P12T", 120.0, true)) && survival(&study).contains(&("P1T", 10.0, true)));
}

#[test]
fn a_plus_sign_marks_a_censored_time() {
    let expected = [("P1", 12.0, false), ("P2", 7.0, true), ("P3", 30.5, false), ("P4", 9.0, true)];
    let alone = "id,OS (months),age\nP1,12+,90+\nP2,7,61\nP3,30.5 +,55\nP4,9,70\n";
    let with_status = "id,Survival time,status\nP1,12+,Alive\nP2,7,Dead\nP3,30.5,Alive\nP4,9,Dead\n";
    for table in [alone, with_status] {
        assert_eq!(survival(&with_matrix(4, &[table], &[]).study), expected);
    }
    assert_eq!(cell(&with_matrix(4, &[alone], &[]).study, "age", "P1"), Some("90+"));
    assert_eq!(cell(&with_matrix(4, &[alone], &[("plus-signs", "text")]).study, "OS (months)", "P1"), Some("12+"));

    let capped = with_matrix(4, &["id,Follow-up months\nP1,60+\nP2,7\nP3,60+\nP4,9\n"], &[]);
    assert!(capped.study.endpoints.is_empty());
    let contradicted = with_matrix(4, &[&with_status.replace("12+,Alive", "12+,Dead")], &[]);
    assert!(is_refused(&contradicted.study));
    assert_has(&review(&contradicted), "gives an event for 1 sample with that sign");
}

#[test]
fn a_time_may_have_its_unit_written_after_it() {
    let study = |name: &str, [a, b, c]: [&str; 3]| {
        with_matrix(3, &[&format!("id\t{name}\tstatus\nP1\t{a}\tAlive\nP2\t{b}\tDead\nP3\t{c}\tDead\n")], &[]).study
    };
    let cases = [
        ("Survival", ["12 months", "7mo", "1 Month"], [12.0, 7.0, 1.0], "months"),
        ("Survival", ["12+ months", "7 mo.", "1 month"], [12.0, 7.0, 1.0], "months"),
        ("Survival", ["2 years", "3 weeks", "5 d"], [730.5, 21.0, 5.0], "days"),
        ("OS (months)", ["2 years", "7", "1.5"], [24.0, 7.0, 1.5], "months"),
    ];
    for (name, cells, [a, b, c], unit) in cases {
        let study = study(name, cells);
        assert_eq!(survival(&study), [("P1", a, false), ("P2", b, true), ("P3", c, true)]);
        assert_eq!(study.endpoints[0].unit, unit);
    }
    for unclear in ["1 year 2 months", "1,234 days", "12", "12 cycles"] {
        assert_eq!(cell(&study("Survival", [unclear, "7 days", "9 days"]), "Survival", "P1"), Some(unclear));
    }

    let table = sheet("id,age,height,treated", 12, |at| format!("{} years,1.{at}m,{} days", 50 + at, at % 2));
    let study = with_matrix(12, &[&table], &[]).study;
    let cells = ["age", "height", "treated"].map(|name| cell(&study, name, "P1").unwrap());
    assert_eq!(cells, ["51", "1.1m", "1 days"]);
}

#[test]
fn a_placeholder_among_numbers_is_pointed_out_and_can_be_emptied() {
    let table = sheet("id,age,days", 12, |at| format!("{},{}", if at == 1 { 999 } else { 50 + at }, 111 * at));
    let text = review(&with_matrix(12, &[&table], &[]));
    assert_has(&text, "\"age\" has the value 999");
    assert!(!text.contains("\"days\" has the value"));
    assert_eq!(cell(&with_matrix(12, &[&table], &[("levels", "age:999=missing")]).study, "age", "P1"), None);
}
