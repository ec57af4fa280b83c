//! Kaplan-Meier curves for patients split by a gene.

use super::MIN_EVENTS;
use crate::{
    Result,
    contract::{Axis, AxisRow, Chart, Colour, EndpointChoice, Exhibit, Layer, Mark, Scope, ViewInfo, field, nested},
    fail,
    numeric::rank::median,
    settings,
    stats::survival::{KaplanMeier, RiskSets, Survival, log_rank},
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
    let values = scope.study.expression(gene, &outcomes.samples);
    let (measured, values): (Vec<usize>, Vec<f32>) =
        values.into_iter().enumerate().filter(|pair| !pair.1.is_nan()).unzip();
    let (survival, cut) = (outcomes.survival.select(&measured), median(&values));
    let is_high: Vec<bool> = values.iter().map(|&value| f64::from(value) > cut).collect();
    let (high, low): (Vec<usize>, Vec<usize>) = (0..values.len()).partition(|&patient| is_high[patient]);
    if high.is_empty() {
        fail!("No patient is above the median of {name}, so it cannot split them. Choose another gene.");
    }
    let groups = [("Low", Colour::BLUE, survival.select(&low)), ("High", Colour::VERMILION, survival.select(&high))];
    let chart = curves(&groups, &endpoint.time.name, &outcomes.unit).note(comparison(&survival, &is_high));
    let caption = "Patients are split at the gene's median. Bands are 95% intervals; strokes mark censored patients.";
    Ok(vec![Exhibit::figure("kaplan-meier", format!("Survival by {name} expression"), caption, chart)])
}

fn comparison(survival: &Survival, is_high: &[bool]) -> String {
    if survival.event_count() < MIN_EVENTS {
        return format!("Too few events ({}) to compare the groups", survival.event_count());
    }
    let indicator: Vec<f64> = is_high.iter().map(|&high| f64::from(high) - 0.5).collect();
    RiskSets::new(survival).fit(&indicator).map_or("The hazard ratio cannot be estimated".into(), |fit| {
        let [ratio, lower, upper] = fit.hazard_ratio().map(rounded);
        let p = log_rank(survival, is_high);
        format!("Hazard ratio, high against low, {ratio} (95% CI {lower} to {upper}); log-rank p = {p}")
    })
}

/// Curves with confidence bands, censor marks and the numbers at risk.
pub fn curves(groups: &[(&str, Colour, Survival)], time: &str, unit: &str) -> Chart {
    let end = groups.iter().flat_map(|group| &group.2.times).fold(0.0, |end, &time| time.max(end));
    let label = if unit.is_empty() { time.into() } else { format!("Time in {unit} ({time})") };
    let mut chart = Chart::new(Axis::new(label).range(0.0, end), Axis::new("Share without the event").range(0.0, 1.0));
    chart.ticks = Chart::round_values(0.0, end);
    chart.rows_title = "Number at risk".into();
    for (name, colour, survival) in groups {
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
        corners.extend([(time, corners[corners.len() - 1].1), (time, level)]);
    }
    corners.dedup();
    corners
}
