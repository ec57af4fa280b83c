//! Right-censored survival.

mod accuracy;
mod baseline;
mod cox;
mod cox_net;
mod cut_search;
mod four_at_once;
mod kaplan_meier;
mod log_rank;
mod proportional;
mod risk_sets;
mod split;
mod training;

pub use accuracy::{Concordance, TimeRoc};
pub use baseline::Baseline;
pub use cox::{CoxFit, Estimate, NoFit, heterogeneity};
pub use cut_search::CutSearch;
pub use kaplan_meier::KaplanMeier;
pub use proportional::Proportionality;
pub use risk_sets::RiskSets;
use serde::{Deserialize, Serialize};

use super::basic::pick;

pub use split::{Arm, Split};
pub use training::{RiskModel, Training};

/// The normal quantile of a 95% interval.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// With fewer events than this, tests are too rough to report.
pub const MIN_EVENTS: usize = 10;

/// For each patient, the time observed and whether it ended in the event.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survival {
    pub times: Vec<f64>,
    pub events: Vec<bool>,
}

impl Survival {
    pub fn select(&self, patients: &[usize]) -> Self {
        Self { times: pick(&self.times, patients), events: pick(&self.events, patients) }
    }

    /// Ends follow-up at a horizon. An event at that very time still counts.
    pub fn censor_at(&mut self, horizon: f64) {
        for (time, event) in self.times.iter_mut().zip(&mut self.events).filter(|(time, _)| **time > horizon) {
            (*time, *event) = (horizon, false);
        }
    }

    pub fn event_count(&self) -> usize {
        self.events.iter().filter(|&&event| event).count()
    }

    /// Patients still observed at `time`.
    pub fn at_risk(&self, time: f64) -> usize {
        self.times.iter().filter(|&&followed| followed >= time).count()
    }
}
