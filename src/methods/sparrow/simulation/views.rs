//! The simulation's results beside the paper's.

use super::{Detail, EdgeCounts, METHODS, draw::SCENARIOS};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo},
    study::Table,
};

pub const RATES: ViewInfo =
    ViewInfo { id: "sparrow-power", tab: "Power", title: "Power and false discoveries", applies };
pub const EFFECTS: ViewInfo =
    ViewInfo { id: "sparrow-effects", tab: "Effects", title: "True against estimated effects", applies };

fn applies(scope: &Scope) -> bool {
    scope.analysis == super::INFO.id
}

fn false_positives(effects: &[(f64, f64)]) -> usize {
    effects.iter().filter(|&&(planted, _)| planted == 0.0).count()
}

pub fn show_rates((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let detail = scope.findings.detail::<Detail>()?;
    let mut chart = Chart::new(Axis::new("False discovery rate").range(0.0, 1.0), Axis::new("Power").range(0.0, 1.0));
    for (method, name) in METHODS.into_iter().enumerate() {
        let points = || detail.tallies.iter().map(|all| (all[method].false_discovery_rate(), all[method].power()));
        let labels = || SCENARIOS.iter().map(|scenario| scenario.name);
        chart = chart
            .layer(Layer::new(Mark::Points, Colour::series(method), points()).labelled(labels()).named(name))
            .layer(Layer::new(Mark::Labels, Colour::series(method), points()).labelled(labels()));
    }
    let range = |methods: std::ops::Range<usize>, rate: fn(&EdgeCounts) -> f64| {
        let rates = detail.tallies[..2].iter().flat_map(|all| &all[methods.clone()]).map(rate);
        let (low, high) = rates.fold((1.0, 0.0), |(low, high), rate| (rate.min(low), rate.max(high)));
        format!("{low:.3} to {high:.3}")
    };
    let [few, many] = [0, 1].map(|scenario| detail.tallies[scenario][0].power());
    let [spike, first, second] = detail.effects.each_ref().map(|effects| false_positives(effects));
    let claims = [
        ("SPARROW's power, 12 and 50 planted", "0.86 and 0.82", format!("{few:.2} and {many:.2}")),
        ("SPARROW's false discovery rate", "0.005 to 0.03", range(0..1, EdgeCounts::false_discovery_rate)),
        ("The lassos' power", "similar", range(1..3, EdgeCounts::power)),
        ("The lassos' false discovery rate", "0.65 to 0.86", range(1..3, EdgeCounts::false_discovery_rate)),
        ("False in one gene at R² 0.8", "2, against 158 and 62", format!("{spike}, against {first} and {second}")),
    ];
    let table = Table::new("claims", "The paper beside this run")
        .text("claim", "What was measured", claims.iter().map(|&(claim, ..)| claim))
        .text("paper", "As published", claims.iter().map(|&(_, paper, _)| paper))
        .text("here", "As just computed", claims.iter().map(|(_, _, here)| here));
    let caption = "The upper left is best. Each point is a scenario, named by its mean number of planted regulators.";
    let note = "Reconstructed: the paper states no cutoff for this test, so p < 0.05 over the number of regulators is used, \
                and its leukaemia regulators are not bundled. Very small effects cannot be found by any method, and with \
                the heavier noise of R² 0.8 many more are missed.";
    Ok(vec![
        Exhibit::figure("power", "Power against false discoveries", caption, chart),
        Exhibit::Table(table),
        Exhibit::Note(note.into()),
    ])
}

pub fn show_effects((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let detail = scope.findings.detail::<Detail>()?;
    let reach =
        detail.effects.iter().flatten().fold(1.0, |reach, (planted, found)| planted.abs().max(found.abs()).max(reach));
    let figure = |(name, effects): (&str, &Vec<(f64, f64)>)| {
        let mut chart = Chart::new(Axis::new("True effect"), Axis::new("Estimated effect")).square().layer(Layer::new(
            Mark::Dashed,
            Colour::MUTED,
            [(-reach, -reach), (reach, reach)],
        ));
        for (kind, colour, zeros) in [
            ("Found", Colour::MAIN, (false, false)),
            ("Missed", Colour::MUTED, (false, true)),
            ("False", Colour::CONTRAST, (true, false)),
        ] {
            let points: Vec<_> =
                effects.iter().copied().filter(|&(planted, found)| (planted == 0.0, found == 0.0) == zeros).collect();
            let legend = format!("{kind}: {}", points.len());
            chart.layers.push(Layer::new(Mark::Points, colour, points).named(legend));
        }
        let caption = "The last gene simulated at R² 0.8. Points nearer to 0 than the diagonal are shrunk.";
        Exhibit::figure(&format!("effects-{}", name.to_lowercase()), format!("Effects by {name}"), caption, chart)
    };
    Ok(METHODS.into_iter().zip(&detail.effects).map(figure).collect())
}
