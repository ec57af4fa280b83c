//! One HTML file without scripts that tells a result's story and prints well.

use super::{Grid, NetworkFormat, Panel, Run, export_network};
use crate::{figures::escape, study::Link};

/// Longer tables are cut short; their files have every row.
const ROWS_SHOWN: usize = 25;

const HEAD: &str = r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 14px/1.5 Helvetica, Arial, sans-serif; color: #1f2933; max-width: 52em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #e4e8ec; break-after: avoid }
figure { margin: 1em 0 } figure, table { break-inside: avoid } svg { max-width: 100%; height: auto }
figcaption, .note { color: #52606d } .caution { border-left: 3px solid #e69f00; padding-left: .7em }
table { border-collapse: collapse; margin: 1em 0; font-size: 12px } caption { text-align: left; font-weight: bold }
th, td { padding: 2px 14px 2px 0; text-align: left; border-bottom: 1px solid #e4e8ec; overflow-wrap: anywhere }
pre { font-size: 11px; white-space: pre-wrap; overflow-wrap: anywhere }
</style>
"#;

/// `sections` are the titled views of the result; `checks` is what was understood of the files.
pub fn report(run: &Run, sections: &[(&str, Vec<Panel>)], checks: &[Panel], privacy: &str) -> String {
    let Run { info, findings, recipe, study, .. } = run;
    let mut html = HEAD.to_string() + &element("title", "", info.name) + "</head><body>\n";
    html += &element("h1", "", &format!("{}: {}", info.name, info.question));
    html += &element("p", "", &findings.summary);
    html.extend(run.compared().map(|line| element("p", "", &line)));
    html += &element("p", "note", privacy);
    html.extend(run.cautions().iter().map(|caution| element("p", "caution", caution)));
    if let Some(first) = findings.tables.first() {
        let top = first.select(&(0..first.row_count().min(ROWS_SHOWN)).collect::<Vec<_>>());
        html += &table(&Grid::new(&top, study), first.row_count());
    }
    for (title, panels) in sections.iter().map(|(title, panels)| (*title, &panels[..])).chain([("Data checks", checks)])
    {
        if !panels.is_empty() {
            html += &element("h2", "", title);
            html.extend(panels.iter().map(panel));
        }
    }
    let methods = format!(
        "{} ({}.) Computed by Oncowire {} with seed {}.",
        findings.methods, info.citation, recipe.oncowire, run.seed
    );
    html += &(element("h2", "", "Methods") + &element("p", "", &methods));
    html + &element("h2", "", "Recipe") + &element("pre", "", &recipe.to_json()) + "</body></html>\n"
}

fn element(tag: &str, class: &str, text: &str) -> String {
    let class = if class.is_empty() { String::new() } else { format!(" class=\"{class}\"") };
    format!("<{tag}{class}>{}</{tag}>\n", escape(text))
}

fn panel(panel: &Panel) -> String {
    let figure = |svg: &str, caption: &str| format!("<figure>{svg}{}</figure>\n", element("figcaption", "", caption));
    match panel {
        Panel::Figure { drawing, caption, .. } => figure(&drawing.svg, caption),
        Panel::Network { title, caption, placed, .. } => {
            figure(&export_network(title, placed, NetworkFormat::Svg), caption)
        }
        Panel::Table { grid } => table(grid, grid.columns.first().map_or(0, |column| column.cells.len())),
        Panel::Facts { facts } => {
            let facts: Vec<String> = facts.iter().map(|fact| format!("{}: {}", fact.label, fact.value)).collect();
            element("p", "", &facts.join(" · "))
        }
        Panel::Note { text } => element("p", "note", text),
        Panel::Caution { text } => element("p", "caution", text),
        Panel::Sentence { parts } => element("p", "", &Link::join(parts)),
        Panel::Download { .. } | Panel::Buttons { .. } => String::new(),
    }
}

fn table(grid: &Grid, row_count: usize) -> String {
    let cut = if row_count > ROWS_SHOWN { format!(" (first {ROWS_SHOWN} of {row_count})") } else { String::new() };
    let header: String = grid.columns.iter().map(|column| element("th", "", &column.name)).collect();
    let row = |row: usize| {
        format!(
            "<tr>{}</tr>",
            grid.columns.iter().map(|column| element("td", "", &column.cells[row])).collect::<String>()
        )
    };
    let rows: String = (0..row_count.min(ROWS_SHOWN)).map(row).collect();
    format!("<table>{}<tr>{header}</tr>{rows}</table>\n", element("caption", "", &(grid.title.clone() + &cut)))
}
