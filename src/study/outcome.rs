//! Time-to-event outcomes, read from the clinical table.

use super::{Attribute, Study, fold};
use crate::{Result, error, fail, stats::survival::Survival};

/// A pair of clinical columns that was recognised as an outcome.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Endpoint {
    pub time: String,
    pub event: String,
    /// "days", "months" or "years"; empty when the column does not say.
    pub unit: String,
}

/// One tumour sample for each patient whose outcome is known, with that outcome.
pub struct Outcomes {
    pub samples: Vec<usize>,
    pub survival: Survival,
    pub unit: String,
}

const EVENT_WORDS: &str = "event|dead|deceased|died|death|expired|dead with tumor|dead with tumour|dead tumor free|\
    dead of disease|died of disease|dod|recurred|progressed|recurred/progressed|recurrence|progression|relapse|relapsed";
const CENSORED_WORDS: &str = "censored|censor|no event|alive|living|alive or dead tumor free|alive with disease|awd|ned|\
    diseasefree|disease free|disease-free|progressionfree|progression free|progression-free|no recurrence|\
    not recurred|no progression|no relapse|lost to follow-up|lost to follow up";

impl Study {
    /// A patient with several tumour samples counts once, by the primary tumour if a column `sample_type` names it.
    pub fn outcomes(&self, time: &str, event: &str) -> Result<Outcomes> {
        let (time, event) = (self.clinical.attribute(time)?, self.clinical.attribute(event)?);
        let times = (time.numbers())
            .ok_or_else(|| error!("The column \"{}\" is not all numbers. Choose a column of times.", time.name))?;
        let (mut tumours, is_from_one) = (self.tumours(), counts_from_one(event.values.iter().flatten()));
        if let Ok(Attribute { values: kinds, .. }) = self.clinical.attribute("sample_type") {
            tumours
                .sort_by_key(|&sample| !kinds[sample].as_ref().is_some_and(|kind| fold(kind).starts_with("primary")));
        }
        let (mut counted, mut known) = (std::collections::BTreeSet::new(), Vec::new());
        for sample in tumours {
            let (Some(code), false) = (&event.values[sample], times[sample].is_nan()) else { continue };
            let Some(happened) = is_event(&event.name, code, is_from_one) else {
                let name = &event.name;
                fail!(
                    "The column \"{name}\" holds \"{code}\", which could be an event or censoring. Choose another \
                     column, or say which with --event-codes \"{name}:{code}=event\" or \"{name}:{code}=censored\"."
                );
            };
            if times[sample] < 0.0 {
                fail!("The column \"{}\" holds a negative time. Correct it, or leave it empty.", time.name);
            }
            known.extend(counted.insert(self.patients[sample]).then_some((sample, happened)));
        }
        known.sort_unstable();
        let (samples, events): (Vec<usize>, _) = known.into_iter().unzip();
        let survival = Survival { times: samples.iter().map(|&sample| times[sample]).collect(), events };
        let endpoint = self.endpoints.iter().find(|endpoint| endpoint.time == time.name);
        let unit = endpoint.map_or(Endpoint::unit_in(&time.name), |endpoint| &endpoint.unit).into();
        Ok(Outcomes { samples, survival, unit })
    }
}

/// Whether the codes are R's, with 1 for censored and 2 for an event.
pub fn counts_from_one<'a>(codes: impl Iterator<Item = &'a String>) -> bool {
    let numbers: Vec<f64> = codes.filter_map(|code| code.parse().ok()).collect();
    numbers.contains(&2.0) && numbers.iter().all(|number| [1.0, 2.0].contains(number))
}

/// What a whole value of an event column means, if that is beyond doubt.
pub fn is_event(column: &str, code: &str, is_from_one: bool) -> Option<bool> {
    let code = fold(&code.replace('_', " "));
    let is_among = |words: &str| words.split('|').any(|word| word == code);
    // Under such a name, yes and 1 are used both ways.
    let is_plain = !["cens", "cnsr", "alive", "living"].iter().any(|word| fold(column).contains(word));
    match code.as_str() {
        _ if is_among(EVENT_WORDS) => Some(true),
        _ if is_among(CENSORED_WORDS) => Some(false),
        // cBioPortal puts the meaning before a colon.
        _ if code.starts_with("1:") || code.starts_with("0:") => Some(code.starts_with('1')),
        _ if !is_plain => None,
        "1" | "2" if is_from_one => Some(code == "2"),
        "1" | "true" | "t" | "yes" | "y" => Some(true),
        "0" | "false" | "f" | "no" | "n" => Some(false),
        _ => None,
    }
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
