//! The patients whose follow-up is known, with their times and events.

use std::collections::BTreeSet;

use super::{Attribute, Endpoint, Study, fold, untimed_censored};
use crate::{Result, error, fail, stats::survival::Survival};

/// One tumour sample for each patient whose outcome is known, with that outcome.
pub struct Outcomes {
    pub samples: Vec<usize>,
    pub survival: Survival,
    pub unit: String,
}

/// This many censored patients, none of whom has a time, are no accident.
const MANY_UNTIMED: usize = 5;

impl Study {
    /// A patient with several tumour samples counts once, by the primary tumour if a column `sample_type` names it.
    pub fn outcomes(&self, time: &str, event: &str) -> Result<Outcomes> {
        let (time, event) = (self.clinical.attribute(time)?, self.clinical.attribute(event)?);
        let no_times = || error!("The column \"{}\" is not all numbers. Choose a column of times.", time.name);
        let times = time.numbers().ok_or_else(|| time.stray_text().unwrap_or_else(no_times))?;
        let (mut tumours, events) = (self.tumours(), event.events()?);
        if untimed_censored(&times, &events) >= MANY_UNTIMED {
            fail!(
                "The column \"{}\" has times only for patients with the event, so all others would be left out. Give \
                 them their time of last contact, or choose a column that has it.",
                time.name
            );
        }
        if let Ok(Attribute { values: kinds, .. }) = self.clinical.attribute("sample_type") {
            tumours
                .sort_by_key(|&sample| !kinds[sample].as_ref().is_some_and(|kind| fold(kind).starts_with("primary")));
        }
        let (mut counted, mut known) = (BTreeSet::new(), Vec::new());
        for sample in tumours {
            let (Some(happened), false) = (events[sample], times[sample].is_nan()) else { continue };
            if times[sample] < 0.0 {
                fail!("The column \"{}\" holds a negative time. Correct it, or leave it empty.", time.name);
            }
            known.extend(counted.insert(self.patients[sample]).then_some((sample, happened)));
        }
        known.sort_unstable();
        let (samples, events): (Vec<usize>, _) = known.into_iter().unzip();
        let survival = Survival { times: samples.iter().map(|&sample| times[sample]).collect(), events };
        Ok(Outcomes { samples, survival, unit: self.endpoint(&time.name, &event.name)?.unit })
    }

    /// Two columns as an endpoint, whether or not they were recognised as one.
    pub fn endpoint(&self, time: &str, event: &str) -> Result<Endpoint> {
        let (time, event) = (&self.clinical.attribute(time)?.name, &self.clinical.attribute(event)?.name);
        let recognised = self.endpoints.iter().find(|endpoint| endpoint.time == *time);
        let unit = recognised.map_or(Endpoint::unit_in(time), |endpoint| &endpoint.unit);
        Ok(Endpoint { time: time.clone(), event: event.clone(), unit: unit.into() })
    }
}
