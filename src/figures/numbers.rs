//! The numbers behind a figure.

use crate::{
    contract::{Axis, Chart, Figure, FigureContent, HeatMap, Ramp},
    study::{Table, rounded},
};

/// A network has none: it has files of its own.
pub fn numbers(figure: &Figure) -> Option<Table> {
    let table = Table::new(&figure.name, "");
    match &figure.content {
        FigureContent::Chart(chart) => Some(of_chart(table, chart)),
        FigureContent::HeatMap(map) => Some(of_heat_map(table, map)),
        FigureContent::Graph(_) => None,
    }
}

/// A value as the axis shows it.
pub fn reading(axis: &Axis, value: f64) -> String {
    axis.categories.get(value.round() as usize).cloned().unwrap_or_else(|| rounded(value))
}

fn of_chart(table: Table, chart: &Chart) -> Table {
    let (mut series, mut xs, mut ys, mut labels) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, layer) in chart.layers.iter().enumerate() {
        let name = if layer.name.is_empty() { format!("layer {}", index + 1) } else { layer.legend() };
        for (at, &(x, y)) in layer.points.iter().enumerate() {
            series.push(name.clone());
            xs.push(x);
            ys.push(y);
            labels.push(layer.labels.get(at).map_or("", String::as_str));
        }
    }
    let with_axis = |table: Table, axis: &Axis, fallback: &str, values: Vec<f64>| {
        let name = if axis.label.is_empty() { fallback } else { &axis.label };
        if axis.categories.is_empty() {
            table.numbers(name, "", values)
        } else {
            table.text(name, "", values.into_iter().map(|value| reading(axis, value)))
        }
    };
    let table = with_axis(table.text("series", "", series), &chart.x, "x", xs);
    with_axis(table, &chart.y, "y", ys).text("label", "", labels)
}

fn of_heat_map(table: Table, map: &HeatMap) -> Table {
    let mut table = table.text("name", "", &map.rows);
    for (at, values) in map.values.columns().into_iter().enumerate() {
        let name = map.columns.get(at).cloned().unwrap_or_else(|| (at + 1).to_string());
        let level = |&value: &f32| map.ramp.level(value.into()).map_or("NA", |(level, _)| level);
        table = match map.ramp {
            Ramp::Levels(_) => table.text(&name, "", values.iter().map(level)),
            _ => table.numbers(&name, "", values.iter().copied()),
        };
    }
    table
}
