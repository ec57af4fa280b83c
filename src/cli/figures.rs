//! The flags about figures, and the command that writes those of a project.

use std::path::PathBuf;

use clap::ArgMatches;

use super::{commands::folder, folder::Folder, print, rerun::read};
use crate::{
    Result,
    analysis::{EDITS_FILE, File, NamedEdits, Printing, Session, contents},
    fail,
    figures::{Format, Look},
};

/// The defaults, for a command that writes no figures.
pub fn printing(matches: &ArgMatches) -> Result<Printing> {
    let is_pdf = matches.try_get_one::<String>("format").ok().flatten().is_some_and(|format| format == "pdf");
    let width_mm = matches.try_get_one::<f64>("width-mm").ok().flatten().copied();
    Look { width_mm, ..Look::default() }.check()?;
    let edits = match matches.try_get_one::<PathBuf>("edits") {
        Ok(Some(path)) => NamedEdits::from_json(&read(path)?)?,
        _ => Vec::new(),
    };
    Ok(Printing { format: if is_pdf { Format::Pdf } else { Format::Svg }, width_mm, edits })
}

/// Writes the files, and says where they are not as the flags asked.
pub fn write(session: &Session, folder: &Folder, files: &[File]) -> Result<()> {
    folder.write(files)?;
    for file in files.iter().filter(|file| session.printing.format == Format::Pdf && file.name.ends_with(".svg")) {
        print::line(&format!("Caution: {} is no PDF, since it has letters that the font for PDF lacks.", file.name));
    }
    let records = files.iter().filter(|file| file.name.ends_with(EDITS_FILE));
    let used: Vec<NamedEdits> = records.flat_map(|file| NamedEdits::from_json(&file.bytes)).flatten().collect();
    let is_used = |given: &NamedEdits| used.iter().any(|used| used.figure == given.figure && used.title == given.title);
    for NamedEdits { figure, title, .. } in session.printing.edits.iter().filter(|given| !is_used(given)) {
        print::line(&format!("Caution: no figure {figure} has the title \"{title}\", so its edits were not used."));
    }
    Ok(())
}

pub fn of_project(empty: &Session, matches: &ArgMatches) -> Result<()> {
    let (folder, path) = (folder(matches, "figures")?, matches.get_one::<PathBuf>("project").expect("it is required"));
    let mut session = empty.reopen(&read(path)?)?.session;
    session.printing = empty.printing.clone();
    session.hides_ids |= matches.get_flag("neutral-ids");
    let mut files = session.album_files()?;
    if files.is_empty() {
        fail!("{} has no pinned or edited figure. Pin or edit some in the page, and save it again.", path.display());
    }
    files.push(contents(&files, session.hides_ids));
    folder.write(&files)?;
    print::line(&format!("Figures are in {}", folder.path.display()));
    Ok(())
}
