//! From an axis's values to pixels, and its ticks.

use crate::contract::{Axis, Chart};

pub struct Scale {
    /// The values at the two ends, after any logarithm.
    ends: (f64, f64),
    is_log: bool,
    pub pixels: (f64, f64),
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    pub fn new(axis: &Axis, data: impl Iterator<Item = f64>, given_ticks: &[f64]) -> Self {
        let transform = |value: f64| if axis.is_log { libm::log10(value) } else { value };
        let (low, high) = match axis.range {
            _ if !axis.categories.is_empty() => (-0.6, axis.categories.len() as f64 - 0.4),
            Some((low, high)) if low < high => (transform(low), transform(high)),
            _ => padded_range(data.map(transform)),
        };
        let ticks = if !axis.categories.is_empty() {
            (0..).map(f64::from).zip(axis.categories.iter().cloned()).collect()
        } else if !given_ticks.is_empty() {
            labelled(given_ticks)
        } else if axis.is_log {
            log_ticks(low, high)
        } else {
            labelled(&Chart::round_values(low, high))
        };
        Self { ends: (low, high), is_log: axis.is_log, pixels: (0.0, 1.0), ticks }
    }

    /// Values beyond the axis stop at its ends.
    pub fn place(&self, value: f64) -> f64 {
        let value = if self.is_log { libm::log10(value.max(0.0)) } else { value };
        let share = ((value - self.ends.0) / (self.ends.1 - self.ends.0)).clamp(0.0, 1.0);
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }
}

fn padded_range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite());
    match finite.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value))) {
        (low, high) if low > high => (0.0, 1.0),
        (low, high) if low == high => (low - 0.5, high + 0.5),
        // Counts and shares rest on the axis.
        (0.0, high) => (0.0, 1.04 * high),
        (low, high) => (low - 0.04 * (high - low), high + 0.04 * (high - low)),
    }
}

/// Evenly spaced ticks, with as many decimals as their step needs.
fn labelled(ticks: &[f64]) -> Vec<(f64, String)> {
    let step = if let [first, second, ..] = ticks { second - first } else { 0.01 };
    let decimals = (-libm::log10(step.abs()) - 1e-6).ceil().clamp(0.0, 12.0) as usize;
    ticks.iter().map(|&tick| (tick, format!("{:.decimals$}", tick + 0.0))).collect()
}

fn log_ticks(low: f64, high: f64) -> Vec<(f64, String)> {
    let units: &[f64] = match high - low {
        ..0.6 => &[1.0, 1.2, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0],
        ..2.5 => &[1.0, 2.0, 5.0],
        _ => &[1.0],
    };
    let powers = (low.floor() as i32..=high.ceil() as i32).step_by(((high - low) / 7.0) as usize + 1);
    let ticks = powers.flat_map(|power| units.iter().map(move |unit| format!("{unit}e{power}")));
    let labelled = ticks.filter_map(|text| {
        let value: f64 = text.parse().ok()?;
        Some((value, if (1e-3..1e6).contains(&value) { value.to_string() } else { text }))
    });
    labelled.filter(|tick| (low - 1e-9..=high + 1e-9).contains(&libm::log10(tick.0))).collect()
}
