//! Settings that choose what to adjust for.

use crate::{
    contract::{Field, Form, Offer, field},
    study::{Attribute, fold},
};

/// Any number of columns of numbers or categories, other than outcomes.
pub fn field() -> Field<Vec<Attribute>> {
    let suits = |column: &Attribute, _: &Form| {
        column.is_category() || column.numbers().is_some() || column.stray_text().is_some()
    };
    // One mistyped age must not turn every age into a category.
    columns("Adjust for", suits)
        .and_then(|chosen, _| chosen.iter().find_map(Attribute::stray_text).map_or(Ok(chosen), Err))
}

/// Whether a column varies and is not itself an outcome.
pub fn is_explanatory(column: &Attribute, form: &Form) -> bool {
    let endpoints = form.scope.study.endpoints.iter().flat_map(|endpoint| [&*endpoint.time, &*endpoint.event]);
    let is_outcome =
        endpoints.chain(["time", "event"].map(|key| form.value(key))).any(|name| fold(name) == fold(&column.name));
    let of_tumours = column.values.iter().zip(&form.scope.study.is_normal).filter(|pair| !pair.1);
    let mut values = of_tumours.filter_map(|pair| pair.0.as_ref());
    !is_outcome && values.next().is_some_and(|first| values.any(|value| value != first))
}

pub fn columns(label: &'static str, suits: fn(&Attribute, &Form) -> bool) -> Field<Vec<Attribute>> {
    fn suitable<'a>(form: &Form<'a>, suits: fn(&Attribute, &Form) -> bool) -> Vec<&'a Attribute> {
        let all = form.scope.study.clinical.attributes.iter();
        all.filter(|column| suits(column, form) && is_explanatory(column, form)).collect()
    }
    let offers = move |form: &Form| suitable(form, suits).iter().map(|own| Offer::new(&own.name, &own.name)).collect();
    field::several_of(label, offers).and_then(move |mut chosen, form| {
        chosen.sort_unstable();
        chosen.dedup();
        let suitable = if chosen.is_empty() { Vec::new() } else { suitable(form, suits) };
        Ok(chosen.into_iter().map(|at| suitable[at].clone()).collect())
    })
}
