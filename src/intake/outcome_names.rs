//! Which clinical columns make up an outcome, going by their names and the shape of their values.

use super::{grid::GridRole, join::Joined};
use crate::{
    formats::cells::{is_id_name, slug},
    numeric::vector::Moments,
    study::{Attribute, Endpoint, fold, is_event, legend_start, untimed_censored},
};

pub const MAX_CODES: usize = 8;
const TIME_WORDS: &str = "time days day weeks week wks months month mo mos mths years year yrs futime aval duration \
    tempo tiempo temps zeit dias días jours tage giorni dagen meses mois monate mesi maanden anos años jahre anni jaren";
const EVENT_WORDS: &str = "status event events ind indicator censor censored censoring cens cnsr fustat outcome \
    situacao situação estado evento statut stato ereignis";
const FILLERS: &str = "to until in y n yn demographic diagnoses ch1 patient of de em en";
/// Words of languages that put no spaces between them.
const SIGNS: [(&str, &str); 14] = [
    ("总生存期", " os time "),
    ("总生存", " os "),
    ("全生存", " os "),
    ("生存期间", " survival time "),
    ("生存期間", " survival time "),
    ("生存期", " survival time "),
    ("生存", " survival "),
    ("随访", " followup "),
    ("时间", " time "),
    ("時間", " time "),
    ("状态", " status "),
    ("狀態", " status "),
    ("状態", " status "),
    ("结局", " status "),
];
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
const LOOSE_SURVIVAL: [&str; 19] = [
    "survival",
    "surv",
    "vital",
    "death",
    "dead",
    "deceased",
    "died",
    "alive",
    "follow_up",
    "followup",
    "fu",
    "",
    "last_follow_up",
    "last_followup",
    "last_contact",
    "sobrevida",
    "supervivencia",
    "survie",
    "überleben",
];
const LAST_CONTACT: [&str; 8] = [
    "last_followup",
    "last_follow_up",
    "last_contact",
    "last_known_alive",
    "follow_up",
    "followup",
    "fu",
    "last_visit",
];

/// A column's name, taken apart: `OS (months)` has the stem `os` and names a time.
pub struct Name {
    pub stem: String,
    pub is_time: bool,
    pub is_event: bool,
}

impl Name {
    pub fn new(heading: &str) -> Self {
        // "Relapse (1=yes)" and "Relapse (0/1)" explain their codes.
        let end = heading.find('(').filter(|&at| heading[at..].contains('/')).or(legend_start(heading));
        let mut name = heading[..end.unwrap_or(heading.len())].to_string();
        if !name.is_ascii() {
            name = SIGNS.iter().fold(name, |name, (sign, word)| name.replace(sign, word));
        }
        let slug = slug(&name).replace("survtime", "surv_time").replace("ostime", "os_time");
        let mut words: Vec<&str> = slug.trim_start_matches("follow_ups_").split('_').collect();
        // Bioconductor's studies have "t.os" and "e.os".
        if let [letter @ ("t" | "e"), outcome] = words[..]
            && FAMILIES.iter().any(|(family, _)| *family == outcome)
        {
            words[0] = if letter == "t" { "time" } else { "event" };
        }
        // As in "OS (M)".
        let is_unit = |word: &&str| word.chars().count() == 1 && !Endpoint::unit_in(word).is_empty();
        let has_unit = words.len() > 1 && !slug.ends_with("n_y") && words.pop_if(|word| is_unit(&&**word)).is_some();
        let is_among = |word: &str, words: &str| words.split_whitespace().any(|known| known == word);
        let has = |known: &str| words.iter().any(|word| is_among(word, known));
        let is_stem = |word: &&str| ![TIME_WORDS, EVENT_WORDS, FILLERS].iter().any(|words| is_among(word, words));
        let stem = words.iter().copied().filter(is_stem).collect::<Vec<_>>().join("_");
        Self { stem, is_time: has_unit || has(TIME_WORDS), is_event: has(EVENT_WORDS) }
    }

    /// Of each column. One that the user marked as merely clinical gets a name that suggests nothing.
    pub fn of_all(table: &Joined) -> Vec<Self> {
        let name = |column: &Attribute| match table.stated.get(&fold(&column.name)) {
            Some(GridRole::Clinical) => Self { stem: "clinical".into(), is_time: false, is_event: false },
            _ if table.worded_times.contains(&fold(&column.name)) => Self { is_time: true, ..Self::new(&column.name) },
            _ => Self::new(&column.name),
        };
        table.attributes.iter().map(name).collect()
    }

    pub fn is_last_contact(&self) -> bool {
        self.is_time && LAST_CONTACT.contains(&self.stem.as_str())
    }

    pub fn could_be_outcome_time(&self) -> bool {
        let is_named_survival = self.looseness().is_some() && (self.is_time || self.stem.starts_with("surv"));
        !self.is_event && (self.family().is_some() || is_named_survival)
    }

    pub fn family(&self) -> Option<&'static str> {
        FAMILIES.iter().find(|(_, stems)| stems.split(' ').any(|name| name == self.stem)).map(|&(family, _)| family)
    }

    /// How surely it is about overall survival; 0 is surest.
    pub fn looseness(&self) -> Option<usize> {
        if self.family() == Some("os") {
            Some(0)
        } else {
            LOOSE_SURVIVAL.iter().position(|stem| *stem == self.stem).map(|at| at + 1)
        }
    }
}

/// An outcome of one table, by the places of its columns there.
pub struct Pair {
    pub family: String,
    pub time: usize,
    pub event: usize,
}

/// Whether a column's values are words such as "Dead" and "Alive", which make it a status whatever it is called.
pub fn has_status_words(column: &Attribute) -> bool {
    let is_word = |level: &str| {
        level.len() > 3 && !["true", "false"].contains(&fold(level).as_str()) && is_event("", level, false).is_some()
    };
    !column.has_more_levels(MAX_CODES) && {
        let levels = column.levels();
        2 * levels.iter().filter(|(level, _)| is_word(level)).count() > levels.len().max(2)
    }
}

/// Whether a column's values are shaped like times to an event: many, widely spread and hardly ever negative.
pub fn is_like_times(column: &Attribute) -> bool {
    let Some(numbers) = column.numbers().filter(|_| !is_id_name(&column.name)) else { return false };
    let (moments, negative) = (Moments::of(&numbers), numbers.iter().filter(|&&time| time < 0.0).count());
    column.has_more_levels((moments.count / 10).clamp(4, 20))
        && 10 * negative < moments.count
        && moments.sd > 0.25 * moments.mean
}

/// The outcomes that the names of a table's columns give.
pub fn pairs(columns: &[Attribute], names: &[Name]) -> Vec<Pair> {
    let has_code = |at: usize| columns[at].levels().iter().any(|&(level, _)| is_event("", level, true).is_some());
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
    let could_pair =
        |&event: &usize| names[event].is_event || names[event].family().is_some() || names[event].looseness().is_some();
    for event in codes().filter(could_pair).take(500) {
        for &time in times.iter().filter(|&&time| time != event) {
            let (timed, coded) = (&names[time], &names[event]);
            let looseness =
                timed.looseness().zip(coded.looseness()).filter(|_| coded.is_event || !coded.stem.is_empty());
            let says_event = || ["event", "cnsr"].iter().any(|word| slug(&columns[event].name).contains(word));
            let (family, rank) = match (looseness, timed.family()) {
                (Some((a, b)), _) if a + b == 0 || has_code(event) => ("os", a + b),
                (_, Some(family)) if coded.family() == Some(family) => (family, 0),
                _ if timed.stem == coded.stem && says_event() && has_code(event) => (timed.stem.as_str(), 0),
                _ => continue,
            };
            let order = FAMILIES.iter().position(|(name, ..)| *name == family).unwrap_or(FAMILIES.len());
            let tie_break = (!timed.is_time, !coded.is_event, slug(&columns[time].name), slug(&columns[event].name));
            let is_partial = lacks_censored(&columns[time], &columns[event]);
            if !is_partial || order < FAMILIES.len() {
                candidates.push(((order, family.to_string(), is_partial, rank, tie_break), time, event));
            }
        }
    }
    candidates.sort();
    candidates.dedup_by(|((_, a, ..), ..), ((_, b, ..), ..)| a == b);
    if !candidates.is_empty() {
        return candidates.into_iter().map(|((_, family, ..), time, event)| Pair { family, time, event }).collect();
    }

    only_pair(columns, names, &times).into_iter().collect()
}

/// A table's only time goes with its only status, unless their names are of different outcomes.
fn only_pair(columns: &[Attribute], names: &[Name], times: &[usize]) -> Option<Pair> {
    let is_general = |name: &Name| name.stem.is_empty() || name.is_last_contact();
    let is_outcome =
        |&at: &usize| names[at].family().is_some() || is_general(&names[at]) || names[at].looseness().is_some();
    let is_coded = |at: usize| columns[at].levels().iter().any(|(level, _)| is_event("", level, true).is_some());
    let is_vital =
        |at: usize| columns[at].levels().iter().any(|(level, _)| LOOSE_SURVIVAL.contains(&slug(level).as_str()));
    let [time] = times.iter().copied().filter(is_outcome).collect::<Vec<_>>()[..] else { return None };
    let is_survival = names[time].looseness().is_some();
    let is_status = |&at: &usize| {
        let is_named = is_outcome(&at) && (names[at].is_event || !names[at].stem.is_empty());
        let fits = || is_survival || !is_vital(at) && (names[at].family().is_some() || is_general(&names[at]));
        let has_marks = columns[at].has_more_levels(1) || columns[at].values.contains(&None);
        let is_unknown_code = || is_survival && has_marks && is_like_times(&columns[time]);
        !names[at].is_time
            && !columns[at].has_more_levels(MAX_CODES)
            && (is_named && (is_coded(at) || is_unknown_code())
                || is_survival && names[at].stem != "clinical" && has_status_words(&columns[at]))
            && fits()
    };
    let [event] = (0..columns.len()).filter(is_status).collect::<Vec<_>>()[..] else { return None };
    let family = match (names[time].family(), names[event].family()) {
        (Some(_), Some(_)) => return None,
        (None, Some(_)) if !is_general(&names[time]) => return None,
        (of_time, of_event) => of_time.or(of_event).unwrap_or("os"),
    };
    (time != event).then(|| Pair { family: family.into(), time, event })
}

pub fn lacks_censored(time: &Attribute, event: &Attribute) -> bool {
    untimed_censored(&time.numbers().unwrap_or_default(), &event.events().unwrap_or_default()) > 0
}
