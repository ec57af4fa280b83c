//! The table of patients' characteristics that papers print first.

use super::by_group::{self, levels_in_order};
use crate::{
    Result,
    contract::{Exhibit, Form, Offer, Scope, covariates::is_explanatory, field, names_a_contrast},
    fail,
    formats::cells::is_id_name,
    numeric::{
        random::Random,
        rank::{quantile, sorted},
    },
    settings,
    stats::{
        groups::{Verdict, compare_ranks, compare_shares},
        tails::{LnP, q_values},
    },
    study::{Attribute, Design, Group, Link, Table, Target, Tissue, rounded},
};

/// By default, a category with more levels than this is not listed.
const MOST_LEVELS: usize = 12;

settings! {
    pub struct Settings {
        /// The clinical column whose groups the patients are described in.
        by: Option<Attribute> = field::column("Group by", Attribute::is_category).optional().default_from(default_column),
        /// The columns to describe, separated by commas.
        clinical_columns: Vec<Attribute> = field::several_of("Characteristics", offers)
            .default_from(default_columns)
            .and_then(|chosen, form| Ok(chosen.into_iter().map(|index| describable(form)[index].clone()).collect()))
            .advanced(),
    }
}

/// The categories and numbers that vary among the tumours, and are neither ids nor outcomes.
pub fn describable<'a>(form: &Form<'a>) -> Vec<&'a Attribute> {
    let suits = |column: &&Attribute| {
        (column.is_category() || column.numbers().is_some())
            && !is_id_name(&column.name)
            && is_explanatory(column, form)
    };
    form.scope.study.clinical.attributes.iter().filter(suits).collect()
}

pub fn offers(form: &Form) -> Vec<Offer> {
    describable(form).iter().map(|column| Offer::new(&column.name, &column.name)).collect()
}

fn default_columns(form: &Form) -> Option<String> {
    let is_short = |column: &&Attribute| !column.is_category() || !column.has_more_levels(MOST_LEVELS);
    Some(describable(form).into_iter().filter(is_short).map(|column| &*column.name).collect::<Vec<_>>().join(","))
}

/// Tissue is no trait of a patient, so tumour against normal is never the default here.
fn default_column(form: &Form) -> Option<String> {
    let columns = describable(form).into_iter().filter(|column| by_group::is_drawable(column));
    let found = columns.min_by_key(|column| (!names_a_contrast(column), column.levels().len()));
    found.map(|column| column.name.clone())
}

struct CharacteristicRow {
    characteristic: String,
    level: String,
    /// One for each column of groups.
    cells: Vec<String>,
    verdict: Option<Verdict>,
}

pub fn show(Settings { by, clinical_columns }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let study = &scope.study;
    let mut design = match &by {
        Some(column) => Design::new(study, by_group::groups(study, column)?),
        None => Design::of_everyone(study),
    };
    design.keep_tissue(study, Tissue::Tumour);
    design.keep_one_per_patient(study, |_| true);
    design.groups.retain(|group| !group.samples.is_empty());
    if design.groups.is_empty() {
        fail!("Nobody has a value in this column. Choose another.");
    }
    let shares_patients = design.clone().pair(study).is_ok();
    let is_tested = design.groups.len() > 1 && !shares_patients;
    let mut shown = design.groups.clone();
    if is_tested {
        shown.insert(0, Group { name: "all".into(), samples: design.samples() });
    }

    let mut rows = Vec::new();
    for column in clinical_columns.iter().filter(|column| by.as_ref() != Some(column)) {
        let first = rows.len();
        rows.extend(describe(column, &shown));
        rows[first].characteristic = column.name.clone();
        if is_tested {
            rows[first].verdict = test(column, &design, &mut Random::new(scope.seed, "characteristics", 0));
        }
    }
    let title = by
        .as_ref()
        .map_or("Patients' characteristics".into(), |by| format!("Patients' characteristics by {}", by.name));
    let mut exhibits =
        vec![Exhibit::Table(table(title, &rows, &shown, is_tested)), Exhibit::Note(design.describe(study))];
    if shares_patients {
        exhibits.push(Exhibit::Caution(
            "Some patients are in more than one of these groups, so there are no tests.".into(),
        ));
    }
    if !study.genes.is_empty() {
        let screen = Link::new("Screen scores against every clinical column", Target::analysis("association"));
        exhibits.push(Exhibit::Buttons(vec![screen]));
    }
    Ok(exhibits)
}

/// Numbers with only a few values are codes, such as a grade.
pub fn measurements(column: &Attribute) -> Option<Vec<f64>> {
    column.numbers().filter(|_| !column.is_category())
}

fn describe(column: &Attribute, groups: &[Group]) -> Vec<CharacteristicRow> {
    let known =
        |group: &Group| group.samples.iter().copied().filter(|&at| column.values[at].is_some()).collect::<Vec<_>>();
    let row = |level: &str, cell: &dyn Fn(&Group) -> String| CharacteristicRow {
        characteristic: String::new(),
        level: level.into(),
        cells: groups.iter().map(cell).collect(),
        verdict: None,
    };
    let mut rows = Vec::new();
    if let Some(numbers) = measurements(column) {
        rows.push(row("median (quartiles)", &|group| {
            let values = sorted(&known(group).iter().map(|&at| numbers[at]).collect::<Vec<_>>());
            let [median, lower, upper] = [0.5, 0.25, 0.75].map(|share| rounded(quantile(&values, share)));
            format!("{median} ({lower} to {upper})")
        }));
    } else {
        for level in levels_in_order(column) {
            rows.push(row(level, &|group| {
                let known = known(group);
                let count = known.iter().filter(|&&at| column.values[at].as_deref() == Some(level)).count();
                format!("{count} ({:.0}%)", 100.0 * count as f64 / known.len().max(1) as f64)
            }));
        }
    }
    if groups.iter().any(|group| known(group).len() < group.samples.len()) {
        rows.push(row("missing", &|group| (group.samples.len() - known(group).len()).to_string()));
    }
    rows
}

fn test(column: &Attribute, design: &Design, random: &mut Random) -> Option<Verdict> {
    let (mut samples, mut groups) = (Vec::new(), Vec::new());
    for (index, group) in design.groups.iter().enumerate() {
        samples.extend(group.samples.iter().filter(|&&sample| column.values[sample].is_some()));
        groups.resize(samples.len(), index);
    }
    if let Some(numbers) = measurements(column) {
        return compare_ranks(
            &samples.iter().map(|&sample: &usize| numbers[sample]).collect::<Vec<_>>(),
            &groups,
            random,
        );
    }
    let levels = levels_in_order(column);
    let level_of = |&sample: &usize| levels.iter().position(|&level| column.values[sample].as_deref() == Some(level));
    compare_shares(&samples.iter().filter_map(level_of).collect::<Vec<_>>(), &groups, random)
}

fn table(title: String, rows: &[CharacteristicRow], groups: &[Group], is_tested: bool) -> Table {
    let mut table = Table::new("characteristics", title)
        .text("characteristic", "", rows.iter().map(|row| &row.characteristic))
        .text("level", "Shares are of those whose value is known", rows.iter().map(|row| &row.level));
    for (index, group) in groups.iter().enumerate() {
        let name = format!("{} (n = {})", group.name, group.samples.len());
        table = table.text(&name, "", rows.iter().map(|row| &row.cells[index]));
    }
    if !is_tested {
        return table;
    }
    let p: Vec<LnP> = rows.iter().map(|row| row.verdict.map_or(LnP::MISSING, |verdict| verdict.p)).collect();
    // As text, so that the rows of a characteristic's further levels stay empty.
    let text = |p: &LnP| if p.is_missing() { String::new() } else { p.to_string() };
    table
        .text("p", "Whether the groups differ in it", p.iter().map(text))
        .text("q", "False discovery rate among the characteristics", q_values(&p).iter().map(text))
        .text("test", "", rows.iter().map(|row| row.verdict.map_or("", |verdict| verdict.test)))
}
