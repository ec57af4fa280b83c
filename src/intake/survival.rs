//! The outcomes of a study: their codes and units, and the columns that join split or differing ones.

use std::collections::BTreeMap;

use super::{
    Work,
    flags::{EVENT_CODES, TIME_UNIT},
    join::Joined,
    outcome_names::{FAMILIES, LAST_CONTACT, MAX_CODES, Name, lacks_censored, pairs},
};
use crate::{
    Result,
    formats::cells::slug,
    study::{Attribute, Endpoint, fold, is_event},
};

/// An outcome of one table, by the places of its columns there.
struct Found {
    family: String,
    table: usize,
    time: usize,
    event: usize,
    unit: &'static str,
}

/// Recodes event columns where needed, adds columns that join split or differing ones, and returns the outcomes.
///
/// An outcome with an unknown code or a faulty time is returned too. It is refused when it is used, so it stops no other analysis and
/// no other outcome takes its place.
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
        for (family, time, event) in pairs {
            decode(table, event, work)?;
            let time = with_last_contact(table, &family, time, event, work);
            found.push(Found { family, table: index, time, event, unit: unit(table, time, work)? });
        }
        // A flag can give codes for any other column too.
        let is_named = |own: &Attribute| {
            work.decisions
                .given(EVENT_CODES.flag)
                .is_some_and(|given| fold(given).contains(&format!("{}:", fold(&own.name))))
        };
        let others: Vec<usize> = (0..table.attributes.len()).filter(|&at| is_named(&table.attributes[at])).collect();
        for event in others {
            decode(table, event, work)?;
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
        let is_refused = |own: &&Found| {
            let columns = &tables[own.table].attributes;
            columns[own.event].events().is_err() || columns[own.time].numbers().is_none()
        };
        if let Some(at) = members.iter().position(is_refused) {
            own = vec![own.swap_remove(at)];
        }
        own.dedup_by(|a, b| (fold(&a.time), fold(&a.event), &a.unit) == (fold(&b.time), fold(&b.event), &b.unit));
        endpoints.extend(if own.len() > 1 { merge(&members, tables, work)? } else { own.pop() });
    }
    Ok(endpoints)
}

/// The times and the unit of each column whose name has one of these stems.
fn times_named(table: &Joined, stems: &[&str]) -> Vec<(Vec<f64>, &'static str)> {
    let is_named = |name: Name| name.is_time && stems.contains(&name.stem.as_str());
    let named = table.attributes.iter().filter(|own| is_named(Name::of(own)));
    named.filter_map(|own| Some((own.numbers()?, Endpoint::unit_in(&own.name)))).collect()
}

/// A sample's latest time of contact, in this unit.
fn last_contact(contacts: &[(Vec<f64>, &str)], sample: usize, unit: &str) -> f64 {
    let factor =
        |own: &str| Endpoint::days_in(own).zip(Endpoint::days_in(unit)).map_or(1.0, |(own, wanted)| own / wanted);
    contacts.iter().map(|(times, own)| times[sample] * factor(own)).fold(f64::NAN, f64::max)
}

fn add_times(table: &mut Joined, family: &str, unit: &str, times: impl Iterator<Item = Option<f64>>) -> usize {
    let name = format!("{family}_{}", if unit.is_empty() { "time" } else { unit });
    add(table, name, times.map(|time| time.filter(|time| time.is_finite()).map(|time| time.to_string())))
}

/// "Days to relapse" may be filled only for those who relapsed. Gives a column with the others' last contact too.
fn with_last_contact(table: &mut Joined, family: &str, time: usize, event: usize, work: &mut Work) -> usize {
    let (times, codes) = (&table.attributes[time], &table.attributes[event]);
    let (contacts, unit) = (times_named(table, &LAST_CONTACT), Endpoint::unit_in(&times.name));
    let is_comparable = !contacts.is_empty() && contacts.iter().all(|own| own.1.is_empty() == unit.is_empty());
    if !is_comparable || !lacks_censored(times, codes) {
        return time;
    }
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

/// Settles each code. If some would be misread on their own, all that are known become words.
fn decode(table: &mut Joined, at: usize, work: &mut Work) -> Result<()> {
    if !table.decoded.insert(at) {
        return Ok(());
    }
    let column = &mut table.attributes[at];
    let is_from_one = table.counted_from_one.contains(&fold(&column.name));
    let (mut meanings, mut is_plain) = (BTreeMap::new(), true);
    for (code, count) in column.levels().into_iter().take(60) {
        let subject = format!("{}:{code}", column.name);
        let meaning =
            work.decisions.settle(&EVENT_CODES, &subject, is_event(&column.name, code, is_from_one).map(Some))?;
        let label = meaning.map_or("?", |meaning| EVENT_CODES.spelling(meaning).1);
        *work.review.codes.entry((column.name.clone(), code.into(), label)).or_default() += count;
        is_plain &= meaning == is_event(&column.name, code, false).map(Some);
        meanings.extend(meaning.map(|meaning| (code.to_string(), meaning)));
    }
    for value in column.values.iter_mut().filter(|_| !is_plain) {
        if let Some(meaning) = value.as_ref().and_then(|code| meanings.get(code)) {
            *value = meaning.map(|happened| if happened { "event" } else { "censored" }.into());
        }
    }
    Ok(())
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
    let (deaths, contacts) = (times_named(table, &["death"]), times_named(table, &LAST_CONTACT));
    let Some((deaths, unit)) = deaths.first() else { return Ok(None) };
    let is_status = |&at: &usize| {
        !names[at].is_time
            && (names[at].is_event || !names[at].stem.is_empty())
            && !table.attributes[at].has_more_levels(MAX_CODES)
    };
    let status =
        (0..names.len()).filter(is_status).filter_map(|at| Some((names[at].looseness()?, at))).min().map(|own| own.1);
    if status.is_none() && contacts.is_empty() {
        return Ok(None);
    }
    status.map(|at| decode(table, at, work)).transpose()?;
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
    let time = add_times(table, "os", unit, known().map(|own| Some(own?.0)));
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
        let given = columns[own.time].numbers().unwrap_or_default().into_iter().zip(columns[own.event].events()?);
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
