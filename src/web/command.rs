//! An analysis as a command line, for when it is too large for a browser.

use crate::analysis::{Session, Started};

/// For a POSIX shell, in the folder that holds the files.
pub fn command_line(session: &Session, started: &Started) -> String {
    let run = started.unfinished();
    let example = run.reading.example.iter().map(|id| ("example", id.as_str()));
    let files = session.dropped_files().map(|source| ("file", source.name.as_str()));
    let study = example.chain(files).filter(|_| run.recipe.needs_study());
    let settings = run.recipe.import.iter().chain(&started.typed).map(|(key, value)| (key.as_str(), value.as_str()));
    let flags = study.chain(settings).map(|(key, value)| {
        // A recipe may store a decision as `preferred-KEY`, but its flag is `--KEY`.
        let key = key.trim_start_matches("preferred-");
        let quoted = shlex::Quoter::new().allow_nul(true).quote(value).expect("only a nul is ever refused");
        format!(" --{key}={quoted}")
    });
    format!("oncowire {}{}", run.info.command().join(" "), flags.collect::<String>())
}
