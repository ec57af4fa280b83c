//! A running analysis as a command line, for when it is too large for a browser.

use super::{Session, Started};
use crate::contract::{Form, Values};

/// The settings that a person would type: the main ones, and any other that was changed.
pub(super) fn typed_settings(form: &Form) -> Values {
    let typed = form.controls.iter().filter(|control| {
        control.is_shown && (form.given(&control.key).is_some() || !control.is_advanced && !control.value.is_empty())
    });
    let named = typed.map(|control| {
        let names: Vec<&str> =
            form.picks.iter().filter(|pick| pick.0 == control.key).map(|pick| &*pick.1.name).collect();
        (control.key.clone(), if names.is_empty() { control.value.clone() } else { names.join(",") })
    });
    named.collect()
}

impl Session {
    /// For a POSIX shell, in the folder that holds the files. `example` is the bundled study that is open, if one is.
    pub fn command_line(&self, started: &Started, example: Option<&str>) -> String {
        let recipe = started.recipe();
        let files = self.dropped_files().map(|source| ("file", source.name.as_str()));
        let study = example.map(|id| ("example", id)).into_iter().chain(files).filter(|_| !recipe.import.is_empty());
        let settings = recipe.import.iter().chain(&started.typed).map(|(key, value)| (key.as_str(), value.as_str()));
        let flags = study.chain(settings).map(|(key, value)| {
            let quoted = shlex::Quoter::new().allow_nul(true).quote(value).expect("only a nul is ever refused");
            format!(" --{key}={quoted}")
        });
        format!("oncowire {}{}", recipe.analysis.replace("simulate-", "simulate "), flags.collect::<String>())
    }
}
