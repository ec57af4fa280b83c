//! A prognosis as curves, accuracy and the path of penalties.

use super::{INFO, evaluate::with_interval, run::Detail};
use crate::{
    Result,
    contract::{Axis, Catalogue, Chart, Colour, Exhibit, Field, Form, Layer, Mark, Offer, Scope, ViewInfo, field},
    numeric::rank::median,
    settings,
    stats::survival::{MIN_EVENTS, Split, TimeRoc},
    study::{Table, rounded},
    validate::survival::{curves, forest, signature},
};

pub fn register(catalogue: &mut Catalogue) {
    let view = |id, tab, title| ViewInfo { id, tab, title, applies: |scope| scope.analysis == INFO.id };
    catalogue.add_view(view("prognosis-accuracy", "Accuracy", "Accuracy of the prognosis"), accuracy);
    catalogue.add_view(view("prognosis-curves", "Survival", "Survival by predicted risk"), risk_groups);
    catalogue.add_view(view("prognosis-model", "Model", "Choice of the penalty"), model);
}

fn tested_cohort() -> Field<usize> {
    field::one_of("Tested on", |form| {
        let detail = form.scope.findings.detail::<Detail>();
        detail.iter().flat_map(|detail| &detail.tested).map(|cohort| Offer::new(&cohort.name, &cohort.name)).collect()
    })
}

/// Three years if follow-up is long enough, or else about the median time observed.
fn default_horizon(form: &Form) -> Option<String> {
    let detail = form.scope.findings.detail::<Detail>().ok()?;
    let tested = detail.tested.iter().find(|cohort| cohort.name == form.value("tested")).unwrap_or(&detail.tested[0]);
    let survival = &tested.patients.baseline.survival;
    let three_years = [("days", 1096.0), ("months", 36.0), ("years", 3.0)]
        .into_iter()
        .find(|(unit, _)| *unit == tested.patients.unit);
    let is_covered = |horizon: &f64| 5 * survival.at_risk(*horizon) >= survival.times.len();
    Some(rounded(three_years.map(|(_, time)| time).filter(is_covered).unwrap_or_else(|| median(&survival.times))))
}

settings! {
    struct Accuracy {
        /// The patients that the model is judged on.
        tested: usize = tested_cohort(),
        /// The ROC curve sets events by this time against patients still without one. In the endpoint's unit.
        horizon: f64 = field::number("ROC at time", 0.0..=1e9).default_from(default_horizon),
    }
}

fn accuracy(Accuracy { tested, horizon }: Accuracy, scope: &Scope) -> Result<Vec<Exhibit>> {
    let detail = scope.findings.detail::<Detail>()?;
    let tested = &detail.tested[tested];
    if !tested.has_events() {
        return Ok(vec![Exhibit::Caution(format!("Too few events to judge accuracy: {}.", tested.patients.size()))]);
    }
    let indices: Vec<(String, [f64; 3])> = tested
        .concordances()
        .iter()
        .map(|(name, concordance)| (name.to_string(), with_interval(concordance)))
        .collect();
    let lowest = indices.iter().fold(0.4, |lowest, (_, interval)| interval[1].min(lowest));
    let (model, interval) = &indices[0];
    let mut chart = forest::chart(Axis::new("Harrell's c-index").range(lowest, 1.0), &indices, 0.5).note(format!(
        "{model}: {}; {}",
        curves::interval(*interval),
        tested.patients.size()
    ));
    chart.notes.extend(tested.patients.notes());
    let caption = "The chance that, of two patients, the one with the earlier event was given the higher risk. Lines are 95% intervals.";
    let mut exhibits = vec![Exhibit::figure("c-index", format!("Concordance in {}", tested.name), caption, chart)];

    let survival = &tested.patients.baseline.survival;
    let curves: Option<Vec<TimeRoc>> =
        tested.risks.iter().map(|(_, risks)| TimeRoc::new(survival, risks, horizon)).collect();
    let when = format!("{} {}", rounded(horizon), tested.patients.unit).trim_end().to_string();
    match curves.filter(|curves| curves[0].cases.min(curves[0].controls) >= MIN_EVENTS / 2) {
        Some(curves) => {
            let axis = |label: &str| Axis::new(label).range(0.0, 1.0);
            let mut chart = Chart::new(axis("False-positive rate"), axis("True-positive rate"))
                .square()
                .note(format!("{} events by then, and {} patients followed for longer", curves[0].cases, curves[0].controls))
                .layer(Layer::new(Mark::Dashed, Colour::MUTED, [(0.0, 0.0), (1.0, 1.0)]));
            for (at, (roc, (name, _))) in curves.into_iter().zip(&tested.risks).enumerate() {
                let legend = format!("{name}, AUC {:.3}", roc.auc);
                chart.layers.push(Layer::new(Mark::Line, Colour::series(at), roc.points).named(legend));
            }
            chart.notes.extend(tested.patients.notes());
            let caption = "Patients censored earlier count through inverse weights. An AUC of 0.5 is guessing and 1 is perfect.";
            exhibits.push(Exhibit::figure("time-roc", format!("ROC curve for an event by {when}"), caption, chart));
        }
        None => exhibits.push(Exhibit::Caution(format!(
            "No ROC curve at {when}: too few patients had the event by then, or were followed beyond. Choose another time."
        ))),
    }
    exhibits.extend(scope.findings.table("accuracy").cloned().map(Exhibit::Table));
    Ok(exhibits)
}

settings! {
    struct RiskGroups {
        /// The patients that the model is judged on.
        tested: usize = tested_cohort(),
        /// How predicted risk sorts patients into groups.
        risk_split: Split = field::choice("Split", &[
            ("median", "Median", Split::Median),
            ("thirds", "Thirds", Split::Thirds),
            ("30-40-30", "30%, 40%, 30%", Split::Outer30),
            ("quartiles", "Outer quartiles", Split::OuterQuartiles),
        ]),
    }
}

fn risk_groups(RiskGroups { tested, risk_split }: RiskGroups, scope: &Scope) -> Result<Vec<Exhibit>> {
    let detail = scope.findings.detail::<Detail>()?;
    let tested = &detail.tested[tested];
    let (patients, arms) = (&tested.patients, tested.arms(risk_split));
    let survival = &patients.baseline.survival;
    let (verdict, caption) = match (&detail.forward, curves::outer_estimate(survival, &[], &arms)) {
        (Some(forward), Ok((label, estimate))) => (
            match (rounded(estimate.hazard_ratio()[0]), forward.log_rank(risk_split)) {
                (ratio, p) if p.is_missing() => format!("{label} {ratio}; too few events for a test"),
                (ratio, p) => format!("{label} {ratio}; forward-validated log-rank p = {p}"),
            },
            "Each patient's risk comes from a model made without them. A plain log-rank test of these curves would be \
             too bold, as the folds teach each other; the test shown predicts each fold from earlier folds only.",
        ),
        _ => (curves::comparison(survival, &arms), "None of these patients had a part in making the model."),
    };
    let mut chart = curves::chart(survival, &arms, &patients.time, &patients.unit).note(verdict);
    chart.notes.extend(patients.notes());
    let mut exhibits = vec![
        Exhibit::figure("risk-groups", format!("Survival by predicted risk in {}", tested.name), caption, chart)
            .of_patients(),
    ];
    if detail.forward.is_none() {
        let weights = &detail.learned.model.weights;
        exhibits.extend(signature::beside_random(
            "risk-groups",
            &scope.study,
            &tested.estimable(),
            weights,
            scope.seed,
        ));
    }
    exhibits.push(Exhibit::Table(curves::medians("risk-groups-medians", survival, &arms, &patients.unit)));
    exhibits.extend(scope.findings.table("tests").cloned().map(Exhibit::Table));
    Ok(exhibits)
}

fn model((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let detail = scope.findings.detail::<Detail>()?;
    let (learned, terms) = (&detail.learned, &detail.tested[0].patients.terms);
    let legend = format!("Chosen: {} genes", learned.model.weights.len());
    let chart = Chart::new(Axis::new("Penalty (lambda)").log(), Axis::new("Held-out deviance per event"))
        .layer(Layer::new(Mark::Line, Colour::MAIN, learned.curve.iter().copied()))
        .layer(
            Layer::new(Mark::VerticalRule, Colour::CONTRAST, learned.curve.get(learned.chosen).copied()).named(legend),
        );
    let caption = "Cross-validation within the training patients; lower is better. Towards the left, more genes enter.";
    let covariates = Table::new("model-covariates", "Covariates of the model")
        .text("term", "", terms.iter().map(|term| &term.label))
        .numbers("weight", "Log hazard ratio", learned.model.covariates.iter().copied());
    let figure = Exhibit::figure("penalty", "Choice of the penalty", caption, chart);
    Ok([figure].into_iter().chain((!terms.is_empty()).then_some(Exhibit::Table(covariates))).collect())
}
