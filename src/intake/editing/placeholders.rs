//! Numbers such as 999, which statistics programs write for a missing value.

use crate::{formats::cells::number, study::Attribute};

const PLACEHOLDERS: [f64; 7] = [999.0, 9999.0, 99999.0, -9.0, -99.0, -999.0, -9999.0];
/// A placeholder is at least this many times as large as any real value, unless it is the only one below zero.
const LEAST_GAP: f64 = 3.0;

/// Those that stand far from the other values of a column of numbers, with their counts.
pub fn placeholders(column: &Attribute) -> Vec<(&str, usize)> {
    let numbers = column.numbers().unwrap_or_default();
    let (suspects, others): (Vec<f64>, Vec<f64>) =
        numbers.into_iter().filter(|number| !number.is_nan()).partition(|number| PLACEHOLDERS.contains(number));
    if suspects.is_empty() || others.is_empty() {
        return Vec::new();
    }
    let stands_apart = |suspect: f64| {
        others.iter().all(|other| LEAST_GAP * other.abs() < suspect.abs())
            || suspect < 0.0 && others.iter().all(|&other| other >= 0.0)
    };
    let mut levels = column.levels();
    levels.retain(|(level, _)| number(level).is_some_and(|value| PLACEHOLDERS.contains(&value) && stands_apart(value)));
    levels
}
