//! Settings that choose a ranking and its top genes.

use crate::{
    contract::{Field, Form, Offer, field},
    study::{Cells, Entry, Findings, Origin, Pick, Ranking},
};

/// One of the open result's rankings, by its position; nothing if it has none.
pub fn own_ranking() -> Field<Option<usize>> {
    let offers =
        |form: &Form| form.scope.findings.rankings.iter().map(|own| Offer::new(&own.name, &own.name)).collect();
    let has_several = |form: &Form| form.scope.findings.rankings.len() > 1;
    field::one_of("Ranking", offers).optional().shown_if(has_several)
}

/// A ranking of the library: by default the user's latest file, or else the latest result's first ranking.
pub fn any_ranking() -> Field<Pick<Ranking>> {
    field::resource("Ranking", "").default_from(|form| {
        let all = || form.scope.library.all::<Ranking>().map(|pick| pick.entry);
        let latest = all().filter(|entry| entry.origin == Origin::User).last().or_else(|| all().last())?;
        let first_of_result =
            all().find(|entry| split_name(entry).1.is_some_and(|of| Some(of) == split_name(&latest).1));
        Some(first_of_result.unwrap_or(latest).name.clone())
    })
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
