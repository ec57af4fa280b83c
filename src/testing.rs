//! What the tests inside the crate share. `tests/common` has the helpers that need only the public interface.

#[path = "../tests/common/mod.rs"]
mod common;

pub use common::*;

use crate::{
    Result,
    analysis::{Grid, Keeping, Panel, Plan, Session},
    cli::{self, Driver},
    formats::source::Source,
    study::{Cells, Pick, Resource, Study, Table},
};

/// Property tests draw the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Runs a plan to its end, and keeps every result.
pub fn carry_out(session: &mut Session, plan: Plan) {
    for order in plan {
        let (index, run) = (order.result(), Driver::quiet(2).unwrap().carry_out(session, order).unwrap());
        session.keep(index, run).unwrap();
    }
}

pub fn save_and_reopen(session: &Session) -> Session {
    session.reopen(&session.to_project(String::new(), Keeping::AllFiles)).unwrap().session
}

pub fn show(session: &Session, run: usize, view: &str, settings: &[(&str, &str)]) -> Vec<Panel> {
    let shown = session.show(Some(run), view, &values(settings)).unwrap();
    assert_eq!(shown.problem, None);
    shown.panels
}

pub fn grid<'a>(panels: &'a [Panel], name: &str) -> &'a Grid {
    let found = panels.iter().find_map(|panel| match panel {
        Panel::Table { grid } if grid.name == name => Some(grid),
        _ => None,
    });
    found.unwrap_or_else(|| panic!("there is no table {name}"))
}

pub fn cells<'a>(grid: &'a Grid, column: &str) -> &'a [String] {
    &grid.columns.iter().find(|listed| listed.name == column).unwrap().cells
}

pub fn keys<'a>(grid: &'a Grid, column: &str) -> &'a [f64] {
    grid.columns.iter().find(|listed| listed.name == column).unwrap().keys.as_ref().unwrap()
}

pub fn add_resource<T: Resource>(session: &mut Session, source: Source) -> Result<Pick<T>> {
    let name = session.add(&source.with_kind(T::kind()))?;
    Ok(session.scope(None).library.find(&name).unwrap())
}

pub fn texts<'a>(table: &'a Table, column: &str) -> &'a [String] {
    match table.cells(column).unwrap() {
        Cells::Text(cells) => cells,
        _ => panic!("{column} is not text"),
    }
}

/// A column as people read it.
pub fn displayed(table: &Table, column: &str, study: &Study) -> Vec<String> {
    (0..table.row_count()).map(|row| table.cells(column).unwrap().display(row, study)).collect()
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, words: &str) {
    assert_has(&cli::describe(&outcome.err().expect("it should be refused")), words);
}
