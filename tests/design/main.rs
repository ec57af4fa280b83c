//! Who is compared, and that the defaults find nothing where nothing is to be found.

#[path = "../common/mod.rs"]
mod common;

mod against_r;
mod cases;
mod choice;
mod made_up;
mod null;
mod quality;
mod rerun;
mod survival;

use std::path::Path;

use oncowire::{
    analysis::{Panel, Run, Session},
    formats::source::Source,
};

fn stored(name: &str) -> Source {
    common::file(&Path::new("tests/data/design").join(name))
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
fn refusal(session: &Session, analysis: &str, settings: &[(&str, &str)]) -> String {
    common::try_run(session, analysis, settings).err().expect("a refusal").to_string()
}

/// One number of a result's table, by the row's first cell.
#[track_caller]
fn number(run: &Run, table: &str, row: &str, column: &str) -> f64 {
    let table = run.findings.table(table).unwrap();
    common::numbers(table, column)[table.find_row(row, &run.study).unwrap()]
}

fn calls(run: &Run, column: &str) -> usize {
    common::numbers(run.findings.table("genes").unwrap(), column).iter().filter(|&&q| q < 0.05).count()
}

/// The words on each figure of a view, and its tables.
struct Seen {
    figures: Vec<String>,
    tables: String,
}

#[track_caller]
fn view(session: &Session, result: Option<usize>, id: &str, settings: &[(&str, &str)]) -> Seen {
    let shown = session.show(result, id, &common::values(settings)).unwrap();
    assert_eq!(shown.problem, None);
    let mut seen = Seen { figures: Vec::new(), tables: String::new() };
    for panel in shown.panels {
        match panel {
            Panel::Figure { drawing, .. } => seen.figures.push(words(&drawing.svg)),
            Panel::Table { grid } => seen.tables += &grid.tsv,
            _ => {}
        }
    }
    seen
}

fn words(svg: &str) -> String {
    let between_tags = svg.split('<').filter_map(|part| Some(part.split_once('>')?.1));
    between_tags.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
