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

struct WordedTime {
    time: f64,
    unit: &'static str,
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
        Some(Self { time: number(digits.trim())?, unit, sign }).filter(|_| is_plain && !unit.is_empty())
    }

    fn text_in(&self, unit: &str) -> Option<String> {
        let factor = Endpoint::days_in(self.unit)? / Endpoint::days_in(unit)?;
        Some(format!("{}{}", self.time * factor, self.sign))
    }
}

/// Turns the worded times of outcomes into numbers of one unit: the column's own, the only one written, or days.
pub fn to_numbers(table: &mut Joined, work: &mut Work) -> Result<()> {
    let names = Name::of_all(table);
    // Without any status, "2 days" is rather a step of an experiment.
    if !names.iter().zip(&table.attributes).any(|(name, column)| name.is_event || has_status_words(column)) {
        return Ok(());
    }
    for (column, _) in table.attributes.iter_mut().zip(names).filter(|(_, name)| name.could_be_outcome_time()) {
        let (named_unit, cells) = (Endpoint::unit_in(&column.name), || column.values.iter().flatten());
        let times: Option<Vec<WordedTime>> = cells().map(|cell| WordedTime::read(cell, named_unit)).collect();
        let Some(times) = times.filter(|_| cells().any(|cell| cell.contains(char::is_alphabetic))) else { continue };
        if !work.decisions.settle_or(&WRITTEN_UNITS, "", !work.decisions.is_replay())? {
            continue;
        }
        let unit = match named_unit {
            "" if times.iter().all(|time| time.unit == times[0].unit) => times[0].unit,
            "" => "days",
            named => named,
        };
        for (value, time) in column.values.iter_mut().filter(|value| value.is_some()).zip(times) {
            *value = time.text_in(unit);
        }
        work.units.insert(fold(&column.name), unit);
    }
    Ok(())
}
