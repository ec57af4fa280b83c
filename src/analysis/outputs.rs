//! The files that a result leaves behind.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::{NetworkFormat, Panel, RESULT_FILE, Run, Session, StoredResult, export_network, report::report};
use crate::{Result, contract::Values, formats::export::tsv};

pub const CONTENTS_FILE: &str = "contents.txt";

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Whether it shows values of single patients or samples.
    pub is_patient_level: bool,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>, is_patient_level: bool) -> Self {
        Self { name: name.into(), bytes: bytes.into(), is_patient_level }
    }
}

/// Tables, figures, the report, the stored result, a list of contents and, last, the recipe. Views are drawn with `values`, or else
/// their defaults.
pub fn output_files(session: &Session, index: usize, values: &Values) -> Result<Vec<File>> {
    let run = &Run { study: session.presented(&session.run(index).study), ..session.run(index).clone() };
    let tables = run.findings.tables.iter();
    let mut files: Vec<File> = tables
        .map(|table| File::new(format!("{}.tsv", table.name), tsv(table, &run.study), table.is_patient_level()))
        .collect();
    files.extend(
        run.findings.products.iter().map(|product| File::new(&product.file_name, product.text.as_str(), false)),
    );
    let mut is_report_patient_level = files.first().is_some_and(|file| file.is_patient_level);
    let mut sections = Vec::new();
    for view in session.catalogue.views_of(&session.scope(Some(index))).iter().map(|view| view.info) {
        let panels = session.show(Some(index), view.id, values)?.panels;
        for file in panel_files(&panels) {
            is_report_patient_level |= file.is_patient_level;
            match files.iter().find(|earlier| earlier.name == file.name) {
                Some(earlier) if earlier.bytes == file.bytes => {}
                Some(_) => files.push(File { name: format!("{}-{}", view.id, file.name), ..file }),
                None => files.push(file),
            }
        }
        sections.push((view.title, panels));
    }

    let counts: Vec<Panel> = run.reading.counts.iter().map(|facts| Panel::Facts { facts: facts.clone() }).collect();
    let privacy = privacy_note(is_report_patient_level, session.hides_ids);
    let html = report(run, &sections, &counts, &format!("This report holds {privacy}."));
    files.push(File::new("report.html", html, is_report_patient_level));
    files.push(File::new(RESULT_FILE, StoredResult::encode(run), true));
    files.push(File::new("recipe.json", run.recipe.to_json(), false));
    files.insert(files.len() - 1, contents(&files, session.hides_ids));
    Ok(files)
}

/// One run's files with those of the runs that led to it, each in the folder of its name, and all on one list.
pub fn nest(mut files: Vec<File>, parts: Vec<(String, Vec<File>)>, hides_ids: bool) -> Vec<File> {
    files.retain(|file| file.name != CONTENTS_FILE);
    let inner = parts.into_iter().flat_map(|(folder, files)| {
        files.into_iter().map(move |file| File { name: format!("{folder}/{}", file.name), ..file })
    });
    let mut all: Vec<File> = inner.chain(files).collect();
    all.insert(all.len() - 1, contents(&all, hides_ids));
    all
}

/// A line for each file, which says whether it holds patient-level data.
pub fn contents(files: &[File], hides_ids: bool) -> File {
    let line = |file: &File| format!("{}: {}\n", file.name, privacy_note(file.is_patient_level, hides_ids));
    File::new(CONTENTS_FILE, files.iter().map(line).collect::<String>(), false)
}

/// The names in what [`contents`] wrote, or nothing if the text is something else.
pub fn listed_files(text: &str) -> Option<Vec<&str>> {
    let notes = [privacy_note(false, false), privacy_note(true, false), privacy_note(true, true)];
    text.lines()
        .map(|line| line.rsplit_once(": ").filter(|(_, note)| notes.contains(note)).map(|(name, _)| name))
        .collect()
}

fn privacy_note(is_patient_level: bool, hides_ids: bool) -> &'static str {
    match (is_patient_level, hides_ids) {
        (false, _) => "no patient-level data",
        (true, false) => "patient-level data",
        (true, true) => "patient-level data, under neutral ids",
    }
}

/// Each figure with its numbers, each network in three formats, and each table.
pub fn panel_files(panels: &[Panel]) -> Vec<File> {
    let files = |panel: &Panel| match panel {
        Panel::Figure { name, drawing, tsv, is_patient_level, .. } => vec![
            File::new(format!("{name}.svg"), drawing.svg.as_str(), *is_patient_level),
            File::new(format!("{name}-numbers.tsv"), tsv.as_str(), *is_patient_level),
        ],
        Panel::Network { name, title, placed, is_patient_level, .. } => {
            let formats =
                [("svg", NetworkFormat::Svg), ("graphml", NetworkFormat::Graphml), ("sif", NetworkFormat::Sif)];
            formats
                .map(|(ending, format)| {
                    File::new(format!("{name}.{ending}"), export_network(title, placed, format), *is_patient_level)
                })
                .into()
        }
        Panel::Table { grid } => {
            vec![File::new(format!("{}.tsv", grid.name), grid.tsv.as_str(), grid.is_patient_level)]
        }
        Panel::Download { product } => vec![File::new(&product.file_name, product.text.as_str(), false)],
        Panel::Facts { .. }
        | Panel::Note { .. }
        | Panel::Caution { .. }
        | Panel::Sentence { .. }
        | Panel::Buttons { .. } => Vec::new(),
    };
    panels.iter().flat_map(files).collect()
}

/// The files as one zip.
pub fn archive(files: &[File]) -> Vec<u8> {
    let write = || -> zip::result::ZipResult<_> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for file in files {
            zip.start_file(&file.name, SimpleFileOptions::default().compression_level(Some(2)))?;
            zip.write_all(&file.bytes)?;
        }
        zip.finish()
    };
    write().expect("files have distinct names, and memory takes any write").into_inner()
}
