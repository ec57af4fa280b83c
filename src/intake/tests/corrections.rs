//! Whatever is guessed wrongly can be put right, and the recipe repeats that without a file's name.

use super::*;
use crate::{
    analysis::Session,
    intake::{attempt, grid::GridRole},
    study::GeneList,
};

/// Reads with decisions as the page keys them and as a flag lists them, then replays a copy under other names.
#[track_caller]
fn corrected(files: &[(&str, &str)], decisions: &[(&str, &str)]) -> Imported {
    let imported = read(files, decisions);
    let mut flags = std::collections::BTreeMap::<&str, Vec<String>>::new();
    for (key, value) in decisions {
        let (flag, item) = key
            .split_once('/')
            .map_or((*key, value.to_string()), |(flag, subject)| (flag, format!("{subject}={value}")));
        flags.entry(flag).or_default().push(item);
    }
    let flags: Vec<(&str, String)> = flags.into_iter().map(|(flag, items)| (flag, items.join(","))).collect();
    let flagged = read(files, &flags.iter().map(|(flag, text)| (*flag, &**text)).collect::<Vec<_>>());
    assert_eq!((digests(&flagged.study), &flagged.decisions), (digests(&imported.study), &imported.decisions));

    let recorded = format!("{:?}", imported.decisions);
    assert!(!recorded.contains("secret"), "{recorded}");
    let copies: Vec<(String, String)> = files
        .iter()
        .zip(0..)
        .map(|((_, text), at)| (format!("copy{at}"), text.replace('\n', "\r\n").replace('\t', ";")))
        .collect();
    replay(&imported, &copies.iter().rev().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    imported
}

#[test]
fn a_file_s_kind_and_role_reach_the_recipe() {
    let files = [("secret-m", MATRIX), ("secret-c", CLINICAL), ("secret-list", "TP53\nMYC\n")];
    let imported = corrected(&files, &[("kind/secret-c", "not used"), ("role/secret-list", "regulators")]);
    assert!(imported.study.clinical.attributes.is_empty());
    let replayed = replay(&imported, &[("a", MATRIX), ("b", CLINICAL), ("c", "tp53\nmyc\n")]);
    assert_eq!(
        (replayed.entries[0].role.as_deref(), resource::<GeneList>(&replayed).genes.len()),
        (Some("regulators"), 2)
    );
    assert_has(&refusal(&files, &[("kind", "absent=clinical")]), "no file or sheet \"absent\"");
    assert_has(&refusal(&files, &[("role", "secret-list=gold")]), "is a gene list");
}

#[test]
fn a_stated_kind_is_recorded_only_where_it_differs_from_the_guess() {
    let wide = "id\tb1\tb2\na1\t1.5\t2.5\na2\t3.5\t4.5\n";
    let sources = |text: &str| [Source::from_bytes("m", text).with_kind("expression")];
    assert!(!try_sources(&sources(MATRIX), &[]).unwrap().decisions.contains_key("kind"));
    let named = wide
        .replace("b1", "age")
        .replace("id\t", "gene\t")
        .replace("\tb2", "\tsex")
        .replace("\t2.5", "\tF")
        .replace("\t4.5", "\tM");
    replay(&try_sources(&sources(&named), &[]).unwrap(), &[("other", &named)]);
}

#[test]
fn columns_and_rows_of_a_matrix_can_be_given_roles() {
    let text = "exported\tby\tme\ton\tMonday\nspot\twhat\tsecret1\tsecret2\tsecret3\nx1\tAB\t1.5\t2.5\t3.5\nx2\tCD\t4.5\t5.5\t6.5\nx3\tEF\tbad\t1\t2\nbatch\t\t1\t1\t2\n";
    let decisions = [
        ("rows/secret.tsv:2", "header"),
        ("rows/secret.tsv:5", "ignored"),
        ("rows/secret.tsv:6", "clinical"),
        ("columns/secret.tsv:what", "id"),
        ("columns/secret.tsv:secret2", "ignored"),
        ("columns/secret.tsv:secret1", "sample"),
        ("kind/secret.tsv", "expression"),
    ];
    let study = corrected(&[("secret.tsv", text)], &decisions).study;
    assert_eq!((study.genes.join(" "), study.samples.len(), value(&study, "CD", "secret3")), ("AB CD".into(), 2, 6.5));
    assert_eq!(cell(&study, "group", "secret3"), Some("2"));
}

#[test]
fn any_columns_of_a_sheet_can_be_made_genes_times_and_events() {
    let text = sheet("who,age,marker,other,ESR1,lasted,ended", 12, |at| {
        format!("{},{:.2},{:.2},{:.2},{},{}", 40 + at, noise(0, at), noise(1, at), noise(2, at), at * at, at % 2)
    });
    let decisions = [
        ("columns/secret:marker", "gene"),
        ("columns/secret:ESR1", "clinical"),
        ("columns/secret:other", "ignored"),
        ("columns/secret:lasted", "time"),
        ("columns/secret:ended", "event"),
    ];
    let study = corrected(&[("secret", &text)], &decisions).study;
    let columns: Vec<&str> = study.clinical.attributes.iter().map(|column| column.name.as_str()).collect();
    assert_eq!((study.genes.join(" "), columns), ("marker".into(), vec!["age", "ESR1", "lasted", "ended"]));
    assert_eq!(survival(&study)[0], ("P1", 1.0, true));
    let without_genes = text.replace("ESR1", "score");
    assert_eq!(corrected(&[("secret", &without_genes)], &decisions[..1]).study.genes, ["marker"]);
    assert_has(&refusal(&[("secret", &text)], &[("columns", "absent=gene")]), "no column \"absent\"");
}

#[test]
fn a_guess_about_a_row_a_column_or_a_tissue_can_be_overruled() {
    let named_mean = MATRIX.replace("S2", "Mean").replace("MYC", "Total");
    let imported =
        corrected(&[("secret", &named_mean)], &[("columns/secret:Mean", "sample"), ("rows/secret:3", "gene")]);
    assert_eq!(imported.study.values.dim(), (3, 4));
    let unpaired = corrected(&[("m", MATRIX), ("secret", CLINICAL)], &[("columns/secret:os_months", "clinical")]);
    assert!(unpaired.study.endpoints.is_empty());
    let second = MATRIX.replace("\tS", "\tX").replace("1.5\t2", "6.5\t2");
    assert_eq!(
        corrected(&[("a", MATRIX), ("secret", &second)], &[("file-tissue/secret", "normal")]).study.tumours().len(),
        4
    );
}

#[test]
fn each_matrix_has_its_own_orientation() {
    let (first, second) = ("id\tb1\tb2\na1\t1.5\t2.5\na2\t3.5\t4.5\n", "id\ta1\ta2\nc1\t2.5\t2.5\nc2\t3.5\t7.5\n");
    let decisions = [("orientation/secret-1", "genes-in-rows"), ("orientation/secret-2", "samples-in-rows")];
    assert_eq!(corrected(&[("secret-1", first), ("secret-2", second)], &decisions).study.values.dim(), (2, 4));
}

#[test]
fn a_table_that_cannot_be_read_is_shown_with_its_faulty_row() {
    let text = format!("{}KRAS\t1\tx\t2\t3\n", matrix_of_samples(&["A", "B", "C", "D"]));
    let imported =
        BUNDLE.with(|bundle| attempt(&[Source::from_bytes("m", text)], &Default::default(), bundle)).unwrap();
    let (file, grid) = (&imported.files[0], &imported.files[0].grids[0]);
    assert!(file.is_faulty && imported.fault.is_some());
    assert!(grid.rows.iter().any(|row| row.line == 14 && row.is_in_sight));
    assert_eq!(
        (grid.columns[0].role, grid.columns[1].role, grid.rows[0].role),
        (GridRole::Id, GridRole::Sample, GridRole::Header)
    );
}

#[test]
fn text_is_read_again_in_the_encoding_that_is_chosen() {
    let clinical = "sample,site\nS1,Zürich\nS2,Genève\n";
    let latin = encoding_rs::WINDOWS_1252.encode(clinical).0.into_owned();
    let sources = [
        Source::from_bytes("m", MATRIX),
        Source::from_bytes("c", latin),
        Source::from_bytes("d", "sample,name\nS1,Åsa\nS2,Åsa\n"),
    ];
    assert_eq!(doubts(&try_sources(&sources, &[]).unwrap()), ["encoding/c"]);
    for decision in [("encoding", "latin1"), ("encoding/c", "windows-1252")] {
        let imported = try_sources(&sources, &[decision]).unwrap();
        assert_eq!(
            (cell(&imported.study, "site", "S1"), cell(&imported.study, "name", "S1")),
            (Some("Zürich"), Some("Åsa"))
        );
        let replayed = try_sources(&sources, &[("encoding", &imported.decisions["encoding"])]).unwrap();
        assert_eq!(digests(&replayed.study), digests(&imported.study));
    }
}

#[test]
fn a_decision_that_other_files_outdate_is_dropped_and_a_new_one_refused() {
    let (matrix, clinical) = (Source::from_bytes("m", MATRIX), Source::from_bytes("c", CLINICAL));
    let (mut session, decisions) =
        (Session::new(cli::bundle()).unwrap(), testing::values(&[("normal-column", "group")]));
    session.attempt(&[matrix.clone(), clinical], &decisions, true).unwrap();
    let sources = [matrix];
    assert_eq!(session.attempt(&sources, &decisions, false).unwrap()[0].setting(), Some("normal-column"));
    assert!(session.decisions().is_empty() && session.attempt(&sources, &decisions, false).is_err());
}
