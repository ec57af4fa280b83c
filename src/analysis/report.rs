//! One HTML file without scripts that reads like a short paper. What is not in the paper is folded into its appendix.

use super::{Grid, GridColumn, Panel, Run, methods_section::Methods};
use crate::{
    contract::{Catalogue, Fact, Purpose, ViewInfo},
    figures::escape,
    study::Link,
};

const MAIN_FIGURES: usize = 3;
/// Longer tables are cut short; their files have every row.
const MAIN_ROWS: usize = 10;
const APPENDIX_ROWS: usize = 25;
/// A wider table would not fit on paper, so it goes on below.
const COLUMNS_ACROSS: usize = 10;

const HEAD: &str = concat!(
    r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
"#,
    include_str!("report.css"),
    "</style>\n"
);

/// A view of the result.
pub struct Section {
    pub view: ViewInfo,
    pub panels: Vec<Panel>,
}

/// Some of a section's panels.
struct Passage<'a> {
    title: &'a str,
    panels: Vec<&'a Panel>,
}

pub struct Report<'a> {
    pub run: &'a Run,
    pub catalogue: &'a Catalogue,
    pub sections: &'a [Section],
    /// The results that led to this one. Their reports are in the folders of their analyses.
    pub parts: &'a [&'a Run],
    pub privacy: &'a str,
}

impl Report<'_> {
    pub fn html(&self) -> String {
        let Run { info, recipe, .. } = self.run;
        let (main, rest) = self.divide();
        let methods = Methods::of(self.run, self.parts, self.catalogue);
        let paragraph =
            |(heading, text): &(String, String)| format!("<p><b>{}.</b> {}</p>\n", escape(heading), prose(text));
        let references: String = methods.references.iter().map(|reference| element("li", "", reference)).collect();
        let chapters = [
            ("Findings", self.findings(&main)),
            ("Methods", methods.paragraphs.iter().map(paragraph).collect()),
            ("References", format!("<ol>{references}</ol>\n")),
            ("Recipe", recipe_chapter(&recipe.to_json())),
            ("Appendix", self.appendix(&rest)),
        ];

        let mut html = HEAD.to_string() + &element("title", "", info.name) + "</head><body>\n";
        html += &element("h1", "", &format!("{}: {}", info.name, info.question));
        html += &element("p", "note", self.privacy);
        html += "<nav aria-label=\"Contents\"><ol>";
        html.extend(chapters.iter().map(|(title, _)| format!("<li><a href=\"#{title}\">{title}</a></li>")));
        html += "</ol></nav>\n";
        html.extend(chapters.iter().map(|(title, body)| format!("<h2 id=\"{title}\">{title}</h2>\n{body}")));
        html + "</body></html>\n"
    }

    /// The panels of the paper itself, and what is left of each section. Unless the first tab was made to be read as
    /// findings, the paper has the first figure of each of the first views, with their cautions.
    fn divide(&self) -> (Vec<Passage<'_>>, Vec<Passage<'_>>) {
        let is_figure = |panel: &Panel| matches!(panel, Panel::Figure { .. });
        let (mut main, mut rest) = (Vec::new(), Vec::new());
        for Section { view, panels } in self.sections {
            let mut panels: Vec<&Panel> = panels.iter().collect();
            if self.run.info.purpose == Purpose::Summarise {
                if view.tab == self.sections[0].view.tab {
                    main.push(Passage { title: view.title, panels: std::mem::take(&mut panels) });
                }
            } else if main.len() < MAIN_FIGURES
                && let Some(first) = panels.iter().position(|panel| is_figure(panel))
            {
                let figure = panels.remove(first);
                let cautions = panels.iter().copied().filter(|panel| matches!(panel, Panel::Caution { .. }));
                main.push(Passage { title: view.title, panels: cautions.chain([figure]).collect() });
            }
            if !panels.is_empty() {
                rest.push(Passage { title: view.title, panels });
            }
        }
        (main, rest)
    }

    fn findings(&self, main: &[Passage]) -> String {
        let Run { info, findings, study, .. } = self.run;
        let mut html = element("p", "", &findings.summary);
        html.extend(self.run.compared().map(|line| element("p", "", &line)));
        html.extend(self.run.cautions().iter().map(|caution| element("p", "caution", caution)));
        if let Some(first) = findings.tables.first().filter(|_| info.purpose != Purpose::Summarise) {
            let top = first.select(&(0..first.row_count().min(MAIN_ROWS)).collect::<Vec<_>>());
            html += &table(&Grid::new(&top, study), first.row_count(), MAIN_ROWS);
        }
        let mut figure_count = 0;
        for passage in main {
            if info.purpose == Purpose::Summarise && main.len() > 1 {
                html += &element("h3", "", passage.title);
            }
            html += &panels(&passage.panels, "", &mut figure_count, MAIN_ROWS);
        }
        html
    }

    fn appendix(&self, passages: &[Passage]) -> String {
        let mut html = String::new();
        if !self.parts.is_empty() {
            html += "<h3>Each analysis</h3>\n<ul>";
            for Run { info, findings, .. } in self.parts {
                let (folder, name) = (escape(info.id), escape(info.name));
                html +=
                    &format!("<li><a href=\"{folder}/report.html\">{name}</a>: {}</li>\n", prose(&findings.summary));
            }
            html += "</ul>\n";
        }
        html += &element("p", "note", "A click opens each part below. Only those that are open are printed.");
        let mut figure_count = 0;
        for passage in passages {
            html += &folded(passage.title, &panels(&passage.panels, "A", &mut figure_count, APPENDIX_ROWS));
        }
        let checks: String = self.run.reading.counts.iter().map(|counts| facts(counts)).collect();
        if !checks.is_empty() {
            html += &folded("Data checks", &checks);
        }
        html
    }
}

fn recipe_chapter(json: &str) -> String {
    let text = "With the same files, the recipe gives the same numbers to the last bit, in the page and on the command \
                line. It is also in recipe.json.";
    element("p", "", text) + &folded("recipe.json", &format!("<pre>{}</pre>\n", escape(json)))
}

fn folded(title: &str, html: &str) -> String {
    format!("<details>{}{html}</details>\n", element("summary", "", title))
}

fn element(tag: &str, class: &str, text: &str) -> String {
    let class = if class.is_empty() { String::new() } else { format!(" class=\"{class}\"") };
    let content = if tag == "title" { escape(text) } else { prose(text) };
    format!("<{tag}{class}>{content}</{tag}>\n")
}

/// Escaped text in which no line breaks at the dash of 1.2e-5, 0.8–1.3 or NKX2-1, or within q < 0.05.
fn prose(text: &str) -> String {
    const LONGEST_KEPT_WHOLE: usize = 24;
    let word = |word: &str| {
        let is_number = word.contains(['-', '–', '−']) && word.contains(|letter: char| letter.is_ascii_digit());
        if is_number && word.len() <= LONGEST_KEPT_WHOLE {
            format!("<span class=\"whole\">{}</span>", escape(word))
        } else {
            escape(word)
        }
    };
    let html = text.split(' ').map(word).collect::<Vec<_>>().join(" ");
    html.replace(" = ", "&nbsp;=&nbsp;").replace(" &lt; ", "&nbsp;&lt;&nbsp;")
}

/// Figures are numbered after `prefix`, from `figure_count` on.
fn panels(panels: &[&Panel], prefix: &str, figure_count: &mut usize, most_rows: usize) -> String {
    let one = |panel: &&Panel| match panel {
        Panel::Figure { drawing, caption, .. } => {
            *figure_count += 1;
            let caption = format!("<b>Figure {prefix}{figure_count}.</b> {}", prose(caption));
            format!("<figure>{}<figcaption>{caption}</figcaption></figure>\n", drawing.svg())
        }
        Panel::Table { grid } => table(grid, grid.columns.first().map_or(0, |column| column.cells.len()), most_rows),
        Panel::Facts { facts: counts } => facts(counts),
        Panel::Note { text } => element("p", "note", text),
        Panel::Caution { text } => element("p", "caution", text),
        Panel::Sentence { parts } => element("p", "", &Link::join(parts)),
        Panel::Download { .. } | Panel::Buttons { .. } => String::new(),
    };
    panels.iter().map(one).collect()
}

fn facts(facts: &[Fact]) -> String {
    let facts: Vec<String> = facts.iter().map(|fact| format!("{}: {}", fact.label, fact.value)).collect();
    element("p", "", &facts.join(" · "))
}

fn table(grid: &Grid, row_count: usize, most_rows: usize) -> String {
    let Some((first, others)) = grid.columns.split_first() else { return String::new() };
    let class = |column: &GridColumn| if column.keys.is_some() { " class=\"number\"" } else { "" };
    let heading = |column: &&GridColumn| {
        let hover = format!("{}: {}", column.name, column.help);
        format!(
            "<th{} title=\"{}\">{}</th>",
            class(column),
            escape(hover.trim_end_matches([':', ' '])),
            escape(&column.heading)
        )
    };
    let cut = if row_count > most_rows { format!(" (first {most_rows} of {row_count})") } else { String::new() };
    let mut html = String::new();
    let part_count = others.len().div_ceil(COLUMNS_ACROSS - 1).max(1);
    for part in 0..part_count {
        let others = &others[part * others.len() / part_count..(part + 1) * others.len() / part_count];
        let columns: Vec<&GridColumn> = [first].into_iter().chain(others).collect();
        let title = format!("{}{}", grid.title, if part == 0 { &cut } else { ", continued" });
        html += &format!("<div class=\"table\"><table>{}", element("caption", "", &title));
        html += &format!("<thead><tr>{}</tr></thead>\n", columns.iter().map(heading).collect::<String>());
        for row in 0..row_count.min(most_rows) {
            let cell = |column: &&GridColumn| match column.keys {
                Some(_) => format!("<td{}>{}</td>", class(column), escape(&column.cells[row])),
                None => format!("<td>{}</td>", prose(&column.cells[row])),
            };
            html += &format!("<tr>{}</tr>\n", columns.iter().map(cell).collect::<String>());
        }
        html += "</table></div>\n";
    }
    html
}
