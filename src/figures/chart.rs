//! Lays out a [`Chart`]: its notes, legend, axes and the text around them.

use super::{
    Edits,
    canvas::{Canvas, GUIDE, HAIRLINE, MARGIN},
    font::Font,
    geometry::{Rect, point},
    marks::{Plot, swatch},
    scale::{Scale, Tick},
    style::POINTS_PER_MM,
};
use crate::contract::{AtRisk, Chart, Colour, Layer, Mark};

const TICK: f64 = 2.5;
/// Between an axis and the text of its ticks.
const TICK_ROOM: f64 = TICK + 2.0;
const COLUMN_GAP: f64 = 6.0;
const NARROWEST_PLOT: f64 = 30.0;
const LARGEST_SQUARE: f64 = 200.0;
/// A legend stands beside a square plot if it has this much room there.
const NARROWEST_LEGEND: f64 = 110.0;
/// A name that needs more lines than this is cut short.
const MOST_LINES: usize = 4;

pub fn scales(chart: &Chart, edits: &Edits) -> [Scale; 2] {
    let points =
        |except: Mark| chart.layers.iter().filter(move |layer| layer.mark != except).flat_map(|layer| &layer.points);
    [
        Scale::new(&chart.x, points(Mark::HorizontalRule).map(|&(x, _)| x), edits.x_range),
        Scale::new(&chart.y, points(Mark::VerticalRule).map(|&(_, y)| y), edits.y_range),
    ]
}

/// Returns where the chart ends.
pub fn draw(canvas: &mut Canvas, mut top: f64, chart: &Chart, edits: &Edits) -> f64 {
    let small = canvas.style.small();
    for note in chart.notes.iter().filter(|_| !edits.hides_notes) {
        top = canvas.paragraph(note, top, small);
    }
    let [mut x, mut y] = scales(chart, edits);
    let side = Side::new(canvas, chart, &y, edits);
    let mut area = Rect { left: side.left, top, right: side.right, bottom: top };
    if chart.is_square {
        area.right = area.right.min(area.left + side.height);
    }

    let legend_left = area.right + 2.0 * COLUMN_GAP;
    let legend_end = if chart.is_square && canvas.right() - legend_left >= NARROWEST_LEGEND {
        draw_legend(canvas, chart, edits, Rect { left: legend_left, ..canvas.band(top + small.size) })
    } else {
        top = draw_legend(canvas, chart, edits, canvas.band(top + 2.0));
        top
    };
    area.top = top + small.size + if chart.columns.is_empty() { 0.0 } else { small.line_height() };
    area.bottom = area.top + if chart.is_square { area.width() } else { side.height };
    (x.start, x.end) = (area.left, area.right);
    (y.start, y.end) = if chart.y.categories.is_empty() { (area.bottom, area.top) } else { (area.top, area.bottom) };

    let plot = Plot { x, y, area };
    side.draw(canvas, chart, &plot);
    draw_columns(canvas, chart, &plot);
    plot.draw_layers(canvas, chart);
    let corner = point(area.left, area.bottom);
    canvas.line(&[point(area.left, area.top), corner, point(area.right, area.bottom)], Colour::TEXT, HAIRLINE);
    draw_below(canvas, chart, &plot).max(legend_end)
}

fn draw_legend(canvas: &mut Canvas, chart: &Chart, edits: &Edits, area: Rect) -> f64 {
    let mut named: Vec<&Layer> = chart.layers.iter().filter(|layer| !layer.name.is_empty()).collect();
    named.sort_by_key(|layer| edits.place_of(&layer.name));
    let names: Vec<String> = named.iter().map(|layer| layer.legend()).collect();
    canvas.legend(&names, area, |canvas, index, at| swatch(canvas, named[index], at))
}

/// The vertical axis, whose text decides where the plot starts.
struct Side {
    ticks: Vec<Tick>,
    /// The lines of each tick's label, and of the axis's.
    tick_lines: Vec<Vec<String>>,
    label: Vec<String>,
    /// Of the plot.
    left: f64,
    right: f64,
    height: f64,
}

impl Side {
    fn new(canvas: &Canvas, chart: &Chart, scale: &Scale, edits: &Edits) -> Self {
        let (body, small, room) = (canvas.style.body(), canvas.style.small(), canvas.room());
        let columns_width: f64 = column_widths(chart, small).iter().sum();
        // The last tick's text hangs over the end of the axis.
        let right = canvas.right() - columns_width.max(1.5 * small.size);
        let name_room = ((right - MARGIN) * 0.52).max(2.0 * small.size);
        let wrap = |name: &String| small.wrap_up_to(MOST_LINES, name, name_room);

        let names: Vec<Vec<String>> = chart.y.categories.iter().map(wrap).collect();
        let least =
            names.iter().map(Vec::len).max().unwrap_or(0) as f64 * small.line_height() * (names.len() as f64 + 0.2);
        let natural = match names.len() {
            0 if chart.is_square => (0.85 * room).min(LARGEST_SQUARE),
            0 => (0.5 * room).clamp(100.0, 190.0),
            rows => (least + 2.0 * rows as f64).max(1.8 * small.size * (rows as f64 + 0.2)),
        };
        let chosen = edits.height_mm.map(|height| height * POINTS_PER_MM);
        let height = chosen.unwrap_or(natural + canvas.style.slack.min(0.6 * natural)).max(least);

        let ticks = scale.ticks(&chart.y, ((height / (2.6 * small.size)) as usize).clamp(3, 7));
        let tick_lines: Vec<Vec<String>> = ticks.iter().map(|tick| wrap(&tick.label)).collect();
        let length = if chart.is_square { height.min(0.7 * room) } else { height };
        let label = body.wrap_up_to(MOST_LINES, &chart.y.label, length + 2.0 * small.size);
        let label_width = label.len() as f64 * body.line_height() + if label.is_empty() { 0.0 } else { 2.0 };
        let tick_width = small.widest(tick_lines.iter().flatten()) + TICK_ROOM;
        let row_names = chart.at_risk.iter().map(|row| &row.name);
        let row_width = small.widest(row_names).min(row_name_room(canvas)) + 2.0 * small.size;
        let left = MARGIN + (label_width + tick_width).max(row_width);
        Self { ticks, tick_lines, label, left, right: right.max(left + NARROWEST_PLOT), height }
    }

    fn draw(&self, canvas: &mut Canvas, chart: &Chart, Plot { y: scale, area, .. }: &Plot) {
        let (body, small) = (canvas.style.body(), canvas.style.small());
        for (row, (tick, lines)) in self.ticks.iter().zip(&self.tick_lines).enumerate() {
            let y = scale.place(tick.value);
            if chart.columns.is_empty() {
                canvas.line(&[point(area.left - TICK, y), point(area.left, y)], Colour::TEXT, HAIRLINE);
            } else if row % 2 == 0 {
                let (top, bottom) = (scale.place(tick.value - 0.5), scale.place(tick.value + 0.5));
                canvas.rectangle(Rect { bottom, ..canvas.band(top) }, GUIDE, 1.0);
            }
            canvas.lines(lines, point(area.left - TICK_ROOM, y), small.right_aligned());
        }
        let label_end = area.left - TICK_ROOM - small.widest(self.tick_lines.iter().flatten()) - 2.0;
        let middle = point(label_end - self.label.len() as f64 * body.line_height() / 2.0, area.centre().y);
        canvas.lines(&self.label, middle, body.centred().upright());
    }
}

fn row_name_room(canvas: &Canvas) -> f64 {
    0.24 * canvas.room()
}

fn column_widths(chart: &Chart, font: Font) -> Vec<f64> {
    let widths = chart.columns.iter().map(|column| font.widest(&column.cells).max(font.bold().width(&column.title)));
    widths.map(|width| width + COLUMN_GAP).collect()
}

fn draw_columns(canvas: &mut Canvas, chart: &Chart, plot: &Plot) {
    let font = canvas.style.small().right_aligned();
    let mut right = plot.area.right - 1.0;
    for (column, width) in chart.columns.iter().zip(column_widths(chart, font)) {
        right += width;
        canvas.text(&column.title, point(right, plot.area.top - font.line_height() / 2.0), font.bold());
        for (row, cell) in column.cells.iter().enumerate() {
            canvas.text(cell, point(right, plot.y.place(row as f64)), font);
        }
    }
}

/// The horizontal axis and the rows under it. Returns where they end.
fn draw_below(canvas: &mut Canvas, chart: &Chart, plot: &Plot) -> f64 {
    let (body, small, area) = (canvas.style.body(), canvas.style.small(), plot.area);
    let most = ((area.width() / (4.0 * small.size)) as usize).clamp(4, 9);
    let ticks = plot.x.ticks(&chart.x, most);
    for x in ticks.iter().map(|tick| plot.x.place(tick.value)) {
        canvas.line(&[point(x, area.bottom), point(x, area.bottom + TICK)], Colour::TEXT, HAIRLINE);
    }
    let top = area.bottom + TICK + 1.0;
    let mut end = if chart.x.categories.is_empty() {
        draw_cells(canvas, ticks.iter().map(|tick| (plot.x.place(tick.value), tick.label.as_str())), top)
    } else {
        let pitch = area.width() / (ticks.len() as f64 + 0.2);
        draw_names_below(canvas, &chart.x.categories, plot.x.place(0.0), pitch, top)
    };
    let label = body.wrap(&chart.x.label, canvas.room().min(area.width().max(0.6 * canvas.room())));
    let half = body.widest(&label) / 2.0;
    let middle = area.centre().x.min(canvas.right() - half).max(MARGIN + half);
    end = canvas.block(&label, point(middle, end + 1.5), body.centred());

    if !chart.at_risk.is_empty() {
        end = canvas.paragraph("Number at risk", end, small.bold());
    }
    for AtRisk { name, colour, times } in &chart.at_risk {
        // A tick that was worked out from a step may miss a time that equals it by the last bit.
        let count = |tick: &Tick| times.iter().filter(|&&time| time >= tick.value - 1e-9).count().to_string();
        let counts: Vec<String> = ticks.iter().map(count).collect();
        draw_cells(
            canvas,
            ticks.iter().map(|tick| plot.x.place(tick.value)).zip(counts.iter().map(String::as_str)),
            end,
        );
        let name = small.wrap_up_to(MOST_LINES, name, row_name_room(canvas));
        end = canvas.block(&name, point(MARGIN, end), small.coloured(*colour)).max(end + small.line_height());
    }
    end
}

/// Texts centred on their places, less any that would run into the one before. Returns where the line ends.
fn draw_cells<'a>(canvas: &mut Canvas, cells: impl Iterator<Item = (f64, &'a str)>, top: f64) -> f64 {
    let (font, mut taken) = (canvas.style.small().centred(), f64::MIN);
    for (x, text) in cells {
        let half = font.width(text) / 2.0;
        let x = x.min(canvas.style.width - 1.0 - half);
        if x - half > taken {
            canvas.text(text, point(x, top + font.line_height() / 2.0), font);
            taken = x + half + 2.0;
        }
    }
    top + font.line_height()
}

/// Evenly spaced names, from `first` on: level if their words fit, and else upright. Returns where they end.
pub fn draw_names_below(canvas: &mut Canvas, names: &[String], first: f64, pitch: f64, top: f64) -> f64 {
    let font = canvas.style.small();
    let level: Vec<Vec<String>> = names.iter().map(|name| font.wrap(name, pitch - 2.0)).collect();
    let words_fit = font.widest(names.iter().flat_map(|name| name.split(' '))) <= pitch - 2.0;
    let mut end = top;
    if words_fit && level.iter().all(|lines| lines.len() <= MOST_LINES) {
        for (index, lines) in level.iter().enumerate() {
            end = end.max(canvas.block(lines, point(first + pitch * index as f64, top), font.centred()));
        }
        return end;
    }
    let most_lines = ((pitch / font.line_height()) as usize).clamp(1, MOST_LINES);
    let room = font.size * if most_lines == 1 { 24.0 } else { 14.0 };
    for (index, name) in names.iter().enumerate().step_by((1.1 * font.size / pitch).ceil().max(1.0) as usize) {
        let lines = font.wrap_up_to(most_lines, name, room);
        canvas.lines(&lines, point(first + pitch * index as f64, top + 1.0), font.right_aligned().upright());
        end = end.max(top + 1.0 + font.widest(&lines));
    }
    end
}
