//! Which of a patient's several rows counts: the primary diagnosis, or the latest visit.

use std::collections::BTreeSet;

use super::{link::Link, outcome_names::Name, sheet::Sheet};
use crate::{
    formats::{
        cells::{is_missing, is_named, number, slug},
        dates::{DateOrder, day_number},
    },
    study::{fold, is_event},
};

pub struct Visits {
    /// Whether each row is of the primary diagnosis or tumour, if a column says so.
    is_primary: Vec<bool>,
    /// GDC starts the names of all columns about a diagnosis alike.
    primary_prefix: Option<String>,
    /// When each row was recorded, if a column says so; NaN where it does not.
    order: Vec<f64>,
    /// Whether each row has the event, in a table of visits with one outcome.
    has_event: Vec<bool>,
}

impl Visits {
    pub fn new(sheet: &Sheet, link: &Link) -> Self {
        let differs = |&at: &usize| {
            link.rows.iter().any(|rows| rows.iter().any(|&row| sheet.rows[row][at] != sheet.rows[rows[0]][at]))
        };
        let varying: Vec<usize> = (0..sheet.header.len()).filter(differs).collect();
        let primary = varying
            .iter()
            .filter_map(|&at| Some((at, primary_rows(sheet, at)?)))
            .min_by_key(|(at, _)| !slug(&sheet.header[*at]).contains("is_primary"));
        let primary_prefix = primary
            .as_ref()
            .and_then(|(at, _)| sheet.header[*at].split_once('.'))
            .map(|(prefix, _)| format!("{prefix}."));
        let order = varying.iter().filter_map(|&at| visit_order(sheet, at)).min_by_key(|(rank, _)| *rank);

        let events = |&at: &usize| {
            let (heading, name) = (&sheet.header[at], Name::new(&sheet.header[at]));
            let is_outcome = !name.is_time && (name.family().is_some() || name.looseness().is_some());
            let meaning = |cell: &String| if is_missing(cell) { Some(false) } else { is_event(heading, cell, false) };
            is_outcome.then(|| sheet.column(at).map(meaning).collect::<Option<Vec<bool>>>()).flatten()
        };
        let mut outcomes: Vec<Vec<bool>> = varying.iter().filter_map(events).collect();
        Self {
            is_primary: primary.map(|(_, rows)| rows).unwrap_or_default(),
            primary_prefix,
            order: order.map(|(_, order)| order).unwrap_or_default(),
            has_event: if outcomes.len() == 1 { outcomes.remove(0) } else { Vec::new() },
        }
    }

    /// Those of a patient's `rows` that count for a column. `has_value` tells the rows in which it is filled.
    pub fn prevailing(
        &self,
        sheet: &Sheet,
        column: usize,
        rows: &[usize],
        has_value: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let (name, when) = (&sheet.header[column], |row: usize| self.order.get(row).copied().unwrap_or(f64::NAN));
        // Visits after the event do not move it.
        let with_event = rows.iter().filter(|&&row| self.has_event.get(row) == Some(&true));
        let first_event = with_event.map(|&row| when(row)).fold(f64::INFINITY, f64::min);
        let is_later = |row: usize| when(row) > first_event;
        let filled = || rows.iter().copied().filter(|&row| has_value(row) && !is_later(row));
        if Name::new(name).is_last_contact() {
            return latest(filled().collect(), |row| number(&sheet.rows[row][column]).unwrap_or(f64::NAN));
        }
        let is_primary = |row: &usize| self.is_primary.get(*row) == Some(&true);
        let primary: Vec<usize> = filled().filter(is_primary).collect();
        // A later cancer's stage must not stand in for one that the primary diagnosis lacks.
        let is_of_diagnosis = self.primary_prefix.as_ref().is_some_and(|prefix| name.starts_with(prefix));
        let is_settled = !primary.is_empty() || is_of_diagnosis && rows.iter().any(is_primary);
        latest(if is_settled { primary } else { filled().collect() }, when)
    }
}

/// All of the rows, if none has a time.
fn latest(mut rows: Vec<usize>, when: impl Fn(usize) -> f64) -> Vec<usize> {
    let last = rows.iter().map(|&row| when(row)).fold(f64::NAN, f64::max);
    rows.retain(|&row| last.is_nan() || when(row) == last);
    rows
}

/// Under "is primary" the rows that say yes, and in any column of a few kinds those that say "primary".
fn primary_rows(sheet: &Sheet, at: usize) -> Option<Vec<bool>> {
    let is_flag = slug(&sheet.header[at]).split('_').any(|word| ["primary", "index"].contains(&word));
    let is_primary = |cell: &String| {
        if is_flag { is_named(cell, &["true", "yes", "y", "1"]) } else { fold(cell).starts_with("primary") }
    };
    let has_few_kinds = || sheet.column(at).collect::<BTreeSet<_>>().len() <= 10;
    (sheet.column(at).any(is_primary) && has_few_kinds()).then(|| sheet.column(at).map(is_primary).collect())
}

/// A column that puts visits in order, with how good a one it is; 0 is best.
fn visit_order(sheet: &Sheet, at: usize) -> Option<(u8, Vec<f64>)> {
    let (name, words) = (Name::new(&sheet.header[at]), slug(&sheet.header[at]));
    let is_of_visit =
        ["visit", "follow", "contact", "seen", "timepoint", "assessment"].iter().any(|word| words.contains(word));
    let rank = match () {
        _ if name.is_last_contact() => 0,
        _ if is_of_visit || words == "date" => 1,
        _ if name.is_time && name.looseness().is_some() && name.stem != "death" => 2,
        _ if name.is_time && name.family().is_some() => 3,
        _ => return None,
    };
    let read = |value: &dyn Fn(&str) -> Option<f64>| -> Option<Vec<f64>> {
        sheet.column(at).map(|cell| if is_missing(cell) { Some(f64::NAN) } else { value(cell) }).collect()
    };
    let dates = |order| read(&|cell| day_number(cell, order).map(f64::from));
    let order = match (
        read(&|cell| number(cell.trim_start_matches(|letter: char| letter.is_alphabetic() || letter == ' '))),
        dates(DateOrder::DayFirst),
        dates(DateOrder::MonthFirst),
    ) {
        (Some(numbers), ..) => numbers,
        (_, Some(a), Some(b)) if !a.iter().zip(&b).all(|(a, b)| a.to_bits() == b.to_bits()) => return None,
        (_, a, b) => a.or(b)?,
    };
    Some((rank, order))
}
