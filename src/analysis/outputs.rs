//! The files that a result leaves behind.

use super::{NetworkFormat, Panel, Session, export_network, report::report};
use crate::{Result, contract::Values, formats::export::tsv};

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

/// Tables, figures, the report and, last, the recipe. Views are drawn with `values`, or else their defaults.
pub fn output_files(session: &Session, index: usize, values: &Values) -> Result<Vec<File>> {
    let run = session.run(index);
    let mut files: Vec<File> = run
        .findings
        .tables
        .iter()
        .map(|table| File::new(format!("{}.tsv", table.name), tsv(table, &run.study)))
        .collect();
    files.extend(run.findings.products.iter().map(|product| File::new(&product.file_name, product.text.as_str())));
    let mut sections = Vec::new();
    for view in session.views(Some(index)) {
        let panels = session.show(Some(index), view.id, values)?.panels;
        for file in panel_files(&panels) {
            let is_taken = files.iter().any(|earlier| earlier.name == file.name);
            files.push(File { name: if is_taken { format!("{}-{}", view.id, file.name) } else { file.name }, ..file });
        }
        sections.push((view.title, panels));
    }
    let checks = Panel::render(session.imported.review.iter(), &session.imported.study);
    files.extend([
        File::new("report.html", report(run, &sections, &checks)),
        File::new("recipe.json", run.recipe.to_json()),
    ]);
    Ok(files)
}

/// Each figure with its numbers, each network in three formats, and each table.
pub fn panel_files(panels: &[Panel]) -> Vec<File> {
    let files = |panel: &Panel| match panel {
        Panel::Figure { name, drawing, tsv, .. } => {
            vec![
                File::new(format!("{name}.svg"), drawing.svg.as_str()),
                File::new(format!("{name}-numbers.tsv"), tsv.as_str()),
            ]
        }
        Panel::Network { name, title, placed, .. } => {
            let formats =
                [("svg", NetworkFormat::Svg), ("graphml", NetworkFormat::Graphml), ("sif", NetworkFormat::Sif)];
            formats
                .map(|(ending, format)| File::new(format!("{name}.{ending}"), export_network(title, placed, format)))
                .into()
        }
        Panel::Table { grid } => vec![File::new(format!("{}.tsv", grid.name), grid.tsv.as_str())],
        Panel::Download { product } => vec![File::new(&product.file_name, product.text.as_str())],
        Panel::Facts { .. } | Panel::Note { .. } | Panel::Caution { .. } => Vec::new(),
    };
    panels.iter().flat_map(files).collect()
}
