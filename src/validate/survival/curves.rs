//! Kaplan-Meier curves, and what may be said of two of them.

use crate::{
    contract::{Axis, AxisRow, Chart, Colour, Layer, Mark},
    stats::survival::{Arm, Estimate, KaplanMeier, MIN_EVENTS, RiskSets, Survival, pick},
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
pub(super) fn medians(name: &str, survival: &Survival, arms: &[Arm]) -> Table {
    let groups: Vec<Survival> = arms.iter().map(|arm| survival.select(&arm.patients)).collect();
    let medians: Vec<[f64; 3]> = groups.iter().map(|group| KaplanMeier::new(group).median()).collect();
    let part = |at: usize| medians.iter().map(move |median| median[at]);
    Table::new(name, "Median survival (NA: not reached)")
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

/// Curves with confidence bands, censor marks and the numbers at risk. `time` names the column of times.
pub fn chart(survival: &Survival, arms: &[Arm], time: &str, unit: &str) -> Chart {
    let colour = |at: usize, arm: &Arm| match arm.name.as_str() {
        "Middle" if arms.len() == 3 => Colour::GREY,
        "High" if arms.len() <= 3 && arms[0].name == "Low" => Colour::VERMILION,
        _ => Colour::series(at),
    };
    let groups: Vec<_> =
        arms.iter().enumerate().map(|(at, arm)| (&arm.name, colour(at, arm), survival.select(&arm.patients))).collect();
    let end = groups.iter().flat_map(|group| &group.2.times).fold(0.0, |end, &time| time.max(end));
    let mut chart =
        Chart::new(time_axis(time, unit).range(0.0, end), Axis::new("Share without the event").range(0.0, 1.0));
    chart.ticks = Chart::round_values(0.0, end);
    chart.rows_title = "Number at risk".into();
    for (name, colour, survival) in &groups {
        let steps = KaplanMeier::new(survival).steps;
        let band = staircase(steps.iter().map(|step| (step.time, step.upper)))
            .into_iter()
            .chain(staircase(steps.iter().map(|step| (step.time, step.lower))).into_iter().rev());
        let line = staircase(steps.iter().map(|step| (step.time, step.survival)));
        let censored = steps.iter().filter(|step| step.censored > 0).map(|step| (step.time, step.survival));
        let legend = format!("{name}: {} patients, {} events", survival.times.len(), survival.event_count());
        // Many bands would hide the curves.
        chart.layers.extend((arms.len() <= 4).then(|| Layer::new(Mark::Area, *colour, band)));
        chart
            .layers
            .extend([Layer::new(Mark::Line, *colour, line).named(legend), Layer::new(Mark::Ticks, *colour, censored)]);
        let cells = chart.ticks.iter().map(|&time| survival.at_risk(time).to_string()).collect();
        chart.rows.push(AxisRow { name: name.to_string(), colour: *colour, cells });
    }
    chart
}

/// The corners of a step function that starts at (0, 1).
fn staircase(levels: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let mut corners = vec![(0.0, 1.0)];
    for (time, level) in levels {
        let level = if level.is_nan() { corners[corners.len() - 1].1 } else { level };
        corners.extend([(time, corners[corners.len() - 1].1), (time, level)]);
    }
    corners.dedup();
    corners
}
