//! A clinician's one spreadsheet: a row for each patient, with genes beside the clinical columns.

use super::*;

fn table(header: &str, rows: [&str; 4]) -> String {
    format!("{header}\n{}\n", rows.join("\n"))
}

#[test]
fn genes_and_relapse_are_found_however_the_columns_are_called() {
    let tables = [
        table(
            "Patient ID,Age,Stage,Relapse time (months),Relapse status,ESR1,ERBB2",
            ["1,61,I,12,1,1.5,2.5", "2,70,II,30,0,4.5,5.5", "3,55,I,9,0,2.5,1.5", "4,48,II,3,1,0.5,3.5"],
        ),
        table(
            "No,Patient age,Size (mm),CA125,TP53,Histology,ESR1 expression,HER2,Months to relapse,Relapse",
            [
                "1,61,20,350.5,0,Infiltrating,1.5,2.5,12,1",
                "2,70,110,20.5,1,Infiltrating,4.5,5.5,30,0",
                "3,55,8,12,0,Infiltrating,2.5,1.5,9,0",
                "4,48,45,800,1,Other,0.5,3.5,3,1",
            ],
        ),
        table(
            "patient,esr1,erbb2,age,relapse_time,status",
            ["1,1.5,2.5,61,12,yes", "2,4.5,5.5,70,30,no", "3,2.5,1.5,55,9,no", "4,0.5,3.5,48,3,yes"],
        ),
        table(
            "Patient,ESR1_log2,ERBB2_log2,Time to relapse (months),Follow-up (years),Relapse (1=yes; 2=no)",
            ["1,1.5,2.5,12,5,1", "2,4.5,5.5,,2.5,2", "3,2.5,1.5,,0.75,2", "4,0.5,3.5,3,2,1"],
        ),
        table(
            "id,ESR1,ERBB2,Follow-up (months),Recurrence Y/N",
            ["1,1.5,2.5,12,Y", "2,4.5,5.5,30,N", "3,2.5,1.5,9,N", "4,0.5,3.5,3,Y"],
        ),
    ];
    for text in tables {
        let file = Source::from_bytes("patients.csv", text.as_str());
        let [matrix, clinical] = ["expression", "clinical"].map(|role| file.clone().with_kind(role));
        for sources in [vec![file], vec![matrix.clone()], vec![matrix, clinical]] {
            let study = try_sources(&sources, &[]).unwrap().study;
            assert_eq!(study.genes, ["ERBB2", "ESR1"], "{text}");
            assert_eq!(value(&study, "ESR1", "2"), 4.5, "{text}");
            let expected = [("1", 12.0, true), ("2", 30.0, false), ("3", 9.0, false), ("4", 3.0, true)];
            assert_eq!(survival(&study), expected, "{text}");
        }
    }
}

#[test]
fn beside_a_matrix_a_clinical_table_keeps_its_columns_of_genes() {
    let study = study(&[("m", MATRIX), ("c", "sample,age,stage,ESR1\nS1,61,I,1.5\nS2,70,II,4.5\n")]);
    assert_eq!((study.genes.len(), cell(&study, "ESR1", "S2")), (3, Some("4.5")));
}

#[test]
fn a_few_genes_are_not_divided_by_their_own_sum() {
    let study = study(&[("a", "patient,age,ESR1\nA,61,255\nB,70,63\n")]);
    assert_eq!(["A", "B"].map(|id| value(&study, "ESR1", id)), [8.0, 6.0]);
}

/// Thirty patients, of whom every third is censored.
fn patients(header: &str, censored_time: &str) -> String {
    let row = |at: usize| {
        let (time, event) = if at.is_multiple_of(3) { (censored_time.into(), 0) } else { (at.to_string(), 1) };
        format!("P{at},{},{}.5,{time},{event}\n", 40 + at, at * 7 % 11)
    };
    format!("{header}\n{}", (1..=30).map(row).collect::<String>())
}

#[test]
fn times_of_events_alone_are_refused() {
    for blank in ["", "0"] {
        let study = study(&[("a", &patients("id,age,ESR1,days to relapse,relapse", blank))]);
        assert_has(
            &study.outcomes("days to relapse", "relapse").err().unwrap().to_string(),
            "only for patients with the event",
        );
    }
}

#[test]
fn an_outcome_that_was_not_recognised_can_be_named() {
    let session = testing::open(&[Source::from_bytes("a", patients("id,age,ESR1,Monate,Rezidiv", "40"))]);
    assert!(session.study().endpoints.is_empty());
    assert!(session.views(None).iter().any(|view| view.id == "kaplan-meier"));
    let settings = testing::values(&[("gene", "ESR1"), ("time", "Monate"), ("event", "Rezidiv")]);
    let shown = session.show(None, "kaplan-meier", &settings).unwrap();
    assert_eq!((shown.problem, shown.panels.is_empty()), (None, false));
}

#[test]
fn one_mistyped_number_is_named() {
    let text = patients("id,age,ESR1,days to relapse,relapse", "40");
    let refusal = |text: String| {
        let session = testing::open(&[Source::from_bytes("a", text)]);
        testing::try_run(&session, "survival", &[("covariates", "age")]).err().expect("a refusal").message
    };
    assert_has(&refusal(text.replace("P2,42,", "P2,>89,")), "\"age\" holds numbers, and also \">89\"");
    assert_has(&refusal(text.replacen(",40,0", ",4O,0", 1)), "\"days to relapse\" holds numbers, and also \"4O\"");
}

#[test]
fn a_laboratory_value_among_logged_genes_does_not_have_them_logged_again() {
    let rows = ["1,7.1,9.4,12.5,12,1", "2,8.2,9.9,840.2,30,0", "3,6.5,10.3,55.1,9,0", "4,7.7,9.1,3.2,3,1"];
    let text = table("patient,ESR1,MYC,AFP,os_months,os_event", rows);
    assert_eq!(question(&try_read(&[("patients.csv", &text)], &[]).unwrap()), Some("scale"));
}
