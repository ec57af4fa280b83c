//! The paper's claims beside what was just computed.

use super::{
    run::{DAMAGE, INFO, PAIRINGS, PLANTED, Results},
    trial::{Condition, RECALL_STEPS},
};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo},
    methods::influence::design::Model,
    numeric::{rank::median, vector::Moments},
    study::Table,
};

pub const RECOVERY: ViewInfo = ViewInfo {
    id: "planted-influence",
    tab: "Recovery",
    title: "Planted genes",
    applies: |scope| scope.analysis == INFO.id,
};
pub const EDGES: ViewInfo =
    ViewInfo { id: "edge-noise", tab: "Wrong edges", title: "Missing and false edges", ..RECOVERY };
pub const MIXING: ViewInfo =
    ViewInfo { id: "mixing-rules", tab: "Mixing", title: "Choice of the mixing value", ..RECOVERY };

const CENTRAL: Condition = Condition::CENTRAL;
/// Medians closer than this are taken as alike.
const MARGIN: f64 = 0.1;

fn area_chart(results: &Results, x: &str) -> Chart {
    Chart::new(Axis::new(x), Axis::new("Median area under the precision-recall curve").range(0.0, 1.0))
        .note(&results.label)
}

fn add_line(chart: Chart, series: usize, name: String, points: &[(f64, f64)]) -> Chart {
    let layer = |mark| Layer::new(mark, Colour::series(series), points.iter().copied());
    // Later lines are dashed, so that those beneath them show where they coincide.
    chart.layer(layer(if series < 2 { Mark::Line } else { Mark::Dashed }).named(name)).layer(layer(Mark::Points))
}

/// From (the paper's claim, the figures here, whether it recurs).
fn claims(name: &str, rows: &[(&str, String, bool)]) -> Exhibit {
    let table = Table::new(name, "The paper beside this run")
        .text("paper", "What the paper reports", rows.iter().map(|&(paper, ..)| paper))
        .text("here", "Median areas in this run", rows.iter().map(|(_, here, _)| here))
        .text(
            "recurs",
            "Areas within 0.1 count as alike",
            rows.iter().map(|&(_, _, recurs)| if recurs { "yes" } else { "no" }),
        );
    Exhibit::Table(table)
}

pub fn show_recovery((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let results = scope.findings.detail::<Results>()?;
    let area = |fitted, data, planted| results.area(Condition { planted, data, fitted, damage: 0 }, 0.5);
    let mut areas = area_chart(&results, "Planted genes");
    for (series, (fitted, data)) in PAIRINGS.into_iter().enumerate() {
        let points = PLANTED.map(|planted| (planted as f64, area(fitted, data, planted)));
        areas = add_line(areas, series, format!("{} on {} data", fitted.name(), data.name()), &points);
    }
    let mut curves =
        Chart::new(Axis::new("Recall").range(0.0, 1.0), Axis::new("Precision").range(0.0, 1.0)).note(&results.label);
    for (series, planted) in PLANTED.into_iter().enumerate() {
        let trials = results.trials(Condition { planted, ..CENTRAL });
        let mean = |step: usize| {
            Moments::of(&trials.iter().map(|trial| trial.chosen.precisions[step]).collect::<Vec<_>>()).mean
        };
        let points = (0..=RECALL_STEPS).map(|step| (step as f64 / RECALL_STEPS as f64, mean(step)));
        curves = curves.layer(Layer::new(Mark::Line, Colour::series(series), points).named(format!("{planted} genes")));
    }
    let [ego_on_ego, ego_on_fd, fd_on_fd, fd_on_ego] =
        PAIRINGS.map(|(fitted, data)| area(fitted, data, CENTRAL.planted));
    let [few, many] = [10, 50].map(|planted| area(Model::Ego, Model::Ego, planted));
    let rows = [
        ("EGO reaches about 0.9", format!("{ego_on_ego:.2}"), ego_on_ego > 0.9 - MARGIN),
        ("More genes are harder", format!("{few:.2} with 10, {many:.2} with 50"), many < few - MARGIN),
        ("EGO copes with FD data", format!("{ego_on_fd:.2}; FD has {fd_on_fd:.2}"), ego_on_fd > fd_on_fd - MARGIN),
        ("FD fails on EGO data", format!("{fd_on_ego:.2}; EGO has {ego_on_ego:.2}"), fd_on_ego < ego_on_ego - MARGIN),
    ];
    let reading = if results.is_normalised {
        "With normalised matrices, second-order influence is spread so thinly that it hardly disturbs FD. The 0/1 reading makes it dominant."
    } else {
        "With 0/1 matrices, second-order influence dominates the data. Patients are fitted with normalised matrices, in which it is faint."
    };
    Ok(vec![
        claims("recovery-claims", &rows),
        Exhibit::figure("recovery-areas", "Each model on each model's data", reading, areas),
        Exhibit::figure(
            "precision-recall",
            "EGO on its own data",
            "Mean over the repeats of the best precision at each recall or beyond.",
            curves,
        ),
    ])
}

pub fn show_edges((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let results = scope.findings.detail::<Results>()?;
    let area = |damage| results.area(Condition { damage, ..CENTRAL }, 0.5);
    let mut chart = area_chart(&results, "Wrong edges, as a percentage of the true ones");
    for (series, (sign, name)) in [(-1, "Missing edges"), (1, "False edges")].into_iter().enumerate() {
        chart = add_line(chart, series, name.into(), &DAMAGE.map(|percent| (percent.into(), area(sign * percent))));
    }
    let both = |percent: i32| format!("{:.2} missing, {:.2} false", area(-percent), area(percent));
    let rows = [
        ("1% changes nothing", format!("{}; intact {:.2}", both(1), area(0)), area(-1).min(area(1)) > area(0) - MARGIN),
        ("10% false (0.5) hurts more than 10% missing (0.75)", both(10), area(10) < area(-10) - MARGIN),
    ];
    let caption = "Data with 30 planted genes come from the true network, and EGO is fitted on a damaged one.";
    Ok(vec![
        claims("edge-claims", &rows),
        Exhibit::figure("edge-noise", "EGO on a network with errors", caption, chart),
    ])
}

pub fn show_mixing((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let results = scope.findings.detail::<Results>()?;
    let area =
        |way: usize| median(&results.trials(CENTRAL).iter().map(|trial| trial.alternatives[way]).collect::<Vec<_>>());
    let points: Vec<(f64, f64)> = results.mixings.iter().zip(2..).map(|(&mixing, way)| (mixing, area(way))).collect();
    let mut chart =
        add_line(area_chart(&results, "Mixing value (1 is the lasso)"), 0, "One value for all".into(), &points);
    for (way, name) in ["Best BIC", "Most genes, as in the paper"].into_iter().enumerate() {
        let layer = Layer::new(Mark::Dashed, Colour::series(way + 1), [(0.0, area(way)), (1.0, area(way))]);
        chart = chart.layer(layer.named(format!("{name}: {:.2}", area(way))));
    }
    let caption = "EGO with 30 planted genes. The dashed lines choose a mixing value for each patient.";
    Ok(vec![Exhibit::figure("mixing-rules", "Accuracy by mixing value", caption, chart)])
}
