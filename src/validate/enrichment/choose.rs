//! Settings that choose a ranking and its top genes.

use super::Universe;
use crate::{
    contract::{Field, Form, Offer, Widget, field},
    error,
    stats::tails::LEVEL,
    study::{Cells, Findings, Pick, Ranking, fold},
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
    let names = |form: &Form| form.scope.findings.rankings.iter().map(|ranking| ranking.name.clone()).collect();
    among("Ranking", names).shown_if(|form| form.scope.findings.rankings.len() > 1)
}

/// A ranking of the library: by default the study's latest file, or else its latest result's first ranking.
pub fn any_ranking() -> Field<Pick<Ranking>> {
    field::resource("Ranking", "").default_from(|form| default_ranking(form, |_| true))
}

/// The name of the study's latest file that `suits`, or else of the first such ranking of its latest result with one.
pub fn default_ranking(form: &Form, suits: fn(&Ranking) -> bool) -> Option<String> {
    let library = &form.scope.library;
    let is_suitable = |pick: &Pick<Ranking>| pick.load().is_ok_and(|ranking| suits(&ranking));
    let made_by = |pick: &Pick<Ranking>| Some(pick.entry.maker()?.result);
    let of_results = library.at_hand().filter(|pick| made_by(pick).is_some()).filter(is_suitable);
    let of_latest_result = || of_results.min_by_key(|pick| std::cmp::Reverse(made_by(pick)));
    Some(library.given_for(form.key()).filter(is_suitable).last().or_else(of_latest_result)?.name())
}

/// The name of the usual ranking or, if its result also has one with a direction, of that one.
pub fn signed_ranking(form: &Form) -> Option<String> {
    let usual = form.scope.library.find::<Ranking>(&default_ranking(form, |_| true)?)?;
    let made_by = |pick: &Pick<Ranking>| pick.entry.maker().and_then(|maker| maker.result);
    let is_signed = |pick: &Pick<Ranking>| pick.load().is_ok_and(|ranking| ranking.is_signed());
    let mut of_result =
        form.scope.library.at_hand().filter(|pick| made_by(pick).is_some() && made_by(pick) == made_by(&usual));
    Some(of_result.find(is_signed).map_or(usual.name(), |signed| signed.name()))
}

/// A Cox screen. By default the open result's own, or else the latest that `suits` among the study's.
pub fn screen(label: &'static str, suits: fn(&Ranking, &Form) -> bool) -> Field<Option<Pick<Ranking>>> {
    let field = field::resource::<Ranking>(label, "").and_then(|pick, _| pick.load()?.check_is_screen().map(|()| pick));
    field.optional().default_from(move |form| {
        let is_for_this = |pick: &Pick<Ranking>| pick.entry.role.as_deref() == Some(form.key());
        let is_screen = |pick: &Pick<Ranking>| {
            pick.entry.maker().is_some()
                && pick.load().is_ok_and(|ranking| ranking.is_by_survival() && suits(&ranking, form))
        };
        let screens = form.scope.library.at_hand().filter(|pick| is_for_this(pick) || is_screen(pick));
        Some(screens.max_by_key(|pick| form.scope.is_output(&pick.entry))?.name())
    })
}

/// By default the genes that the open result calls, if they are a modest share, and otherwise about a tenth.
pub fn top_genes() -> Field<usize> {
    field::count("Top genes", 1..=1_000_000).default_from(|form| Some(default_top(&form.scope.findings).to_string()))
}

fn default_top(findings: &Findings) -> usize {
    let ranked = findings.rankings.first().map_or(1000, |ranking| ranking.genes.len());
    let called = match findings.table("genes").and_then(|table| table.cells("q")) {
        Some(Cells::Probability(q)) => q.iter().filter(|q| q.is_below(LEVEL)).count(),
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

pub fn no_module(gene: &str) -> crate::Error {
    error!("{gene} has no module. Choose a gene nearer the top of the ranking.")
}
