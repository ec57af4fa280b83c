//! Enrichment, DISCERN's rivals and epigenomic evidence.

#[path = "../common/mod.rs"]
mod common;

mod epigenome;
mod files;
mod rivals;
mod statistics;
mod views;

use std::path::PathBuf;

use oncowire::{
    analysis::{Grid, Panel, Session},
    formats::source::Source,
    study::{Cells, Pick, Resource, Table},
};

/// A file of `tests/data/enrich`.
fn stored(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data/enrich").join(name)
}

fn add<T: Resource>(session: &mut Session, source: Source) -> oncowire::Result<Pick<T>> {
    let name = session.add(&source.with_kind(T::kind()))?;
    Ok(session.scope(None).library.find(&name).unwrap())
}

fn texts<'a>(table: &'a Table, column: &str) -> &'a [String] {
    match table.cells(column).unwrap() {
        Cells::Text(cells) => cells,
        _ => panic!("{column} is not text"),
    }
}

fn show(session: &Session, run: usize, view: &str, settings: &[(&str, &str)]) -> Vec<Panel> {
    let shown = session.show(Some(run), view, &common::values(settings)).unwrap();
    assert_eq!(shown.problem, None);
    shown.panels
}

fn grid<'a>(panels: &'a [Panel], name: &str) -> &'a Grid {
    let found = panels.iter().find_map(|panel| match panel {
        Panel::Table { grid } if grid.name == name => Some(grid),
        _ => None,
    });
    found.unwrap_or_else(|| panic!("there is no table {name}"))
}

fn cells<'a>(grid: &'a Grid, column: &str) -> &'a [String] {
    &grid.columns.iter().find(|listed| listed.name == column).unwrap().cells
}

fn keys<'a>(grid: &'a Grid, column: &str) -> &'a [f64] {
    grid.columns.iter().find(|listed| listed.name == column).unwrap().keys.as_ref().unwrap()
}

#[track_caller]
fn assert_refused<T>(result: oncowire::Result<T>, words: &str) {
    let message = oncowire::cli::describe(&result.err().expect("this should be refused"));
    assert!(message.contains(words), "\"{message}\" does not say \"{words}\"");
}
