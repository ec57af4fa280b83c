//! Times that have their unit written after them, as in `12 months`.

use super::{
    Work,
    flags::WRITTEN_UNITS,
    join::Joined,
    outcome_names::{Name, has_status_words},
};
use crate::{
    Result,
    formats::cells::number,
    study::{Endpoint, fold},
};

/// Outside an outcome, so few worded times are the levels of a category.
const MOST_LEVELS: usize = 10;

struct WordedTime {
    time: f64,
    unit: &'static str,
    is_one_letter: bool,
    /// The `+` of a censored time, or nothing.
    sign: &'static str,
}

impl WordedTime {
    /// A bare number has the unit of its column's name, if that has one.
    fn read(cell: &str, named_unit: &'static str) -> Option<Self> {
        let (sign, cell) = (if cell.contains('+') { "+" } else { "" }, cell.replacen('+', "", 1));
        let (digits, word) = cell.split_at(cell.find(char::is_alphabetic).unwrap_or(cell.len()));
        // "1,234 days" has two readings, and "1 year 2 months" two units.
        let is_plain = !digits.contains(',') && word.trim_end_matches(['.', ' ']).chars().all(char::is_alphabetic);
        let unit = if word.is_empty() { named_unit } else { Endpoint::unit_in(word) };
        let time = number(digits.trim()).filter(|_| is_plain && !unit.is_empty())?;
        Some(Self { time, unit, is_one_letter: word.len() == 1, sign })
    }

    fn text_in(&self, unit: &str) -> Option<String> {
        let factor = Endpoint::days_in(self.unit)? / Endpoint::days_in(unit)?;
        Some(format!("{}{}", self.time * factor, self.sign))
    }
}

/// Turns worded times into numbers of one unit: that in the column's name, the only one written, or days.
pub fn to_numbers(table: &mut Joined, work: &mut Work) -> Result<()> {
    let names = Name::of_all(table);
    // Without any status, "2 days" is rather a step of an experiment.
    let has_status =
        names.iter().zip(&table.attributes).any(|(name, column)| name.is_event || has_status_words(column));
    for (column, name) in table.attributes.iter_mut().zip(names) {
        let (named_unit, cells) = (Endpoint::unit_in(&column.name), || column.values.iter().flatten());
        if !cells().any(|cell| cell.contains(char::is_alphabetic)) {
            continue;
        }
        let times: Option<Vec<WordedTime>> = cells().map(|cell| WordedTime::read(cell, named_unit)).collect();
        let Some(times) = times else { continue };
        let has_one_unit = times.iter().all(|time| time.unit == times[0].unit);
        let is_outcome = has_status && name.could_be_outcome_time();
        // In other columns, "m" may be metres, and a plus sign caps an age.
        let is_measure = has_one_unit
            && column.has_more_levels(MOST_LEVELS)
            && times.iter().all(|time| !time.is_one_letter && time.sign.is_empty());
        if !(is_outcome || is_measure) || !work.decisions.settle_or(&WRITTEN_UNITS, "", !work.decisions.is_replay())? {
            continue;
        }
        let unit = match named_unit {
            "" if has_one_unit => times[0].unit,
            "" => "days",
            named => named,
        };
        for (value, time) in column.values.iter_mut().filter(|value| value.is_some()).zip(times) {
            *value = time.text_in(unit);
        }
        work.units.insert(fold(&column.name), unit);
        table.worded_times.extend(is_outcome.then(|| fold(&column.name)));
    }
    Ok(())
}
