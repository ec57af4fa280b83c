//! The commands, run in this process. `tests/cli` runs the program itself.

use std::path::Path;

use super::{bundle, commands, flags};
use crate::{
    Result,
    analysis::{Session, catalogue},
};

/// Runs a command in which `@` stands for the scratch folder.
pub fn command(folder: &Path, line: &str) -> Result<()> {
    let line = format!("oncowire {}", line.replace('@', folder.to_str().unwrap()));
    let session = Session::new(bundle())?;
    let matches = flags::command(&session)?.try_get_matches_from(line.split(' ')).unwrap();
    commands::dispatch(session, &matches)
}

fn flags_in_help(session: &Session, command: &str) -> Vec<String> {
    let line = format!("oncowire {command} --help");
    let help = flags::command(session).unwrap().try_get_matches_from(line.split(' ')).unwrap_err();
    assert_eq!(help.kind(), clap::error::ErrorKind::DisplayHelp, "{command}");
    let flag = |line: &str| Some(line.strip_prefix("      --")?.split(' ').next()?.to_string());
    help.to_string().lines().filter_map(flag).collect()
}

#[test]
fn every_command_has_help() {
    let (session, catalogue) = (Session::new(bundle()).unwrap(), catalogue());
    let analyses = catalogue.analyses.iter().map(|analysis| analysis.info.id.replace("simulate-", "simulate "));
    for command in analyses.chain(catalogue.views.iter().map(|view| format!("view {}", view.info.id))) {
        let mut flags = flags_in_help(&session, &command);
        flags.sort_unstable();
        assert!(flags.contains(&"out".into()), "{command}");
        assert!(flags.windows(2).all(|pair| pair[0] != pair[1]), "{command} repeats a flag: {flags:?}");
    }
}

#[test]
fn every_analysis_of_a_study_takes_covariates() {
    let session = Session::new(bundle()).unwrap();
    let ids = session.catalogue.analyses.iter().map(|analysis| analysis.info.id);
    for id in ids.filter(|id| !id.starts_with("simulate")) {
        assert!(flags_in_help(&session, id).contains(&"covariates".into()), "{id}");
    }
}
