//! Each patient's profile of states.

use ndarray::Array2;

use super::{Factors, has_factors, state_key};
use crate::{
    Result,
    contract::{
        Axis, Chart, Colour, Exhibit, Form, HeatMap, Layer, Mark, Offer, Ramp, Scope, Strip, Tracks, ViewInfo, field,
        nested,
    },
    methods::corex::model::STATE_NAMES,
    numeric::{rank::ascending, vector::row},
    settings,
    study::Table,
};

pub const INFO: ViewInfo =
    ViewInfo { id: "corex-patient", tab: "Patient", title: "Profiles of states", applies: has_factors };

const MOST_SHOWN: usize = 24;

settings! {
    pub struct Settings {
        /// The sample whose profile is shown.
        sample: usize = field::one_of("Sample", |form: &Form| {
            let samples = form.scope.findings.scores.first().map_or(&[][..], |scores| &scores.samples);
            samples.iter().map(|&sample| &form.scope.study.samples[sample]).map(|id| Offer::new(id, id)).collect()
        }),
        tracks: Tracks = nested(),
    }
}

pub fn show(Settings { sample, tracks }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let factors = Factors::of(scope)?;
    let titles: Vec<String> = factors.first_layer().take(MOST_SHOWN).map(|node| factors.title(node, 34)).collect();
    let (state, score) =
        (|node: usize| factors.states(node)[sample], |node: usize| factors.scores.values[[node, sample]]);

    let mut chart = Chart::new(Axis::new("Score: log odds of high against low"), Axis::new("").categories(&titles));
    for (level, (name, colour)) in (0..).zip(state_key()) {
        let bar = |node: usize| [(0.0, node as f64 - 0.35), (f64::from(score(node)), node as f64 + 0.35)];
        let bars = (0..titles.len()).filter(|&node| state(node) == level).flat_map(bar);
        chart = chart.layer(Layer::new(Mark::Boxes, colour, bars).named(name));
    }
    let caption = format!("The {} strongest factors, coloured by the sample's state.", titles.len());
    let mut exhibits =
        vec![Exhibit::figure("patient-profile", "Profile of the chosen sample", caption, chart).of_patients()];

    let count = factors.scores.samples.len();
    if count > 1 {
        exhibits.push(all_profiles(&factors, titles, sample, &tracks, scope));
    }
    let nodes = || 0..factors.modules.len();
    let alike = |node: usize| factors.samples_in(node, state(node)) as f64 / count as f64;
    let table = Table::new("patient-states", "The chosen sample in every factor")
        .text("factor", "The factor", factors.modules.iter().map(|module| &module.name))
        .text("state", "The likeliest state", nodes().map(|node| STATE_NAMES[usize::from(state(node))]))
        .numbers("score", "Log odds of the high state against the low", nodes().map(score))
        .numbers("share_alike", "The share of these samples that are in the same state", nodes().map(alike))
        .text(
            "best_set",
            "The factor's best enriched gene set",
            nodes().map(|node| factors.detail.annotation.best(node).map_or(String::new(), |(name, _)| name)),
        )
        .samples("sample", "The chosen sample", nodes().map(|_| factors.scores.samples[sample]))
        .selects("module");
    exhibits.push(Exhibit::Table(table));
    Ok(exhibits)
}

fn all_profiles(factors: &Factors, titles: Vec<String>, chosen: usize, tracks: &Tracks, scope: &Scope) -> Exhibit {
    let mut order = ascending(row(&factors.scores.values, 0));
    order.sort_by_cached_key(|&at| (0..titles.len().min(4)).map(|node| factors.states(node)[at]).collect::<Vec<_>>());
    let (count, place) = (order.len(), order.iter().position(|&at| at == chosen).unwrap_or_default());
    // A mark one column wide could vanish when columns are merged.
    let marks = (0..count).map(|at| (at.abs_diff(place) <= count / 250).then_some(0)).collect();
    let map = HeatMap {
        values: Array2::from_shape_fn((titles.len(), count), |(node, at)| factors.states(node)[order[at]].into()),
        rows: titles,
        columns: Vec::new(),
        columns_label: format!("{count} samples, sorted by their states of the first factors"),
        values_label: "State".into(),
        ramp: Ramp::Levels(state_key().collect()),
        strips: vec![Strip {
            name: "Chosen".into(),
            levels: vec![("the chosen sample".into(), Colour::INK)],
            columns: marks,
        }],
    };
    let samples: Vec<usize> = order.iter().map(|&at| factors.scores.samples[at]).collect();
    let map = map.of_samples(&scope.study, &samples, tracks);
    Exhibit::figure("state-profiles", "States of all samples", "Each column is one sample's profile.", map)
        .of_patients()
}
