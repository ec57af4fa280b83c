//! The simulation's curves, and the paper's claims beside them.

use super::{
    measure::METHODS,
    simulation::{self, Accuracy, STEPS},
};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo},
    numeric::vector::Moments,
    stats::tails::{LEVEL, student_two_sided},
    study::Table,
};

pub const INFO: ViewInfo = ViewInfo {
    id: "discern-simulation",
    tab: "Simulation",
    title: "The paper's claims",
    applies: |scope| scope.analysis == simulation::INFO.id,
};

/// The paper says of each pair that the first does better.
const CLAIMS: [(&str, &str); 12] = [
    ("DISCERN", "D0"),
    ("DISCERN", "LNS"),
    ("DISCERN", "D-score"),
    ("DISCERN", "PLSNet"),
    ("DISCERN", "pD0"),
    ("DISCERN", "pLNS"),
    ("DISCERN", "pD-score"),
    ("PLSNet", "LNS"),
    ("PLSNet", "D-score"),
    ("pD0", "D0"),
    ("pLNS", "LNS"),
    ("pD-score", "D-score"),
];

#[derive(Clone, Copy)]
pub struct MeanWithError {
    pub mean: f64,
    pub error: f64,
}

pub fn mean_with_error(values: &[f64]) -> MeanWithError {
    let moments = Moments::of(values);
    MeanWithError { mean: moments.mean, error: moments.sample_sd() / (values.len() as f64).sqrt() }
}

pub fn show((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let Accuracy { aucs, curves } = &*scope.findings.detail::<Accuracy>()?;
    let axis = |label: &str| Axis::new(label).range(0.0, 1.0);
    let mut chart = Chart::new(axis("False-positive rate"), axis("Mean true-positive rate"))
        .square()
        .note(format!("{} pairs of data sets; a reconstruction of the paper's Figure 2A", aucs[0].len()))
        .layer(Layer::new(Mark::Dashed, Colour::MUTED, [(0.0, 0.0), (1.0, 1.0)]));
    for (at, method) in METHODS.iter().enumerate() {
        let points = curves[at].iter().enumerate().map(|(step, &rate)| (step as f64 / STEPS as f64, rate));
        let line = Layer::new(Mark::Line, Colour::series(at), [(0.0, 0.0)].into_iter().chain(points));
        chart = chart.layer(line.named(format!("{} {:.2}", method.name, mean_with_error(&aucs[at]).mean)));
    }
    let caption = "How well each method tells the perturbed variables from the rest. The legend gives the mean AUC.";

    let of = |name: &str| &aucs[METHODS.iter().position(|method| method.name == name).expect("claims name methods")];
    let gains = CLAIMS.map(|(a, b)| mean_with_error(&of(a).iter().zip(of(b)).map(|(a, b)| a - b).collect::<Vec<_>>()));
    let p = gains.map(|gain| student_two_sided(gain.mean / gain.error, aucs[0].len() as f64 - 1.0));
    let verdict = |at: usize| match (p[at].is_below(LEVEL), gains[at].mean > 0.0) {
        (true, true) => "recurs",
        (true, false) => "the reverse holds",
        (false, _) => "no clear difference",
    };
    let table = Table::new("claims", "The paper's claims, and what was found here")
        .text("claim", "What the paper reports", CLAIMS.map(|(a, b)| format!("{a} beats {b}")))
        .text("here", "By a paired t-test at 5%", (0..CLAIMS.len()).map(verdict))
        .numbers("gain", "Mean difference in AUC", gains.map(|gain| gain.mean))
        .numbers("se", "Its standard error", gains.map(|gain| gain.error))
        .probabilities("p", "Paired t-test", p);
    let doubt = "Labels are shuffled after each condition is standardised; the paper does not say when. Shuffling the raw \
                 values favours the permutation methods, so a small lead over them is not robust.";
    let figure = Exhibit::figure("average-roc", "Average ROC curves", caption, chart);
    Ok(vec![figure, Exhibit::Table(table), Exhibit::Note(doubt.into())])
}
