//! The scores as a heat map, between groups, and against survival.

use super::run::{Detail, FAMILIES, Family, INFO, REGULATORS};
use crate::{
    Result,
    contract::{Catalogue, Exhibit, Field, Form, Offer, Sampling, Scope, Tracks, ViewInfo, field, nested},
    error,
    numeric::vector::{row, submatrix},
    settings,
    stats::tails::{LnP, q_values},
    study::{Attribute, Design, Kept, Link, SampleScores, Scores, Table, Target, fold, rounded},
    validate::{
        explore::{Compared, Volcano, by_group, heat_map},
        survival::explorer::{Explorer, Subject},
    },
};

pub fn register(catalogue: &mut Catalogue) {
    let view = |id, tab, title, applies| ViewInfo { id, tab, title, applies };
    let has_groups = |scope: &Scope| is_activity(scope) && scope.findings.design.iter().any(is_comparison);
    let has_endpoint = |scope: &Scope| is_activity(scope) && !scope.study.endpoints.is_empty();
    catalogue.add_view(view("activity-score", "Scores", "One score by group", is_activity), one_score);
    catalogue.add_view(view("activity-map", "Scores", "Heat map of the scores", is_activity), overview);
    catalogue.add_view(view("activity-volcano", "Scores", "Differences in activity", has_groups), volcano);
    catalogue.add_view(view("activity-survival", "Survival", "Survival by a score", has_endpoint), survival);
}

fn is_activity(scope: &Scope) -> bool {
    scope.analysis == INFO.id
}

fn is_comparison(design: &Design) -> bool {
    design.groups.len() > 1
}

fn family_of(scores: &Scores) -> Family {
    FAMILIES.into_iter().find(|family| family.subject == scores.subject).expect("the result made these scores")
}

/// The rows of the result's list that are of one kind, the most notable first.
fn listed(scope: &Scope, scores: &Scores) -> Table {
    let table = scope.findings.table("scores").expect("every such result has this table");
    let kind = |row: usize| table.cells("kind").and_then(|kinds| kinds.text(row, &scope.study));
    table.select(&Vec::from_iter((0..table.row_count()).filter(|&row| kind(row) == Some(&scores.subject))))
}

/// One of the result's scores.
#[derive(Clone, Copy)]
struct Chosen {
    /// Its set among the findings' scores, and its row there.
    set: usize,
    row: usize,
}

fn score() -> Field<Chosen> {
    let find = |name: String, form: &Form| {
        let find_by = |is_it: &dyn Fn(&String) -> bool| {
            let mut sets = form.scope.findings.scores.iter().enumerate();
            sets.find_map(|(set, scores)| Some(Chosen { set, row: scores.labels.iter().position(is_it)? }))
        };
        let folded = fold(&name);
        let found = find_by(&|label| *label == name).or_else(|| find_by(&|label| fold(label) == folded));
        found.ok_or_else(|| error!("There is no score \"{name}\". Choose one from the table of scores."))
    };
    field::text("Score").and_then(find).default_from(|form| {
        let list = form.scope.findings.table("scores")?;
        Some(list.columns[0].cells.text(0, &form.scope.study)?.into())
    })
}

/// One kind of score, by its place among the findings' scores.
fn kind() -> Field<usize> {
    let offer = |scores: &Scores| Offer::new(family_of(scores).file, &scores.name);
    let offers = move |form: &Form| match is_activity(form.scope) {
        true => form.scope.findings.scores.iter().map(offer).collect(),
        false => FAMILIES.iter().map(|family| Offer::new(family.file, family.plural)).collect::<Vec<_>>(),
    };
    field::one_of("Kind of score", offers).default_from(move |form| {
        let offers = offers(form);
        let regulators = offers.iter().find(|offer| offer.value == REGULATORS.file);
        regulators.or(offers.first()).map(|offer| offer.value.clone())
    })
}

settings! {
    struct Overview {
        /// The scores to draw.
        score_kind: usize = kind(),
        /// How many scores to draw: those that differ, or else vary, the most.
        drawn: usize = field::count("Scores drawn", 2..=200).default(40),
        tracks: Tracks = nested(),
    }
}

fn overview(Overview { score_kind, drawn, tracks }: Overview, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, design, detail) = (&scope.study, by_group::design_of(scope)?, scope.findings.detail::<Detail>()?);
    let scores = &scope.findings.scores[score_kind];
    let list = listed(scope, scores);
    let names = (0..list.row_count().min(drawn)).filter_map(|row| list.columns[0].cells.text(row, study));
    let shown: Vec<usize> = names.filter_map(|name| scores.labels.iter().position(|label| label == name)).collect();
    let mut values = submatrix(&scores.values, &shown, &design.samples());
    design.adjust(&mut values, Kept::Groups);
    let labels = shown.iter().map(|&index| scores.labels[index].clone()).collect();
    let map = heat_map::of_samples(study, design, &detail.column, labels, values, &tracks);
    let reason = if is_comparison(design) { "differ" } else { "vary" };
    let title = match shown.len() < scores.labels.len() {
        true => format!("The {} {} that {reason} the most", shown.len(), scores.name),
        false => format!("Scores of {}", scores.name),
    };
    let caption =
        "Each row is standardised, so colours compare samples and not rows. Rows that move together are neighbours.";
    let screen = Link::new("Screen every score against the clinical columns", screen_target(scope));
    let mut exhibits = vec![Exhibit::figure("activity-map", title, caption, map).of_patients()];
    if !study.clinical.attributes.is_empty() {
        exhibits.push(Exhibit::Buttons(vec![screen]));
    }
    Ok(exhibits)
}

fn screen_target(scope: &Scope) -> Target {
    let outputs = scope.library.at_hand::<SampleScores>().filter(|pick| scope.is_output(&pick.entry));
    Target::analysis("association").with("scores", outputs.map(|pick| pick.name()).collect::<Vec<_>>().join(","))
}

settings! {
    struct Differences {
        /// The scores to draw.
        score_kind: usize = kind(),
        /// A score to mark.
        score: Chosen = score(),
    }
}

fn volcano(Differences { score_kind, score }: Differences, scope: &Scope) -> Result<Vec<Exhibit>> {
    let scores = &scope.findings.scores[score_kind];
    let list = listed(scope, scores);
    let plot = Volcano {
        rows: &Compared::in_table(&list, "difference", &scope.study),
        design: by_group::design_of(scope)?,
        change_label: "Difference in the score",
        least_change: 0.0,
        named: 20,
        marked: &scope.findings.scores[score.set].labels[score.row],
    };
    Ok(vec![plot.figure("activity-volcano", &scores.subject)])
}

settings! {
    struct OneScore {
        /// A regulator, pathway, cell type or gene set of the result.
        score: Chosen = score(),
        /// The clinical column whose groups are drawn. Left empty, they are the groups that the result compared.
        group: Option<Attribute> = field::column("Group by", Attribute::is_category).optional().default_from(|form| {
            let is_one_cohort = !form.scope.findings.design.iter().any(is_comparison);
            by_group::default_column(form).filter(|_| is_one_cohort)
        }),
        sampling: Sampling = nested(),
    }
}

fn one_score(OneScore { score, group, sampling }: OneScore, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, scores) = (&scope.study, &scope.findings.scores[score.set]);
    let (name, values) = (&scores.labels[score.row], row(&scores.values, score.row));
    let (title, unit) = (format!("{name} ({})", scores.subject), family_of(scores).unit);
    let figure = match &group {
        Some(column) => {
            let design = by_group::design(study, Some(column), &sampling)?;
            let plot = by_group::Plot { study, design: &design, column: &column.name, values };
            plot.figure("activity-score", &title, unit, plot.tests())
        }
        None => {
            let (design, detail) = (by_group::design_of(scope)?, scope.findings.detail::<Detail>()?);
            let list = listed(scope, scores);
            let tested = Compared::in_table(&list, "difference", study).into_iter().filter(|row| row.name == name);
            let notes = tested.map(|row| format!("Difference {}, p = {}, q = {}", rounded(row.change), row.p, row.q));
            let plot = by_group::Plot { study, design, column: &detail.column, values };
            plot.figure("activity-score", &title, unit, notes.collect())
        }
    };
    let mut exhibits = vec![figure];
    if family_of(scores) == REGULATORS && study.gene(name).is_some() {
        let lead = Link::plain("This score comes from its targets. For its own expression, see the page of ");
        exhibits.push(Exhibit::Sentence(vec![lead, Link::gene(name), Link::plain(".")]));
    }
    Ok(exhibits)
}

settings! {
    struct Survival {
        /// The score that splits the patients.
        score: Chosen = score(),
        explorer: Explorer = nested(),
    }
}

fn survival(Survival { score, explorer }: Survival, scope: &Scope) -> Result<Vec<Exhibit>> {
    let scores = &scope.findings.scores[score.set];
    let patients = explorer.patients(&scope.study)?;
    // Whoever looks through many scores for one that predicts survival must pay for all of them.
    let modelled = patients.clone().for_cox(&explorer.covariates());
    let all = Vec::from_iter(0..scores.labels.len());
    let mut notes = Vec::new();
    if modelled.fit().is_ok() {
        let values = modelled.across_cohorts(submatrix(&scores.values, &all, &modelled.samples));
        let fits = modelled.baseline.screen(all.iter().map(|&index| row(&values, index)));
        let q = q_values(&fits.iter().map(|fit| fit.map_or(LnP::MISSING, |fit| fit.p())).collect::<Vec<_>>());
        notes.push(format!("Among the Cox models of {} {}, q = {}", all.len(), scores.name, q[score.row]));
    }
    let subject = Subject {
        file: "activity-survival",
        name: format!("the score of {}", scores.labels[score.row]),
        scores: patients.samples.iter().map(|&sample| scores.values[[score.row, sample]]).collect(),
        notes,
    };
    explorer.show_score(&patients, subject, scope)
}
