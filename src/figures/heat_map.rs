//! Draws a [`HeatMap`].

use super::canvas::{Canvas, Drawing, Font, LINE_HEIGHT, MARGIN, WIDTH, draw};
use crate::{
    contract::{Colour, HeatMap, Ramp},
    numeric::vector::Moments,
    study::{Table, rounded},
};

/// Beyond these, neighbouring cells are averaged: nobody could see them, and the file would be huge.
const MOST_COLUMNS: usize = 260;
const MOST_ROWS: usize = 200;
const LONGEST_NAME: f64 = 200.0;
const ROW_HEIGHT: f64 = 14.0;
const TALLEST: f64 = 840.0;

pub fn draw_heat_map(title: &str, map: &HeatMap) -> Drawing {
    draw(title, |canvas, top| {
        // Categories have no average.
        let most = |most: usize| if matches!(map.ramp, Ramp::Levels(_)) { usize::MAX } else { most };
        let rows = bins(map.values.nrows(), most(MOST_ROWS));
        let columns = bins(map.values.ncols(), most(MOST_COLUMNS));
        let row_height = ROW_HEIGHT.min(TALLEST / rows.len().max(1) as f64);
        let row_names = if row_height >= 11.0 { &map.rows[..] } else { &[] };
        let names = row_names.iter().chain(map.strips.iter().map(|strip| &strip.name));
        let left = MARGIN + Font::SMALL.widest(names).min(LONGEST_NAME) + 6.0;
        let width = ((WIDTH - MARGIN - left) / columns.len().max(1) as f64).min(48.0);
        let name_at = |canvas: &mut Canvas, name: &str, y: f64| {
            canvas.text(&Font::SMALL.fit(name, LONGEST_NAME), (left - 6.0, y), Font::SMALL.right_aligned());
        };

        let mut y = draw_keys(canvas, map, top) + 8.0;
        for strip in &map.strips {
            let colour = |bin: &std::ops::Range<usize>| {
                strip.columns[bin.start].map_or(Colour::WHITE, |level| strip.levels[level].1)
            };
            draw_band(canvas, &columns.iter().map(colour).collect::<Vec<_>>(), (left, y), (width, 10.0));
            name_at(canvas, &strip.name, y + 5.0);
            y += ROW_HEIGHT;
        }
        for row in &rows {
            let mean = |column: &std::ops::Range<usize>| {
                let cells = row.clone().flat_map(|row| column.clone().map(move |column| map.values[[row, column]]));
                Moments::of(&cells.collect::<Vec<_>>()).mean
            };
            let means: Vec<f64> = columns.iter().map(mean).collect();
            draw_band(
                canvas,
                &means.iter().map(|&mean| map.ramp.colour(mean)).collect::<Vec<_>>(),
                (left, y),
                (width, row_height),
            );
            if let Some(name) = row_names.get(row.start) {
                name_at(canvas, name, y + row_height / 2.0);
                for (at, column) in columns.iter().enumerate().step_by(columns.len() / 100 + 1) {
                    let column_name = map.columns.get(column.start).map_or("", String::as_str);
                    let text = format!(
                        "{name}\n{column_name}\n{}: {}",
                        map.values_label,
                        rounded(map.values[[row.start, column.start]].into())
                    );
                    canvas.hotspot((left + width * (at as f64 + 0.5), y + row_height / 2.0), text);
                }
            }
            y += row_height;
        }
        if width >= 11.0 {
            for (at, name) in map.columns.iter().enumerate() {
                let font = Font::SMALL.right_aligned().upright();
                canvas.text(&font.fit(name, LONGEST_NAME), (left + width * (at as f64 + 0.5), y + 5.0), font);
            }
            y += Font::SMALL.widest(&map.columns).min(LONGEST_NAME) + 5.0;
        }
        canvas.paragraph(&map.columns_label, y + 4.0, Font::BODY) + 8.0
    })
}

pub fn heat_map_numbers(name: &str, map: &HeatMap) -> Table {
    let table = Table::new(name, "").text("name", "", &map.rows);
    map.values.columns().into_iter().enumerate().fold(table, |table, (at, values)| {
        table.numbers(&map.columns.get(at).cloned().unwrap_or_else(|| (at + 1).to_string()), "", values.iter().copied())
    })
}

fn bins(count: usize, most: usize) -> Vec<std::ops::Range<usize>> {
    let bins = count.min(most);
    (0..bins).map(|bin| bin * count / bins..(bin + 1) * count / bins).collect()
}

/// A row of cells. Each run of a colour starts a rectangle that runs under the next, which leaves no seams.
fn draw_band(canvas: &mut Canvas, colours: &[Colour], (left, top): (f64, f64), (width, height): (f64, f64)) {
    let mut start = 0;
    for run in colours.chunk_by(|a, b| a == b) {
        let end = ((start + run.len()) as f64 + 0.5).min(colours.len() as f64);
        canvas.rectangle((left + width * start as f64, top), (left + width * end, top + height + 0.4), run[0], 1.0);
        start += run.len();
    }
}

fn draw_keys(canvas: &mut Canvas, map: &HeatMap, top: f64) -> f64 {
    let (cell_levels, top) = match &map.ramp {
        Ramp::Levels(levels) => (&levels[..], top),
        _ => (&[][..], draw_ramp(canvas, map, top)),
    };
    let levels: Vec<&(String, Colour)> =
        cell_levels.iter().chain(map.strips.iter().flat_map(|strip| &strip.levels)).collect();
    let names: Vec<&str> = levels.iter().map(|level| level.0.as_str()).collect();
    canvas.legend(&names, top, |canvas, index, (x, y)| {
        canvas.rectangle((x - 8.0, y - 5.0), (x + 8.0, y + 5.0), levels[index].1, 1.0);
    })
}

fn draw_ramp(canvas: &mut Canvas, map: &HeatMap, top: f64) -> f64 {
    let ((low, high), y) = (map.ramp.range(), top + LINE_HEIGHT / 2.0);
    let start = Font::BODY.fit(&format!("{}:  {}", map.values_label, rounded(low)), WIDTH - 220.0);
    let left = MARGIN + Font::BODY.width(&start) + 8.0;
    let shades: Vec<Colour> =
        (0..=20).map(|step| map.ramp.colour(low + (high - low) * f64::from(step) / 20.0)).collect();
    canvas.text(&start, (MARGIN, y), Font::BODY);
    draw_band(canvas, &shades, (left, y - 5.0), (5.0, 10.0));
    canvas.text(&rounded(high), (left + 111.0, y), Font::BODY);
    top + LINE_HEIGHT
}
