//! What an import leaves in a recipe fits any copy of the data, and names no file or sample.

use super::*;
use crate::{analysis::output_files, contract::Values};

/// Reads a copy with the decisions that reading the original recorded.
#[track_caller]
fn assert_fits(original: &[(&str, &str)], decisions: &[(&str, &str)], copy: &[(&str, &str)]) -> Values {
    let first = read(original, decisions);
    let recorded: Vec<(&str, &str)> = first.decisions.iter().map(|(key, value)| (&**key, &**value)).collect();
    for files in [original, copy] {
        assert_eq!(digests(&read(files, &recorded).study), digests(&first.study), "{files:?}");
    }
    first.decisions
}

#[test]
fn a_stated_layout_fits_the_transposed_copy() {
    let unclear = "id\tb1\tb2\na1\t1.5\t2.5\na2\t3.5\t4.5\n";
    assert_fits(&[("a", unclear)], &[("orientation", "samples-in-rows")], &[("b", &transposed(unclear))]);
    assert_fits(&[("a", MATRIX)], &[("orientation", "genes-in-rows")], &[("b", &transposed(MATRIX))]);
}

#[test]
fn a_stated_decimal_mark_fits_a_copy_with_the_other() {
    let text = "gene;A;B\nTP53;1,234;2\nMYC;250;7\n";
    for mark in ["comma", "point"] {
        assert_fits(&[("a", text)], &[("decimal", mark), ("scale", "linear")], &[("b", &text.replace(',', "."))]);
    }
}

#[test]
fn a_stated_id_column_need_not_be_in_the_copy() {
    let original = [("m", MATRIX), ("c", "code\tmrn\tage\nS1\t7001\t61\nS2\t7002\t70\n")];
    let renamed = MATRIX.replace("\tS", "\tX");
    assert_fits(&original, &[("id-column", "code")], &[("m", &renamed), ("c", "id\tage\nX1\t61\nX2\t70\n")]);
}

#[test]
fn neither_file_names_nor_sample_ids_are_recorded() {
    let second = "gene\tA\tB\nTP53\t2.5\t0.5\nKRAS\t1\t3\n";
    let titles = "sample\ttitle\nS1\tsecret-1\nS2\tsecret-2\nS3\tsecret-3\nS4\tsecret-4\n";
    let files = [("secret/secret-a.tsv", second), ("secret/secret-b.tsv", MATRIX), ("secret.tsv", titles)];
    let copy = [("x", MATRIX), ("y", second), ("z", titles)];
    let normals = [("normal-column", "title"), ("normal-values", "secret-4"), ("exclude", "S1")];
    let recorded = format!("{:?}", assert_fits(&files, &normals, &copy));
    assert!(!recorded.contains("secret") && !recorded.contains("S1"), "{recorded}");
    let named = assert_fits(&files, &[("cohort-names", "small,large")], &copy);
    assert_eq!(named["cohort-names"], "cohort-1=large,cohort-2=small");
}

/// Two tumours of each of thirty patients, of whom one is not named.
fn session_with_ids() -> crate::analysis::Session {
    let row = |at: usize| {
        let (person, gene) = (at / 2, at * 7 % 11);
        let patient = if person == 0 { String::new() } else { format!("secret-p{person}") };
        format!(
            "secret-s{at},{patient},{},{},{gene}.5,{}.25,{},{}\n",
            770_000 + person,
            person % 2,
            at % 7,
            person + 1,
            person % 3 % 2
        )
    };
    let rows: String = (0..60).map(row).collect();
    testing::open(&[Source::from_bytes("a", format!("sample,patient,case_no,arm,ESR1,MYC,os_days,os_event\n{rows}"))])
}

#[test]
fn an_analysis_cannot_take_ids_into_its_recipe() {
    let session = session_with_ids();
    let refusal = |settings| testing::try_run(&session, "survival", settings).err().expect("a refusal").message;
    assert_has(&refusal(&[("subset-column", "patient"), ("subset", "secret-p1,secret-p2")]), "hold no ids");
    assert_has(&refusal(&[("strata", "patient")]), "hold no ids");
}

#[test]
fn neutral_exports_lose_every_column_of_ids() {
    let mut session = session_with_ids();
    let index = session.keep(None, testing::run(&session, "survival", &[("covariates", "arm")])).unwrap();
    session.hides_ids = true;
    let neutral = session.presented(session.study());
    let names: Vec<&str> = neutral.clinical.attributes.iter().map(|column| column.name.as_str()).collect();
    assert_eq!(names, ["arm", "os_days", "os_event"]);
    for file in output_files(&session, index, &Values::new()).unwrap() {
        assert!(!String::from_utf8_lossy(&file.bytes).contains("secret"), "{}", file.name);
    }
}
