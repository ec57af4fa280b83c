//! A Cox model as exhibits: forest plot, coefficients and the check of proportional hazards.

use super::{curves::time_axis, patients::Patients};
use crate::{
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark},
    numeric::rank::{ascending, sorted},
    stats::{
        basic::pick,
        survival::{CoxFit, Estimate, Proportionality},
        tails::{LEVEL, LnP},
    },
    study::{Table, covariates::Term, rounded},
};

/// A term that rests on fewer patients or events gets no hazard ratio: its interval and its test would not hold.
const LEAST_PATIENTS: usize = 10;
const LEAST_EVENTS: usize = 5;

/// Labelled estimates, each with the ends of its interval, against a line of no effect.
pub fn chart(axis: Axis, rows: &[(String, [f64; 3])], neutral: f64) -> Chart {
    let placed = || rows.iter().map(|&(_, interval)| interval).zip((0..).map(f64::from));
    Chart::new(axis, Axis::default().categories(rows.iter().map(|(label, _)| label)))
        .layer(Layer::new(Mark::VerticalRule, Colour::MUTED, [(neutral, 0.0)]))
        .layer(Layer::new(Mark::Segments, Colour::MAIN, placed().flat_map(|(ends, y)| [(ends[1], y), (ends[2], y)])))
        .layer(Layer::new(Mark::Points, Colour::MAIN, placed().map(|(ends, y)| (ends[0], y))))
}

/// The model of the patients' terms. `notes` stand above the plot; `with_residuals` adds the first term's over time.
pub fn exhibits(name: &str, patients: &Patients, notes: &[String], with_residuals: bool) -> Vec<Exhibit> {
    let fit = match patients.fit() {
        Ok(fit) => fit,
        Err(reason) => return vec![Exhibit::Caution(reason.message)],
    };
    let (terms, check) = (&patients.terms, Proportionality::new(&patients.baseline, &fit).ok());
    let scarcities: Vec<Option<String>> = (0..terms.len()).map(|term| scarcity(patients, term)).collect();
    let estimate = |term: usize| scarcities[term].is_none().then_some(fit.estimates[term]);
    let drift = |is_tested: &dyn Fn(usize) -> bool| {
        let tested: Vec<usize> = (0..terms.len()).filter(|&at| is_tested(at) && scarcities[at].is_none()).collect();
        check.as_ref().filter(|_| !tested.is_empty()).map_or(LnP::MISSING, |check| check.p(&tested))
    };
    // The levels of a category are tested together.
    let sources = terms.chunk_by(|a, b| a.source == b.source);
    let drifts =
        sources.flat_map(|of_source| vec![drift(&|at| terms[at].source == of_source[0].source); of_source.len()]);
    let (drifts, global): (Vec<LnP>, _) = (drifts.collect(), drift(&|_| true));

    let ratios: Vec<[f64; 3]> =
        (0..terms.len()).map(|term| estimate(term).map_or([f64::NAN; 3], |known| known.hazard_ratio())).collect();
    let mut forest = ratio_chart(&rows(patients, estimate))
        .note(format!("{}; test of proportional hazards p = {global}", patients.size()));
    forest.notes.extend_from_slice(notes);
    forest.notes.extend(scarcities.iter().flatten().cloned().chain(patients.notes()));
    let part = |at: usize| ratios.iter().map(move |ratio| ratio[at]);
    let table = Table::new(format!("{name}-cox"), "Cox model")
        .text("term", "", terms.iter().map(|term| &term.label))
        .numbers("hazard_ratio", "Above 1 means earlier events", part(0))
        .numbers("lower", "Lower end of the 95% interval", part(1))
        .numbers("upper", "Upper end of the 95% interval", part(2))
        .probabilities(
            "p",
            "Wald test",
            (0..terms.len()).map(|term| estimate(term).map_or(LnP::MISSING, |known| known.p())),
        )
        .probabilities("ph_p", "Test of proportional hazards: small if the ratio changes with time", drifts.clone());
    let caption = "One Cox model holds all rows, with Wald tests. Lines are 95% intervals; to the right of 1, events come earlier.";
    let mut exhibits = if scarcities.iter().all(Option::is_some) {
        scarcities.iter().flatten().cloned().map(Exhibit::Caution).collect()
    } else {
        vec![Exhibit::figure(&format!("{name}-forest"), "Hazard ratios", caption, forest), Exhibit::Table(table)]
    };
    let mut drifting: Vec<&str> = terms
        .iter()
        .zip(drifts)
        .filter(|(_, drift)| drift.is_below(LEVEL))
        .map(|(term, _)| term.source.as_str())
        .collect();
    drifting.dedup();
    if !drifting.is_empty() {
        exhibits.push(Exhibit::Caution(format!(
            "Hazards may not be proportional for {}: the ratio shown is then an average over follow-up. A clinical \
             category can serve as strata instead.",
            drifting.join(", ")
        )));
    }
    exhibits.extend(check.filter(|_| with_residuals).map(|check| residuals(name, patients, &fit, &check)));
    exhibits
}

/// A line of a forest plot.
pub struct Row {
    pub label: String,
    pub patients: usize,
    pub events: usize,
    pub ratio: Ratio,
}

pub enum Ratio {
    Estimated(Estimate),
    /// The level that the others of its category are compared with.
    Reference,
    TooFew,
}

/// A row for each term, and one for the reference level before those of each category.
fn rows(patients: &Patients, estimate: impl Fn(usize) -> Option<Estimate>) -> Vec<Row> {
    let (terms, baseline) = (&patients.terms, &patients.baseline);
    let row = |label: String, ratio: Ratio, is_in: &dyn Fn(usize) -> bool| {
        let members: Vec<usize> = (0..patients.samples.len()).filter(|&patient| is_in(patient)).collect();
        Row { label, patients: members.len(), events: baseline.survival.select(&members).event_count(), ratio }
    };
    let mut rows = Vec::new();
    for (at, Term { label, source }) in terms.iter().enumerate() {
        let ratio = estimate(at).map_or(Ratio::TooFew, Ratio::Estimated);
        let contrast = label.strip_prefix(&format!("{source}: ")).and_then(|rest| rest.rsplit_once(" against "));
        let Some((level, reference)) = contrast else {
            rows.push(row(label.clone(), ratio, &|_| true));
            continue;
        };
        let levels: Vec<usize> = (0..terms.len()).filter(|&other| terms[other].source == *source).collect();
        if levels[0] == at {
            let has_none = |patient: usize| levels.iter().all(|&level| baseline.covariates[level][patient] == 0.0);
            rows.push(row(format!("{source}: {reference}"), Ratio::Reference, &has_none));
        }
        rows.push(row(format!("{source}: {level}"), ratio, &|patient| baseline.covariates[at][patient] == 1.0));
    }
    rows
}

pub fn ratio_chart(rows: &[Row]) -> Chart {
    let (mut drawn, mut references) = (Vec::new(), Vec::new());
    let (mut ratios, mut tests) = (Vec::new(), Vec::new());
    for (at, Row { label, ratio, .. }) in rows.iter().enumerate() {
        let (ends, text, p) = match ratio {
            Ratio::Estimated(estimate) => {
                let [ratio, lower, upper] = estimate.hazard_ratio().map(rounded);
                (estimate.hazard_ratio(), format!("{ratio} ({lower}–{upper})"), estimate.p().to_string())
            }
            Ratio::Reference => {
                references.push((1.0, at as f64));
                ([f64::NAN; 3], "Reference".into(), String::new())
            }
            Ratio::TooFew => ([f64::NAN; 3], "Too few".into(), String::new()),
        };
        drawn.push((label.clone(), ends));
        ratios.push(text);
        tests.push(p);
    }
    // A narrower axis would have hardly any ticks, and would make a small ratio look large.
    let low = drawn.iter().fold(0.5_f64, |low, (_, [_, lower, _])| low.min(lower / 1.1)).max(1e-3);
    let high = drawn.iter().fold(2.0_f64, |high, (_, [_, _, upper])| high.max(upper * 1.1)).min(1e3);
    chart(Axis::new("Hazard ratio").log().range(low, high), &drawn, 1.0)
        .layer(Layer::new(Mark::Points, Colour::MUTED, references))
        .column("n (events)", rows.iter().map(|row| format!("{} ({})", row.patients, row.events)))
        .column("HR (95% CI)", ratios)
        .column("p", tests)
}

/// Why a term gets no hazard ratio, if few patients differ from the rest in it. The model is still adjusted for it.
pub fn scarcity(patients: &Patients, term: usize) -> Option<String> {
    let values = &patients.baseline.covariates[term];
    let commonest = sorted(values).chunk_by(|a, b| a == b).max_by_key(|tied| tied.len())?[0];
    let others: Vec<usize> = (0..values.len()).filter(|&at| values[at] != commonest).collect();
    let (count, events) = (others.len(), patients.baseline.survival.select(&others).event_count());
    (count < LEAST_PATIENTS || events < LEAST_EVENTS).then(|| {
        format!(
            "No hazard ratio for \"{}\": it rests on {count} patients with {events} events.",
            patients.terms[term].label
        )
    })
}

fn residuals(name: &str, patients: &Patients, fit: &CoxFit, check: &Proportionality) -> Exhibit {
    let points = pick(&check.residuals, &ascending(&check.residuals.iter().map(|&(time, _)| time).collect::<Vec<_>>()));
    let mean = |window: &[(f64, f64)]| {
        let (middle_time, _) = window[window.len() / 2];
        (middle_time, window.iter().map(|&(_, residual)| residual).sum::<f64>() / window.len() as f64)
    };
    let width = points.len().div_ceil(4);
    let trend: Vec<(f64, f64)> = points.windows(width).step_by(width.div_ceil(50)).map(mean).collect();
    let axes = Chart::new(time_axis(&patients.time, &patients.unit), Axis::new("Log hazard ratio"));
    let chart = Chart { notes: patients.notes(), ..axes }
        .layer(Layer::new(Mark::Points, Colour::MUTED, points).named("Each event"))
        .layer(Layer::new(Mark::HorizontalRule, Colour::INK, [(0.0, fit.estimates[0].log_hr)]).named("The model"))
        .layer(Layer::new(Mark::Line, Colour::CONTRAST, trend).named("Running mean"));
    let caption = "Scaled Schoenfeld residuals. If hazards are proportional, the running mean follows the dashed line.";
    Exhibit::figure(&format!("{name}-residuals"), format!("{}, over time", patients.terms[0].label), caption, chart)
        .of_patients()
}
