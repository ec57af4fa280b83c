//! Prognosis: an elastic-net Cox model, judged only on patients that it has not seen.

mod cohorts;
mod evaluate;
mod learn;
mod run;
mod views;

use super::{enrichment::blind_ranking, patients::Model};
use crate::{
    contract::{AnalysisInfo, Catalogue, Field, Form, Offer, Purpose, field, nested},
    fail, settings,
    study::{Attribute, COHORT, GeneList, Group, Pick, Ranking, Signature, fold},
};

const INFO: AnalysisInfo = AnalysisInfo {
    id: "prognosis",
    name: "Prognosis",
    question: "Can a gene model predict survival in patients it has not seen?",
    needs: "survival times, best in two cohorts",
    citation: "Simon et al., J Stat Softw 39:5, 2011; Grechkin et al., PLoS Comput Biol 12:e1004888, 2016",
    purpose: Purpose::Check,
    revision: 2,
};

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run::run);
    catalogue.add_task::<learn::Validate>();
    catalogue.add_task::<learn::FitFold>();
    views::register(catalogue);
}

settings! {
    struct Settings {
        /// The clinical column that tells cohorts apart. Without one, the model is cross-validated.
        cohort_column: Option<Attribute> = field::column("Cohorts by", Attribute::is_category).optional().default_from(cohort_column),
        /// The cohort that the model is fitted on; by default the largest.
        train: Option<Group> = cohort("Train on", "train")
            .default_from(|form| untaken(form, &["test", "choose-on"]).into_iter().next())
            .and_then(|train, form| match train {
                None if !form.value("cohort-column").is_empty() => fail!("Choose the cohort to train on."),
                train => Ok(train),
            }),
        /// A cohort on which to screen the genes. Otherwise they are screened inside the training folds.
        choose_on: Option<Group> = cohort("Screen genes on", "choose-on").advanced(),
        /// The cohorts to test on, separated by commas; by default all others. With none, the model is cross-validated.
        test: Vec<Group> = field::several_of("Test on", |form| levels(form).into_iter().map(|level| Offer::new(&level, &level)).collect())
            .default_from(|form| Some(untaken(form, &["train", "choose-on"]).join(",")))
            .and_then(|chosen, form| {
                let levels = levels(form).into_iter().enumerate().filter(|(place, _)| chosen.contains(place));
                let column = || form.scope.study.clinical.attribute(form.value("cohort-column"));
                levels.map(|(_, name)| Ok(Group { samples: column()?.samples_with(&name), name })).collect()
            })
            .shown_if(|form| has_cohorts(form, "test")),
        model: Model = nested(),
        /// Offer the model a ranking's top genes, such as DISCERN's, in place of those of a survival screen.
        ranking: Option<Pick<Ranking>> = blind_ranking().optional().default(""),
        /// Offer the model only these genes. They must have been chosen without the tested patients' outcomes.
        candidates: Option<Pick<GeneList>> = field::resource("Candidate genes", "").optional().default("").advanced(),
        /// How many genes the model may choose from: the top of the ranking, or of the screen.
        top: usize = field::count("Genes offered", 1..=100_000).default(1000),
        /// Sets a known signature beside the model.
        compare_known: bool = field::switch("Compare with a known signature").default(true).advanced(),
        /// The known signature. Without one, the hallmark genes of proliferation (G2M checkpoint) stand in.
        signature: Option<Pick<Signature>> = field::resource("Known signature", "")
            .optional()
            .shown_if(|form| fold(form.value("compare-known")) == "true"),
        /// The lasso's share of the penalty. Lower values keep more genes.
        alpha: f64 = field::number("Alpha", 0.01..=1.0).default(0.5).advanced(),
        /// Folds of the cross-validation that chooses the penalty.
        folds: usize = field::count("Folds", 3..=20).default(10).advanced(),
        /// Penalties to try, from the one that keeps no gene down to a hundredth of it.
        penalties: usize = field::count("Penalties", 5..=200).default(100).advanced(),
        /// Goes on to the smallest penalty even when held-out patients already show clear overfitting.
        whole_path: bool = field::switch("Try every penalty").advanced(),
    }
}

fn cohort_column(form: &Form) -> Option<String> {
    let column = form.scope.study.clinical.attribute(COHORT).ok()?;
    (column.is_category() && column.has_more_levels(1)).then(|| column.name.clone())
}

fn cohort(label: &'static str, key: &'static str) -> Field<Option<Group>> {
    Group::field(label, "cohort-column").optional().default("").shown_if(move |form| has_cohorts(form, key))
}

/// A cohort that is named without a column must be refused, not ignored.
fn has_cohorts(form: &Form, key: &str) -> bool {
    !form.value("cohort-column").is_empty() || form.given(key).is_some_and(|name| !name.is_empty())
}

fn levels(form: &Form) -> Vec<String> {
    let levels = form.scope.study.clinical.attribute(form.value("cohort-column")).map(Attribute::levels);
    levels.unwrap_or_default().into_iter().map(|(level, _)| level.into()).collect()
}

/// The cohorts that none of these settings names, the largest first.
fn untaken(form: &Form, keys: &[&str]) -> Vec<String> {
    let names = |key: &&str, level: &str| {
        let given = form.given(key).unwrap_or(form.value(key));
        field::split_list(given, |name| fold(name) == fold(level)).iter().any(|name| fold(name) == fold(level))
    };
    levels(form).into_iter().filter(|level| !keys.iter().any(|key| names(key, level))).collect()
}
