//! Settings that choose samples, shared by the methods.

use super::{Field, Form, Offer, field};
use crate::{
    Result, fail, settings,
    study::{Attribute, Endpoint, Outcomes, Screened, Study, fold},
};

/// The samples that have one value in a clinical column.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Group {
    pub name: String,
    pub samples: Vec<usize>,
}

impl Group {
    /// One value of the column that the setting `column_key` names.
    pub fn field(label: &'static str, column_key: &'static str) -> Field<Self> {
        let offers = move |form: &Form| -> Vec<Offer> {
            let levels = form.scope.study.clinical.attribute(form.value(column_key)).map(Attribute::levels);
            let offer = |(level, count): (&str, usize)| Offer::new(level, format!("{level} ({count})"));
            levels.unwrap_or_default().into_iter().map(offer).collect()
        };
        field::one_of(label, offers).and_then(move |index, form| {
            let column = form.scope.study.clinical.attribute(form.value(column_key))?;
            let name = column.levels()[index].0;
            Ok(Self { name: name.into(), samples: column.samples_with(name) })
        })
    }
}

settings! {
    /// Two groups to compare. Tumour against normal by default, where the study has both.
    pub struct Groups {
        /// The clinical column that sorts the samples into groups.
        group: Attribute = field::column("Group by", Attribute::is_category).default_from(default_column),
        /// The group of interest, such as the tumours.
        case: Group = Group::field("Case", "group").default_from(|form| default_level(form, false, "control")),
        /// The group that it is compared with, such as normal tissue.
        control: Group = Group::field("Control", "group")
            .default_from(|form| default_level(form, true, "case"))
            .and_then(|control, form| {
                if fold(&control.name) == fold(form.value("case")) {
                    fail!("Case and control are the same group. Choose two different ones.");
                }
                Ok(control)
            }),
    }
}

/// A column that tells tumour from normal, or else the first with two groups or more.
fn default_column(form: &Form) -> Option<String> {
    let study = &form.scope.study;
    let candidates =
        || study.clinical.attributes.iter().filter(|column| column.is_category() && column.levels().len() > 1);
    candidates()
        .find(|column| tumour_level(study, column).is_some())
        .or_else(|| candidates().next())
        .map(|column| column.name.clone())
}

/// If a column has two values and one of them is normal tissue, the other.
pub fn tumour_level<'a>(study: &Study, column: &'a Attribute) -> Option<&'a str> {
    let [(first, _), (second, _)] = column.levels()[..] else { return None };
    [(first, second), (second, first)].into_iter().find(|pair| is_normal(study, column, pair.1)).map(|pair| pair.0)
}

fn is_normal(study: &Study, column: &Attribute, level: &str) -> bool {
    column.samples_with(level).iter().all(|&sample| study.is_normal[sample])
}

/// The largest group that is normal tissue, or is not, other than the one taken by `other_key`.
fn default_level(form: &Form, normal: bool, other_key: &str) -> Option<String> {
    let study = &form.scope.study;
    let column = study.clinical.attribute(form.value("group")).ok()?;
    let taken = fold(form.given(other_key).unwrap_or(form.value(other_key)));
    let mut levels = column.levels();
    levels.retain(|(level, _)| fold(level) != taken);
    let fitting = levels.iter().find(|(level, _)| is_normal(study, column, level) == normal);
    fitting.or(levels.first()).map(|(level, _)| level.to_string())
}

settings! {
    /// One cohort: the tumours, unless a group is named.
    pub struct Cohort {
        /// To analyse one group only, the clinical column that names it. Otherwise all tumour samples are used.
        group: Option<Attribute> = field::column("Group by", Attribute::is_category).optional(),
        /// The group to analyse.
        case: Option<Group> = Group::field("Group", "group").optional().and_then(|case, form| match case {
            None if !form.value("group").is_empty() => fail!("Choose one of the column's groups."),
            case => Ok(case),
        }).shown_if(|form| !form.value("group").is_empty() || form.given("case").is_some_and(|case| !case.is_empty())),
    }
}

impl Cohort {
    /// The chosen samples, under a name that says how they were chosen.
    pub fn samples(&self, study: &Study) -> Group {
        self.case.clone().unwrap_or_else(|| {
            let name = if study.is_normal.contains(&true) { "tumour" } else { "all" };
            Group { name: name.into(), samples: study.tumours() }
        })
    }
}

settings! {
    /// A time-to-event outcome. By default the open result's, or else the first that was recognised.
    pub struct EndpointChoice {
        /// The clinical column with the time to the event, or to the last contact.
        time: Attribute = field::column("Time", |column| column.numbers().is_some() && column.has_more_levels(2))
            .default_from(|form| Some(endpoints(form).next()?.time.clone())),
        /// The clinical column that says whether the event happened.
        event: Attribute = field::column("Event", |column| column.has_more_levels(0) && !column.has_more_levels(6)).default_from(|form| {
            let is_chosen = |time: &str| fold(time) == fold(form.value("time"));
            Some(endpoints(form).find(|endpoint| is_chosen(&endpoint.time))?.event.clone())
        }),
    }
}

fn endpoints<'a>(form: &Form<'a>) -> impl Iterator<Item = &'a Endpoint> {
    form.scope.endpoint.iter().chain(&form.scope.study.endpoints)
}

impl EndpointChoice {
    /// Identifies these outcomes, for a ranking that is made from them.
    pub fn screened(&self, study: &Study) -> Result<Screened> {
        Screened::new(study, &self.time.name, &self.event.name)
    }

    pub fn outcomes(&self, study: &Study) -> Result<Outcomes> {
        study.outcomes(&self.time.name, &self.event.name)
    }
}
