//! Tables as files.

use std::fmt::Write;

use crate::study::{Cells, Study, Table, inert};

/// Tab-separated text with a header.
pub fn tsv(table: &Table, study: &Study) -> String {
    let mut text = table.columns.iter().map(|column| inert(&column.name)).collect::<Vec<_>>().join("\t");
    for row in 0..table.row_count() {
        for (index, column) in table.columns.iter().enumerate() {
            text.push(if index == 0 { '\n' } else { '\t' });
            match &column.cells {
                Cells::Number(cells) => write_number(&mut text, cells[row]),
                Cells::Probability(cells) => text += &cells[row].to_text(7),
                cells => text += &inert(cells.text(row, study).unwrap_or_default()),
            }
        }
    }
    text + "\n"
}

/// Whole numbers in full, others with the seven or so digits of a 32-bit float.
fn write_number(text: &mut String, value: f64) {
    let short = value as f32;
    let written = match value.abs() {
        _ if value.is_nan() => write!(text, "NA"),
        ..1e15 if value.fract() == 0.0 => write!(text, "{}", value as i64),
        1e-4..1e15 => write!(text, "{short}"),
        _ if short.is_normal() => write!(text, "{short:e}"),
        _ => write!(text, "{value:.6e}"),
    };
    written.expect("writing to a string cannot fail");
}
