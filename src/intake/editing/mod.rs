//! The user's changes to the clinical data: levels, references and new columns.

mod formula;
pub mod levels;
mod placeholders;

use std::collections::BTreeMap;

use serde::Serialize;
use tsify::Tsify;

use self::formula::Formula;
use super::{
    Work,
    dates::has_dates,
    decisions::select,
    flags::{NEW_COLUMN, REFERENCE},
};
use crate::{
    Result,
    contract::{Control, Widget},
    formats::cells::is_id_name,
    study::{Attribute, Clinical, Study, fold},
};

#[derive(Clone, Copy, PartialEq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum ColumnKind {
    Category,
    Number,
    Date,
    Text,
}

/// What the page needs to edit one column, or to make another from it.
#[derive(Clone, Serialize, Tsify)]
pub struct ColumnEditor {
    pub name: String,
    pub kind: ColumnKind,
    /// As analyses see them, if it is a category.
    pub levels: Vec<String>,
    pub controls: Vec<Control>,
}

/// The controls of each column, by its folded name.
pub type ColumnControls = BTreeMap<String, Vec<Control>>;

/// Whether a column's values could name patients, so that no decision may quote them: it would go into the recipe.
fn is_personal(column: &Attribute) -> bool {
    let known = column.values.iter().flatten().count();
    is_id_name(&column.name) && column.has_more_levels(known / 4) || column.has_more_levels((known / 2).max(10))
}

/// Adds the columns that the user's formulas make.
pub fn add_columns(study: &mut Study, work: &mut Work) -> Result<()> {
    let mut waiting = work.decisions.texts(NEW_COLUMN)?;
    // The page's formula for a name takes the place of a recipe's, and an empty one removes it.
    let last_places: BTreeMap<String, usize> = waiting.iter().map(|given| fold(&given.subject)).zip(0..).collect();
    let mut places = 0..;
    waiting.retain(|given| {
        places.next() == Some(last_places[&fold(&given.subject)])
            && !work.decisions.is_cleared(NEW_COLUMN, &given.subject)
    });
    // A formula may use a column that a later one makes.
    while !waiting.is_empty() {
        let (count, mut problem) = (waiting.len(), None);
        for given in std::mem::take(&mut waiting) {
            let refusal = |cause: &str| NEW_COLUMN.refusal(format!("\"{}\" cannot be made. {cause}", given.subject));
            if given.subject.is_empty() || study.clinical.attribute(&given.subject).is_ok() {
                return Err(refusal("Give it a name that no other column has."));
            }
            match Formula::parse(&given.value).and_then(|formula| formula.evaluate(study, work)) {
                Ok(made) => {
                    work.decisions.record_text(NEW_COLUMN, &given.subject, &given.value);
                    let control = NEW_COLUMN.control(&given.subject, Widget::Text, &given.value);
                    work.column_controls.entry(fold(&given.subject)).or_default().push(Control {
                        label: "Formula".into(),
                        is_optional: true,
                        ..control
                    });
                    study.clinical.references.extend(made.reference.map(|level| (given.subject.clone(), level)));
                    work.units.extend(made.unit.map(|unit| (fold(&given.subject), unit)));
                    study.clinical.attributes.push(Attribute { name: given.subject, values: made.values });
                }
                Err(error) => {
                    problem.get_or_insert(refusal(&error.message));
                    waiting.push(given);
                }
            }
        }
        if let Some(problem) = problem.filter(|_| waiting.len() == count) {
            return Err(problem);
        }
    }
    Ok(())
}

/// Settles the level that each category's others are compared with.
pub fn choose_references(clinical: &mut Clinical, work: &mut Work) -> Result<()> {
    // A level may have been renamed since its column was made.
    let is_present = |name: &String, level: &String| {
        clinical.attributes.iter().any(|column| column.name == *name && !column.samples_with(level).is_empty())
    };
    let mut references = std::mem::take(&mut clinical.references);
    references.retain(|name, level| is_present(name, level));
    for given in work.decisions.texts(REFERENCE)? {
        let column = clinical.attribute(&given.subject);
        let level =
            column.as_ref().ok().and_then(|column| column.values[*column.samples_with(&given.value).first()?].clone());
        match (column, level) {
            (Ok(column), Some(level)) if !is_personal(column) => {
                work.decisions.record_text(REFERENCE, &column.name, &level);
                references.insert(column.name.clone(), level);
            }
            _ if !given.is_listed => {}
            (Err(error), _) => return Err(REFERENCE.refusal(error)),
            (Ok(column), _) if is_personal(column) => {
                return Err(REFERENCE.refusal(format!("\"{}\" is no category. Cut it into groups first.", column.name)));
            }
            (Ok(column), _) => {
                let levels: Vec<&str> = column.levels().into_iter().take(20).map(|(level, _)| level).collect();
                return Err(REFERENCE.refusal(format!(
                    "\"{}\" has no \"{}\". Choose from: {}.",
                    column.name,
                    given.value,
                    levels.join(", ")
                )));
            }
        }
    }
    references.retain(|name, _| !work.decisions.is_cleared(REFERENCE, name));
    clinical.references = references;
    Ok(())
}

pub fn kind_of(column: &Attribute) -> ColumnKind {
    match () {
        _ if has_dates(column) => ColumnKind::Date,
        _ if column.is_category() => ColumnKind::Category,
        _ if column.numbers().is_some() || column.stray_text().is_some() => ColumnKind::Number,
        _ if is_personal(column) => ColumnKind::Text,
        _ => ColumnKind::Category,
    }
}

impl ColumnEditor {
    pub fn new(column: &Attribute, clinical: &Clinical, renamed: &levels::Renamed, controls: &ColumnControls) -> Self {
        let kind = kind_of(column);
        let mut levels: Vec<String> = Vec::new();
        let mut controls = controls.get(&fold(&column.name)).cloned().unwrap_or_default();
        if kind == ColumnKind::Category {
            levels = column.levels().into_iter().map(|(level, _)| level.into()).collect();
            levels.sort_by_key(|level| fold(level));
            let offers = select(levels.iter().map(String::as_str));
            let control = REFERENCE.control(&column.name, offers, clinical.reference(column).unwrap_or_default());
            let help = "The level that models compare the others with. If there is none, the commonest.".into();
            controls.push(Control { label: "Reference level".into(), is_optional: true, help, ..control });
        }
        controls.extend(renamed.controls(&column.name));
        Self { name: column.name.clone(), kind, levels, controls }
    }
}
