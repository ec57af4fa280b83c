//! A Cox model as exhibits: forest plot, coefficients and the check of proportional hazards.

use super::{curves::time_axis, patients::Patients};
use crate::{
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark},
    numeric::rank::{ascending, sorted},
    stats::{
        survival::{CoxFit, Proportionality, pick},
        tails::LnP,
    },
    study::Table,
};

/// A term that rests on fewer patients or events gets no hazard ratio: its interval and its test would not hold.
const LEAST_PATIENTS: usize = 10;
const LEAST_EVENTS: usize = 5;

/// Labelled estimates, each with the ends of its interval, against a line of no effect.
pub fn chart(axis: Axis, rows: &[(String, [f64; 3])], neutral: f64) -> Chart {
    let placed = || rows.iter().map(|row| row.1).zip((0..).map(f64::from));
    Chart::new(axis, Axis::default().categories(rows.iter().map(|row| &row.0)))
        .layer(Layer::new(Mark::VerticalRule, Colour::GREY, [(neutral, 0.0)]))
        .layer(Layer::new(Mark::Segments, Colour::BLUE, placed().flat_map(|(ends, y)| [(ends[1], y), (ends[2], y)])))
        .layer(Layer::new(Mark::Points, Colour::BLUE, placed().map(|(ends, y)| (ends[0], y))))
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
    let drifts = sources.flat_map(|own| vec![drift(&|at| terms[at].source == own[0].source); own.len()]);
    let (drifts, global): (Vec<LnP>, _) = (drifts.collect(), drift(&|_| true));

    let ratios: Vec<[f64; 3]> =
        (0..terms.len()).map(|term| estimate(term).map_or([f64::NAN; 3], |known| known.hazard_ratio())).collect();
    let rows: Vec<(String, [f64; 3])> =
        (0..terms.len()).filter_map(|term| Some((terms[term].label.clone(), estimate(term)?.hazard_ratio()))).collect();
    let mut forest = ratio_chart(&rows).note(format!("{}; test of proportional hazards p = {global}", patients.size()));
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
    let caption = "One Cox model holds all rows. Lines are 95% intervals; to the right of 1, events come earlier.";
    let mut exhibits = if rows.is_empty() {
        scarcities.iter().flatten().cloned().map(Exhibit::Caution).collect()
    } else {
        vec![Exhibit::figure(&format!("{name}-forest"), "Hazard ratios", caption, forest), Exhibit::Table(table)]
    };
    let mut drifting: Vec<&str> =
        terms.iter().zip(drifts).filter(|pair| pair.1.is_below(0.05)).map(|pair| pair.0.source.as_str()).collect();
    drifting.dedup();
    exhibits.extend((!drifting.is_empty()).then(|| {
        Exhibit::Caution(format!(
            "Hazards may not be proportional for {}: the ratio shown is then an average over follow-up. A clinical \
             category can serve as strata instead.",
            drifting.join(", ")
        ))
    }));
    exhibits.extend(check.filter(|_| with_residuals).map(|check| residuals(name, patients, &fit, &check)));
    exhibits
}

pub fn ratio_chart(rows: &[(String, [f64; 3])]) -> Chart {
    // A narrower axis would have hardly any ticks, and would make a small ratio look large.
    let low = rows.iter().fold(0.5_f64, |low, (_, [_, lower, _])| low.min(lower / 1.1)).max(1e-3);
    let high = rows.iter().fold(2.0_f64, |high, (_, [_, _, upper])| high.max(upper * 1.1)).min(1e3);
    chart(Axis::new("Hazard ratio").log().range(low, high), rows, 1.0)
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
    let points = pick(&check.residuals, &ascending(&check.residuals.iter().map(|point| point.0).collect::<Vec<_>>()));
    let mean = |window: &[(f64, f64)]| {
        (window[window.len() / 2].0, window.iter().map(|point| point.1).sum::<f64>() / window.len() as f64)
    };
    let width = points.len().div_ceil(4);
    let trend: Vec<(f64, f64)> = points.windows(width).step_by(width.div_ceil(50)).map(mean).collect();
    let axes = Chart::new(time_axis(&patients.time, &patients.unit), Axis::new("Log hazard ratio"));
    let chart = Chart { notes: patients.notes(), ..axes }
        .layer(Layer::new(Mark::Points, Colour::GREY, points).named("Each event"))
        .layer(Layer::new(Mark::HorizontalRule, Colour::INK, [(0.0, fit.estimates[0].log_hr)]).named("The model"))
        .layer(Layer::new(Mark::Line, Colour::VERMILION, trend).named("Running mean"));
    let caption = "Scaled Schoenfeld residuals. If hazards are proportional, the running mean follows the dashed line.";
    Exhibit::figure(&format!("{name}-residuals"), format!("{}, over time", patients.terms[0].label), caption, chart)
        .of_patients()
}
