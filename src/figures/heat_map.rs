//! Draws a [`HeatMap`].

use std::ops::Range;

use super::{
    Edits,
    canvas::{Canvas, MARGIN},
    chart::draw_names_below,
    geometry::{Point, Rect, point},
    style::POINTS_PER_MM,
};
use crate::{
    contract::{Colour, HeatMap, Ramp},
    numeric::vector::Moments,
    study::rounded,
};

/// Beyond these, neighbouring cells are averaged: nobody could see them, and the file would be huge.
const MOST_COLUMNS: usize = 260;
const MOST_ROWS: usize = 200;
/// More rows than this are not named, unless the user makes the figure tall enough.
const MOST_NAMED: usize = 76;
const UNNAMED_HEIGHT: f64 = 280.0;
const WIDEST_CELL: f64 = 30.0;
const NAME_GAP: f64 = 3.0;

/// Returns where the heat map ends.
pub fn draw(canvas: &mut Canvas, top: f64, map: &HeatMap, edits: &Edits) -> f64 {
    let small = canvas.style.small();
    // Categories have no average.
    let has_levels = matches!(map.ramp, Ramp::Levels(_));
    let rows = bins(map.values.nrows(), if has_levels { usize::MAX } else { MOST_ROWS });
    let columns = bins(map.values.ncols(), if has_levels { usize::MAX } else { MOST_COLUMNS });

    let name_room = 0.45 * canvas.room();
    let line_count = if small.widest(&map.rows) > name_room && rows.len() <= MOST_NAMED / 2 { 2 } else { 1 };
    let natural = match rows.len() {
        ..=MOST_NAMED => {
            rows.len() as f64 * (line_count as f64 * small.line_height() + if rows.len() <= 30 { 1.5 } else { 0.0 })
        }
        _ => UNNAMED_HEIGHT,
    };
    let height =
        edits.height_mm.map_or(natural + canvas.style.slack.min(0.6 * natural), |height| height * POINTS_PER_MM);
    let row_height = height / rows.len().max(1) as f64;
    let line_count = ((row_height / small.line_height() + 0.05) as usize).min(2);
    let named = if line_count > 0 && rows.len() == map.rows.len() { &map.rows[..] } else { &[] };
    let names: Vec<Vec<String>> = named.iter().map(|name| small.wrap_up_to(line_count, name, name_room)).collect();
    let strip_names: Vec<Vec<String>> =
        map.strips.iter().map(|strip| small.wrap_up_to(2, &strip.name, name_room)).collect();
    let left = MARGIN + small.widest(names.iter().chain(&strip_names).flatten()) + NAME_GAP;
    let cell_width = ((canvas.right() - left) / columns.len().max(1) as f64).min(WIDEST_CELL);
    let band = |top: f64, height: f64| Rect {
        left,
        top,
        right: left + cell_width * columns.len() as f64,
        bottom: top + height,
    };

    let mut y = top + 1.0;
    for (strip, name) in map.strips.iter().zip(&strip_names) {
        let colour = |level: &Option<usize>| {
            level.map(|level| &strip.levels[level]).map_or(Colour::PAPER, |&(_, colour)| colour)
        };
        let height = name.len().max(1) as f64 * small.line_height();
        draw_band(canvas, &strip.columns.iter().map(colour).collect::<Vec<_>>(), band(y + 0.5, height - 1.0));
        canvas.lines(name, point(left - NAME_GAP, y + height / 2.0), small.right_aligned());
        y += height;
    }
    y += 2.0;
    for (index, row) in rows.iter().enumerate() {
        let colours: Vec<Colour> = columns.iter().map(|column| map.ramp.colour(mean(map, row, column))).collect();
        // Rows of categories have a gap between them. Other rows overlap a little, so that no white line shows.
        let overlap = if has_levels { -0.12 * row_height } else { 0.2 };
        draw_band(canvas, &colours, band(y, row_height + overlap));
        if let Some(name) = names.get(index) {
            let middle = y + (row_height + overlap) / 2.0;
            canvas.lines(name, point(left - NAME_GAP, middle), small.right_aligned());
            for (at, column) in columns.iter().enumerate().step_by(columns.len() / 100 + 1) {
                canvas.hotspot(
                    point(left + cell_width * (at as f64 + 0.5), middle),
                    read_out(map, index, column.start),
                    None,
                );
            }
        }
        y += row_height;
    }
    if cell_width >= 1.1 * small.size && map.columns.len() == columns.len() && !edits.hides_columns {
        y = draw_names_below(canvas, &map.columns, left + cell_width / 2.0, cell_width, y + 1.5);
    }
    let body = canvas.style.body();
    y = canvas.block(&body.wrap(&map.columns_label, canvas.right() - left), point(left, y + 2.0), body);
    draw_keys(canvas, map, edits, y + 3.0)
}

fn bins(count: usize, most: usize) -> Vec<Range<usize>> {
    if count <= most {
        return (0..count).map(|at| at..at + 1).collect();
    }
    (0..most).map(|bin| bin * count / most..(bin + 1) * count / most).collect()
}

fn mean(map: &HeatMap, rows: &Range<usize>, columns: &Range<usize>) -> f64 {
    let cells = rows.clone().flat_map(|row| columns.clone().map(move |column| map.values[[row, column]]));
    Moments::of(&cells.collect::<Vec<_>>()).mean
}

fn read_out(map: &HeatMap, row: usize, column: usize) -> String {
    let value = f64::from(map.values[[row, column]]);
    let reading = map.ramp.level(value).map_or_else(|| rounded(value), |(level, _)| level.clone());
    let column_name = map.columns.get(column).map_or("", String::as_str);
    format!("{}\n{column_name}\n{}: {reading}", map.rows[row], map.values_label)
}

/// A row of cells, one colour after another. Each run of a colour is one rectangle. It reaches under the neighbours that
/// are drawn later, which leaves no seams.
fn draw_band(canvas: &mut Canvas, colours: &[Colour], band: Rect) {
    let (width, mut start) = (band.width() / colours.len() as f64, 0);
    let (mut palette, mut cells): (Vec<Colour>, Vec<Vec<Rect>>) = Default::default();
    for run in colours.chunk_by(|a, b| a == b) {
        let turn = palette.iter().position(|&colour| colour == run[0]).unwrap_or(palette.len());
        if turn == palette.len() {
            palette.push(run[0]);
            cells.push(Vec::new());
        }
        let reach = |neighbour: Option<&Colour>| match neighbour {
            Some(colour) if !palette[..turn].contains(colour) => 0.5,
            _ => 0.0,
        };
        let end = start + run.len();
        let left = band.left + width * (start as f64 - reach(colours[..start].last()));
        let right = band.left + width * (end as f64 + reach(colours.get(end)));
        cells[turn].push(Rect { left, right, ..band });
        start = end;
    }
    palette.into_iter().zip(cells).for_each(|(colour, cells)| canvas.cells(cells, colour));
}

/// A line for the cells' colours and one for each strip's. Strips with the same levels share a line.
fn draw_keys(canvas: &mut Canvas, map: &HeatMap, edits: &Edits, mut top: f64) -> f64 {
    let mut keys: Vec<(String, Vec<(String, Colour)>)> = Vec::new();
    for strip in &map.strips {
        match keys.iter_mut().find(|(_, levels)| *levels == strip.levels) {
            Some((name, _)) => *name += &format!(", {}", strip.name),
            None => keys.push((strip.name.clone(), strip.levels.clone())),
        }
    }
    let bold = canvas.style.small().bold();
    let name_room = 0.33 * canvas.room();
    let left = MARGIN + bold.widest(keys.iter().map(|(name, _)| name).chain([&map.values_label])).min(name_room) + 4.0;
    let heading = |canvas: &mut Canvas, name: &str, top: f64| {
        canvas.block(&bold.wrap(name, name_room), point(MARGIN, top), bold) + 1.0
    };
    if let Ramp::Levels(levels) = &map.ramp {
        let mut levels = levels.clone();
        if map.values.iter().any(|value| value.is_nan()) {
            levels.push(("Not measured".into(), map.ramp.colour(f64::NAN)));
        }
        keys.insert(0, (map.values_label.clone(), levels));
    } else {
        draw_ramp(canvas, &map.ramp, point(left, top + bold.line_height() / 2.0));
        top = heading(canvas, &map.values_label, top).max(top + bold.line_height() + 1.0);
    }
    for (name, mut levels) in keys {
        levels.sort_by_key(|(level, _)| edits.place_of(level));
        let (names, colours): (Vec<String>, Vec<Colour>) = levels.into_iter().unzip();
        let end = canvas.legend(&names, Rect { left, ..canvas.band(top) }, |canvas, index, at| {
            let swatch = Rect::around(at + point(2.0, 0.0), 7.0, 5.0);
            canvas.rectangle(swatch, colours[index], 1.0);
            if colours[index] == Colour::PAPER {
                canvas.outline(swatch, Colour::MUTED);
            }
        });
        top = heading(canvas, &name, top).max(end);
    }
    top
}

fn draw_ramp(canvas: &mut Canvas, ramp: &Ramp, start: Point) {
    let (font, (low, high)) = (canvas.style.small(), ramp.range());
    let [least, most] = [low, high].map(|end| rounded(end).replace('-', "−"));
    let left = start.x + font.width(&least) + 2.0;
    let right = (left + 52.0).min(canvas.right() - font.width(&most) - 2.0);
    let bar = Rect { left, top: start.y - 2.5, right, bottom: start.y + 2.5 };
    let shades: Vec<Colour> = (0..=20).map(|step| ramp.colour(low + (high - low) * f64::from(step) / 20.0)).collect();
    canvas.text(&least, start, font);
    draw_band(canvas, &shades, bar);
    canvas.outline(bar, Colour::MUTED);
    canvas.text(&most, point(right + 2.0, start.y), font);
}
