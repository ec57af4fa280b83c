//! Kaplan-Meier curves for patients split by a gene.

use crate::{
    Result,
    contract::{Axis, AxisRow, Chart, Colour, EndpointChoice, Exhibit, Layer, Mark, Scope, ViewInfo, field, nested},
    settings,
    stats::survival::{Arm, KaplanMeier, MIN_EVENTS, RiskSets, Split, Survival},
    study::rounded,
};

pub const INFO: ViewInfo = ViewInfo {
    id: "kaplan-meier",
    tab: "Gene",
    title: "Survival by expression",
    applies: |scope| {
        !scope.study.endpoints.is_empty() && (scope.analysis.is_empty() || !scope.findings.rankings.is_empty())
    },
};

settings! {
    pub struct Settings {
        /// The gene whose expression splits the patients.
        gene: usize = field::gene("Gene"),
        endpoint: EndpointChoice = nested(),
    }
}

pub fn show(Settings { gene, endpoint }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (name, outcomes) = (&scope.study.genes[gene], endpoint.outcomes(&scope.study)?);
    let scores: Vec<f64> = scope.study.expression(gene, &outcomes.samples).into_iter().map(f64::from).collect();
    let arms = Split::Median.arms(&scores);
    let chart = chart(&outcomes.survival, &arms, &endpoint.time.name, &outcomes.unit);
    let chart = chart.note(comparison(&outcomes.survival, &arms));
    let caption = "Patients are split at the gene's median. Bands are 95% intervals; strokes mark censored patients.";
    Ok(vec![Exhibit::figure("kaplan-meier", format!("Survival by {name} expression"), caption, chart)])
}

/// The hazard ratio of the last arm against the first, with their log-rank test, or why there is none.
///
/// The p-value holds only if the arms were made without a look at these outcomes.
pub fn comparison(survival: &Survival, arms: &[Arm]) -> String {
    let [first, .., last] = arms else { return "All patients fall in one group, so there is no comparison".into() };
    match hazard_ratio(survival, first, last) {
        Ok(ratio) => format!("{ratio}; log-rank p = {}", RiskSets::new(survival).log_rank([first, last])),
        Err(reason) => reason,
    }
}

pub(super) fn hazard_ratio(survival: &Survival, first: &Arm, last: &Arm) -> Result<String, String> {
    let survival = survival.select(&[first.patients.as_slice(), &last.patients].concat());
    if survival.event_count() < MIN_EVENTS {
        return Err(format!("Too few events ({}) to compare the groups", survival.event_count()));
    }
    let is_last: Vec<f64> = (0..survival.times.len()).map(|at| f64::from(at >= first.patients.len())).collect();
    let fit = RiskSets::new(&survival).cox(&[is_last]).map_err(|_| {
        "No hazard ratio or p-value: the fit does not converge, as when one group has no events".to_string()
    })?;
    let [ratio, lower, upper] = fit.estimates[0].hazard_ratio().map(rounded);
    Ok(format!("Hazard ratio, {} against {}, {ratio} (95% CI {lower} to {upper})", last.name, first.name))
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
    let label = if unit.is_empty() { time.into() } else { format!("Time in {unit} ({time})") };
    let mut chart = Chart::new(Axis::new(label).range(0.0, end), Axis::new("Share without the event").range(0.0, 1.0));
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
        chart.layers.extend([
            Layer::new(Mark::Area, *colour, band),
            Layer::new(Mark::Line, *colour, line).named(legend),
            Layer::new(Mark::Ticks, *colour, censored),
        ]);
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
