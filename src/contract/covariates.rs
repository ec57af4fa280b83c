//! Settings that choose what to adjust for.

use super::{
    Field, Form, Offer, Values, Widget, cell_content,
    field::{self, not_offered, split_list},
};
use crate::{
    Result, fail, settings,
    study::{
        Attribute, COHORT, Entry, Pick, SampleScores, Standing, Study,
        covariates::{Covariate, names},
        fold,
    },
};

/// Tells a score from a gene or a column of the same name.
const SCORE_PREFIX: &str = "score:";
/// The scores of a larger set are not listed in the page, but can be typed.
const MOST_OFFERED_SCORES: usize = 60;

settings! {
    /// What to adjust for. Whether from the clinical table, a gene or a score, each is a column.
    pub struct Covariates {
        /// The results whose scores can be covariates. By default the latest that has each score named.
        scores_from: Vec<Pick<SampleScores>> = field::resources("Scores from")
            .default_from(|form| Some(sets_of_named_scores(form).join(",")))
            .shown_if(|form| form.given("scores-from").is_some() || !sets_of_named_scores(form).is_empty())
            .advanced(),
        /// Clinical columns, genes or a result's scores to adjust for, separated by commas. Samples that lack one are left out.
        covariates: Vec<Attribute> = named("Adjust for", |form| Widget::Several { offers: offers(form) }),
        /// More genes or scores to adjust for, separated by commas.
        covariate_genes: Vec<Attribute> = named("Adjust for genes", |_| Widget::Text).advanced(),
        /// Covariates whose numbers only name categories, such as a subtype from 1 to 4.
        categorical: Vec<Attribute> = columns("Treat as categories", is_coded_covariate)
            .shown_if(|form| !form.value("covariates").is_empty())
            .advanced(),
    }
}

/// The keys of those settings.
pub const KEYS: [&str; 4] = ["scores-from", "covariates", "covariate-genes", "categorical"];

impl Covariates {
    /// Each once, less any that is among the `strata` and so is allowed for already.
    pub fn beside(&self, strata: &[Attribute]) -> Vec<Covariate<'_>> {
        let mut covariates: Vec<Covariate> = Vec::new();
        for column in self.covariates.iter().chain(&self.covariate_genes) {
            if !strata.contains(column) && covariates.iter().all(|earlier| earlier.column != column) {
                let numbers = column.numbers().filter(|_| !self.categorical.contains(column));
                covariates.push(Covariate { column, numbers });
            }
        }
        covariates
    }

    /// These settings as text.
    pub fn values(&self) -> Values {
        let sets: Vec<String> = self.scores_from.iter().map(Pick::name).collect();
        let columns = [&self.covariates, &self.covariate_genes, &self.categorical].map(|columns| names(columns, ","));
        let values = [sets.join(",")].into_iter().chain(columns);
        KEYS.into_iter().map(String::from).zip(values).filter(|(_, value)| !value.is_empty()).collect()
    }
}

/// The columns within whose values samples are compared.
pub fn strata() -> Field<Vec<Attribute>> {
    let default = |form: &Form| {
        let mut names = default_strata(&form.scope.study);
        names.retain(|name| fold(name) != fold(form.value("group")));
        Some(names.join(","))
    };
    columns("Strata", |column, _| column.is_category()).default_from(default).advanced()
}

/// The cohorts, and ComBat's batches: it leaves the error of their estimates in the values.
fn default_strata(study: &Study) -> Vec<&str> {
    let names = [COHORT].into_iter().chain(study.preparation.batch.as_deref());
    let columns = names.filter_map(|name| study.clinical.attribute(name).ok());
    let mut names: Vec<&str> = columns
        .filter(|column| column.is_category() && column.has_more_levels(1))
        .map(|column| &*column.name)
        .collect();
    names.dedup();
    names
}

fn is_coded_covariate(column: &Attribute, form: &Form) -> bool {
    let chosen = split_list(form.value("covariates"), |name| name == column.name);
    chosen.iter().any(|name| fold(name) == fold(&column.name)) && column.numbers().is_some() && column.is_category()
}

fn is_outcome(column: &Attribute, form: &Form) -> bool {
    let endpoints = form.scope.study.endpoints.iter().flat_map(|endpoint| [&*endpoint.time, &*endpoint.event]);
    endpoints.chain(["time", "event"].map(|key| form.value(key))).any(|name| name.eq_ignore_ascii_case(&column.name))
}

/// Whether a column varies among the tumours and is not itself an outcome.
pub fn is_explanatory(column: &Attribute, form: &Form) -> bool {
    let of_tumours = column.values.iter().zip(&form.scope.study.is_normal).filter(|(_, is_normal)| !**is_normal);
    let mut values = of_tumours.filter_map(|(value, _)| value.as_ref());
    values.next().is_some_and(|first| values.any(|value| value != first)) && !is_outcome(column, form)
}

fn column_offers(form: &Form, suits: fn(&Attribute, &Form) -> bool) -> Vec<Offer> {
    let all = form.scope.study.clinical.attributes.iter();
    let suitable = all.filter(|column| suits(column, form) && is_explanatory(column, form));
    suitable.map(|column| Offer::new(&column.name, &column.name)).collect()
}

/// Any number of columns that suit, other than outcomes, in the order of the table.
fn columns(label: &'static str, suits: fn(&Attribute, &Form) -> bool) -> Field<Vec<Attribute>> {
    let parse = move |text: &str, form: &Form| {
        let find = |name: &String| match form.scope.study.clinical.attribute(name) {
            Err(_) => Err(not_offered(name, &column_offers(form, suits))),
            Ok(column) if is_outcome(column, form) => fail!("\"{}\" is an outcome. Leave it out.", column.name),
            Ok(column) if !column.is_category() => fail!(
                "\"{}\" has {} different values, too many for a category. Merge them, or cut them into groups, \
                     where the study is reviewed.",
                column.name,
                column.levels().len()
            ),
            Ok(column) if !suits(column, form) => {
                fail!("\"{}\" is not among the covariates that hold numbers. Leave it out.", column.name)
            }
            Ok(column) => Ok(column.clone()),
        };
        Ok(in_table_order(names_in(text, form).iter().map(find).collect::<Result<_>>()?, form))
    };
    Field::new(label, move |form| Widget::Several { offers: column_offers(form, suits) }, parse).optional_list()
}

fn names_in(text: &str, form: &Form) -> Vec<String> {
    split_list(text, |name| form.scope.study.clinical.attribute(name).is_ok())
}

/// Genes and scores come after the columns.
fn in_table_order(mut chosen: Vec<Attribute>, form: &Form) -> Vec<Attribute> {
    let columns = &form.scope.study.clinical.attributes;
    chosen.sort_by_cached_key(|chosen| {
        columns.iter().position(|column| column.name == chosen.name).unwrap_or(usize::MAX)
    });
    chosen.dedup();
    chosen
}

fn can_adjust(column: &Attribute, _: &Form) -> bool {
    column.is_category() || column.numbers().is_some() || column.stray_text().is_some()
}

fn offers(form: &Form) -> Vec<Offer> {
    let mut offers = column_offers(form, can_adjust);
    offers.extend(cell_content::offers(form.scope));
    for pick in form.scope.library.offered::<SampleScores>().filter(is_of_this_study) {
        let Ok(scores) = pick.load() else { continue };
        for label in scores.labels.iter().filter(|_| scores.labels.len() <= MOST_OFFERED_SCORES) {
            let value = format!("{SCORE_PREFIX}{label}");
            offers.retain(|earlier| earlier.value != value);
            offers.push(Offer::new(value, format!("{label}, of {}", pick.title())));
        }
    }
    offers
}

/// Another study's scores are of other samples.
fn is_of_this_study(pick: &Pick<SampleScores>) -> bool {
    !matches!(pick.standing, Standing::Foreign(_))
}

fn named(label: &'static str, widget: fn(&Form) -> Widget) -> Field<Vec<Attribute>> {
    let parse = |text: &str, form: &Form| {
        let chosen = names_in(text, form).iter().map(|name| find(name, form)).collect::<Result<_>>()?;
        Ok(in_table_order(chosen, form))
    };
    Field::new(label, widget, parse).optional_list()
}

/// A clinical column, or else a gene, or else a score.
fn find(name: &str, form: &Form) -> Result<Attribute> {
    let study = &form.scope.study;
    let as_column = |name: String, values: Vec<f32>| Attribute {
        name,
        values: values.iter().map(|value| (!value.is_nan()).then(|| value.to_string())).collect(),
    };
    if let Ok(column) = study.clinical.attribute(name) {
        if is_outcome(column, form) {
            fail!("\"{}\" is an outcome, and cannot be adjusted for. Leave it out.", column.name);
        } else if !can_adjust(column, form) {
            fail!(
                "\"{}\" has too many values to be a category, and they are not numbers. Merge them, or leave it out.",
                column.name
            );
        }
        // One mistyped age must not turn every age into a category.
        return column.stray_text().map_or(Ok(column.clone()), Err);
    } else if let Some((name, values)) = cell_content::find(name, form.scope) {
        return Ok(as_column(name, values));
    } else if let Some(gene) = form.scope.gene(name) {
        return Ok(as_column(study.genes[gene].clone(), study.values.row(gene).to_vec()));
    }
    let library = &form.scope.library;
    let sets = split_list(form.value("scores-from"), |set| library.find::<SampleScores>(set).is_some());
    for pick in sets.iter().rev().filter_map(|set| library.find::<SampleScores>(set)).filter(is_of_this_study) {
        let scores = pick.load()?;
        if let Some(label) = place_of_score(&scores, name) {
            return Ok(as_column(format!("{SCORE_PREFIX}{}", scores.labels[label]), scores.by_sample(label, study)));
        }
    }
    match &offers(form)[..] {
        [] => fail!("There is no column or gene \"{name}\". Add a clinical table that has it, or check its spelling."),
        offers => fail!("{} Or name a gene of the matrix.", not_offered(name, offers)),
    }
}

fn place_of_score(scores: &SampleScores, name: &str) -> Option<usize> {
    let label = fold(name.strip_prefix(SCORE_PREFIX).unwrap_or(name));
    scores.labels.iter().position(|other| fold(other) == label)
}

/// For each covariate that is no column or gene, the study's latest set of scores that has it.
fn sets_of_named_scores(form: &Form) -> Vec<String> {
    let given = ["covariates", "covariate-genes"].into_iter().filter_map(|key| form.given(key));
    let mut sets = Vec::new();
    for name in given.flat_map(|text| names_in(text, form)) {
        if form.scope.study.clinical.attribute(&name).is_ok() || form.scope.gene(&name).is_some() {
            continue;
        }
        let has_it =
            |pick: &Pick<SampleScores>| pick.load().is_ok_and(|scores| place_of_score(&scores, &name).is_some());
        let latest =
            form.scope.library.offered().filter(is_of_this_study).filter(has_it).last().map(|pick| pick.name());
        if let Some(set) = latest.filter(|set| !sets.contains(set)) {
            sets.push(set);
        }
    }
    sets
}

/// For an analysis that takes rankings in place of samples: it can only insist that they were adjusted.
pub fn of_rankings() -> Field<()> {
    let check = |text: &str, form: &Form| check_rankings(text, &["covariates", "covariate-genes"], form);
    Field::new("Adjusted for", |_| Widget::Text, check).advanced()
}

/// Fails unless each ranking that the form has taken so far had all these names in its settings of these keys.
pub fn check_rankings(names: &str, keys: &[&str], form: &Form) -> Result<()> {
    for input in form.inputs.iter().filter(|input| ["ranking", "rankings"].contains(&input.role.as_str())) {
        check_is_adjusted(&input.entry, names, keys, form)?;
    }
    Ok(())
}

/// Fails unless the result that made an entry had all these names in its settings of these keys.
pub fn check_is_adjusted(entry: &Entry, names: &str, keys: &[&str], form: &Form) -> Result<()> {
    let used: Vec<String> = keys.iter().filter_map(|key| entry.setting(key)).collect();
    let used = names_in(&used.join(","), form);
    let is_lacking = |name: &&String| used.iter().all(|other| fold(other) != fold(name));
    if let Some(lacking) = names_in(names, form).iter().find(is_lacking) {
        fail!("{} is not known to be adjusted for {lacking}. Run its analysis again with that covariate.", entry.title);
    }
    Ok(())
}
