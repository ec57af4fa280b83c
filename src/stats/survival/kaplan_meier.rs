//! The Kaplan-Meier estimate and the log-rank test.

use super::{Survival, Z_95};
use crate::{
    numeric::rank::ascending,
    stats::tails::{LnP, chi_square_upper},
};

/// The estimate just after one observed time.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub time: f64,
    pub events: usize,
    pub censored: usize,
    pub survival: f64,
    /// The 95% interval, by Greenwood's formula on the log scale.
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
            let spread = if survival > 0.0 { libm::exp(Z_95 * f64::sqrt(variance)) } else { 1.0 };
            let (lower, upper) = (survival / spread, f64::min(1.0, survival * spread));
            Step { time: data.times[tied[0]], events, censored: tied.len() - events, survival, lower, upper }
        };
        Self { steps: ascending(&data.times).chunk_by(|&a, &b| data.times[a] == data.times[b]).map(step).collect() }
    }
}

/// The log-rank test between the patients who are `in_first` and the rest.
pub fn log_rank(data: &Survival, in_first: &[bool]) -> LnP {
    let count =
        |patients: &[usize], has: &dyn Fn(usize) -> bool| patients.iter().filter(|&&one| has(one)).count() as f64;
    let order = ascending(&data.times);
    let (mut at_risk, mut first_at_risk) = (order.len() as f64, count(&order, &|one| in_first[one]));
    let (mut excess, mut variance) = (0.0, 0.0);
    for tied in order.chunk_by(|&a, &b| data.times[a] == data.times[b]) {
        let (events, share) = (count(tied, &|one| data.events[one]), first_at_risk / at_risk);
        excess += count(tied, &|one| data.events[one] && in_first[one]) - events * share;
        variance += events * share * (1.0 - share) * (at_risk - events) / (at_risk - 1.0).max(1.0);
        at_risk -= tied.len() as f64;
        first_at_risk -= count(tied, &|one| in_first[one]);
    }
    chi_square_upper(excess * excess / variance, 1.0)
}
