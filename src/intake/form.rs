//! Decisions about how a file was saved.
//!
//! A recipe must also fit a copy of the data that was saved another way. So it records each of these by the content
//! that it settles, and a file that it does not fit is read as if nothing had been said.

use std::collections::BTreeSet;

use super::{
    decisions::Decisions,
    flags::{DECIMAL, ORIENTATION},
    parts::Part,
};
use crate::{
    Result,
    formats::cells::{DOUBTS, Mark, quoted},
    job::wire,
    study::fold,
};

/// The decimal mark that was given for each of [`DOUBTS`].
pub type Marks = [Option<Mark>; 3];

pub struct Decimals {
    pub given: Marks,
    /// Which of the doubts some table has raised.
    is_met: [bool; 3],
}

pub fn two_readings(cell: &str) -> String {
    format!("is the mark in {} a decimal mark, or does it group thousands? Say which mark is decimal.", quoted(cell))
}

impl Decimals {
    pub fn new(decisions: &Decisions) -> Result<Self> {
        let [point, comma, both] = DOUBTS.map(|doubt| decisions.chosen(&DECIMAL, doubt));
        Ok(Self { given: [point?, comma?, both?], is_met: [false; 3] })
    }

    /// The mark that was given for a doubt. Without one, any `question` is asked.
    pub fn settle(&mut self, doubt: usize, question: Option<String>, decisions: &mut Decisions) -> Option<Mark> {
        let mark = self.given[doubt];
        if mark.is_some() || question.is_some() {
            decisions.offer(DECIMAL.control("", mark));
        }
        if mark.is_none() {
            question.into_iter().for_each(|question| decisions.ask(question));
            return None;
        }
        self.is_met[doubt] = true;
        // Where 1,234 is a thousand, so is 1.234 in a copy with the marks swapped.
        let met = |doubt: usize| self.given[doubt].filter(|_| self.is_met[doubt]);
        let swapped = |doubt| met(doubt).map(|mark| if mark == Mark::Point { Mark::Comma } else { Mark::Point });
        decisions.recorded.remove(DECIMAL.flag.key);
        for (subject, mark) in DOUBTS.into_iter().zip([met(0).or(swapped(1)), met(1).or(swapped(0)), met(2)]) {
            mark.inspect(|&mark| {
                decisions.record(DECIMAL.flag, &format!("{subject}={}", DECIMAL.spelling(mark).value))
            });
        }
        mark
    }
}

/// Whether samples are rows, as given or else as `found`. A recipe names the genes' side by a digest of its ids.
pub fn orientation(
    part: &Part,
    rows: &[&str],
    columns: &[&str],
    found: Option<bool>,
    decisions: &mut Decisions,
) -> Result<Option<bool>> {
    const GENES: &str = "genes:";
    let genes = |is_transposed: bool| {
        let ids: BTreeSet<String> = if is_transposed { columns } else { rows }.iter().map(|id| fold(id)).collect();
        format!("{GENES}{}", &wire::digest(&ids)[..12])
    };
    let recorded = decisions.given(ORIENTATION.flag).filter(|given| given.starts_with(GENES));
    let all = match recorded {
        Some(_) => decisions.keyed(ORIENTATION.flag).collect(),
        None => decisions.choices(ORIENTATION.flag, &ORIENTATION.values())?,
    };
    let given =
        match part.among(ORIENTATION.flag, &all, decisions).or(all.iter().find(|given| given.subject.is_empty())) {
            Some(given) => Some(ORIENTATION.meaning(&given.value)?),
            None => {
                [false, true].into_iter().find(|&side| recorded.is_some_and(|recorded| recorded.contains(&genes(side))))
            }
        };
    given.inspect(|&is_transposed| decisions.record(ORIENTATION.flag, &genes(is_transposed)));
    Ok(given.or(found))
}
