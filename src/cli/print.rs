//! Panels as plain text.

use std::io::Write;

use crate::{
    analysis::{Grid, Panel},
    study::Link,
};

const ROWS_SHOWN: usize = 20;

/// Keeps a file's text from steering the terminal.
fn harmless(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

pub fn line(text: &str) {
    // A reader that has gone, such as `head`, is no failure.
    writeln!(std::io::stdout(), "{}", harmless(text)).ok();
}

/// Writes to standard error. A full disk or a closed pipe there must not cost a run.
pub fn aside(text: &str) {
    writeln!(std::io::stderr(), "{}", harmless(text)).ok();
}

pub fn panels(panels: &[Panel]) {
    for panel in panels {
        match panel {
            Panel::Facts { facts } => facts.iter().for_each(|fact| line(&format!("{}: {}", fact.label, fact.value))),
            Panel::Note { text } => line(text),
            Panel::Caution { text } => line(&format!("Caution: {text}")),
            Panel::Sentence { parts } => line(&Link::join(parts)),
            Panel::Table { grid } => table(grid),
            Panel::Figure { .. } | Panel::Download { .. } | Panel::Buttons { .. } => {}
        }
    }
}

fn table(grid: &Grid) {
    let total = grid.columns.first().map_or(0, |column| column.cells.len());
    let mut lines = vec![String::new(); 1 + total.min(ROWS_SHOWN)];
    for column in &grid.columns {
        let cells = || [&column.name].into_iter().chain(&column.cells).take(1 + ROWS_SHOWN);
        let width = cells().map(|cell| cell.chars().count()).max().unwrap_or(0).min(60);
        lines.iter_mut().zip(cells()).for_each(|(line, cell)| *line += &format!("  {cell:width$}"));
    }
    line(&format!("\n{}", grid.title));
    lines.iter().for_each(|text| line(text.trim_end()));
    line(&if total > ROWS_SHOWN { format!("  and {} more rows\n", total - ROWS_SHOWN) } else { String::new() });
}
