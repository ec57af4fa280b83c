//! However a file was saved, it gives the same study.

use proptest::prelude::*;

use super::*;

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn ways_to_save(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let quoted =
        |separator: &str| each_line(text, |line| format!("\"{}\"", line.replace('\t', &format!("\"{separator}\""))));
    let (header, body) = text.split_once('\n').unwrap();
    let numbered: String = body.lines().zip(0..).map(|(line, row)| format!("{row}\t{line}\n")).collect();
    let texts = [
        ("commas", text.replace('\t', ",")),
        ("semicolons", text.replace('\t', ";")),
        ("spaces", text.replace('\t', "  ")),
        ("decimal commas", text.replace('\t', ";").replace('.', ",")),
        ("decimal commas and tabs", text.replace('.', ",")),
        ("quoted decimal commas", quoted(",").replace('.', ",")),
        ("quotes after spaces", quoted(", ")),
        ("byte-order mark", format!("\u{feff}{text}")),
        ("CRLF", text.replace('\n', "\r\n")),
        ("CR", text.replace('\n', "\r")),
        ("no last line ending", text.trim_end().into()),
        ("titles", format!("Lung study, spring batch\nExported\t2020-01-01\n\n{text}")),
        ("padded title", format!("Lung study,,,,\n,,,,\n{}", text.replace('\t', ","))),
        ("Excel's separator line", format!("sep=;\n{}", text.replace('\t', ";"))),
        ("comments", format!("# a 5\" array, by hand\n{header}\n# more\n{body}")),
        ("commented header", format!("#{text}")),
        ("a note below", format!("{text}\nSource: our own lab\n")),
        ("empty rows", text.replace('\n', "\n\n\t\t\n")),
        ("empty columns", each_line(text, |line| format!("\t{line}\t\t"))),
        ("R's short header", text.split_once('\t').unwrap().1.into()),
        ("R's blank corner", format!("\t{}", text.split_once('\t').unwrap().1)),
        ("row numbers", format!("\t{header}\n{numbered}")),
        ("stray spaces", each_line(text, |line| format!(" {}\u{a0}", line.replace('\t', " \t ")))),
        ("lower case", text.to_lowercase()),
        ("upper case", text.to_uppercase()),
        ("blank for missing", text.replace("NA", "")),
        ("#N/A", text.replace("NA", "#N/A")),
        ("[Not Available]", text.replace("NA", "[Not Available]")),
        ("None", text.replace("NA", "None")),
        ("exponents and minus signs", text.replace("1.5\t", "1.5E+00\t").replace("\t-", "\t−")),
        ("transposed", transposed(text)),
        ("ids last", each_line(text, |line| line.split_once('\t').map(|(id, rest)| format!("{rest}\t{id}")).unwrap())),
        ("a row of totals", format!("{text}Total\t99\t99\t99{}\n", if text == MATRIX { "\t99" } else { "" })),
    ];
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let in_blocks = [gzipped(header.as_bytes()), gzipped(format!("\n{body}").as_bytes())].concat();
    let packed =
        [("UTF-16", utf16), ("gzip in blocks", in_blocks), ("zip", zipped(&[("a/table.txt", text.as_bytes())]))];
    texts.into_iter().map(|(way, text)| (way, text.into_bytes())).chain(packed).collect()
}

#[test]
fn an_ordinary_file_gives_the_same_study_as_a_clean_one() {
    let clean = study(&[("a.tsv", MATRIX), ("b.tsv", CLINICAL)]);
    assert_eq!((value(&clean, "MYC", "S3"), survival(&clean)), (-0.75, vec![("S1", 1.5, true), ("S2", 20.0, false)]));
    let mut misread = Vec::new();
    for (changed, other, roles) in
        [(MATRIX, CLINICAL, ["expression", "clinical"]), (CLINICAL, MATRIX, ["clinical", "expression"])]
    {
        for (way, bytes) in ways_to_save(changed) {
            let dropped = [Source::from_bytes("a", bytes), Source::from_bytes("b", other)];
            let flagged = [0, 1].map(|at| dropped[at].clone().with_kind(roles[at]));
            for sources in [dropped, flagged] {
                let is_same = try_sources(&sources, &[]).map(|again| digests(&again.study) == digests(&clean));
                misread.extend(
                    (is_same != Ok(true)).then(|| format!("{} {:?}, {way}: {is_same:?}", roles[0], sources[0].kind)),
                );
            }
        }
    }
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn thousands_are_told_from_decimals_or_asked_about() {
    let first = |cells: &str, decisions: &[(&str, &str)]| {
        let decisions = [decisions, &[("scale", "linear"), ("transform", "none")]].concat();
        let imported = try_read(&[("a", &format!("gene;A;B\nTP53;{cells}\nMYC;250;7\n"))], &decisions).unwrap();
        question(&imported).map_or_else(|| Ok(value(&imported.study, "TP53", "A")), |key| Err(key.to_string()))
    };
    assert_eq!(first("1,234;0,5", &[]), Ok(1.234));
    assert_eq!(first("1,234;0.5", &[]), Ok(1234.0));
    assert_eq!(first("1.234;2.345,5", &[]), Ok(1234.0));
    assert_eq!(first("1,234;2,345,678", &[]), Ok(1234.0));
    assert_eq!(first("1 234,5;2", &[]), Ok(1234.5));
    assert_eq!(first("1,234;2", &[]), Err("decimal".into()));
    assert_eq!(first("1.234;2", &[]), Err("decimal".into()));
    assert_eq!(first("1,234;2", &[("decimal", "point")]), Ok(1234.0));
    assert_eq!(first("1,234;2", &[("decimal", "comma")]), Ok(1.234));
}

#[test]
fn a_stamped_matrix_is_parsed_once_for_any_number_of_decisions() {
    let with =
        |text: &str, stamp: &str| [Source::from_bytes("a", text).with_kind("expression").with_stamp(stamp.into())];
    let first = |sources: &[Source], decisions| value(&try_sources(sources, decisions).unwrap().study, "TP53", "S1");
    let changed = MATRIX.replace("1.5\t2", "6.5\t2");
    assert_eq!(first(&with(MATRIX, "1"), &[]), 1.5);
    assert_eq!(first(&with(&changed, "1"), &[("exclude", "S2")]), 1.5);
    assert_eq!(first(&with(&changed, "2"), &[]), 6.5);
}

fn shuffled(text: &str, rows: &[usize], columns: &[usize]) -> String {
    let table = cells(text);
    let order = |places: &[usize], count: usize| -> Vec<usize> {
        [0].into_iter().chain(places.iter().copied().filter(|&at| at < count)).collect()
    };
    let row = |row: usize| order(columns, table[0].len()).into_iter().map(|column| table[row][column]).collect();
    joined(&order(rows, table.len()).into_iter().map(row).collect::<Vec<_>>())
}

fn places(count: usize) -> impl Strategy<Value = Vec<usize>> {
    Just((1..=count).collect::<Vec<_>>()).prop_shuffle()
}

proptest! {
    #![proptest_config(testing::seeded(24))]

    #[test]
    fn shuffling_rows_and_columns_changes_nothing(
        rows in places(60),
        columns in places(18),
        patients in places(18),
        fields in places(2),
        repeats in prop::sample::select(vec!["highest-mean", "correlated", "mean", "sum"]),
    ) {
        let text = |name: &str| std::io::read_to_string(stored(name).text().unwrap()).unwrap();
        // Ten rows of one id, and ten of another.
        let counts = (10..30).fold(text("counts.tsv"), |all, gene| all.replace(&format!("MADEUP{gene}"), &format!("REPEAT{}", gene / 10)));
        let decisions = [("batch", "batch"), ("repeats", repeats), ("exclude", "S18"), ("most-variable", "30")];
        let plain = read(&[("a", &counts), ("b", &text("batches.tsv"))], &decisions);
        let mixed = read(&[("b", &shuffled(&text("batches.tsv"), &patients, &fields)), ("a", &shuffled(&counts, &rows, &columns))], &decisions);
        prop_assert_eq!(plain.study.values.dim(), (30, 17));
        prop_assert_eq!((digests(&mixed.study), &mixed.study.samples), (digests(&plain.study), &plain.study.samples));
        prop_assert_eq!(mixed.decisions, plain.decisions);
    }
}

proptest! {
    #![proptest_config(testing::seeded(2_000))]

    #[test]
    fn numbers_equal_the_standard_library_s(text in "-?[0-9]{1,9}(\\.[0-9]{1,12})?(e-?[0-9])?") {
        let number = crate::formats::cells::number;
        prop_assert_eq!(number(&text), text.parse().ok());
        prop_assert_eq!(number(&text.replace('.', ",")), text.parse().ok());
    }
}

#[test]
fn an_unclear_layout_is_asked_about() {
    let text = "id\tb1\tb2\na1\t1.5\t2.5\na2\t3.5\t4.5\n";
    let asked = try_read(&[("a", text)], &[]).unwrap();
    assert_eq!((question(&asked), asked.study.genes.len()), (Some("orientation/a"), 0));
    assert_eq!(read(&[("a", text)], &[("orientation", "samples-in-rows")]).study.genes, ["b1", "b2"]);
}
