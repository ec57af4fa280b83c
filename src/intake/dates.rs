//! Times from the dates in a clinical table.

use super::{
    Work,
    decisions::select,
    flags::{DATE_ORDER, TIME_FROM},
    grid::GridRole,
    join::Joined,
    outcome_names::{MAX_CODES, Name},
};
use crate::{
    Result,
    formats::{
        cells::slug,
        dates::{DateOrder, day_number},
    },
    study::{Attribute, fold},
};

const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];

/// Whether nearly all of a column's values are dates. Bare numbers are only if its name says so.
pub fn has_dates(column: &Attribute) -> bool {
    let is_named = || slug(&column.name).contains("date");
    let is_date = |cell: &&String| {
        (cell.parse::<f64>().is_err() || is_named()) && ORDERS.iter().any(|&order| day_number(cell, order).is_some())
    };
    let some = || column.values.iter().flatten().take(40);
    some().take(3).any(|cell| is_date(&cell)) && 5 * some().filter(is_date).count() >= 4 * some().count()
}

/// The day numbers of these columns, NaN where missing. Nothing while it is a question which of day and month is first.
pub fn day_numbers(columns: &[&Attribute], work: &mut Work) -> Result<Option<Vec<Vec<f64>>>> {
    let cells = || columns.iter().flat_map(|column| column.values.iter().flatten());
    let [day_first, month_first] = ORDERS.map(|order| cells().filter(|cell| day_number(cell, order).is_some()).count());
    let mut order = if month_first > day_first { DateOrder::MonthFirst } else { DateOrder::DayFirst };
    let readings = |cell: &str| ORDERS.map(|order| day_number(cell, order));
    if let Some(cell) = cells().find(|cell| matches!(readings(cell), [Some(a), Some(b)] if a != b)) {
        let is_ruled_out =
            |at: usize| cells().any(|cell| readings(cell)[at].is_none() && readings(cell)[1 - at].is_some());
        let Some(settled) =
            work.decisions.settle(&DATE_ORDER, "", (is_ruled_out(0) != is_ruled_out(1)).then_some(order))?
        else {
            work.decisions
                .doubt(DATE_ORDER.control("", None), format!("Does the date {cell} start with the day or the month?"));
            return Ok(None);
        };
        order = settled;
    }
    let mut all = Vec::new();
    for column in columns {
        if let Some(stray) = column.values.iter().flatten().find(|cell| day_number(cell, order).is_none()) {
            work.review.caution(format!(
                "\"{}\" holds dates, and also \"{stray}\". What is no date counts as missing.",
                column.name
            ));
        }
        let day = |value: &Option<String>| {
            value.as_ref().and_then(|cell| day_number(cell, order)).map_or(f64::NAN, f64::from)
        };
        all.push(column.values.iter().map(day).collect());
    }
    Ok(Some(all))
}

#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Birth,
    Start,
    Contact,
    Death,
    Relapse,
    Progression,
}

fn occasion(name: &str) -> Occasion {
    let name = slug(name);
    let has = |starts: &[&str]| name.split('_').any(|word| starts.iter().any(|start| word.starts_with(start)));
    match () {
        _ if has(&["birth", "dob", "born"]) => Occasion::Birth,
        _ if has(&["follow", "lastfu", "lastfollow", "contact", "seen", "censor", "alive"])
            && !has(&["first", "start"]) =>
        {
            Occasion::Contact
        }
        _ if has(&["death", "died", "dead", "decease", "dod"]) => Occasion::Death,
        _ if has(&["relapse", "recur"]) => Occasion::Relapse,
        _ if has(&["progress"]) => Occasion::Progression,
        _ if has(&["last"]) && has(&["visit", "known", "news", "fu", "review", "observ"]) => Occasion::Contact,
        _ => Occasion::Start,
    }
}

/// Gives a table that has dates and no times the days from its start to last contact, death and relapse.
pub fn add_times(table: &mut Joined, work: &mut Work) -> Result<()> {
    let is_free =
        |column: &&Attribute| table.stated.get(&fold(&column.name)).is_none_or(|role| *role == GridRole::Time);
    let dated: Vec<&Attribute> =
        table.attributes.iter().filter(is_free).filter(|column| has_dates(column)).take(40).collect();
    let occasions: Vec<Occasion> = dated.iter().map(|column| occasion(&column.name)).collect();
    let of = |wanted: Occasion| (0..dated.len()).filter(|&at| occasions[at] == wanted).collect::<Vec<_>>();
    let starts = of(Occasion::Start);
    if starts.is_empty() || of(Occasion::Contact).is_empty() {
        return Ok(());
    }
    let names = || starts.iter().map(|&at| dated[at].name.as_str());
    let given = work.decisions.given(TIME_FROM).or(work.decisions.is_replay().then_some("none"));
    let start = starts
        .iter()
        .copied()
        .find(|&at| given.map_or(starts.len() == 1, |given| fold(given) == fold(&dated[at].name)));
    let value = start.map_or("none", |at| &dated[at].name);
    let control = TIME_FROM.control("", select(names().chain(["none"])), value);
    if let Some(given) = given.filter(|given| start.is_none() && fold(given) != "none") {
        return Err(TIME_FROM.refusal(format!(
            "There are no dates \"{given}\". Choose from: {}.",
            names().collect::<Vec<_>>().join(", ")
        )));
    } else if given.is_none() && start.is_none() {
        work.decisions.doubt(control, "The table has dates and no times. Which date is survival counted from?".into());
        return Ok(());
    }
    work.decisions.offer(control);
    let Some(start) = start else { return Ok(()) };
    let Some(days) = day_numbers(&dated, work)? else { return Ok(()) };
    work.decisions.record(TIME_FROM, value);

    let since_start = |columns: &[usize], pick: fn(f64, f64) -> f64| -> Vec<Option<String>> {
        let time =
            |sample: usize| columns.iter().map(|&at| days[at][sample]).fold(f64::NAN, pick) - days[start][sample];
        (0..days[start].len()).map(time).map(|time| (!time.is_nan()).then(|| time.to_string())).collect()
    };
    let seen = [of(Occasion::Contact), of(Occasion::Death)].concat();
    let mut added = vec![Attribute { name: "follow_up_days".into(), values: since_start(&seen, f64::max) }];
    let kinds = [
        (Occasion::Death, "death", ""),
        (Occasion::Relapse, "relapse", "rfs"),
        (Occasion::Progression, "progression", "pfs"),
    ];
    for (occasion, word, family) in kinds.into_iter().filter(|(occasion, ..)| !of(*occasion).is_empty()) {
        let times = since_start(&of(occasion), f64::min);
        let is_status = |column: &Attribute| {
            Name::new(&column.name).family() == Some(family) && !column.has_more_levels(MAX_CODES) && !has_dates(column)
        };
        if occasion != Occasion::Death && !table.attributes.iter().any(is_status) {
            let happened = |(time, contact): (&Option<String>, &Option<String>)| {
                time.as_ref().or(contact.as_ref()).map(|_| u8::from(time.is_some()).to_string())
            };
            let values = times.iter().zip(&added[0].values).map(happened).collect();
            added.push(Attribute { name: format!("{word}_event"), values });
        }
        added.push(Attribute { name: format!("{word}_days"), values: times });
    }
    let ends = (0..dated.len()).filter(|&at| ![Occasion::Birth, Occasion::Start].contains(&occasions[at]));
    let used: Vec<&str> = ends.map(|at| dated[at].name.as_str()).collect();
    work.review.caution(format!("Times are counted in days from \"{value}\" to \"{}\".", used.join("\" and \"")));
    work.review.outcome_roles.extend(used.into_iter().chain([value]).map(|name| (fold(name), GridRole::Time)));
    table.attributes.extend(added);
    Ok(())
}
