//! Time-to-event outcomes, read from the clinical table.

use std::collections::BTreeMap;

use super::{Attribute, fold};
use crate::{Result, error};

/// A pair of clinical columns that was recognised as an outcome.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Endpoint {
    pub time: String,
    pub event: String,
    /// "days", "weeks", "months" or "years"; empty when the column does not say.
    pub unit: String,
}

const DEATH_WORDS: &str = "dead|deceased|died|death|expired|dead with tumor|dead with tumour|dead tumor free|\
    dead of disease|died of disease|dod";
const RELAPSE_WORDS: &str = "recurred|progressed|recurred/progressed|recurrence|progression|relapse|relapsed";
const CENSORED_WORDS: &str = "censored|censor|no event|alive|living|alive or dead tumor free|alive with disease|awd|ned|\
    diseasefree|disease free|disease-free|progressionfree|progression free|progression-free|no recurrence|\
    not recurred|no progression|no relapse|not relapsed|relapse free|relapse-free|recurrence free|recurrence-free|\
    no evidence of disease|lost to follow-up|lost to follow up";

/// Ends a code that would be misread on its own, until the user has said what it means.
pub const IN_DOUBT: char = '?';

impl Attribute {
    /// Whether each sample had the event. Fails if any code is in doubt.
    pub(crate) fn events(&self) -> Result<Vec<Option<bool>>> {
        let (name, levels) = (&self.name, self.levels());
        // Either of 1 and 2 can be the event.
        let is_from_one = counts_from_one(levels.iter().map(|(code, _)| code.parse().unwrap_or(f64::NAN)));
        let meaning = |code| if is_from_one { by_legend(name, code).flatten() } else { is_event(name, code, false) };
        let meanings: BTreeMap<&str, Option<bool>> = levels.iter().map(|&(code, _)| (code, meaning(code))).collect();
        let unknown = meanings.iter().filter(|(_, meaning)| meaning.is_none());
        let unknown: Vec<&str> = unknown.map(|(code, _)| code.trim_end_matches(IN_DOUBT)).take(5).collect();
        if !unknown.is_empty() {
            let problem = error!(
                "The column \"{name}\" holds \"{}\", which could be an event or censoring. It gives no survival until \
                 you say which, where the study is reviewed.",
                unknown.join("\" and \"")
            );
            let answers: Vec<String> =
                unknown.iter().map(|code| format!("{name}:{code}=event|censored|missing")).collect();
            return Err(problem.remedy("event-codes", &answers.join(",")));
        }
        Ok(self.values.iter().map(|code| meanings[code.as_deref()?]).collect())
    }

    pub(crate) fn mixes_relapse_and_death(&self) -> bool {
        let levels = self.levels();
        levels.iter().any(|(code, _)| means_death(code)) && levels.iter().any(|(code, _)| means_relapse(code))
    }
}

fn is_among(code: &str, words: &str) -> bool {
    let code = fold(&code.replace('_', " "));
    words.split('|').any(|word| word == code)
}

pub fn means_death(code: &str) -> bool {
    is_among(code, DEATH_WORDS)
}

pub fn means_relapse(code: &str) -> bool {
    is_among(code, RELAPSE_WORDS)
}

/// The number of censored samples if none of them has a time, as under "days to relapse", and otherwise 0.
pub fn untimed_censored(times: &[f64], events: &[Option<bool>]) -> usize {
    let censored = || times.iter().zip(events).filter(|(_, event)| **event == Some(false));
    if censored().any(|(time, _)| *time > 0.0) { 0 } else { censored().count() }
}

/// Whether the codes are 1 and 2, as in R, where 2 is the event, and in questionnaires, where 1 is.
pub fn counts_from_one(mut codes: impl Iterator<Item = f64> + Clone) -> bool {
    codes.clone().all(|code| code == 1.0 || code == 2.0) && codes.any(|code| code == 2.0)
}

/// What a whole value of an event column means, if that is beyond doubt. `is_from_one` takes 1 and 2 as R does.
pub fn is_event(column: &str, code: &str, is_from_one: bool) -> Option<bool> {
    let code = fold(code);
    // A heading may explain its codes, as "Status (1=dead)" does. A bracket such as "(5 years)" is no such legend.
    let has_legend = column.contains('=')
        || matches!(&legend(column)[..], [_, _, ..])
        || legend(column).iter().any(|(_, words)| is_event("", words, false).is_some());
    match code.as_str() {
        _ if code == "event" || means_death(&code) || means_relapse(&code) => Some(true),
        _ if is_among(&code, CENSORED_WORDS) => Some(false),
        // cBioPortal puts the meaning before a colon.
        _ if code.starts_with("1:") || code.starts_with("0:") => Some(code.starts_with('1')),
        _ if has_legend => by_legend(column, &code)?,
        _ if is_used_both_ways(&fold(&column.replace('_', " "))) => None,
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

/// Where a legend starts in a column's name, if the name may have one.
pub fn legend_start(column: &str) -> Option<usize> {
    let bracket = column
        .find(['(', '[', '（'])
        .filter(|&at| column[at..].contains(|letter: char| letter == '=' || letter.is_ascii_digit()));
    bracket.or_else(|| column[..column.find('=')?].trim_end().rfind([' ', ',', ':', ';']))
}

/// The codes that a name explains, each with its words: `(1=dead, 0=alive)`, `(1, dead; 0, alive)` or `(dead: 1)`.
fn legend(column: &str) -> Vec<(String, String)> {
    let Some(start) = legend_start(column) else { return Vec::new() };
    let text = fold(&column[start..]);
    let is_code = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if !words.iter().any(|word| is_code(word)) {
        let pairs = text.split([',', ';', '/']).filter_map(|pair| pair.split_once('='));
        let bare = |text: &str| text.trim_matches(|letter: char| !letter.is_alphanumeric()).to_string();
        return pairs.map(|(code, meaning)| (bare(code), bare(meaning))).collect();
    }
    let mut runs: Vec<String> = words.chunk_by(|a, b| !is_code(a) && !is_code(b)).map(|run| run.join(" ")).collect();
    // Words before the first code are its meaning only if the legend also ends with a code.
    let codes_lead = is_code(&runs[0]) || !is_code(&runs[runs.len() - 1]);
    if codes_lead && !is_code(&runs[0]) {
        runs.remove(0);
    }
    let pairs = runs
        .as_chunks()
        .0
        .iter()
        .map(|[a, b]| if codes_lead { (a.clone(), b.clone()) } else { (b.clone(), a.clone()) });
    pairs.filter(|(code, meaning)| is_code(code) && !is_code(meaning)).collect()
}

/// What a name's legend says of a code, if it speaks of it. What it says of 0 settles 1, and the other way round.
pub fn by_legend(column: &str, code: &str) -> Option<Option<bool>> {
    let (name, legend) = (&column[..legend_start(column)?], legend(column));
    let stated = |code: &str| {
        let (_, words) = legend.iter().find(|(listed, _)| listed == code)?;
        // Under "Alive (1=yes)", yes is no event.
        let is_opposite = ["yes", "no"].contains(&words.as_str()) && is_used_both_ways(&fold(name));
        Some(if is_opposite { Some(words == "no") } else { is_event("", words, false) })
    };
    let other = match code {
        "0" => "1",
        "1" => "0",
        _ => return stated(code),
    };
    stated(code).or_else(|| Some(stated(other)?.map(|is_event| !is_event)))
}

impl Endpoint {
    /// The unit that a column's name gives.
    pub fn unit_in(column: &str) -> &'static str {
        let column = fold(column);
        let has =
            |words: &[&str]| column.split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word));
        // One letter is a unit only at the end, as in `OS (M)`.
        let last =
            column.rsplit(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
        let units: [(_, _, &[_], _); 4] = [
            ("days", "d", &["day", "d", "dias", "días", "jours", "tage", "giorni", "dagen"], ["天", "日"]),
            ("weeks", "w", &["week", "wk", "wks", "semanas", "semaines", "wochen"], ["周", "週"]),
            (
                "months",
                "m",
                &["month", "mo", "mos", "mths", "meses", "mois", "monate", "mesi", "maanden"],
                ["月", "개월"],
            ),
            ("years", "y", &["year", "yr", "yrs", "anos", "años", "ans", "jahre", "anni", "jaren"], ["年", "년"]),
        ];
        let is_named = |(unit, letter, words, signs): &(&str, &str, &[&str], [&str; 2])| {
            column.contains(unit) || has(words) || last == *letter || signs.iter().any(|sign| last.ends_with(sign))
        };
        units.into_iter().find(is_named).map_or("", |(unit, ..)| unit)
    }

    pub fn days_in(unit: &str) -> Option<f64> {
        let lengths = [("days", 1.0), ("weeks", 7.0), ("months", 365.25 / 12.0), ("years", 365.25)];
        lengths.into_iter().find(|&(name, _)| name == unit).map(|(_, length)| length)
    }
}
