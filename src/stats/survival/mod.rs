//! Right-censored survival.

mod cox;
mod kaplan_meier;

pub use cox::{Estimate, RiskSets};
pub use kaplan_meier::{KaplanMeier, log_rank};
use serde::{Deserialize, Serialize};

/// The normal quantile of a 95% interval.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// For each patient, the time observed and whether it ended in the event.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survival {
    pub times: Vec<f64>,
    pub events: Vec<bool>,
}

impl Survival {
    pub fn select(&self, patients: &[usize]) -> Self {
        Self {
            times: patients.iter().map(|&patient| self.times[patient]).collect(),
            events: patients.iter().map(|&patient| self.events[patient]).collect(),
        }
    }

    pub fn event_count(&self) -> usize {
        self.events.iter().filter(|&&event| event).count()
    }

    /// Patients still observed at `time`.
    pub fn at_risk(&self, time: f64) -> usize {
        self.times.iter().filter(|&&own| own >= time).count()
    }
}
