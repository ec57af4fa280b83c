//! The outcomes of a study: their codes and units, and the columns that join split or differing ones.

use std::collections::BTreeMap;

use super::{
    Work,
    codes::{Context, decode},
    dates,
    flags::{EVENT_CODES, EVENT_COLUMN, TIME_UNIT},
    grid::GridRole,
    join::Joined,
    marked_times::{self, Marked},
    outcome_names::{FAMILIES, MAX_CODES, Name, Pair, has_status_words, lacks_censored, pairs},
};
use crate::{
    Result,
    formats::cells::slug,
    study::{Attribute, Endpoint, fold, is_event, means_death},
};

/// An outcome of one table, by the places of its columns there.
struct FoundOutcome {
    family: String,
    table: usize,
    time: usize,
    event: usize,
    unit: &'static str,
}

/// A column of times.
#[derive(Clone)]
struct Times {
    name: String,
    values: Vec<f64>,
    unit: &'static str,
}

/// Recodes event columns where needed, adds columns that join split or differing ones, and returns the outcomes.
///
/// An outcome with an unknown code or a faulty time is returned too. It is refused when it is used, so it stops no
/// other analysis and no other outcome takes its place.
pub fn endpoints(tables: &mut [Joined], work: &mut Work) -> Result<Vec<Endpoint>> {
    // GDC keeps the visits in a table of their own, which says nothing of death.
    let is_of_visits = |table: &&Joined| {
        Name::of_all(table).iter().all(|name| !["death", "vital", "os"].contains(&name.stem.as_str()))
    };
    let visits: Vec<Times> =
        tables.iter().filter(|_| tables.len() > 1).filter(is_of_visits).flat_map(contacts).collect();
    let mut found = Vec::new();
    for (index, table) in tables.iter_mut().enumerate() {
        let marked = marked_times::unmark(table, work)?;
        let mut pairs = pairs_of(table, &visits, work)?;
        for times in &marked {
            pair_with_own_signs(times, table, &mut pairs, work);
        }
        if pairs.is_empty() {
            let count = table.attributes.len();
            dates::add_times(table, work)?;
            if table.attributes.len() > count {
                pairs = pairs_of(table, &visits, work)?;
            }
        }
        for Pair { family, time, event } in &pairs {
            let (time, unit) = complete(table, family, *time, *event, work)?;
            found.push(FoundOutcome { family: family.clone(), table: index, time, event: *event, unit });
        }
        marked.iter().for_each(|times| times.check(table, &pairs, work));
    }
    let mut families = BTreeMap::<_, Vec<&FoundOutcome>>::new();
    for outcome in &found {
        let rank = FAMILIES.iter().position(|&(family, _)| family == outcome.family).unwrap_or(FAMILIES.len());
        families.entry((rank, &outcome.family)).or_default().push(outcome);
    }
    let mut endpoints = Vec::new();
    for members in families.into_values() {
        let endpoint = |outcome: &&FoundOutcome| {
            let [time, event] =
                [outcome.time, outcome.event].map(|at| tables[outcome.table].attributes[at].name.clone());
            Endpoint { time, event, unit: outcome.unit.into() }
        };
        let mut distinct: Vec<Endpoint> = members.iter().map(endpoint).collect();
        let is_refused = |outcome: &&FoundOutcome| {
            let columns = &tables[outcome.table].attributes;
            columns[outcome.event].events().is_err() || columns[outcome.time].numbers().is_none()
        };
        if let Some(at) = members.iter().position(is_refused) {
            distinct = vec![distinct.swap_remove(at)];
        }
        distinct.dedup_by(|a, b| (fold(&a.time), fold(&a.event), &a.unit) == (fold(&b.time), fold(&b.event), &b.unit));
        endpoints.extend(if distinct.len() > 1 { merge(&members, tables, work)? } else { distinct.pop() });
    }
    Ok(endpoints)
}

/// The outcomes of one table, with overall survival joined from its parts where that is needed.
fn pairs_of(table: &mut Joined, visits: &[Times], work: &mut Work) -> Result<Vec<Pair>> {
    let names = Name::of_all(table);
    let mut pairs = pairs(&table.attributes, &names);
    if !pairs.iter().any(|pair| pair.family == "os" && names[pair.time].looseness() == Some(0))
        && let Some((time, event)) = join_split_times(table, &names, visits, work)?
    {
        pairs.retain(|pair| pair.family != "os");
        pairs.insert(0, Pair { family: "os".into(), time, event });
    }
    Ok(pairs)
}

/// Gives times such as `12+` a column of events, unless their outcome has one.
fn pair_with_own_signs(times: &Marked, table: &mut Joined, pairs: &mut Vec<Pair>, work: &mut Work) {
    let name = table.attributes[times.column].name.clone();
    let family = Name::new(&name).family().unwrap_or("os");
    let is_paired = pairs.iter().any(|pair| pair.time == times.column || pair.family == family);
    let Some(events) = times.events(table).filter(|_| !is_paired) else { return };
    let event = add(table, format!("{family}_event"), events.into_iter());
    work.review.caution(format!(
        "In \"{name}\", a time with a plus sign counts as censored, and any other as an event. See \"{}\".",
        table.attributes[event].name
    ));
    pairs.push(Pair { family: family.into(), time: times.column, event });
}

/// Settles the codes of an outcome. Returns the column with everyone's time, and its unit.
pub fn complete(
    table: &mut Joined,
    family: &str,
    time: usize,
    event: usize,
    work: &mut Work,
) -> Result<(usize, &'static str)> {
    let is_timed = table.attributes[time].values.iter().map(Option::is_some).collect();
    decode(table, event, &Context { family, is_timed }, work)?;
    mark(&table.attributes[time].name, GridRole::Time, work);
    mark(&table.attributes[event].name, GridRole::Event, work);
    let time = with_last_contact(table, family, time, event, work);
    Ok((time, unit(table, time, work)?))
}

fn mark(column: &str, role: GridRole, work: &mut Work) {
    work.review.outcome_roles.insert(fold(column), role);
}

/// Settles the codes of any other column that a command names as its event, or that a decision is about.
pub fn decode_named(table: &mut Joined, work: &mut Work) -> Result<()> {
    let given = work.decisions.choices(EVENT_CODES.flag, &EVENT_CODES.values())?;
    let subjects: Vec<String> = given.iter().map(|given| fold(&given.subject)).collect();
    let named = work.decisions.given(EVENT_COLUMN).map(fold);
    if subjects.is_empty() && named.is_none() {
        return Ok(());
    }
    for at in 0..table.attributes.len() {
        let (column, name) = (&table.attributes[at], fold(&table.attributes[at].name));
        let is_word = |subject: &str| subject.parse::<f64>().is_err() && is_event("", subject, false).is_none();
        let is_about = |subject: &String| {
            subject.strip_prefix(&name).is_some_and(|rest| rest.starts_with(':'))
                || table.decoded.is_empty() && is_word(subject) && !column.samples_with(subject).is_empty()
        };
        if named.as_ref() == Some(&name) || subjects.iter().any(is_about) {
            let family = Name::new(&column.name).family().unwrap_or_default();
            decode(table, at, &Context { family, ..Context::default() }, work)?;
        }
    }
    Ok(())
}

fn times_named(table: &Joined, is_wanted: fn(&Name) -> bool) -> Vec<Times> {
    let named = table.attributes.iter().zip(Name::of_all(table)).filter(|(_, name)| is_wanted(name));
    let times = |column: &Attribute| {
        Some(Times { name: column.name.clone(), values: column.numbers()?, unit: Endpoint::unit_in(&column.name) })
    };
    named.filter_map(|(column, _)| times(column)).collect()
}

fn contacts(table: &Joined) -> Vec<Times> {
    times_named(table, Name::is_last_contact)
}

/// A sample's latest time of contact, in this unit.
fn last_contact(contacts: &[Times], sample: usize, unit: &str) -> f64 {
    let factor = |given: &str| {
        Endpoint::days_in(given).zip(Endpoint::days_in(unit)).map_or(1.0, |(given, wanted)| given / wanted)
    };
    contacts.iter().map(|times| times.values[sample] * factor(times.unit)).fold(f64::NAN, f64::max)
}

fn add_times(table: &mut Joined, family: &str, unit: &str, times: impl Iterator<Item = Option<f64>>) -> usize {
    let name = format!("{family}_{}", if unit.is_empty() { "time" } else { unit });
    add(table, name, times.map(|time| time.filter(|time| time.is_finite()).map(|time| time.to_string())))
}

/// "Days to relapse" may be filled only for those who relapsed. Gives a column with the others' last contact too.
fn with_last_contact(table: &mut Joined, family: &str, time: usize, event: usize, work: &mut Work) -> usize {
    let (times, codes) = (&table.attributes[time], &table.attributes[event]);
    if !lacks_censored(times, codes) {
        return time;
    }
    let (contacts, unit) = (contacts(table), Endpoint::unit_in(&times.name));
    if contacts.is_empty() || contacts.iter().any(|contact| contact.unit.is_empty() != unit.is_empty()) {
        return time;
    }
    contacts.iter().for_each(|contact| mark(&contact.name, GridRole::Time, work));
    let (name, given) = (times.name.clone(), times.numbers().unwrap_or_default());
    let joined = |(sample, happened): (usize, Option<bool>)| {
        Some(if happened? { given[sample] } else { last_contact(&contacts, sample, unit) })
    };
    let events = codes.events().unwrap_or_default();
    let added = add_times(table, family, unit, events.into_iter().enumerate().map(joined));
    work.review.caution(format!(
        "{name} has times only for patients with the event. {} adds the others' time of last contact.",
        table.attributes[added].name
    ));
    added
}

/// The unit in a column's name, in Xena's column beside it, or of Xena's convention for TCGA. Empty if there is none.
fn unit(table: &Joined, time: usize, work: &mut Work) -> Result<&'static str> {
    let (column, name) = (&table.attributes[time], Name::new(&table.attributes[time].name));
    let beside = if slug(&column.name) == "aval" { "avalu".into() } else { format!("{}_unit", name.stem) };
    let beside = table.attributes.iter().find(|other| slug(&other.name) == beside);
    let stated = beside.and_then(|column| column.levels().first().map(|&(level, _)| Endpoint::unit_in(level)));
    let is_xena = table.has_barcodes && (column.name.ends_with(".time") || column.name.starts_with('_'));
    let made = work.units.get(&fold(&column.name)).copied();
    let found = [made, Some(Endpoint::unit_in(&column.name)), stated, is_xena.then_some("days")]
        .into_iter()
        .flatten()
        .find(|unit| !unit.is_empty());
    Ok(work.decisions.settle(&TIME_UNIT, &column.name, found)?.unwrap_or_default())
}

fn add(table: &mut Joined, name: String, values: impl Iterator<Item = Option<String>>) -> usize {
    let is_taken = table.attributes.iter().any(|column| fold(&column.name) == name);
    table.attributes.push(Attribute { name: if is_taken { name + "_joined" } else { name }, values: values.collect() });
    table.attributes.len() - 1
}

/// Overall survival from a time of death and a time of last contact. The time of death prevails.
fn join_split_times(
    table: &mut Joined,
    names: &[Name],
    visits: &[Times],
    work: &mut Work,
) -> Result<Option<(usize, usize)>> {
    let deaths = times_named(table, |name| name.is_time && name.stem == "death");
    let Some(Times { name: death_name, values: deaths, unit }) = deaths.first() else { return Ok(None) };
    let mut contacts = contacts(table);
    contacts.extend(visits.iter().filter(|visit| visit.unit.is_empty() == unit.is_empty()).cloned());
    let is_status = |&at: &usize| {
        !names[at].is_time
            && (names[at].is_event || !names[at].stem.is_empty())
            && !table.attributes[at].has_more_levels(MAX_CODES)
            && !dates::has_dates(&table.attributes[at])
    };
    let by_name =
        (0..names.len()).filter_map(|at| Some((names[at].looseness()?, at))).filter(|(_, at)| is_status(at)).min();
    let is_vital = |&at: &usize| {
        names[at].family().is_none()
            && has_status_words(&table.attributes[at])
            && table.attributes[at].levels().iter().any(|(code, _)| means_death(code))
    };
    let status = by_name
        .map(|(_, at)| at)
        .or_else(|| (0..names.len()).filter(|at| names[*at].stem != "clinical").find(is_vital));
    if status.is_none() && contacts.is_empty() {
        return Ok(None);
    }
    contacts.iter().map(|contact| &contact.name).chain([death_name]).for_each(|name| mark(name, GridRole::Time, work));
    if let Some(status) = status {
        mark(&table.attributes[status].name, GridRole::Event, work);
        let is_timed = (0..deaths.len()).map(|sample| !last_contact(&contacts, sample, unit).is_nan()).collect();
        decode(table, status, &Context { family: "os", is_timed }, work)?;
    }
    let Ok(stated) = status.map(|at| table.attributes[at].events()).transpose() else {
        return Ok(names.iter().position(|name| name.is_time && name.stem == "death").zip(status));
    };
    // Some tables have one column, "days to death", for the living too.
    let is_shared = contacts.is_empty();
    let (mut outcomes, mut conflicts, mut undated) = (Vec::new(), 0, 0);
    for (sample, &death) in deaths.iter().enumerate() {
        let contact = last_contact(&contacts, sample, unit);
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
    if is_shared && !outcomes.iter().flatten().any(|&(time, event)| !event && time >= 0.0) {
        work.review.caution(
            "The clinical table has times of death but none of last contact, so it gives no survival. Add that column.",
        );
        return Ok(None);
    }
    let negative = outcomes.iter().flatten().filter(|&&(time, _)| time < 0.0).count();
    let remarks = [
        (conflicts, "are marked alive but have a time of death. They count as dead"),
        (undated, "are marked dead but have no time of death. Their survival counts as unknown"),
        (negative, "have a negative time. Their survival counts as unknown"),
    ];
    remarks
        .iter()
        .filter(|(count, ..)| *count > 0)
        .for_each(|(count, remark)| work.review.caution(format!("{count} samples {remark}.")));
    let known = || outcomes.iter().map(|outcome| outcome.filter(|&(time, _)| time >= 0.0));
    let time = add_times(table, "os", unit, known().map(|outcome| outcome.map(|(time, _)| time)));
    let event =
        add(table, "os_event".into(), known().map(|outcome| outcome.map(|(_, event)| u8::from(event).to_string())));
    table.decoded.insert(fold(&table.attributes[event].name));
    Ok(Some((time, event)))
}

/// One outcome in months from tables that name or measure it differently.
fn merge(members: &[&FoundOutcome], tables: &mut [Joined], work: &mut Work) -> Result<Option<Endpoint>> {
    let mut outcomes = vec![None; tables[members[0].table].attributes[members[0].time].values.len()];
    for member in members {
        let columns = &tables[member.table].attributes;
        let Some(days) = Endpoint::days_in(member.unit) else {
            work.decisions.settle(&TIME_UNIT, &columns[member.time].name, None)?;
            work.decisions.ask(format!(
                "What is the unit of \"{}\"? It is needed to join the tables' survival.",
                columns[member.time].name
            ));
            return Ok(None);
        };
        let factor = days / Endpoint::days_in("months").expect("months are a unit");
        let given = columns[member.time].numbers().unwrap_or_default().into_iter().zip(columns[member.event].events()?);
        for (outcome, (time, event)) in outcomes.iter_mut().zip(given).filter(|(_, (time, _))| !time.is_nan()) {
            *outcome = outcome.or(event.map(|event| (time * factor, event)));
        }
    }
    let (family, table) = (&members[0].family, &mut tables[members[0].table]);
    let time = add(
        table,
        format!("{family}_merged_months"),
        outcomes.iter().map(|outcome| outcome.map(|(time, _)| time.to_string())),
    );
    let event = add(
        table,
        format!("{family}_merged_event"),
        outcomes.iter().map(|outcome| outcome.map(|(_, event)| u8::from(event).to_string())),
    );
    let [time, event] = [time, event].map(|at| table.attributes[at].name.clone());
    Ok(Some(Endpoint { time, event, unit: "months".into() }))
}
