//! Kaplan-Meier curves, and what may be said of two of them.

use crate::{
    contract::{AtRisk, Axis, Chart, Colour, Layer, Mark},
    stats::{
        basic::pick,
        survival::{Arm, Estimate, KaplanMeier, MIN_EVENTS, RiskSets, Survival},
    },
    study::{Table, rounded},
};

/// The log-rank test is too bold about a group smaller than this.
pub(super) const MIN_ARM: usize = 5;

/// The hazard ratio of the last arm against the first, with their log-rank test, or why there is none.
///
/// The p-value holds only if the arms were made without a look at these outcomes.
pub fn comparison(survival: &Survival, arms: &[Arm]) -> String {
    stratified_comparison(survival, &[], arms)
}

pub(super) fn stratified_comparison(survival: &Survival, strata: &[usize], arms: &[Arm]) -> String {
    match outer_estimate(survival, strata, arms) {
        Ok((label, estimate)) => {
            let p = RiskSets::stratified(survival, strata).log_rank([&arms[0], &arms[arms.len() - 1]]);
            let test = if strata.is_empty() { "log-rank" } else { "stratified log-rank" };
            format!("{label} {}; {test} p = {p}", interval(estimate.hazard_ratio()))
        }
        Err(reason) => reason,
    }
}

/// The last arm against the first, with words for that, or else the reason why they cannot be compared.
pub(super) fn outer_estimate(
    survival: &Survival,
    strata: &[usize],
    arms: &[Arm],
) -> Result<(String, Estimate), String> {
    let [first, .., last] = arms else {
        return Err("All patients fall in one group, so there is no comparison".into());
    };
    let both = [first.patients.as_slice(), &last.patients].concat();
    let (survival, smaller) = (survival.select(&both), first.patients.len().min(last.patients.len()));
    if survival.event_count() < MIN_EVENTS {
        return Err(format!("Too few events ({}) to compare the groups", survival.event_count()));
    } else if smaller < MIN_ARM {
        return Err(format!("Too few patients ({smaller}) in the smaller group to compare the groups"));
    }
    let is_last: Vec<f64> = (0..both.len()).map(|at| f64::from(at >= first.patients.len())).collect();
    let strata = if strata.is_empty() { Vec::new() } else { pick(strata, &both) };
    match RiskSets::stratified(&survival, &strata).cox(&[is_last]) {
        Ok(fit) => Ok((format!("Hazard ratio, {} against {},", last.name, first.name), fit.estimates[0])),
        Err(_) => Err("The groups cannot be compared: the fit does not converge, as when one has no events".into()),
    }
}

/// An estimate with the ends of its 95% interval.
pub(super) fn interval(values: [f64; 3]) -> String {
    let [value, lower, upper] = values.map(rounded);
    format!("{value} (95% CI {lower} to {upper})")
}

/// The size and the median survival of each arm.
pub(super) fn medians(name: &str, survival: &Survival, arms: &[Arm], unit: &str) -> Table {
    let groups: Vec<Survival> = arms.iter().map(|arm| survival.select(&arm.patients)).collect();
    let medians: Vec<[f64; 3]> = groups.iter().map(|group| KaplanMeier::new(group).median()).collect();
    let part = |at: usize| medians.iter().map(move |median| median[at]);
    let in_unit = if unit.is_empty() { String::new() } else { format!(" in {unit}") };
    Table::new(name, format!("Median survival{in_unit} (NA: not reached)"))
        .text("group", "", arms.iter().map(|arm| &arm.name))
        .counts("patients", "", arms.iter().map(|arm| arm.patients.len()))
        .counts("events", "", groups.iter().map(Survival::event_count))
        .numbers("median", "The time at which half of the group has had the event", part(0))
        .numbers("lower", "Lower end of the 95% interval", part(1))
        .numbers("upper", "Upper end of the 95% interval", part(2))
}

pub(super) fn time_axis(time: &str, unit: &str) -> Axis {
    Axis::new(if unit.is_empty() { time.into() } else { format!("Time in {unit} ({time})") })
}

/// The unit in which people read a follow-up that ends at `end`, and how many of the data's units make one.
fn reading_unit(unit: &str, end: f64) -> (&str, f64) {
    const YEAR: f64 = 365.25;
    let days = match unit {
        "days" => 1.0,
        "weeks" => 7.0,
        _ => return (unit, 1.0),
    };
    match end * days {
        ..=120.0 => (unit, 1.0),
        // Follow-up is often censored at five years.
        ..=1830.0 => ("months", YEAR / 12.0 / days),
        _ => ("years", YEAR / days),
    }
}

/// The endpoint in words, if the name of its column of times is a usual one.
fn endpoint_name(time: &str) -> Option<&'static str> {
    const NAMES: [(&[&str], &str); 10] = [
        (&["dss", "css", "disease specific"], "Disease-specific survival"),
        (&["pfi", "progression free interval"], "Progression-free interval"),
        (&["pfs", "progression free"], "Progression-free survival"),
        (&["dfi", "disease free interval"], "Disease-free interval"),
        (&["dfs", "disease free"], "Disease-free survival"),
        (&["rfs", "relapse free", "recurrence free"], "Relapse-free survival"),
        (&["efs", "event free"], "Event-free survival"),
        (&["dmfs", "distant metastasis free"], "Distant metastasis-free survival"),
        (&["mfs", "metastasis free"], "Metastasis-free survival"),
        (&["os", "overall survival"], "Overall survival"),
    ];
    let words = format!(" {} ", time.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), " "));
    let is_it = |spellings: &[&str]| spellings.iter().any(|spelling| words.contains(&format!(" {spelling} ")));
    NAMES.into_iter().find(|(spellings, _)| is_it(spellings)).map(|(_, name)| name)
}

/// Curves with confidence bands, censor marks and the numbers at risk. `time` names the column of times.
pub fn chart(survival: &Survival, arms: &[Arm], time: &str, unit: &str) -> Chart {
    let colour = |at: usize, arm: &Arm| match arm.name.as_str() {
        "Middle" if arms.len() == 3 => Colour::MUTED,
        "High" if arms.len() <= 3 && arms[0].name == "Low" => Colour::CONTRAST,
        _ => Colour::series(at),
    };
    let end = arms.iter().flat_map(|arm| &arm.patients).fold(0.0, |end, &patient| survival.times[patient].max(end));
    let (unit, unit_length) = reading_unit(unit, end);
    let (mut x, y) = match endpoint_name(time) {
        Some(name) if !unit.is_empty() => (Axis::new(format!("Time ({unit})")), format!("{name} (probability)")),
        Some(name) => (time_axis(time, unit), format!("{name} (probability)")),
        None => (time_axis(time, unit), "Probability of no event".into()),
    };
    if unit == "months" {
        x.steps = vec![1.0, 3.0, 6.0, 12.0, 24.0, 36.0, 60.0, 120.0];
    }
    let mut chart = Chart::new(x.range(0.0, end / unit_length), Axis::new(y).range(0.0, 1.0));
    for (at, arm) in arms.iter().enumerate() {
        let (colour, mut group) = (colour(at, arm), survival.select(&arm.patients));
        group.times.iter_mut().for_each(|time| *time /= unit_length);
        let steps = KaplanMeier::new(&group).steps;
        // Many bands would hide the curves.
        if arms.len() <= 4 {
            let upper = staircase(steps.iter().map(|step| (step.time, step.upper)));
            let lower = staircase(steps.iter().map(|step| (step.time, step.lower)));
            chart.layers.push(Layer::new(Mark::Area, colour, upper.into_iter().chain(lower.into_iter().rev())));
        }
        let line = staircase(steps.iter().map(|step| (step.time, step.survival)));
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let size = format!("{}, {}", counted(group.times.len(), "patient"), counted(group.event_count(), "event"));
        chart.layers.push(Layer::new(Mark::Line, colour, line).named(&arm.name).detailed(size));
        let censored = steps.iter().filter(|step| step.censored > 0).map(|step| (step.time, step.survival));
        chart.layers.push(Layer::new(Mark::Ticks, colour, censored));
        chart.at_risk.push(AtRisk { name: arm.name.clone(), colour, times: group.times });
    }
    chart
}

/// The corners of a step function that starts at (0, 1).
fn staircase(levels: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let mut corners = vec![(0.0, 1.0)];
    for (time, level) in levels {
        let (_, before) = corners[corners.len() - 1];
        corners.extend([(time, before), (time, if level.is_nan() { before } else { level })]);
    }
    corners.dedup();
    corners
}
