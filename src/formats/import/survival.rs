//! Finding outcomes among the clinical columns, and what their codes mean.

use std::collections::BTreeMap;

use super::{
    Work,
    flags::{EVENT_CODES, TIME_UNIT},
    join::Joined,
};
use crate::{
    Result,
    formats::cells::slug,
    study::{Attribute, Endpoint, fold, is_event},
};

const MAX_CODES: usize = 8;
const TIME_WORDS: &str = "time days day weeks week months month mo mos years year yrs futime";
const EVENT_WORDS: &str = "status event events ind indicator censor censored censoring cens cnsr fustat";
const FILLERS: &str = "to in demographic diagnoses ch1";
/// Each kind of outcome with the ways to name it. Overall survival comes first.
const FAMILIES: [(&str, &str); 9] = [
    ("os", "os overall_survival"),
    ("dss", "dss css disease_specific_survival"),
    ("pfs", "pfs progression_free progression_free_survival"),
    ("pfi", "pfi"),
    ("dfs", "dfs disease_free disease_free_survival"),
    ("dfi", "dfi"),
    ("rfs", "rfs relapse recurrence relapse_free_survival recurrence_free_survival"),
    ("efs", "efs free_survival"),
    ("dmfs", "dmfs mfs metastasis"),
];
/// Names that mean overall survival if nothing says so outright.
const LOOSE_SURVIVAL: [&str; 12] =
    ["survival", "surv", "vital", "death", "dead", "deceased", "died", "alive", "follow_up", "followup", "fu", ""];
const LAST_CONTACT: [&str; 6] =
    ["last_followup", "last_follow_up", "last_contact", "last_known_alive", "follow_up", "followup"];

/// A column's name, taken apart: `OS (months)` has the stem `os` and names a time.
struct Name {
    stem: String,
    is_time: bool,
    is_event: bool,
}

impl Name {
    fn of(column: &Attribute) -> Self {
        let slug = slug(&column.name).replace("survtime", "surv_time").replace("ostime", "os_time");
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
    fn looseness(&self) -> Option<usize> {
        if self.family() == Some("os") {
            Some(0)
        } else {
            LOOSE_SURVIVAL.iter().position(|own| *own == self.stem).map(|at| at + 1)
        }
    }
}

/// An outcome of one table, by the places of its columns there.
struct Found {
    family: String,
    table: usize,
    time: usize,
    event: usize,
    unit: &'static str,
}

/// Recodes event columns where needed, adds columns that join split or differing ones, and returns the outcomes.
pub fn endpoints(tables: &mut [Joined], work: &mut Work) -> Result<Vec<Endpoint>> {
    let mut found = Vec::new();
    for (index, table) in tables.iter_mut().enumerate() {
        let mut pairs = pairs(&table.attributes);
        if !pairs.iter().any(|pair| pair.0 == "os" && Name::of(&table.attributes[pair.1]).looseness() == Some(0))
            && let Some((time, event)) = join_split_times(table, work)?
        {
            pairs.retain(|pair| pair.0 != "os");
            pairs.insert(0, ("os".into(), time, event));
        }
        for (at, (family, time, event)) in pairs.iter().cloned().enumerate() {
            if decode(table, event, at == 0, work)? {
                found.push(Found { family, table: index, time, event, unit: unit(table, time, work)? });
            }
        }
        // A flag can give codes for any other column too.
        let is_named = |own: &Attribute| {
            work.decisions
                .given(EVENT_CODES.flag)
                .is_some_and(|given| fold(given).contains(&format!("{}:", fold(&own.name))))
        };
        let others: Vec<usize> = (0..table.attributes.len())
            .filter(|&at| is_named(&table.attributes[at]) && pairs.iter().all(|pair| pair.2 != at))
            .collect();
        for event in others {
            decode(table, event, true, work)?;
        }
    }
    let mut families = BTreeMap::<_, Vec<&Found>>::new();
    for own in &found {
        let rank = FAMILIES.iter().position(|family| family.0 == own.family).unwrap_or(FAMILIES.len());
        families.entry((rank, &own.family)).or_default().push(own);
    }
    let mut endpoints = Vec::new();
    for members in families.into_values() {
        let endpoint = |own: &&Found| {
            let [time, event] = [own.time, own.event].map(|at| tables[own.table].attributes[at].name.clone());
            Endpoint { time, event, unit: own.unit.into() }
        };
        let mut own: Vec<Endpoint> = members.iter().map(endpoint).collect();
        own.dedup_by(|a, b| (fold(&a.time), fold(&a.event), &a.unit) == (fold(&b.time), fold(&b.event), &b.unit));
        endpoints.extend(if own.len() > 1 { merge(&members, tables, work)? } else { own.pop() });
    }
    Ok(endpoints)
}

/// The (family, time, event) that the names of a table's columns give.
fn pairs(columns: &[Attribute]) -> Vec<(String, usize, usize)> {
    let names: Vec<Name> = columns.iter().map(Name::of).collect();
    let has_code = |at: usize| columns[at].levels().iter().any(|level| is_event("", level.0, true).is_some());
    // In older Xena files `_OS` is the time; in newer ones `OS` is the event.
    let is_bare_time =
        |at: usize| names[at].family().is_some() && !names[at].is_event && columns[at].levels().len() > 2;
    let is_time = |&at: &usize| {
        (names[at].is_time || is_bare_time(at)) && names[at].stem != "death" && columns[at].numbers().is_some()
    };
    let times: Vec<usize> = (0..columns.len()).filter(is_time).take(100).collect();
    // "Days to relapse" may be filled only for those who relapsed, and would then leave out everyone else.
    let times_censored = |time: usize, event: usize| {
        let censored =
            events(&columns[event]).into_iter().zip(&columns[time].values).filter(|own| own.0 == Some(false));
        let (count, timed) =
            censored.fold((0, 0), |(count, timed), own| (count + 1, timed + usize::from(own.1.is_some())));
        count == 0 || timed > 0
    };
    let mut candidates = Vec::new();
    for event in (0..columns.len()).filter(|&at| !names[at].is_time && columns[at].levels().len() <= MAX_CODES) {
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
            candidates.extend(
                times_censored(time, event).then(|| ((order, family.to_string(), rank, tie_break), time, event)),
            );
        }
    }
    candidates.sort();
    candidates.dedup_by(|a, b| a.0.1 == b.0.1);
    candidates.into_iter().map(|(key, time, event)| (key.1, time, event)).collect()
}

/// Settles each code, and returns whether all are known. Codes that would be misread on their own become words.
fn decode(table: &mut Joined, at: usize, must_know: bool, work: &mut Work) -> Result<bool> {
    let column = &mut table.attributes[at];
    let is_from_one = table.counted_from_one.contains(&fold(&column.name));
    let (mut meanings, mut is_known, mut is_plain) = (BTreeMap::new(), true, true);
    for (code, count) in column.levels().into_iter().take(60) {
        let subject = format!("{}:{code}", column.name);
        let meaning =
            work.decisions.settle(&EVENT_CODES, &subject, is_event(&column.name, code, is_from_one).map(Some))?;
        let label = meaning.map_or("?", |meaning| EVENT_CODES.spelling(meaning).1);
        *work.review.codes.entry((column.name.clone(), code.into(), label)).or_default() += count;
        if meaning.is_none() {
            let question = format!("Is \"{code}\" in the column \"{}\" an event, censored or not known?", column.name);
            if must_know {
                work.decisions.ask(question)
            } else {
                work.review.caution(format!("{question} Until you say (--event-codes), that outcome is not offered."))
            }
        }
        is_known &= meaning.is_some();
        is_plain &= meaning == is_event(&column.name, code, false).map(Some);
        meanings.insert(code.to_string(), meaning.flatten());
    }
    if is_known && !is_plain {
        column.values.iter_mut().for_each(|value| *value = word(value.as_ref().and_then(|code| *meanings.get(code)?)));
    }
    Ok(is_known)
}

fn word(happened: Option<bool>) -> Option<String> {
    happened.map(|happened| if happened { "event" } else { "censored" }.into())
}

fn events(column: &Attribute) -> Vec<Option<bool>> {
    column.values.iter().map(|code| is_event(&column.name, code.as_ref()?, false)).collect()
}

/// The unit in a column's name, in Xena's column beside it, or of Xena's convention for TCGA. Empty if there is none.
fn unit(table: &Joined, time: usize, work: &mut Work) -> Result<&'static str> {
    let (column, name) = (&table.attributes[time], Name::of(&table.attributes[time]));
    let beside = table.attributes.iter().find(|own| slug(&own.name) == format!("{}_unit", name.stem));
    let stated = beside.and_then(|own| own.levels().first().map(|level| Endpoint::unit_in(level.0)));
    let is_xena = table.has_barcodes && (column.name.ends_with(".time") || column.name.starts_with('_'));
    let found = [Some(Endpoint::unit_in(&column.name)), stated, is_xena.then_some("days")]
        .into_iter()
        .flatten()
        .find(|unit| !unit.is_empty());
    Ok(work.decisions.settle(&TIME_UNIT, &column.name, found)?.unwrap_or_default())
}

fn add(table: &mut Joined, name: String, values: impl Iterator<Item = Option<String>>) -> usize {
    let is_taken = table.attributes.iter().any(|own| fold(&own.name) == name);
    table.attributes.push(Attribute { name: if is_taken { name + "_joined" } else { name }, values: values.collect() });
    table.attributes.len() - 1
}

/// Overall survival from a time of death and a time of last contact. The time of death prevails.
fn join_split_times(table: &mut Joined, work: &mut Work) -> Result<Option<(usize, usize)>> {
    let names: Vec<Name> = table.attributes.iter().map(Name::of).collect();
    let times = |stems: &[&str]| -> Vec<(Vec<f64>, &'static str)> {
        let named =
            table.attributes.iter().zip(&names).filter(|(_, name)| name.is_time && stems.contains(&name.stem.as_str()));
        named.filter_map(|(own, _)| Some((own.numbers()?, Endpoint::unit_in(&own.name)))).collect()
    };
    let (deaths, contacts) = (times(&["death"]), times(&LAST_CONTACT));
    let Some((deaths, unit)) = deaths.first() else { return Ok(None) };
    let is_status = |&at: &usize| {
        !names[at].is_time
            && (names[at].is_event || !names[at].stem.is_empty())
            && table.attributes[at].levels().len() <= MAX_CODES
    };
    let status =
        (0..names.len()).filter(is_status).filter_map(|at| Some((names[at].looseness()?, at))).min().map(|own| own.1);
    if status.is_none() && contacts.is_empty() || !status.map_or(Ok(true), |at| decode(table, at, true, work))? {
        return Ok(None);
    }
    let stated = status.map(|at| events(&table.attributes[at]));
    let factor =
        |own: &str| Endpoint::days_in(own).zip(Endpoint::days_in(unit)).map_or(1.0, |(own, wanted)| own / wanted);
    // Some tables have one column, "days to death", for the living too.
    let is_shared = contacts.is_empty();
    let (mut outcomes, mut conflicts, mut undated) = (Vec::new(), 0, 0);
    for (sample, &death) in deaths.iter().enumerate() {
        let contact = contacts.iter().map(|(times, own)| times[sample] * factor(own)).fold(f64::NAN, f64::max);
        let is_dead = stated.as_ref().map_or(Some(!death.is_nan()), |stated| stated[sample]);
        conflicts += usize::from(!is_shared && is_dead == Some(false) && !death.is_nan());
        undated += usize::from(is_dead == Some(true) && death.is_nan());
        outcomes.push(match is_dead {
            _ if is_shared => is_dead.map(|is_dead| (death, is_dead)),
            _ if !death.is_nan() => Some((death, true)),
            Some(false) => Some((contact, false)),
            _ => None,
        });
    }
    if is_shared && !outcomes.iter().flatten().any(|outcome| !outcome.1 && outcome.0 >= 0.0) {
        work.review.caution(
            "The clinical table has times of death but none of last contact, so it gives no survival. Add that column.",
        );
        return Ok(None);
    }
    let negative = outcomes.iter().flatten().filter(|outcome| outcome.0 < 0.0).count();
    let remarks = [
        (conflicts, "are marked alive but have a time of death. They count as dead"),
        (undated, "are marked dead but have no time of death. Their survival counts as unknown"),
        (negative, "have a negative time. Their survival counts as unknown"),
    ];
    remarks
        .iter()
        .filter(|own| own.0 > 0)
        .for_each(|(count, remark)| work.review.caution(format!("{count} samples {remark}.")));
    let known = || outcomes.iter().map(|outcome| outcome.filter(|outcome| outcome.0 >= 0.0));
    let time = add(
        table,
        format!("os_{}", if unit.is_empty() { "time" } else { unit }),
        known().map(|own| Some(own?.0.to_string())),
    );
    Ok(Some((time, add(table, "os_event".into(), known().map(|own| Some(u8::from(own?.1).to_string()))))))
}

/// One outcome in months from tables that name or measure it differently.
fn merge(members: &[&Found], tables: &mut [Joined], work: &mut Work) -> Result<Option<Endpoint>> {
    let mut outcomes = vec![None; tables[members[0].table].attributes[members[0].time].values.len()];
    for own in members {
        let columns = &tables[own.table].attributes;
        let Some(days) = Endpoint::days_in(own.unit) else {
            work.decisions.settle(&TIME_UNIT, &columns[own.time].name, None)?;
            work.decisions.ask(format!(
                "What is the unit of \"{}\"? It is needed to join the tables' survival.",
                columns[own.time].name
            ));
            return Ok(None);
        };
        let factor = days / Endpoint::days_in("months").expect("months are a unit");
        let given = columns[own.time].numbers().unwrap_or_default().into_iter().zip(events(&columns[own.event]));
        for (outcome, (time, event)) in outcomes.iter_mut().zip(given).filter(|(_, given)| !given.0.is_nan()) {
            *outcome = outcome.or(event.map(|event| (time * factor, event)));
        }
    }
    let (family, table) = (&members[0].family, &mut tables[members[0].table]);
    let time =
        add(table, format!("{family}_merged_months"), outcomes.iter().map(|own| own.map(|own| own.0.to_string())));
    let event = add(
        table,
        format!("{family}_merged_event"),
        outcomes.iter().map(|own| own.map(|own| u8::from(own.1).to_string())),
    );
    let [time, event] = [time, event].map(|at| table.attributes[at].name.clone());
    Ok(Some(Endpoint { time, event, unit: "months".into() }))
}
