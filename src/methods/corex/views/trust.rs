//! How far the factors can be trusted: convergence, the shuffled null, recurrence, and transfer to other samples.

use super::Factors;
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo},
    methods::corex::{fit::Diagnostics, projection, report::Detail, run},
    numeric::rank::median,
    study::rounded,
};

pub const TRAINING: ViewInfo = ViewInfo {
    id: "corex-fit",
    tab: "Fit",
    title: "Training and its controls",
    applies: |scope| scope.analysis == run::INFO.id,
};
pub const TRANSFER: ViewInfo = ViewInfo {
    id: "corex-transfer",
    tab: "Fit",
    title: "Which factors transfer",
    applies: |scope| scope.analysis == projection::INFO.id,
};

const BY_RANK: &str = "Factor, by falling total correlation";

fn numbered(mark: Mark, colour: Colour, values: &[f64]) -> Layer {
    Layer::new(mark, colour, (1..).map(f64::from).zip(values.iter().copied()))
}

pub fn show_training(_: (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let diagnostics = &scope.findings.detail::<Detail>()?.diagnostics;
    let mut exhibits = vec![history(diagnostics)];
    let Ok(factors) = Factors::of(scope) else { return Ok(exhibits) };
    let tcs: Vec<f64> = factors.first_layer().map(|node| factors.detail.tcs[node][0]).collect();
    exhibits.extend(null(&tcs, diagnostics));
    if !diagnostics.recurrence.is_empty() {
        let points = numbered(Mark::Points, Colour::MAIN, &diagnostics.recurrence);
        let chart = Chart::new(Axis::new(BY_RANK), Axis::new("Agreement with other starts").range(0.0, 1.0))
            .layer(points.labelled(factors.first_layer().map(|node| factors.title(node, 60))))
            .note(format!("Median {}", rounded(median(&diagnostics.recurrence))));
        let caption = "The adjusted Rand index between a factor's states and those of the closest factor of each other \
                       start, averaged. 1 is the same split of the samples, and 0 is chance.";
        exhibits.push(Exhibit::figure("recurrence", "How well each factor recurs", caption, chart));
    }
    Ok(exhibits)
}

fn history(Diagnostics { histories, kept, .. }: &Diagnostics) -> Exhibit {
    let line = |start: usize, colour| numbered(Mark::Line, colour, &histories[start]);
    let mut chart = Chart::new(Axis::new("Iteration"), Axis::new("Total correlation, nats"));
    chart
        .layers
        .extend((0..histories.len()).filter(|&start| Some(start) != *kept).map(|start| line(start, Colour::MUTED)));
    chart.layers.extend(kept.map(|start| line(start, Colour::MAIN).named("The start that was kept")));
    let ends = || histories.iter().filter_map(|history| history.last().copied());
    let [lowest, highest] = [ends().fold(f64::MAX, f64::min), ends().fold(f64::MIN, f64::max)].map(rounded);
    if histories.len() > 1 {
        chart.notes.push(format!("{} starts reach {lowest} to {highest}", histories.len()));
    }
    let caption =
        "One line for each random start of the first layer. It should level off, but need not rise at every step.";
    Exhibit::figure("total-correlation", "Total correlation during training", caption, chart)
}

/// `tcs` are the first layer's, falling.
pub fn null(tcs: &[f64], diagnostics: &Diagnostics) -> Option<Exhibit> {
    let bound = diagnostics.null_bound()?;
    let above = tcs.iter().filter(|&&tc| tc > bound).count();
    let chart = Chart::new(Axis::new(BY_RANK), Axis::new("Total correlation, nats"))
        .layer(numbered(Mark::Points, Colour::MAIN, tcs).named("These data"))
        .layer(numbered(Mark::Points, Colour::MUTED, &diagnostics.null).named("Shuffled genes"))
        .note(format!(
            "{above} of {} factors exceed {}, half as much again as the largest on shuffled genes",
            tcs.len(),
            rounded(bound)
        ));
    let caption = "The same fit after each gene was permuted on its own, which leaves nothing to find.";
    Some(Exhibit::figure("shuffled-null", "Total correlation against the shuffled null", caption, chart))
}

pub fn show_transfer(_: (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let factors = Factors::of(scope)?;
    let tcs = &factors.detail.tcs;
    let verdicts = scope.findings.table("factors").and_then(|table| table.cells("transfers"));
    let points = |verdict: &'static str, colour| {
        let shown = factors
            .first_layer()
            .filter(move |&node| verdicts.and_then(|cells| cells.text(node, &scope.study)) == Some(verdict));
        Layer::new(Mark::Points, colour, shown.clone().map(|node| (tcs[node][1], tcs[node][0])))
            .labelled(shown.map(|node| factors.title(node, 60)))
    };
    let chart = Chart::new(Axis::new("Total correlation in the training samples, nats"), Axis::new("In these samples"))
        .layer(Layer::new(Mark::Dashed, Colour::MUTED, [(0.0, 0.0), (tcs[0][1], tcs[0][1])]))
        .layer(Layer::new(Mark::HorizontalRule, Colour::MUTED, [(0.0, 0.0)]))
        .layer(points("yes", Colour::MAIN).named("Transfers"))
        .layer(points("no", Colour::CONTRAST).named("Does not"))
        .layer(points(projection::CANNOT_TELL, Colour::MUTED).named("Cannot tell"));
    let caption = "On the diagonal a factor explains as much as it did in training. Below zero, its genes are better \
                   described as independent. Genes that were not measured lower a factor's figure.";
    Ok(vec![Exhibit::figure("transfer", TRANSFER.title, caption, chart)])
}
