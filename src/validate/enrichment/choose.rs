//! Settings that choose a ranking and its top genes.

use super::Universe;
use crate::{
    contract::{Field, Form, Offer, Widget, field},
    error,
    study::{Cells, Entry, Findings, Origin, Pick, Ranking, fold},
};

/// The position of one of some names, by default 0. Unlike [`field::one_of`], it is valid when there are none.
pub fn among(label: &'static str, names: fn(&Form) -> Vec<String>) -> Field<usize> {
    let widget =
        move |form: &Form| Widget::Select { offers: names(form).iter().map(|name| Offer::new(name, name)).collect() };
    let parse = move |text: &str, form: &Form| {
        let names = names(form);
        let found = names
            .iter()
            .position(|name| name == text)
            .or_else(|| names.iter().position(|name| fold(name) == fold(text)));
        let listed = || Universe::new(&names).list(0..names.len() as u32);
        found
            .or(text.is_empty().then_some(0))
            .ok_or_else(|| error!("There is no \"{text}\". Choose from: {}.", listed()))
    };
    Field::new(label, widget, parse).default_from(move |form| names(form).into_iter().next())
}

/// One of the open result's rankings, by its position.
pub fn own_ranking() -> Field<usize> {
    let names = |form: &Form| form.scope.findings.rankings.iter().map(|own| own.name.clone()).collect();
    among("Ranking", names).shown_if(|form| form.scope.findings.rankings.len() > 1)
}

/// A ranking of the library: by default the user's latest file, or else the latest result's first ranking.
pub fn any_ranking() -> Field<Pick<Ranking>> {
    field::resource("Ranking", "").default_from(|form| {
        latest_ranking(form, |entry| entry.origin == Origin::User).or_else(|| latest_ranking(form, |_| true))
    })
}

/// The name of the latest ranking that `suits` or, if a result made that, of the result's first.
pub fn latest_ranking(form: &Form, suits: fn(&Entry) -> bool) -> Option<String> {
    let all = || form.scope.library.all::<Ranking>().map(|pick| pick.entry).filter(|entry| suits(entry));
    let latest = all().last()?;
    let first_of_result = all().find(|entry| split_name(entry).1.is_some_and(|of| Some(of) == split_name(&latest).1));
    Some(first_of_result.unwrap_or(latest).name.clone())
}

/// An entry's own name and, if a result made it, which one.
pub fn split_name(entry: &Entry) -> (&str, Option<&str>) {
    match entry.title.rsplit_once(" (result ") {
        Some((own, result)) if entry.origin == Origin::Result => (own, Some(result)),
        _ => (&entry.title, None),
    }
}

/// By default the genes that the open result calls, if they are a modest share, and otherwise about a tenth.
pub fn top_genes() -> Field<usize> {
    field::count("Top genes", 1..=1_000_000).default_from(|form| Some(default_top(&form.scope.findings).to_string()))
}

fn default_top(findings: &Findings) -> usize {
    let ranked = findings.rankings.first().map_or(1000, |ranking| ranking.genes.len());
    let called = match findings.table("genes").and_then(|table| table.cells("q")) {
        Some(Cells::Probability(q)) => q.iter().filter(|q| q.is_below(0.05)).count(),
        _ => 0,
    };
    if (10..=ranked / 5).contains(&called) { called } else { about_a_tenth(ranked) }
}

/// To one significant digit.
pub fn about_a_tenth(count: usize) -> usize {
    let unit = 10_usize.pow((count / 10).max(1).ilog10());
    ((count / 10 + unit / 2) / unit * unit).max(1)
}

/// The count nearest to `wanted` that parts no tied genes and leaves some out; 0 if all are tied.
///
/// Tied genes stand in the order of the alphabet, which must not decide what is tested.
pub fn top_count(falling_scores: &[f64], wanted: usize) -> usize {
    let cuts = (1..falling_scores.len()).filter(|&at| falling_scores[at - 1] != falling_scores[at]);
    cuts.min_by_key(|cut| cut.abs_diff(wanted)).unwrap_or(0)
}
