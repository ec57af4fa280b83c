#[path = "../common/mod.rs"]
mod common;

mod analysis;
mod dealt;
mod files;
mod null;
mod statistics;

use oncowire::{analysis::Run, study::Table};

/// A column as people read it.
fn texts(table: &Table, column: &str, run: &Run) -> Vec<String> {
    (0..table.row_count()).map(|row| table.cells(column).unwrap().display(row, &run.study)).collect()
}
