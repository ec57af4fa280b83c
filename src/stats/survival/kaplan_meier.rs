//! The Kaplan-Meier estimate.

use super::{Survival, Z_95};
use crate::numeric::rank::ascending;

/// The estimate just after one observed time.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub time: f64,
    pub censored: usize,
    pub survival: f64,
    /// The 95% interval, by Greenwood's formula on the log scale; NaN once the estimate is zero.
    pub lower: f64,
    pub upper: f64,
}

pub struct KaplanMeier {
    pub steps: Vec<Step>,
}

impl KaplanMeier {
    pub fn new(data: &Survival) -> Self {
        let (mut at_risk, mut survival, mut variance) = (data.times.len() as f64, 1.0, 0.0);
        let step = |tied: &[usize]| {
            let events = tied.iter().filter(|&&patient| data.events[patient]).count();
            survival *= 1.0 - events as f64 / at_risk;
            variance += events as f64 / (at_risk * (at_risk - events as f64));
            at_risk -= tied.len() as f64;
            let spread = if survival > 0.0 { libm::exp(Z_95 * f64::sqrt(variance)) } else { f64::NAN };
            let (lower, upper) = (survival / spread, (survival * spread).clamp(0.0, 1.0));
            Step { time: data.times[tied[0]], censored: tied.len() - events, survival, lower, upper }
        };
        Self { steps: ascending(&data.times).chunk_by(|&a, &b| data.times[a] == data.times[b]).map(step).collect() }
    }

    /// The share without the event just before `time`.
    pub fn before(&self, time: f64) -> f64 {
        self.steps[..self.steps.partition_point(|step| step.time < time)].last().map_or(1.0, |step| step.survival)
    }

    /// The median time and the ends of its 95% interval (Brookmeyer and Crowley); NaN where a curve stays above a half.
    pub fn median(&self) -> [f64; 3] {
        let crossing = |level: fn(&Step) -> f64| {
            let first_below = |limit: f64| self.steps.iter().find(|step| level(step) < limit).map(|step| step.time);
            // A curve that rests on exactly a half gives the middle of that stretch.
            let reached = first_below(0.5 + 1e-9).unwrap_or(f64::NAN);
            (reached + first_below(0.5 - 1e-9).unwrap_or(reached)) / 2.0
        };
        [crossing(|step| step.survival), crossing(|step| step.lower), crossing(|step| step.upper)]
    }
}
