//! Who is compared, and how their values are prepared.

mod against_r;
mod cases;
mod choice;
mod quality;

use std::path::Path;

use crate::{
    analysis::{Panel, Run, Session},
    formats::source::Source,
    testing,
};

pub fn stored(name: &str) -> Source {
    testing::file(&Path::new("tests/data/design").join(name))
}

#[track_caller]
pub fn refusal(session: &Session, analysis: &str, settings: &[(&str, &str)]) -> String {
    testing::try_run(session, analysis, settings).err().expect("a refusal").to_string()
}

/// One number of a result's table, by the row's first cell.
#[track_caller]
pub fn number(run: &Run, table: &str, row: &str, column: &str) -> f64 {
    let table = run.findings.table(table).unwrap();
    testing::numbers(table, column)[table.find_row(row, &run.study).unwrap()]
}

pub fn calls(run: &Run, column: &str) -> usize {
    testing::numbers(run.findings.table("genes").unwrap(), column).iter().filter(|&&q| q < 0.05).count()
}

/// The words on each figure of a view, and its tables.
pub struct Seen {
    pub figures: Vec<String>,
    pub tables: String,
}

#[track_caller]
pub fn view(session: &Session, result: Option<usize>, id: &str, settings: &[(&str, &str)]) -> Seen {
    let shown = session.show(result, id, &testing::values(settings)).unwrap();
    assert_eq!(shown.problem, None);
    let mut seen = Seen { figures: Vec::new(), tables: String::new() };
    for panel in shown.panels {
        match panel {
            Panel::Figure { drawing, .. } => seen.figures.push(words(&drawing.svg())),
            Panel::Table { grid } => seen.tables += &grid.tsv,
            _ => {}
        }
    }
    seen
}

pub fn words(svg: &str) -> String {
    let between_tags = svg.split('<').filter_map(|part| Some(part.split_once('>')?.1));
    between_tags.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
