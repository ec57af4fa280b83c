//! Plots on two axes.

use plotters::coord::{ranged1d::Ranged, types::RangedCoordi64};
use serde::{Deserialize, Serialize};

use super::Colour;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Axis {
    pub label: String,
    /// Otherwise the range covers the data.
    pub range: Option<(f64, f64)>,
    /// Names for the positions 0, 1, 2, ... On the vertical axis the first is at the top.
    pub categories: Vec<String>,
    pub is_log: bool,
    /// The distances between ticks that suit the unit, from the smallest, where powers of ten do not.
    pub steps: Vec<f64>,
}

impl Axis {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    pub fn categories(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { categories: names.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn log(self) -> Self {
        Self { is_log: true, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    Line,
    Dashed,
    Points,
    /// Short upright strokes, as for censoring or a rug.
    Ticks,
    /// A see-through polygon, as for a confidence band.
    Area,
    /// A line from each point to the next, two points at a time.
    Segments,
    /// A rectangle between each two points: bars in either direction.
    Boxes,
    /// Each point's label beside it, where there is room.
    Labels,
    /// A dashed line across the plot at each point's x.
    VerticalRule,
    /// A dashed line across the plot at each point's y.
    HorizontalRule,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Layer {
    pub mark: Mark,
    pub colour: Colour,
    pub points: Vec<(f64, f64)>,
    /// Named layers appear in the legend.
    pub name: String,
    /// Follows the name in the legend, and stays when the user changes that.
    pub detail: String,
    /// Nothing, or a name for each point: read out on hover, and drawn by [`Mark::Labels`].
    pub labels: Vec<String>,
}

impl Layer {
    pub fn new(mark: Mark, colour: Colour, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().collect();
        Self { mark, colour, points, name: String::new(), detail: String::new(), labels: Vec::new() }
    }

    /// A see-through histogram of the values between `low` and `high`, as shares of all of them.
    pub fn histogram(colour: Colour, values: &[f64], (low, high): (f64, f64), bins: usize) -> Self {
        let width = (high - low) / bins as f64;
        let mut shares = vec![0.0; bins];
        for value in values.iter().filter(|value| (low..=high).contains(value)) {
            shares[(((value - low) / width) as usize).min(bins - 1)] += 1.0 / values.len() as f64;
        }
        let edge = |bin: usize| low + width * bin as f64;
        let corners =
            shares.into_iter().enumerate().flat_map(|(bin, share)| [(edge(bin), 0.0), (edge(bin + 1), share)]);
        Self::new(Mark::Boxes, colour, corners)
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn detailed(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// What the legend says.
    pub fn legend(&self) -> String {
        if self.detail.is_empty() { self.name.clone() } else { format!("{}: {}", self.name, self.detail) }
    }

    pub fn labelled(self, labels: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { labels: labels.into_iter().map(Into::into).collect(), ..self }
    }
}

/// A row under a time axis that counts, at each tick, the patients who are still followed.
#[derive(Clone, Serialize, Deserialize)]
pub struct AtRisk {
    pub name: String,
    pub colour: Colour,
    /// When each patient's follow-up ends.
    pub times: Vec<f64>,
}

/// Text to the right of the plot, as in a forest plot.
#[derive(Clone, Serialize, Deserialize)]
pub struct TextColumn {
    pub title: String,
    /// One for each category of the vertical axis.
    pub cells: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<Layer>,
    /// Lines of text above the plot, such as the result of a test. They stay with the figure when it is saved.
    pub notes: Vec<String>,
    pub at_risk: Vec<AtRisk>,
    pub columns: Vec<TextColumn>,
    pub is_square: bool,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, ..Self::default() }
    }

    pub fn layer(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn column(mut self, title: impl Into<String>, cells: impl IntoIterator<Item: Into<String>>) -> Self {
        self.columns.push(TextColumn { title: title.into(), cells: cells.into_iter().map(Into::into).collect() });
        self
    }

    pub fn square(self) -> Self {
        Self { is_square: true, ..self }
    }

    /// At most `most` round values between `low` and `high`.
    ///
    /// plotters finds the ticks. Its axis of fractions takes logarithms from the platform, which differ in the last
    /// bit, so it is given whole thousandths of the span's power of ten.
    pub fn round_values(most: usize, low: f64, high: f64) -> Vec<f64> {
        let unit = libm::exp10(libm::log10(high - low).floor() - 3.0);
        if !unit.is_normal() || low.abs().max(high.abs()) / unit > 1e15 {
            return vec![low];
        }
        let whole = (low / unit - 1e-6).ceil() as i64..(high / unit + 1e-6).floor() as i64;
        let ticks = RangedCoordi64::from(whole.clone()).key_points(most.max(3));
        ticks.into_iter().filter(|&tick| tick <= whole.end).map(|tick| tick as f64 * unit).collect()
    }
}
