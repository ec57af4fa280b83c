//! Time-to-event outcomes, read from the clinical table.

use std::collections::BTreeMap;

use super::{Attribute, fold};
use crate::{Result, error};

/// A pair of clinical columns that was recognised as an outcome.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Endpoint {
    pub time: String,
    pub event: String,
    /// "days", "months" or "years"; empty when the column does not say.
    pub unit: String,
}

const EVENT_WORDS: &str = "event|dead|deceased|died|death|expired|dead with tumor|dead with tumour|dead tumor free|\
    dead of disease|died of disease|dod|recurred|progressed|recurred/progressed|recurrence|progression|relapse|relapsed";
const CENSORED_WORDS: &str = "censored|censor|no event|alive|living|alive or dead tumor free|alive with disease|awd|ned|\
    diseasefree|disease free|disease-free|progressionfree|progression free|progression-free|no recurrence|\
    not recurred|no progression|no relapse|not relapsed|relapse free|relapse-free|recurrence free|recurrence-free|\
    no evidence of disease|lost to follow-up|lost to follow up";

impl Attribute {
    /// Whether each sample had the event. Fails if any code is in doubt.
    pub fn events(&self) -> Result<Vec<Option<bool>>> {
        let (name, levels) = (&self.name, self.levels());
        let is_from_one = counts_from_one(levels.iter().map(|level| level.0.parse().unwrap_or(f64::NAN)));
        let meanings: BTreeMap<&str, _> =
            levels.iter().map(|level| (level.0, is_event(name, level.0, is_from_one))).collect();
        let unknown: Vec<&str> = meanings.iter().filter(|own| own.1.is_none()).map(|own| *own.0).take(5).collect();
        if let Some(first) = unknown.first() {
            let problem = error!(
                "The column \"{name}\" holds \"{}\", which could be an event or censoring. It gives no survival until \
                 you say which, where the study is reviewed.",
                unknown.join("\" and \"")
            );
            return Err(problem.remedy("event-codes", &format!("{name}:{first}=event|censored|missing")));
        }
        Ok(self.values.iter().map(|code| meanings[code.as_deref()?]).collect())
    }
}

/// The number of censored samples if none of them has a time, as under "days to relapse", and otherwise 0.
pub fn untimed_censored(times: &[f64], events: &[Option<bool>]) -> usize {
    let censored = || times.iter().zip(events).filter(|own| *own.1 == Some(false));
    if censored().any(|own| *own.0 > 0.0) { 0 } else { censored().count() }
}

/// Whether the codes are R's, with 1 for censored and 2 for an event.
pub fn counts_from_one(mut codes: impl Iterator<Item = f64> + Clone) -> bool {
    codes.clone().all(|code| code == 1.0 || code == 2.0) && codes.any(|code| code == 2.0)
}

/// What a whole value of an event column means, if that is beyond doubt.
pub fn is_event(column: &str, code: &str, is_from_one: bool) -> Option<bool> {
    let (column, code) = (fold(&column.replace('_', " ")), fold(&code.replace('_', " ")));
    let is_among = |words: &str| words.split('|').any(|word| word == code);
    match code.as_str() {
        _ if is_among(EVENT_WORDS) => Some(true),
        _ if is_among(CENSORED_WORDS) => Some(false),
        // cBioPortal puts the meaning before a colon.
        _ if code.starts_with("1:") || code.starts_with("0:") => Some(code.starts_with('1')),
        "0" | "1" if column.contains('=') => {
            let other = if code == "0" { "1" } else { "0" };
            by_legend(&column, &code).unwrap_or_else(|| Some(!by_legend(&column, other)??))
        }
        _ if column.contains('=') => by_legend(&column, &code)?,
        _ if is_used_both_ways(&column) => None,
        "1" | "2" if is_from_one => Some(code == "2"),
        "1" | "true" | "t" | "yes" | "y" => Some(true),
        "0" | "false" | "f" | "no" | "n" => Some(false),
        _ => None,
    }
}

/// Under a name such as "censored", "alive" or "disease free", yes and 1 need not mean the event.
fn is_used_both_ways(column: &str) -> bool {
    let name = column.split('(').next().unwrap_or_default().trim_end_matches(|letter: char| !letter.is_alphabetic());
    ["cens", "cnsr", "alive", "living", "survived", "survivor"].iter().any(|word| column.contains(word))
        || name.ends_with("free")
        || name.ends_with("survival")
}

/// What a name such as `status (1=dead, 0=alive)` says of a code, if it lists that code.
fn by_legend(column: &str, code: &str) -> Option<Option<bool>> {
    let parts: Vec<&str> = column.split('=').map(str::trim).collect();
    let ends_with_code = |part: &str| part.rsplit(|letter: char| !letter.is_alphanumeric()).next() == Some(code);
    let after = parts.windows(2).find(|pair| ends_with_code(pair[0]))?[1];
    let word = after.split(|letter: char| ",;/)]".contains(letter) || letter.is_ascii_digit()).next()?;
    Some(is_event(parts[0], word, false))
}

impl Endpoint {
    /// The unit that a column's name gives.
    pub fn unit_in(column: &str) -> &'static str {
        let column = fold(column);
        let has = |words: &[&str]| column.split(|letter: char| !letter.is_alphabetic()).any(|own| words.contains(&own));
        let units: [(_, &[_]); 4] = [
            ("days", &["day", "d"]),
            ("weeks", &["week", "wks"]),
            ("months", &["month", "mo", "mos"]),
            ("years", &["year", "yr", "yrs"]),
        ];
        units.into_iter().find(|(unit, short)| column.contains(unit) || has(short)).map_or("", |unit| unit.0)
    }

    pub fn days_in(unit: &str) -> Option<f64> {
        let lengths = [("days", 1.0), ("weeks", 7.0), ("months", 365.25 / 12.0), ("years", 365.25)];
        lengths.into_iter().find(|length| length.0 == unit).map(|length| length.1)
    }
}
