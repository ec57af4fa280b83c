//! The patients whose follow-up is known, with their times and events.

use super::{Attribute, Design, Endpoint, LeftOut, Study, fold, untimed_censored};
use crate::{Result, error, fail, stats::survival::Survival};

/// One tumour sample for each patient whose outcome is known, with that outcome.
pub struct Outcomes {
    pub samples: Vec<usize>,
    pub survival: Survival,
    pub unit: String,
    pub left_out: Vec<LeftOut>,
}

/// This many censored patients, none of whom has a time, are no accident.
const MANY_UNTIMED: usize = 5;
/// Nor are this many patients with a time and no code, where all the codes are alike.
const MANY_BLANK: usize = 5;

impl Study {
    /// The outcomes of the whole study.
    pub(crate) fn outcomes(&self, time: &str, event: &str) -> Result<Outcomes> {
        self.outcomes_among(Design::of_everyone(self), time, event)
    }

    /// The outcomes of those who take part in a design.
    pub(crate) fn outcomes_among(&self, mut design: Design, time: &str, event: &str) -> Result<Outcomes> {
        let (time, event) = (self.clinical.attribute(time)?, self.clinical.attribute(event)?);
        let no_times = || error!("The column \"{}\" is not all numbers. Choose a column of times.", time.name);
        let times = time.numbers().ok_or_else(|| time.stray_text().unwrap_or_else(no_times))?;
        let events = event.events()?;
        if self.endpoints.iter().all(|endpoint| endpoint.event != event.name) {
            check_unreviewed(event, &events, &times)?;
        }
        if untimed_censored(&times, &events) >= MANY_UNTIMED {
            fail!(
                "The column \"{}\" has times only for patients with the event, so all others would be left out. Give \
                 them their time of last contact, or choose a column that has it.",
                time.name
            );
        }
        let is_outcome = |column: &&String| [time, event].iter().any(|outcome| fold(&outcome.name) == fold(column));
        if let Some(preserved) = self.preparation.preserved.as_ref().filter(is_outcome) {
            let problem = error!(
                "ComBat has preserved \"{preserved}\", which wrote this outcome into every gene. Preserve another column, \
                 or none, where the study is reviewed."
            );
            return Err(problem.remedy("batch-keep", "none"));
        }

        design.leave_out("normal tissue", |sample| self.is_normal[sample]);
        design.keep_one_per_patient(self, |sample| events[sample].is_some() && times[sample] >= 0.0);
        let (mut samples, mut left_out) = (design.samples(), design.left_out);
        let mut leave_out = |reason: &str, is_left_out: &dyn Fn(usize) -> bool| {
            let lost: Vec<Option<bool>> = samples.extract_if(.., |at| is_left_out(*at)).map(|at| events[at]).collect();
            LeftOut::note_patients(&mut left_out, reason, &lost);
        };
        leave_out("no follow-up", &|sample| events[sample].is_none() && times[sample].is_nan());
        leave_out("no event code", &|sample| events[sample].is_none());
        leave_out("no time", &|sample| times[sample].is_nan());
        leave_out("negative time", &|sample| times[sample] < 0.0);

        let survival = Survival {
            times: samples.iter().map(|&sample| times[sample]).collect(),
            events: samples.iter().map(|&sample| events[sample] == Some(true)).collect(),
        };
        Ok(Outcomes { samples, survival, unit: self.endpoint(&time.name, &event.name)?.unit, left_out })
    }

    /// Two columns as an endpoint, whether or not they were recognised as one.
    pub(crate) fn endpoint(&self, time: &str, event: &str) -> Result<Endpoint> {
        let (time, event) = (&self.clinical.attribute(time)?.name, &self.clinical.attribute(event)?.name);
        let recognised = self.endpoints.iter().find(|endpoint| endpoint.time == *time);
        let unit = recognised.map_or(Endpoint::unit_in(time), |endpoint| &endpoint.unit);
        Ok(Endpoint { time: time.clone(), event: event.clone(), unit: unit.into() })
    }
}

/// Review asks about the codes of the outcomes that it knows. Any other column can be chosen too, and raises the same doubts.
fn check_unreviewed(column: &Attribute, events: &[Option<bool>], times: &[f64]) -> Result<()> {
    let timed_blanks = events.iter().zip(times).filter(|(event, time)| event.is_none() && !time.is_nan()).count();
    let is_one_sided = !events.contains(&Some(false)) || !events.contains(&Some(true));
    let doubt = if column.mixes_relapse_and_death() {
        "mixes relapse and death, and an outcome may count one or both"
    } else if is_one_sided && timed_blanks >= MANY_BLANK {
        "marks only some patients, and the blanks may be the others"
    } else {
        return Ok(());
    };
    let problem = error!(
        "The column \"{}\" {doubt}. Mark it as an event where the study is reviewed, and say what its codes mean.",
        column.name
    );
    Err(problem.remedy("time-of", &format!("{}=TIME", column.name)))
}
