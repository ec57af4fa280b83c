//! The outcomes that the user makes of a column of events and a column of times.

use std::collections::BTreeMap;

use super::{
    Work,
    decisions::select,
    flags::TIME_OF,
    grid::GridRole,
    join::Joined,
    outcome_names::{MAX_CODES, Name, has_status_words, is_like_times},
    survival::complete,
};
use crate::{
    Result,
    study::{Attribute, Endpoint, fold, is_event},
};

const NONE: &str = "none";
const MAX_OFFERS: usize = 300;

/// Changes the recognised `endpoints` as the user says. `table` has every column of the study.
pub fn settle(table: &mut Joined, endpoints: &mut Vec<Endpoint>, work: &mut Work) -> Result<()> {
    let find = |table: &Joined, name: &str| table.attributes.iter().position(|column| fold(&column.name) == fold(name));
    let columns = &table.attributes;
    let could_be_times = |column: &&Attribute| {
        column.has_more_levels(2) && (column.numbers().is_some() || column.stray_text().is_some())
    };
    let mut offers: Vec<String> =
        columns.iter().filter(could_be_times).take(MAX_OFFERS).map(|column| column.name.clone()).collect();
    offers.push(NONE.into());
    let control = |event: &str, time: &str| TIME_OF.control(event, select(offers.iter().map(String::as_str)), time);

    // By the place of each event, that of its time.
    let mut chosen: BTreeMap<usize, Option<usize>> = BTreeMap::new();
    let mut unpaired = from_marks(table, endpoints, &mut chosen, work);
    for given in work.decisions.texts(TIME_OF)? {
        let is_none = fold(&given.value) == NONE;
        match (find(table, &given.subject), find(table, &given.value)) {
            (Some(event), time) if is_none || time.is_some() => _ = chosen.insert(event, time.filter(|_| !is_none)),
            _ if !given.is_listed => {}
            (event, _) => {
                let absent = if event.is_none() { &given.subject } else { &given.value };
                return Err(TIME_OF.refusal(format!("There is no column \"{absent}\". Check its spelling.")));
            }
        }
    }
    if endpoints.is_empty() && chosen.is_empty() && unpaired.is_empty() {
        unpaired.extend(likely_event(columns));
    }
    for event in unpaired.into_iter().filter(|event| !chosen.contains_key(event)) {
        let name = &columns[event].name;
        work.decisions
            .doubt(control(name, ""), format!("Which column has the time to the events in \"{name}\", if any?"));
    }

    for (event, time) in chosen.into_iter().rev() {
        let name = table.attributes[event].name.clone();
        let earlier = endpoints.iter().position(|endpoint| endpoint.event == name);
        let earlier_time = earlier.map(|at| endpoints.remove(at).time);
        let time_name = time.map_or(NONE.into(), |time| table.attributes[time].name.clone());
        work.decisions.record_text(TIME_OF, &name, &time_name);
        work.decisions.offer(control(&name, &time_name));
        if let Some(earlier_time) = earlier_time.filter(|time| endpoints.iter().all(|endpoint| endpoint.time != *time))
        {
            work.review.outcome_roles.remove(&fold(&earlier_time));
        }
        let Some(time) = time else {
            work.review.outcome_roles.remove(&fold(&name));
            continue;
        };
        // The user's word on the event takes the place of another guess about the same times.
        endpoints.retain(|endpoint| {
            let is_replaced =
                endpoint.time == time_name && !work.decisions.recorded[TIME_OF.key].contains(&endpoint.event);
            if is_replaced {
                work.review.outcome_roles.remove(&fold(&endpoint.event));
            }
            !is_replaced
        });
        let family = Name::new(&name).family().or(Name::new(&time_name).family()).unwrap_or_default();
        let (time, unit) = complete(table, family, time, event, work)?;
        let endpoint = Endpoint { time: table.attributes[time].name.clone(), event: name, unit: unit.into() };
        endpoints.insert(earlier.unwrap_or(0).min(endpoints.len()), endpoint);
    }
    for Endpoint { time, event, .. } in endpoints.iter() {
        if work.decisions.controls.iter().all(|known| known.key != TIME_OF.key_of(event)) {
            work.decisions.offer(control(event, time));
        }
    }
    Ok(())
}

/// Pairs the columns that the user marked on the grid. Returns the events that found no time.
fn from_marks(
    table: &Joined,
    endpoints: &[Endpoint],
    chosen: &mut BTreeMap<usize, Option<usize>>,
    work: &mut Work,
) -> Vec<usize> {
    let columns = &table.attributes;
    let marked = |role: GridRole| -> Vec<usize> {
        let is_marked = |&at: &usize| table.stated.get(&fold(&columns[at].name)) == Some(&role);
        (0..columns.len()).filter(|_| !table.stated.is_empty()).filter(is_marked).collect()
    };
    let (mut times, mut unpaired) = (marked(GridRole::Time), Vec::new());
    let is_alike = |a: usize, b: usize| {
        let [a, b] = [a, b].map(|at| Name::new(&columns[at].name));
        a.stem == b.stem || a.family().is_some() && a.family() == b.family()
    };
    let (alike, others): (Vec<usize>, Vec<usize>) =
        marked(GridRole::Event).into_iter().partition(|&event| times.iter().any(|&time| is_alike(time, event)));
    for event in alike.into_iter().chain(others) {
        let place = times.iter().position(|&time| is_alike(time, event)).or((times.len() == 1).then_some(0));
        let is_recognised = endpoints.iter().any(|endpoint| endpoint.event == columns[event].name);
        match place {
            Some(place) => _ = chosen.insert(event, Some(times.remove(place))),
            None if is_recognised => {}
            None => unpaired.push(event),
        }
    }
    // A time that was marked alone goes with the event of its name, or with the only one.
    for time in times.into_iter().filter(|&time| endpoints.iter().all(|endpoint| endpoint.time != columns[time].name)) {
        let is_free = |&at: &usize| at != time && !chosen.contains_key(&at) && !columns[at].has_more_levels(MAX_CODES);
        let only = || match endpoints {
            [only] => columns.iter().position(|column| column.name == only.event).filter(is_free),
            _ => None,
        };
        match (0..columns.len()).filter(is_free).find(|&at| is_alike(time, at)).or_else(only) {
            _ if !unpaired.is_empty() || columns[time].numbers().is_none() && columns[time].stray_text().is_none() => {}
            Some(event) => _ = chosen.insert(event, Some(time)),
            None => work
                .review
                .caution(format!("\"{}\" is marked as a time. Mark the column of its events too.", columns[time].name)),
        }
    }
    unpaired
}

/// A column that looks like events, in a table that has some column shaped like times.
fn likely_event(columns: &[Attribute]) -> Option<usize> {
    let is_timed = |at: usize| Name::new(&columns[at].name).stem != "age" && is_like_times(&columns[at]);
    let is_binary = |column: &Attribute| {
        !column.has_more_levels(2)
            && column.has_more_levels(1)
            && column.levels().iter().all(|(code, _)| is_event("", code, true).is_some())
    };
    let follows_times = |at: usize| {
        let name = Name::new(&columns[at - 1].name);
        name.is_time && (name.looseness().is_some() || name.family().is_some()) && is_timed(at - 1)
    };
    let worded = columns.iter().position(has_status_words).filter(|_| (0..columns.len()).any(is_timed));
    // A bare "status" after any times, whatever language its codes are in.
    let is_bare_status = |at: usize| {
        let name = Name::new(&columns[at].name);
        let has_two_codes = || columns[at].has_more_levels(1) && !columns[at].has_more_levels(2);
        let is_after_times = || Name::new(&columns[at - 1].name).is_time && is_timed(at - 1);
        name.is_event && name.stem.is_empty() && has_two_codes() && is_after_times()
    };
    let is_event_column = |&at: &usize| is_binary(&columns[at]) && follows_times(at) || is_bare_status(at);
    worded.or_else(|| (1..columns.len()).find(is_event_column))
}
