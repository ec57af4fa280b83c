//! Values by group, as boxes with a point for each sample.

use std::collections::BTreeMap;

use super::{Axis, Chart, Colour, Layer, Mark};
use crate::{
    numeric::rank::{quantile, sorted},
    study::{Group, Study},
};

const HALF_WIDTH: f64 = 0.3;
/// Whiskers reach the last value within this many interquartile ranges of the box (Tukey).
const WHISKER_REACH: f64 = 1.5;
/// Its multiples, less their whole parts, spread points evenly without a random draw.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// A chart of one value in groups of samples. It shows single patients, so mark its figure with `of_patients`.
pub struct Boxes<'a> {
    pub study: &'a Study,
    pub groups: &'a [Group],
    /// For each sample of the study; NaN where missing.
    pub values: &'a [f32],
    /// Whether a line joins each patient's samples in neighbouring groups.
    pub joins_patients: bool,
}

impl Boxes<'_> {
    /// How to read the chart, for its caption.
    pub const READING: &'static str = "Each point is a sample. A box spans the middle half, with a line at the median; \
        whiskers reach the last value within 1.5 times that span.";

    pub fn chart(&self, group_label: &str, value_label: &str) -> Chart {
        let members: Vec<Vec<usize>> = self.groups.iter().map(|group| self.measured(group)).collect();
        let name = |(group, samples): (&Group, &Vec<usize>)| format!("{} ({})", group.name, samples.len());
        let names = self.groups.iter().zip(&members).map(name);
        let mut chart = Chart::new(Axis::new(group_label).categories(names), Axis::new(value_label));
        if self.joins_patients {
            chart = chart.layer(Layer::new(Mark::Segments, Colour::FAINT, self.patient_lines(&members)));
        }
        for (place, samples) in members.iter().enumerate().filter(|(_, samples)| !samples.is_empty()) {
            let colour = Colour::series(place);
            let values = sorted(&samples.iter().map(|&sample| self.values[sample]).collect::<Vec<_>>());
            let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| quantile(&values, share));
            let reach = WHISKER_REACH * (upper - lower);
            let lowest = values.iter().copied().find(|&value| value >= lower - reach).unwrap_or(lower);
            let highest = values.iter().copied().rfind(|&value| value <= upper + reach).unwrap_or(upper);
            let middle = place as f64;
            let (left, right) = (middle - HALF_WIDTH, middle + HALF_WIDTH);
            let lines = [
                [(left, median), (right, median)],
                [(middle, lowest.min(lower)), (middle, lower)],
                [(middle, upper), (middle, highest.max(upper))],
            ];
            let points = samples.iter().map(|&sample| self.point(place, sample));
            let ids = samples.iter().map(|&sample| self.study.samples[sample].as_str());
            chart = chart
                .layer(Layer::new(Mark::Boxes, colour.towards(Colour::PAPER, 0.6), [(left, lower), (right, upper)]))
                .layer(Layer::new(Mark::Points, colour, points).labelled(ids))
                .layer(Layer::new(Mark::Segments, Colour::INK, lines.into_iter().flatten()));
        }
        chart
    }

    /// Where a sample of the group at `place` is drawn.
    pub fn point(&self, place: usize, sample: usize) -> (f64, f64) {
        // By patient, so that a patient's lines are parallel.
        let spread = 2.0 * ((self.study.patients[sample] + 1) as f64 * GOLDEN_RATIO).fract() - 1.0;
        (place as f64 + 0.8 * HALF_WIDTH * spread, self.values[sample].into())
    }

    fn measured(&self, group: &Group) -> Vec<usize> {
        group.samples.iter().copied().filter(|&sample| !self.values[sample].is_nan()).collect()
    }

    fn patient_lines(&self, members: &[Vec<usize>]) -> Vec<(f64, f64)> {
        let mut ends = Vec::new();
        for place in 1..members.len() {
            let earlier: BTreeMap<usize, usize> =
                members[place - 1].iter().map(|&sample| (self.study.patients[sample], sample)).collect();
            for &sample in &members[place] {
                if let Some(&partner) = earlier.get(&self.study.patients[sample]) {
                    ends.extend([self.point(place - 1, partner), self.point(place, sample)]);
                }
            }
        }
        ends
    }
}
