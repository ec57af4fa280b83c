//! What the test programs share. Each uses a part of it.
#![allow(dead_code)]

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use oncowire::{
    Result,
    analysis::{Keeping, Plan, Run, Session, output_files},
    cli::{self, Driver},
    contract::Values,
    formats::source::Source,
    intake::examples::example,
    study::{Cells, Table},
};

pub fn values(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
}

pub fn open(sources: &[Source]) -> Session {
    open_with(sources, &[])
}

pub fn open_with(sources: &[Source], decisions: &[(&str, &str)]) -> Session {
    let mut session = Session::new(cli::bundle()).unwrap();
    session.open(sources, &values(decisions)).unwrap();
    session
}

pub fn open_example(id: &str) -> Session {
    open(&example(id).unwrap().files(&cli::bundle()))
}

/// A path inside the real data. Tests that call this are marked `#[ignore = "needs ONCOWIRE_DATA"]`.
pub fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ONCOWIRE_DATA").expect("ONCOWIRE_DATA names the real data")).join(path)
}

pub fn file(path: &Path) -> Source {
    Source::from_bytes(path.file_name().unwrap().to_str().unwrap(), std::fs::read(path).unwrap())
}

pub fn open_study(name: &str) -> Session {
    let part = |file_name: &str, role: &str| file(&data(&format!("studies/{name}/{file_name}"))).with_kind(role);
    open(&[part("expression.tsv.gz", "expression"), part("clinical.tsv", "clinical")])
}

pub fn try_run(session: &Session, analysis: &str, settings: &[(&str, &str)]) -> Result<Run> {
    Driver::quiet(2)?.run(session, analysis, &values(settings))
}

pub fn run(session: &Session, analysis: &str, settings: &[(&str, &str)]) -> Run {
    try_run(session, analysis, settings).unwrap()
}

/// A column of numbers or probabilities.
pub fn numbers(table: &Table, column: &str) -> Vec<f64> {
    match table.cells(column).unwrap() {
        Cells::Number(cells) => cells.clone(),
        Cells::Probability(cells) => cells.iter().map(|p| p.probability()).collect(),
        _ => panic!("{column} is text"),
    }
}

/// A stored table's columns by their names.
pub fn read_columns(path: &Path) -> BTreeMap<String, Vec<String>> {
    let text = std::io::read_to_string(file(path).text().unwrap()).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split('\t').collect()).collect();
    let column = |(at, name): (usize, &&str)| (name.to_string(), rows[1..].iter().map(|row| row[at].into()).collect());
    rows[0].iter().enumerate().map(column).collect()
}

pub fn parsed(cells: &[String]) -> Vec<f64> {
    cells.iter().map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// Property tests draw the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

pub fn oncowire(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_oncowire")).args(arguments).output().unwrap()
}

/// Runs a command in which `@` stands for the scratch folder, and gives its output or its error.
pub fn command(folder: &Path, line: &str) -> Result<String, String> {
    let line = line.replace('@', folder.to_str().unwrap());
    let output = oncowire(&line.split(' ').collect::<Vec<_>>());
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// Runs a plan to its end, and keeps every result.
pub fn carry_out(session: &mut Session, plan: Plan) {
    for order in plan {
        let (index, run) = (order.result(), Driver::quiet(2).unwrap().carry_out(session, order).unwrap());
        session.keep(index, run).unwrap();
    }
}

/// Runs an analysis, keeps its result, and returns the index.
pub fn keep(session: &mut Session, analysis: &str, settings: &[(&str, &str)]) -> usize {
    session.keep(None, run(session, analysis, settings)).unwrap()
}

/// Every file of a result, by its name.
pub fn exports(session: &Session, index: usize) -> BTreeMap<String, Vec<u8>> {
    output_files(session, index, &Values::new()).unwrap().into_iter().map(|file| (file.name, file.bytes)).collect()
}

pub fn save_and_reopen(session: &Session) -> Session {
    session.reopen(&session.to_project(String::new(), Keeping::AllFiles)).unwrap().session
}
