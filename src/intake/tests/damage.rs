//! Damaged, oversized and senseless files.

use proptest::prelude::*;

use super::{formats::*, *};
use crate::{analysis::Panel, intake::readers};

fn failure(name: &str, bytes: Vec<u8>) -> String {
    try_sources(&[Source::from_bytes(name, bytes).with_kind("expression")], &[]).err().expect("a refusal").message
}

#[test]
fn errors_name_file_line_column_and_remedy() {
    let faults = [
        (MATRIX.replace("10.5", "1o.5"), "m.tsv, line 4, column 3: \"1o.5\" is not a number"),
        (MATRIX.replace("10.5", "1e99"), "m.tsv, line 4, column 3:"),
        (MATRIX.replace("10.5", "x").replace('\n', "\r\n\r\n"), "line 7, column 3:"),
        (MATRIX.replace("10.5", "x").replace('\n', "\r"), "line 4, column 3:"),
        (MATRIX.replace("\t8.5", ""), "line 3, column 5: the row has 4 cells and the header 5. Mend"),
        (MATRIX.replace("8.5", "8.5\t1"), "line 3, column 6:"),
        (MATRIX.replace("MYC", "\"MYC"), "line 3, column 1: a quotation mark"),
        (MATRIX.replace("TP53", "\"TP53").replace("EGFR", "EGFR\""), "line 2, column 1: a quotation mark"),
        (MATRIX.replace("S3", "s1"), "both called"),
        (MATRIX.split_once('\n').unwrap().1.into(), "Add a header"),
        (String::new(), "no table here"),
        ("S1\tS2\n1.5\t2.5\n3.5\t4.5\n".into(), "Put a column of ids first"),
        (format!("{MATRIX}\0\0\0"), "not text"),
    ];
    for (text, message) in faults {
        assert_has(&failure("m.tsv", text.into()), message);
    }
}

#[test]
fn a_cut_file_is_never_taken_for_a_shorter_one() {
    let workbook = std::io::Read::bytes(std::io::BufReader::new(stored("study.xlsx").bytes().unwrap()))
        .map(Result::unwrap)
        .collect();
    let series = SERIES.trim_end().as_bytes().to_vec();
    for whole in [gzipped(MATRIX.as_bytes()), zipped(&[("m.tsv", MATRIX.as_bytes())]), workbook, series] {
        for length in (0..whole.len()).step_by(whole.len().div_ceil(150)) {
            failure("cut", whole[..length].to_vec());
        }
    }
    // Plain text shows a cut anywhere but in its last cell.
    for length in MATRIX.find("EGFR").unwrap() + 1..MATRIX.rfind('\t').unwrap() {
        assert_has(&failure("cut", MATRIX[..length].into()), "whole file");
    }
    assert_has(&failure("cut", GCT.split("MYC").next().unwrap().into()), "ends after 1 rows");
    assert_has(&refusal(&[("m", MATRIX), ("c", &CLINICAL[..CLINICAL.len() - 4])], &[]), "whole file");
}

#[test]
fn a_changed_byte_in_a_packed_file_never_changes_the_study() {
    let clean = digests(&study(&[("m", MATRIX)]));
    for whole in [gzipped(MATRIX.as_bytes()), zipped(&[("m.tsv", MATRIX.as_bytes())])] {
        for at in 0..whole.len() {
            let mut bytes = whole.clone();
            bytes[at] ^= 4;
            let imported = try_sources(&[Source::from_bytes("m", bytes).with_kind("expression")], &[]);
            assert!(imported.ok().is_none_or(|again| digests(&again.study) == clean), "byte {at}");
        }
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_has(&failure("long", vec![b'a'; 17 << 20]), "limit of 16 MB");
    assert_has(&failure("wide", "a\t".repeat(260_000).into()), "250,000 columns");
    assert_has(&failure("many", GCT.replace("2\t3", "100000000\t3").into()), "200 million values");
    let comments = gzipped(format!("#{}\n", "a".repeat(1 << 20)).as_bytes()).repeat(64);
    assert_has(&failure("bomb.gz", comments), "200 times its size");
}

#[test]
fn every_kind_of_resource_has_a_valid_seed_for_fuzzing() {
    let mut seeded =
        std::collections::BTreeSet::from(["gene list", "gene set collection", "network"].map(String::from));
    for file in std::fs::read_dir("fuzz/seeds/other_resources").unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let (kind, content) = text.split_once('\n').unwrap();
        let imported = try_sources(&[Source::from_bytes("seed", content).with_kind(kind)], &[]).unwrap();
        assert_eq!(imported.entries[0].content().err(), None);
        seeded.insert(kind.into());
    }
    assert!(seeded.iter().eq(readers::kinds()), "{seeded:?}");
}

fn edited() -> impl Strategy<Value = Vec<u8>> {
    let seeds = [
        MATRIX,
        CLINICAL,
        GCT,
        GCT_13,
        SERIES,
        PLATFORM,
        MAF,
        FIREHOSE,
        &star(5),
        "3 2 1\n# A B\n0 1 1\n",
        "TP53\tpp\tMYC\n",
    ];
    let pieces = [
        "",
        "\t",
        "\n",
        "\"",
        ",",
        ";",
        " ",
        "#",
        "é",
        "NA",
        "0",
        "-1",
        "1e38",
        "99999999999999999999",
        "TCGA-AA-0001-11",
        "|",
        "S1",
    ];
    let edit = (any::<prop::sample::Index>(), 0..12usize, prop::sample::select(pieces.to_vec()));
    (prop::sample::select(seeds.map(Vec::from).to_vec()), prop::collection::vec(edit, 0..5)).prop_map(
        |(mut bytes, edits)| {
            for (at, length, piece) in edits {
                let at = at.index(bytes.len() + 1);
                bytes.splice(at..bytes.len().min(at + length), piece.bytes());
            }
            bytes
        },
    )
}

proptest! {
    #![proptest_config(testing::seeded(1_000))]

    #[test]
    fn no_edit_causes_a_panic(
        bytes in edited(),
        role in prop::sample::select([vec!["", "", "", "expression", "expression", "clinical"], Vec::from_iter(readers::kinds())].concat()),
        has_company in any::<bool>(),
    ) {
        let source = Source::from_bytes("edited", bytes);
        let mut sources = vec![if role.is_empty() { source } else { source.with_kind(role) }];
        sources.extend(has_company.then(|| Source::from_bytes("m", MATRIX)));
        match try_sources(&sources, &[]) {
            Ok(imported) => {
                imported.entries.iter().for_each(|entry| drop(entry.content()));
                Panel::render(imported.review.iter(), &imported.study);
                prop_assert!(imported.study.genes.is_sorted_by(|a, b| a < b));
                prop_assert!(imported.study.values.iter().all(|value| !value.is_infinite()));
            }
            Err(error) => prop_assert!(error.message.ends_with('.'), "{error}"),
        }
    }
}
