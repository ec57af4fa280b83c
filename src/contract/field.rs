//! The kinds of setting.

use std::ops::RangeInclusive;

use super::{Field, Form, Offer, Scope, Widget};
use crate::{
    Result, error, fail,
    study::{
        Attribute, CellMarkers, Dependencies, GeneList, GenePositions, Listed, PathwayWeights, Pick, Regulons,
        Resource, Standing, fold,
    },
};

pub fn parse_number(text: &str, range: &RangeInclusive<f64>) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| error!("\"{text}\" is not a number from {} to {}.", range.start(), range.end()))
}

pub fn number(label: &'static str, range: RangeInclusive<f64>) -> Field<f64> {
    let (min, max) = range.clone().into_inner();
    Field::new(label, move |_| Widget::Number { min, max }, move |text, _| parse_number(text, &range))
}

pub fn slider(label: &'static str, range: RangeInclusive<f64>, step: f64) -> Field<f64> {
    let (min, max) = range.clone().into_inner();
    Field::new(label, move |_| Widget::Slider { min, max, step }, move |text, _| parse_number(text, &range))
}

pub fn count(label: &'static str, range: RangeInclusive<usize>) -> Field<usize> {
    number(label, *range.start() as f64..=*range.end() as f64).and_then(|number, _| {
        if number.fract() == 0.0 { Ok(number as usize) } else { Err(error!("{number} is not a whole number.")) }
    })
}

/// Numbers separated by commas.
pub fn numbers(label: &'static str, range: RangeInclusive<f64>) -> Field<Vec<f64>> {
    Field::new(label, |_| Widget::Text, move |text, _| text.split(',').map(|part| parse_number(part, &range)).collect())
}

pub fn text(label: &'static str) -> Field<String> {
    Field::new(label, |_| Widget::Text, |text, _| Ok(text.into()))
}

/// Off unless given another default.
pub fn switch(label: &'static str) -> Field<bool> {
    let parse = |text: &str, _: &Form| fold(text).parse().map_err(|_| error!("\"{text}\" is neither true nor false."));
    Field::new(label, |_| Widget::Switch, parse).default(false)
}

/// One of some (value, label, meaning); the first is the default.
pub fn choice<T: Copy>(label: &'static str, options: &'static [(&str, &str, T)]) -> Field<T> {
    let offers = move |_: &Form| options.iter().map(|&(value, label, _)| Offer::new(value, label)).collect();
    one_of(label, offers).and_then(move |index, _| {
        let (_, _, meaning) = options[index];
        Ok(meaning)
    })
}

/// The position of one of the offers, which may depend on the study or the result; the first is the default.
pub fn one_of(label: &'static str, offers: impl Fn(&Form) -> Vec<Offer> + Clone + 'static) -> Field<usize> {
    let (for_widget, for_default) = (offers.clone(), offers.clone());
    Field::new(
        label,
        move |form| Widget::Select { offers: for_widget(form) },
        move |text, form| find(text, &offers(form)),
    )
    .default_from(move |form| for_default(form).into_iter().next().map(|offer| offer.value))
}

/// The positions of any number of the offers.
pub fn several_of(label: &'static str, offers: impl Fn(&Form) -> Vec<Offer> + Clone + 'static) -> Field<Vec<usize>> {
    let for_widget = offers.clone();
    let parse = move |text: &str, form: &Form| {
        let offers = offers(form);
        let parts = split_list(text, |part| find(part, &offers).is_ok());
        parts.iter().map(|part| find(part, &offers)).collect()
    };
    Field::new(label, move |form| Widget::Several { offers: for_widget(form) }, parse).optional_list()
}

/// Splits at commas, except those inside a known value.
pub fn split_list(text: &str, is_known: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut rest, mut parts): (&[&str], _) = (&text.split(',').collect::<Vec<_>>(), Vec::new());
    while !rest.is_empty() {
        let length =
            (2..=rest.len().min(8)).rev().find(|&length| is_known(rest[..length].join(",").trim())).unwrap_or(1);
        parts.push(rest[..length].join(",").trim().to_string());
        rest = &rest[length..];
    }
    parts.retain(|part| !part.is_empty());
    parts
}

fn find(text: &str, offers: &[Offer]) -> Result<usize> {
    let exact = offers.iter().position(|offer| offer.value == text);
    exact
        .or_else(|| offers.iter().position(|offer| fold(&offer.value) == fold(text)))
        .ok_or_else(|| not_offered(text, offers))
}

pub(super) fn not_offered(text: &str, offers: &[Offer]) -> crate::Error {
    let values: Vec<&str> = offers.iter().take(20).map(|offer| offer.value.as_str()).collect();
    let choices = values.join(", ") + if offers.len() > values.len() { " and others" } else { "" };
    match (text, values.is_empty()) {
        ("", true) => error!("The study has nothing to choose from here."),
        (_, true) => error!("There is no \"{text}\", and nothing else to choose from."),
        ("", false) => error!("Choose from: {choices}."),
        (_, false) => error!("There is no \"{text}\". Choose from: {choices}."),
    }
}

/// A gene of the study. By default the top gene of the open result, or the first of a study with only a few.
pub fn gene(label: &'static str) -> Field<usize> {
    const LARGEST_PANEL: usize = 10;
    let parse = |text: &str, form: &Form| match text {
        "" => Err(error!("Name a gene.")),
        _ => find_gene(text, form),
    };
    Field::new(label, |_| Widget::Text, parse).default_from(|form| {
        let Scope { study, findings, analysis, .. } = form.scope;
        let is_panel = analysis.is_empty() && study.genes.len() <= LARGEST_PANEL;
        let genes = findings.rankings.first().map(|top| &top.genes).or(is_panel.then_some(&study.genes))?;
        genes.iter().find(|gene| study.gene(gene).is_some()).or(genes.first()).cloned()
    })
}

pub fn find_gene(name: &str, form: &Form) -> Result<usize> {
    let cause = if form.scope.study.genes.is_empty() {
        "It has no expression matrix."
    } else {
        "Check its spelling, and where the study is reviewed, whether it was left out for low expression."
    };
    form.scope.gene(name).ok_or_else(|| error!("The study has no gene \"{name}\". {cause}"))
}

/// A clinical column. The page offers those that `suits`; any other can be named on the command line.
pub fn column(label: &'static str, suits: fn(&Attribute) -> bool) -> Field<Attribute> {
    let offers = move |form: &Form| -> Vec<Offer> {
        let attributes = form.scope.study.clinical.attributes.iter().filter(|attribute| suits(attribute));
        attributes.map(|attribute| Offer::new(&attribute.name, &attribute.name)).collect()
    };
    let parse = move |text: &str, form: &Form| match text {
        "" if offers(form).is_empty() => Err(error!("This needs a clinical table with such a column. Add one.")),
        "" => Err(error!("No column was recognised as this. {}", not_offered(text, &offers(form)))),
        _ => form.scope.study.clinical.attribute(text).cloned(),
    };
    Field::new(label, move |form| Widget::Select { offers: offers(form) }, parse)
}

/// An entry of the library. By default the study's latest file for this setting, or else the entry named `fallback`.
pub fn resource<T: Resource>(label: &'static str, fallback: &'static str) -> Field<Pick<T>> {
    resource_or_role(label, "", fallback)
}

/// Like [`resource`], but a file that was given for another `role` serves before the fallback.
pub fn resource_or_role<T: Resource>(
    label: &'static str,
    role: &'static str,
    fallback: &'static str,
) -> Field<Pick<T>> {
    Field::picking(label, |form| resource_widget::<T>(form, false), pick).default_from(move |form| {
        let latest = |role: &str| form.scope.library.given_for::<T>(role).last();
        Some(latest(form.key()).or_else(|| latest(role)).map_or(fallback.into(), |pick| pick.name()))
    })
}

/// An entry of the library that is used by default only if a file was given for this very setting.
pub fn named_resource<T: Resource>(label: &'static str) -> Field<Option<Pick<T>>> {
    resource(label, "").optional().default_from(|form| {
        let given = form.scope.library.given_for::<T>(form.key()).filter(|pick| pick.entry.role.is_some());
        Some(given.last()?.name())
    })
}

/// Any number of entries of the library; none by default.
pub fn resources<T: Resource>(label: &'static str) -> Field<Vec<Pick<T>>> {
    let parse = |text: &str, form: &Form, picks: &mut Vec<Listed>| {
        let names = split_list(text, |name| form.scope.library.find::<T>(name).is_some());
        names.iter().map(|name| pick(name, form, picks)).collect()
    };
    Field::picking(label, |form| resource_widget::<T>(form, true), parse).optional_list()
}

fn resource_offers<T: Resource>(form: &Form) -> Vec<Offer> {
    let offer = |pick: Pick<T>| match &pick.standing {
        Standing::Foreign(source) => Offer::new(pick.name(), format!("{}, from {source}", pick.title())),
        Standing::AtHand | Standing::OnRequest => Offer::new(pick.name(), pick.title()),
    };
    form.scope.library.offered().map(offer).collect()
}

fn resource_widget<T: Resource>(form: &Form, several: bool) -> Widget {
    Widget::Resource { kind: T::kind().into(), offers: resource_offers::<T>(form), several }
}

fn pick<T: Resource>(name: &str, form: &Form, picks: &mut Vec<Listed>) -> Result<Pick<T>> {
    let Some(pick) = form.scope.library.find::<T>(name) else {
        let offers = resource_offers::<T>(form);
        if name.starts_with("sha256:") {
            fail!("None of the files given is the {} that the recipe used. Add that file, unchanged.", T::kind());
        } else if name.is_empty() {
            fail!("This needs a {}. Add such a file.", T::kind());
        } else if offers.is_empty() {
            fail!("There is no file \"{name}\". Check the path.");
        }
        fail!("{} Or give the path of a file.", not_offered(name, &offers));
    };
    picks.push(Listed { entry: pick.entry.clone(), standing: pick.standing.clone() });
    Ok(pick)
}

/// The candidate regulators: the study's own, or else the bundled ones.
pub fn regulators() -> Field<Pick<GeneList>> {
    resource_or_role("Regulators", "factors", "regulators")
}

/// Genes known to matter: the study's own, or else the bundled drivers.
pub fn known_genes() -> Field<Pick<GeneList>> {
    resource("Known genes", "drivers")
}

pub fn regulons() -> Field<Pick<Regulons>> {
    resource("Regulons", "collectri")
}

pub fn pathway_weights() -> Field<Pick<PathwayWeights>> {
    resource("Pathway weights", "progeny")
}

pub fn cell_markers() -> Field<Pick<CellMarkers>> {
    resource("Cell markers", super::cell_content::MARKERS)
}

pub fn dependencies() -> Field<Pick<Dependencies>> {
    resource("Dependencies", "depmap")
}

pub fn gene_positions() -> Field<Pick<GenePositions>> {
    resource("Gene positions", "ensembl")
}
