//! Cox regression on one covariate, with Efron's treatment of ties.

use serde::{Deserialize, Serialize};

use super::{Survival, Z_95};
use crate::{
    numeric::rank::descending,
    stats::tails::{LnP, normal_two_sided},
};

/// A log hazard ratio with its standard error.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Estimate {
    pub log_hr: f64,
    pub se: f64,
}

impl Estimate {
    /// Wald's test.
    pub fn p(&self) -> LnP {
        normal_two_sided(self.log_hr / self.se)
    }

    /// The hazard ratio and the ends of its 95% interval.
    pub fn hazard_ratio(&self) -> [f64; 3] {
        [0.0, -Z_95, Z_95].map(|z| libm::exp(self.log_hr + z * self.se))
    }
}

/// Patients from the longest time to the shortest, so that each risk set extends the one before.
pub struct RiskSets {
    order: Vec<usize>,
    /// For each time with events: where in `order` its events start and end.
    events: Vec<(usize, usize)>,
}

impl RiskSets {
    pub fn new(survival: &Survival) -> Self {
        let mut order = descending(&survival.times);
        let (mut end, mut events) = (0, Vec::new());
        for tied in order.chunk_by_mut(|&a, &b| survival.times[a] == survival.times[b]) {
            tied.sort_by_key(|&patient| survival.events[patient]);
            end += tied.len();
            let count = tied.iter().filter(|&&patient| survival.events[patient]).count();
            events.extend((count > 0).then_some((end - count, end)));
        }
        Self { order, events }
    }

    /// Fits by Newton's method. `None` if the likelihood has no finite maximum. The covariate should be centred.
    pub fn fit(&self, covariate: &[f64]) -> Option<Estimate> {
        let values: Vec<f64> = self.order.iter().map(|&patient| covariate[patient]).collect();
        let (mut log_hr, mut low, mut high) = (0.0, f64::NEG_INFINITY, f64::INFINITY);
        for _ in 0..25 {
            let (score, information) = self.derivatives(&values, log_hr);
            if information.is_nan() || information < 1e-8 {
                return None;
            }
            let step = score / information;
            if step.abs() < 1e-7 {
                return Some(Estimate { log_hr: log_hr + step, se: 1.0 / information.sqrt() });
            }
            // The score falls, so its sign brackets the root; a step that leaves the bracket is replaced by halving.
            *(if score > 0.0 { &mut low } else { &mut high }) = log_hr;
            log_hr += step.clamp(-2.0, 2.0);
            if log_hr <= low || log_hr >= high {
                log_hr = (low + high) / 2.0;
            }
        }
        None
    }

    /// The first derivative of the log partial likelihood, and minus the second.
    fn derivatives(&self, values: &[f64], log_hr: f64) -> (f64, f64) {
        let add = |sums: [f64; 3], &value: &f64| {
            let risk = libm::exp(log_hr * value);
            [sums[0] + risk, sums[1] + risk * value, sums[2] + risk * value * value]
        };
        let (mut at_risk, mut counted, mut score, mut information) = ([0.0; 3], 0, 0.0, 0.0);
        for &(start, end) in &self.events {
            at_risk = values[counted..start].iter().fold(at_risk, add);
            let tied = values[start..end].iter().fold([0.0; 3], add);
            for (earlier, value) in values[start..end].iter().enumerate() {
                let share = 1.0 - earlier as f64 / (end - start) as f64;
                let [total, first, second] = std::array::from_fn(|power| at_risk[power] + share * tied[power]);
                score += value - first / total;
                information += second / total - (first / total) * (first / total);
            }
            at_risk = std::array::from_fn(|power| at_risk[power] + tied[power]);
            counted = end;
        }
        (score, information)
    }
}
