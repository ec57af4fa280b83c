//! What the tests and the benchmarks share. Each uses a part of it.
#![allow(dead_code)]

pub mod dealt;
pub mod draft;
pub mod small;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use oncowire::{
    Result,
    analysis::{Run, Session, Source, example, output_files},
    cli::{self, Driver},
    contract::Values,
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

/// Runs an analysis, keeps its result, and returns the index.
pub fn keep(session: &mut Session, analysis: &str, settings: &[(&str, &str)]) -> usize {
    session.keep(None, run(session, analysis, settings)).unwrap()
}

/// Every file of a result, by its name.
pub fn exports(session: &Session, index: usize) -> BTreeMap<String, Vec<u8>> {
    output_files(session, index, &Values::new()).unwrap().into_iter().map(|file| (file.name, file.bytes)).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{}", text.chars().take(3000).collect::<String>());
}

/// Writes files into a folder, under their own names.
pub fn write_files(folder: &Path, sources: &[Source]) {
    for source in sources {
        std::fs::write(folder.join(&source.name), std::io::read_to_string(source.text().unwrap()).unwrap()).unwrap();
    }
}
