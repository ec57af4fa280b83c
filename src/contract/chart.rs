//! Plots on two axes.

use super::Colour;

#[derive(Clone, Default)]
pub struct Axis {
    pub label: String,
    /// Otherwise the range covers the data.
    pub range: Option<(f64, f64)>,
    /// Names for the positions 0, 1, 2, ... On the vertical axis the first is at the top.
    pub categories: Vec<String>,
    pub is_log: bool,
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

#[derive(Clone, Copy, PartialEq)]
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

#[derive(Clone)]
pub struct Layer {
    pub mark: Mark,
    pub colour: Colour,
    pub points: Vec<(f64, f64)>,
    /// Named layers appear in the legend.
    pub name: String,
    /// Nothing, or a name for each point: read out on hover, and drawn by [`Mark::Labels`].
    pub labels: Vec<String>,
}

impl Layer {
    pub fn new(mark: Mark, colour: Colour, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { mark, colour, points: points.into_iter().collect(), name: String::new(), labels: Vec::new() }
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

    pub fn labelled(self, labels: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { labels: labels.into_iter().map(Into::into).collect(), ..self }
    }
}

/// A row of text under the horizontal axis, such as the numbers at risk.
#[derive(Clone)]
pub struct AxisRow {
    pub name: String,
    pub colour: Colour,
    /// One for each of [`Chart::ticks`].
    pub cells: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<Layer>,
    /// Lines of text above the plot, such as the result of a test. They stay with the figure when it is saved.
    pub notes: Vec<String>,
    /// Where to tick the horizontal axis, if it matters.
    pub ticks: Vec<f64>,
    pub rows_title: String,
    pub rows: Vec<AxisRow>,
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

    pub fn square(self) -> Self {
        Self { is_square: true, ..self }
    }

    /// At most about seven round values between `low` and `high`.
    pub fn round_values(low: f64, high: f64) -> Vec<f64> {
        let least = (high - low) / 6.0;
        let power = libm::exp10(libm::log10(least).floor());
        let step = [1.0, 2.0, 5.0, 10.0].into_iter().map(|unit| unit * power).find(|&step| step >= least * 0.999);
        let Some(step) = step.filter(|step| step.is_normal()) else { return vec![low] };
        let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
        (first..=last).map(|multiple| multiple as f64 * step).collect()
    }
}
