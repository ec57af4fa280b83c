//! Time-to-event outcomes, read from the clinical table.

use super::{Study, fold};
use crate::{Result, error, fail, stats::survival::Survival};

/// A pair of clinical columns that was recognised as an outcome.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Endpoint {
    pub time: String,
    pub event: String,
    /// "days", "months" or "years"; empty when the column does not say.
    pub unit: String,
}

/// One tumour sample for each patient whose outcome is known, with that outcome.
pub struct Outcomes {
    pub samples: Vec<usize>,
    pub survival: Survival,
    pub unit: String,
}

impl Study {
    pub fn outcomes(&self, time: &str, event: &str) -> Result<Outcomes> {
        let (time, event) = (self.clinical.attribute(time)?, self.clinical.attribute(event)?);
        let times = (time.numbers())
            .ok_or_else(|| error!("The column \"{}\" is not all numbers. Choose a column of times.", time.name))?;
        let mut counted = std::collections::BTreeSet::new();
        let (mut samples, mut survival) = (Vec::new(), Survival::default());
        for sample in self.tumours() {
            let (Some(code), false) = (&event.values[sample], times[sample].is_nan()) else { continue };
            let happened = match code.as_str() {
                "1" => true,
                "0" => false,
                _ => fail!("The column \"{}\" holds \"{code}\". Use 1 for an event and 0 for censored.", event.name),
            };
            if times[sample] < 0.0 {
                fail!("The column \"{}\" holds a negative time. Correct it, or leave it empty.", time.name);
            }
            if counted.insert(self.patients[sample]) {
                samples.push(sample);
                survival.times.push(times[sample]);
                survival.events.push(happened);
            }
        }
        Ok(Outcomes { samples, survival, unit: Endpoint::unit_in(&time.name).into() })
    }
}

impl Endpoint {
    /// The unit that a column's name gives.
    pub fn unit_in(column: &str) -> &'static str {
        ["days", "months", "years"].into_iter().find(|unit| fold(column).contains(unit)).unwrap_or_default()
    }
}
