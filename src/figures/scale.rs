//! From an axis's values to points on the paper, and its ticks.

use crate::contract::{Axis, Chart};

/// The ends that the user set for an axis.
pub type Limits = [Option<f64>; 2];

pub struct Tick {
    pub value: f64,
    pub label: String,
}

pub struct Scale {
    /// The values at the two ends, after any logarithm.
    low: f64,
    high: f64,
    is_log: bool,
    /// What lies beyond the user's limits is cut off. What lies beyond a view's own range stops at its end.
    is_cropped: bool,
    /// Where the two ends are drawn.
    pub start: f64,
    pub end: f64,
}

impl Scale {
    pub fn new(axis: &Axis, data: impl Iterator<Item = f64>, limits: Limits) -> Self {
        let transform = |value: f64| if axis.is_log { libm::log10(value) } else { value };
        let (low, high) = match axis.range {
            _ if !axis.categories.is_empty() => (-0.6, axis.categories.len() as f64 - 0.4),
            Some((low, high)) if (transform(high) - transform(low)).is_finite() && low < high => {
                (transform(low), transform(high))
            }
            _ => padded_range(data.map(transform)),
        };
        let scale = Self { low, high, is_log: axis.is_log, is_cropped: false, start: 0.0, end: 1.0 };
        let [least, most] = limits.map(|limit| limit.map(transform));
        let cropped = Self { low: least.unwrap_or(low), high: most.unwrap_or(high), is_cropped: true, ..scale };
        let is_usable = cropped.low < cropped.high && (cropped.high - cropped.low).is_finite();
        if limits != [None, None] && axis.categories.is_empty() && is_usable { cropped } else { scale }
    }

    /// The values at its ends.
    pub fn range(&self) -> [f64; 2] {
        [self.low, self.high].map(|end| if self.is_log { libm::exp10(end) } else { end })
    }

    pub fn is_cropped(&self) -> bool {
        self.is_cropped
    }

    pub fn place(&self, value: f64) -> f64 {
        let value = if self.is_log && !value.is_nan() { libm::log10(value.max(0.0)) } else { value };
        let beyond = if self.is_cropped { 1e6 } else { 0.0 };
        let share = ((value - self.low) / (self.high - self.low)).clamp(-beyond, 1.0 + beyond);
        self.start + share * (self.end - self.start)
    }

    /// The axis's categories, or else about `most` round ones.
    pub fn ticks(&self, axis: &Axis, most: usize) -> Vec<Tick> {
        let (low, high) = (self.low, self.high);
        let step = axis.steps.iter().find(|&&step| (2.0..most as f64).contains(&((high - low) / step)));
        if !axis.categories.is_empty() {
            let tick = |(at, name): (usize, &String)| Tick { value: at as f64, label: name.clone() };
            axis.categories.iter().enumerate().map(tick).collect()
        } else if self.is_log {
            log_ticks(low, high, most)
        } else if let Some(step) = step {
            let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
            labelled(&multiples.map(|multiple| multiple as f64 * step).collect::<Vec<_>>())
        } else {
            labelled(&Chart::round_values(most, low, high))
        }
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
fn labelled(values: &[f64]) -> Vec<Tick> {
    let step = if let [first, second, ..] = values { second - first } else { 0.01 };
    let decimals = (-libm::log10(step.abs()) - 1e-6).ceil().clamp(0.0, 12.0) as usize;
    let tick = |&value: &f64| Tick { value, label: format!("{:.decimals$}", value + 0.0).replace('-', "−") };
    values.iter().map(tick).collect()
}

fn log_ticks(low: f64, high: f64, most: usize) -> Vec<Tick> {
    let with_units = |units: &[f64], stride: usize| {
        let powers = (low.floor() as i32..=high.ceil() as i32).filter(|power| power % stride as i32 == 0);
        let ticks = powers.flat_map(|power| units.iter().map(move |unit| log_tick(*unit, power)));
        ticks.filter(|tick| (low - 1e-9..=high + 1e-9).contains(&libm::log10(tick.value))).collect::<Vec<Tick>>()
    };
    let fine = [&[1.0, 1.2, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0][..], &[1.0, 2.0, 5.0]];
    let fitting = fine.into_iter().map(|units| with_units(units, 1)).find(|ticks| ticks.len() <= most + 2);
    fitting.unwrap_or_else(|| with_units(&[1.0], ((high - low) / most as f64) as usize + 1))
}

fn log_tick(unit: f64, power: i32) -> Tick {
    let value: f64 = format!("{unit}e{power}").parse().expect("it is a number");
    if (1e-3..1e6).contains(&value) {
        return Tick { value, label: value.to_string() };
    }
    let raised = |sign: char| sign.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize));
    let power: String = power.to_string().chars().map(|sign| raised(sign).unwrap_or('⁻')).collect();
    Tick { value, label: if unit == 1.0 { format!("10{power}") } else { format!("{unit}×10{power}") } }
}
