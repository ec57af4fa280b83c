//! One association, and the strongest ones side by side.

use ndarray::Array2;

use super::{Detail, INFO, TestedColumn};
use crate::{
    Result,
    contract::{
        Axis, Boxes, Catalogue, Chart, Colour, Exhibit, Form, HeatMap, Layer, Mark, Ramp, Scope, ViewInfo, field,
    },
    error,
    numeric::vector::row,
    settings,
    stats::tails::LEVEL,
    study::{Cells, Group, Table},
    validate::explore::{by_group, characteristics::measurements},
};

const MOST_ROWS: usize = 25;
const MOST_COLUMNS: usize = 30;
/// Colours stop at this minus log10 of q.
const STRONGEST: f64 = 6.0;

pub fn register(catalogue: &mut Catalogue) {
    let view = |id, title| ViewInfo { id, tab: "Associations", title, applies: |scope| scope.analysis == INFO.id };
    catalogue.add_view(view("association-pair", "One score against one column"), one_pair);
    catalogue.add_view(view("association-map", "The strongest associations"), overview);
}

fn table(scope: &Scope) -> Option<&Table> {
    scope.findings.table("associations")
}

/// A cell of the result's table, as people read it.
fn cell(scope: &Scope, column: &str, row: usize) -> String {
    table(scope).and_then(|table| table.cells(column)).map_or(String::new(), |cells| cells.display(row, &scope.study))
}

settings! {
    struct OnePair {
        /// A row of the table, as SCORE ~ COLUMN.
        pair: usize = field::text("Pair")
            .default_from(|form| Some(cell(form.scope, "pair", 0)))
            .and_then(|name, form: &Form| {
                let found = table(form.scope).and_then(|table| table.find_row(&name, &form.scope.study));
                found.ok_or_else(|| error!("There is no pair \"{name}\". Choose a row of the table."))
            }),
    }
}

fn one_pair(OnePair { pair }: OnePair, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, detail) = (&scope.study, scope.findings.detail::<Detail>()?);
    let name = cell(scope, "name", pair);
    let column = study.clinical.attribute(&cell(scope, "column", pair))?;
    let values = row(&detail.values, detail.labels.iter().position(|label| *label == name).unwrap_or(0));
    let design = TestedColumn::new(column, by_group::design_of(scope)?).design;
    let samples = design.samples();
    let (chart, reading) = match measurements(column) {
        Some(numbers) => {
            let points = samples.iter().map(|&sample| (numbers[sample], values[sample].into()));
            let layer =
                Layer::new(Mark::Points, Colour::MAIN, points).labelled(samples.iter().map(|&at| &study.samples[at]));
            (Chart::new(Axis::new(&column.name), Axis::new(&name)).layer(layer), "Each point is a sample.")
        }
        None => {
            let mut groups: Vec<Group> = by_group::groups(study, column)?;
            groups.iter_mut().for_each(|group| group.samples.retain(|sample| samples.binary_search(sample).is_ok()));
            groups.retain(|group| !group.samples.is_empty());
            (Boxes { study, groups: &groups, values, joins_patients: false }.chart(&column.name, &name), Boxes::READING)
        }
    };
    let [r, p, q] = ["r", "p", "q"].map(|column| cell(scope, column, pair));
    let chart = chart.note(format!("Correlation of ranks {r}, p = {p}, q = {q}"));
    let caption = format!("{reading} {}", design.describe(study));
    Ok(vec![Exhibit::figure("association", format!("{name} by {}", column.name), caption, chart).of_patients()])
}

fn overview((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let cells = |name: &str| table(scope).and_then(|table| table.cells(name));
    let (Some(Cells::Text(scores)), Some(Cells::Text(columns)), Some(Cells::Probability(q))) =
        (cells("name"), cells("column"), cells("q"))
    else {
        return Ok(Vec::new());
    };
    let (rows, shown_columns) = (first_distinct(scores, MOST_ROWS), first_distinct(columns, MOST_COLUMNS));
    let mut values = Array2::from_elem((rows.len(), shown_columns.len()), f32::NAN);
    for (index, q) in q.iter().enumerate() {
        let row = rows.iter().position(|name| *name == scores[index]);
        if let Some(place) = row.zip(shown_columns.iter().position(|name| *name == columns[index])) {
            values[place] = if q.is_below(LEVEL) { q.minus_log10() as f32 } else { 0.0 };
        }
    }
    let map = HeatMap {
        rows,
        columns: shown_columns,
        columns_label: "Clinical columns".into(),
        values,
        values_label: "Minus log10 of q".into(),
        ramp: Ramp::Rising(0.0, STRONGEST),
        strips: Vec::new(),
    };
    let caption = format!("White cells do not reach q < {LEVEL}, and grey ones could not be tested.");
    Ok(vec![Exhibit::figure("association-map", "The strongest associations", caption, map)])
}

fn first_distinct(names: &[String], count: usize) -> Vec<String> {
    let mut distinct = Vec::new();
    for name in names {
        if distinct.len() < count && !distinct.contains(name) {
            distinct.push(name.clone());
        }
    }
    distinct
}
