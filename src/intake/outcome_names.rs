//! Which clinical columns make up an outcome, going by their names.

use crate::{
    formats::cells::slug,
    study::{Attribute, is_event, untimed_censored},
};

pub const MAX_CODES: usize = 8;
const TIME_WORDS: &str = "time days day weeks week months month mo mos years year yrs futime";
const EVENT_WORDS: &str = "status event events ind indicator censor censored censoring cens cnsr fustat";
const FILLERS: &str = "to until in y n yn demographic diagnoses ch1";
/// Each kind of outcome with the ways to name it. Overall survival comes first.
pub const FAMILIES: [(&str, &str); 9] = [
    ("os", "os overall_survival"),
    ("dss", "dss css disease_specific_survival"),
    ("pfs", "pfs progression progressed progression_free progression_free_survival"),
    ("pfi", "pfi"),
    ("dfs", "dfs disease_free disease_free_survival"),
    ("dfi", "dfi"),
    (
        "rfs",
        "rfs relapse relapsed recurrence recurred relapse_free recurrence_free relapse_free_survival recurrence_free_survival",
    ),
    ("efs", "efs free_survival"),
    ("dmfs", "dmfs mfs metastasis"),
];
/// Names that mean overall survival if nothing says so outright.
const LOOSE_SURVIVAL: [&str; 12] =
    ["survival", "surv", "vital", "death", "dead", "deceased", "died", "alive", "follow_up", "followup", "fu", ""];
pub const LAST_CONTACT: [&str; 7] =
    ["last_followup", "last_follow_up", "last_contact", "last_known_alive", "follow_up", "followup", "fu"];

/// A column's name, taken apart: `OS (months)` has the stem `os` and names a time.
pub struct Name {
    pub stem: String,
    pub is_time: bool,
    pub is_event: bool,
}

impl Name {
    pub fn of(column: &Attribute) -> Self {
        // "Relapse (1=yes)" and "Relapse (0/1)" explain their codes.
        let name = column.name.split_once('(').filter(|parts| parts.1.contains(['=', '/']));
        let slug = slug(name.map_or(&column.name, |parts| parts.0))
            .replace("survtime", "surv_time")
            .replace("ostime", "os_time");
        let is_among = |word: &str, words: &str| words.split_whitespace().any(|own| own == word);
        let has = |words: &str| slug.split('_').any(|word| is_among(word, words));
        let is_stem = |word: &&str| ![TIME_WORDS, EVENT_WORDS, FILLERS].iter().any(|words| is_among(word, words));
        let stem = slug.split('_').filter(is_stem).collect::<Vec<_>>().join("_");
        Self { stem, is_time: has(TIME_WORDS), is_event: has(EVENT_WORDS) }
    }

    fn family(&self) -> Option<&'static str> {
        FAMILIES.iter().find(|family| family.1.split(' ').any(|name| name == self.stem)).map(|family| family.0)
    }

    /// How surely it is about overall survival; 0 is surest.
    pub fn looseness(&self) -> Option<usize> {
        if self.family() == Some("os") {
            Some(0)
        } else {
            LOOSE_SURVIVAL.iter().position(|own| *own == self.stem).map(|at| at + 1)
        }
    }
}

/// The (family, time, event) that the names of a table's columns give.
pub fn pairs(columns: &[Attribute]) -> Vec<(String, usize, usize)> {
    let names: Vec<Name> = columns.iter().map(Name::of).collect();
    let has_code = |at: usize| columns[at].levels().iter().any(|level| is_event("", level.0, true).is_some());
    // In older Xena files `_OS` is the time; in newer ones `OS` is the event.
    let is_bare_time =
        |at: usize| names[at].family().is_some() && !names[at].is_event && columns[at].has_more_levels(2);
    let is_time = |&at: &usize| {
        let is_numeric = || columns[at].numbers().is_some() || columns[at].stray_text().is_some();
        (names[at].is_time || is_bare_time(at)) && names[at].stem != "death" && is_numeric()
    };
    let times: Vec<usize> = (0..columns.len()).filter(is_time).take(100).collect();
    let codes = || (0..columns.len()).filter(|&at| !names[at].is_time && !columns[at].has_more_levels(MAX_CODES));
    let mut candidates = Vec::new();
    for event in codes() {
        for &time in times.iter().filter(|&&time| time != event) {
            let (own, other) = (&names[time], &names[event]);
            let looseness = own.looseness().zip(other.looseness()).filter(|_| other.is_event || !other.stem.is_empty());
            let (family, rank) = match (looseness, own.family()) {
                (Some((a, b)), _) if a + b == 0 || has_code(event) => ("os", a + b),
                (_, Some(family)) if other.family() == Some(family) => (family, 0),
                _ if own.stem == other.stem && slug(&columns[event].name).contains("event") && has_code(event) => {
                    (own.stem.as_str(), 0)
                }
                _ => continue,
            };
            let order = FAMILIES.iter().position(|own| own.0 == family).unwrap_or(FAMILIES.len());
            let tie_break = (!own.is_time, !other.is_event, slug(&columns[time].name), slug(&columns[event].name));
            let is_partial = lacks_censored(&columns[time], &columns[event]);
            if !is_partial || order < FAMILIES.len() {
                candidates.push(((order, family.to_string(), is_partial, rank, tie_break), time, event));
            }
        }
    }
    candidates.sort();
    candidates.dedup_by(|a, b| a.0.1 == b.0.1);
    if !candidates.is_empty() {
        return candidates.into_iter().map(|(key, time, event)| (key.1, time, event)).collect();
    }

    // A table's only time goes with its only status if just one of them says of what: "Time to relapse" and "Status".
    let is_general = |name: &Name| name.stem.is_empty() || name.is_time && LAST_CONTACT.contains(&name.stem.as_str());
    let is_outcome = |at: &usize| names[*at].family().is_some() || is_general(&names[*at]);
    let is_vital =
        |at: usize| columns[at].levels().iter().any(|level| LOOSE_SURVIVAL.contains(&slug(level.0).as_str()));
    let is_status = |&at: &usize| (names[at].is_event || !names[at].stem.is_empty()) && has_code(at) && !is_vital(at);
    let times: Vec<usize> = times.into_iter().filter(is_outcome).collect();
    let events: Vec<usize> = codes().filter(is_outcome).filter(is_status).collect();
    let (&[time], &[event]) = (&times[..], &events[..]) else { return Vec::new() };
    let family = names[time].family().xor(names[event].family()).filter(|_| time != event);
    Vec::from_iter(family.map(|family| (family.into(), time, event)))
}

pub fn lacks_censored(time: &Attribute, event: &Attribute) -> bool {
    untimed_censored(&time.numbers().unwrap_or_default(), &event.events().unwrap_or_default()) > 0
}
