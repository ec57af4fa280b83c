//! Settings that keep only the samples with some values in some columns.

use super::{
    Field, Form, Offer, Widget,
    field::{not_offered, split_list},
};
use crate::{
    Result, error, fail,
    study::{Attribute, Study, fold},
};

/// A sample passes if, in each column, it has one of the values.
#[derive(Clone, Default)]
pub struct Filter {
    conditions: Vec<Condition>,
}

#[derive(Clone)]
struct Condition {
    column: Attribute,
    levels: Vec<String>,
}

impl Filter {
    /// The setting that names the columns. It can be left out if the values, under `values_key`, name them too.
    pub fn columns(label: &'static str, values_key: &'static str) -> Field<()> {
        let offers = |form: &Form| {
            let categories = form.scope.study.clinical.attributes.iter().filter(|column| column.is_category());
            categories.map(|column| Offer::new(&column.name, &column.name)).collect()
        };
        let named_by_values = move |form: &Form| {
            let parts = split_list(form.given(values_key)?, |_| false);
            let columns = parts
                .iter()
                .filter_map(|part| part.split_once('='))
                .filter_map(|(name, _)| form.scope.study.clinical.attribute(name).ok());
            let mut names: Vec<&str> = columns.map(|column| column.name.as_str()).collect();
            names.sort_unstable();
            names.dedup();
            Some(names.join(","))
        };
        let parse = |text: &str, form: &Form| columns_in(text, &form.scope.study).map(drop);
        let field = Field::new(label, move |form| Widget::Several { offers: offers(form) }, parse);
        field.optional().and_then(|_, _| Ok(())).default_from(named_by_values).advanced()
    }

    /// The setting that names the values, of the columns under `columns_key`.
    pub fn values(label: &'static str, columns_key: &'static str) -> Field<Self> {
        let columns = move |form: &Form| columns_in(form.value(columns_key), &form.scope.study).unwrap_or_default();
        let field = Field::new(
            label,
            move |form| Widget::Several { offers: offers(&columns(form)) },
            move |text, form| Self::parse(text, columns(form)),
        );
        let is_given = |form: &Form| form.given(form.key()).is_some_and(|given| !given.is_empty());
        field.shown_if(move |form| !form.value(columns_key).is_empty() || is_given(form)).advanced()
    }

    fn parse(text: &str, columns: Vec<Attribute>) -> Result<Self> {
        let levels: Vec<Vec<(&str, usize)>> = columns.iter().map(Attribute::levels).collect();
        // A value goes by its own name, or by COLUMN=VALUE.
        let meanings = |part: &str| -> Vec<(usize, &str)> {
            let all =
                levels.iter().enumerate().flat_map(|(at, levels)| levels.iter().map(move |&(level, _)| (at, level)));
            let spellings = |at: usize, level: &str| [fold(level), fold(&format!("{}={level}", columns[at].name))];
            all.filter(|&(at, level)| spellings(at, level).contains(&fold(part))).collect()
        };
        let mut chosen = vec![Vec::new(); columns.len()];
        for part in split_list(text, |part| !meanings(part).is_empty()) {
            match meanings(&part)[..] {
                [(at, level)] => chosen[at].push(level.to_string()),
                [] if columns.is_empty() => fail!("Name the column of \"{part}\" too, as in COLUMN={part}."),
                [] => return Err(not_offered(&part, &offers(&columns))),
                [(at, level), ..] => {
                    fail!("Several columns have \"{part}\". Write it as {}={level}.", columns[at].name)
                }
            }
        }
        let condition = |(column, levels): (Attribute, Vec<String>)| match levels.is_empty() {
            true => Err(error!("Choose at least one value of {}.", column.name)),
            false => Ok(Condition { column, levels }),
        };
        let filter = Self { conditions: columns.into_iter().zip(chosen).map(condition).collect::<Result<_>>()? };
        let count = filter.conditions.first().map_or(1, |first| first.column.values.len());
        if !(0..count).any(|sample| filter.passes(sample)) {
            fail!("No sample has {}. Choose more values, or fewer columns.", filter.describe());
        }
        Ok(filter)
    }

    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    pub fn passes(&self, sample: usize) -> bool {
        let holds = |Condition { column, levels }: &Condition| {
            column.values[sample].as_ref().is_some_and(|value| levels.contains(value))
        };
        self.conditions.iter().all(holds)
    }

    /// "stage: I or II; sex: female"
    pub fn describe(&self) -> String {
        let describe = |Condition { column, levels }: &Condition| format!("{}: {}", column.name, levels.join(" or "));
        self.conditions.iter().map(describe).collect::<Vec<_>>().join("; ")
    }
}

fn columns_in(text: &str, study: &Study) -> Result<Vec<Attribute>> {
    let names = split_list(text, |name| study.clinical.attribute(name).is_ok());
    names.iter().map(|name| study.clinical.attribute(name).cloned()).collect()
}

fn offers(columns: &[Attribute]) -> Vec<Offer> {
    let mut offers = Vec::new();
    for column in columns {
        let prefix = if columns.len() > 1 { format!("{}=", column.name) } else { String::new() };
        for (level, count) in column.levels() {
            offers.push(Offer::new(format!("{prefix}{level}"), format!("{prefix}{level} ({count})")));
        }
    }
    offers
}
