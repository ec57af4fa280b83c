//! The files that a result leaves behind.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    NamedEdits, Panel, RESULT_FILE, Run, Session, StoredResult,
    report::{Report, Section},
};
use crate::{
    Result,
    contract::{Values, ViewInfo},
    formats::export::tsv,
};

pub const CONTENTS_FILE: &str = "contents.txt";
/// A view that this many results have belongs to no one method.
const COMMON_VIEW: usize = 3;
/// The tables that are also at the top of the folder of several results, by the analysis that makes each.
const AT_THE_TOP: [(&str, &str); 2] = [("consensus", "genes.tsv"), ("programmes", "programmes.tsv")];

/// One output file, in memory.
#[derive(Clone)]
pub struct File {
    /// Its path within the result's folder.
    pub name: String,
    /// Its content.
    pub bytes: Vec<u8>,
    /// Whether it shows values of single patients or samples.
    pub is_patient_level: bool,
}

impl File {
    pub(crate) fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>, is_patient_level: bool) -> Self {
        Self { name: name.into(), bytes: bytes.into(), is_patient_level }
    }
}

/// Tables, figures, the report, the stored result, a list of contents and, last, the recipe. Views are drawn with
/// `values`, or else their defaults.
pub fn output_files(session: &Session, index: usize, values: &Values) -> Result<Vec<File>> {
    let views = views_of(session, index);
    files_of(session, index, &views, values, &[])
}

fn views_of(session: &Session, index: usize) -> Vec<ViewInfo> {
    session.catalogue.views_of(&session.scope(Some(index))).iter().map(|view| view.info).collect()
}

/// `parts` are the results that led to this one, which its report describes and links to.
fn files_of(session: &Session, index: usize, views: &[ViewInfo], values: &Values, parts: &[&Run]) -> Result<Vec<File>> {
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
    for view in views {
        let panels = session.as_printed(Some(index), session.show(Some(index), view.id, values)?.panels);
        for file in panels.iter().flat_map(files_of_panel) {
            is_report_patient_level |= file.is_patient_level;
            match files.iter().find(|earlier| earlier.name == file.name) {
                Some(earlier) if earlier.bytes == file.bytes => {}
                Some(_) => files.push(File { name: format!("{}-{}", view.id, file.name), ..file }),
                None => files.push(file),
            }
        }
        sections.push(Section { view: *view, panels });
    }
    files.extend(NamedEdits::file(sections.iter().flat_map(|section| &section.panels)));

    let privacy = format!("This report holds {}.", privacy_note(is_report_patient_level, session.hides_ids));
    let report = Report { run, catalogue: &session.catalogue, sections: &sections, parts, privacy: &privacy };
    files.push(File::new("report.html", report.html(), is_report_patient_level));
    files.push(File::new(RESULT_FILE, StoredResult::encode(run), true));
    files.push(File::new("recipe.json", run.recipe.to_json(), false));
    files.insert(files.len() - 1, contents(&files, session.hides_ids));
    Ok(files)
}

/// The files of several results on one list: the last one's at the top, and each other's in the folder of its analysis.
///
/// A view that suits any method, such as the recovery of known genes, is drawn once, for the last result that has it.
pub fn nested_files(session: &Session, indices: &[usize]) -> Result<Vec<File>> {
    let Some((&last, earlier)) = indices.split_last() else { return Ok(Vec::new()) };
    let all_views: Vec<Vec<ViewInfo>> = indices.iter().map(|&index| views_of(session, index)).collect();
    let count = |among: &[Vec<ViewInfo>], id: &str| among.iter().flatten().filter(|view| view.id == id).count();
    let mut files = Vec::new();
    for (place, &index) in earlier.iter().enumerate() {
        let mut views = all_views[place].clone();
        views.retain(|view| count(&all_views, view.id) < COMMON_VIEW || count(&all_views[place + 1..], view.id) == 0);
        let folder = session.run(index).info.id;
        let inner = files_of(session, index, &views, &Values::new(), &[])?;
        files.extend(inner.iter().filter(|file| AT_THE_TOP.contains(&(folder, &file.name))).cloned());
        files.extend(inner.into_iter().map(|file| File { name: format!("{folder}/{}", file.name), ..file }));
    }
    let parts: Vec<&Run> = earlier.iter().map(|&index| session.run(index)).collect();
    let top = files_of(session, last, &all_views[earlier.len()], &Values::new(), &parts)?;
    files.retain(|file| top.iter().all(|other| other.name != file.name));
    files.extend(top.into_iter().filter(|file| file.name != CONTENTS_FILE));
    files.insert(files.len() - 1, contents(&files, session.hides_ids));
    Ok(files)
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
    panels.iter().flat_map(files_of_panel).chain(NamedEdits::file(panels.iter())).collect()
}

fn files_of_panel(panel: &Panel) -> Vec<File> {
    match panel {
        Panel::Figure { source, drawing, .. } => source.files(&drawing.svg()),
        Panel::Table { grid } => {
            vec![File::new(format!("{}.tsv", grid.name), grid.tsv.as_str(), grid.is_patient_level)]
        }
        Panel::Download { product } => vec![File::new(&product.file_name, product.text.as_str(), false)],
        Panel::Facts { .. }
        | Panel::Note { .. }
        | Panel::Caution { .. }
        | Panel::Sentence { .. }
        | Panel::Buttons { .. } => Vec::new(),
    }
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
