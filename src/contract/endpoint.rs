//! The settings that choose a time-to-event outcome.

use super::{Field, Form, Offer, Widget, field};
use crate::{
    Result, fail, settings,
    study::{Attribute, Design, Endpoint, Outcomes, Screened, Study, fold},
};

settings! {
    /// By default the open result's endpoint, or else the first that was recognised. Naming one of its two columns
    /// brings the other along.
    pub struct EndpointChoice {
        /// The clinical column with the time to the event, or to the last contact.
        time: Attribute = time(),
        /// The clinical column that says whether the event happened.
        event: Attribute = event(),
        /// Ends follow-up at this time, in the unit of the times. Later events count as censored then.
        censor_at: Option<f64> = field::number("Censor follow-up at", 1e-6..=1e9).optional().advanced(),
    }
}

/// The keys of those settings.
pub const KEYS: [&str; 3] = ["time", "event", "censor-at"];

fn endpoints<'a>(form: &Form<'a>) -> impl Iterator<Item = &'a Endpoint> {
    form.scope.endpoint.iter().chain(&form.scope.study.endpoints)
}

fn given_event<'a>(form: &'a Form) -> Option<&'a str> {
    form.given("event").filter(|event| !event.is_empty())
}

fn time() -> Field<Attribute> {
    let is_time = |column: &Attribute| column.numbers().is_some() && column.has_more_levels(2);
    field::column("Time", is_time).default_from(|form| {
        let suits = |endpoint: &&Endpoint| given_event(form).is_none_or(|event| fold(event) == fold(&endpoint.event));
        Some(endpoints(form).find(suits)?.time.clone())
    })
}

fn paired_event(form: &Form) -> Option<String> {
    Some(endpoints(form).find(|endpoint| fold(&endpoint.time) == fold(form.value("time")))?.event.clone())
}

/// Another endpoint's events are not on offer, though they can be named.
fn event() -> Field<Attribute> {
    let offers = |form: &Form| -> Vec<Offer> {
        let paired = paired_event(form);
        let is_taken = |name: &String| {
            paired.as_ref().is_some_and(|paired| paired != name) && endpoints(form).any(|other| other.event == *name)
        };
        let is_event = |column: &&Attribute| column.has_more_levels(0) && !column.has_more_levels(6);
        let columns = form.scope.study.clinical.attributes.iter().filter(is_event);
        columns.filter(|column| !is_taken(&column.name)).map(|column| Offer::new(&column.name, &column.name)).collect()
    };
    let parse = |text: &str, form: &Form| match text {
        "" => fail!("No column of events is known to go with these times. Name it too."),
        _ => form.scope.study.clinical.attribute(text).cloned(),
    };
    Field::new("Event", move |form| Widget::Select { offers: offers(form) }, parse).default_from(paired_event)
}

impl EndpointChoice {
    /// Identifies these outcomes, for a ranking that is made from them.
    pub fn screened(&self, study: &Study) -> Result<Screened> {
        let outcomes = self.outcomes(study, Design::of_everyone(study))?;
        Ok(Screened::of(study.endpoint(&self.time.name, &self.event.name)?, &outcomes.survival))
    }

    /// The outcomes of those who take part in a design.
    pub fn outcomes(&self, study: &Study, design: Design) -> Result<Outcomes> {
        let mut outcomes = study.outcomes_among(design, &self.time.name, &self.event.name)?;
        if let Some(horizon) = self.censor_at {
            outcomes.survival.censor_at(horizon);
        }
        Ok(outcomes)
    }
}
