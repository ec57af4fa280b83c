//! The flags that name files, and opening them.

use std::{fs, path::Path};

use clap::{Arg, ArgAction, ArgMatches};

use super::flags;
use crate::{
    Result,
    analysis::Session,
    contract::{Control, Values, Widget, field::split_list},
    fail,
    formats::{examples::example, import, source::Source},
};

const FILE_FLAGS: [(&str, &str); 3] = [
    ("expression", "Expression matrices, or files of one sample each"),
    ("clinical", "Clinical tables, a CLS file or a sample sheet"),
    ("file", "Any other input; its content says what it is"),
];

pub fn flags() -> Vec<Arg> {
    let files = FILE_FLAGS.map(|(name, help)| {
        Arg::new(name).long(name).value_name("FILE").num_args(1..).action(ArgAction::Append).help(help)
    });
    let example = Arg::new("example").long("example").value_name("NAME").help("A bundled study in place of files");
    let all = files.into_iter().chain([example]).chain(import::flags().iter().map(flags::flag).collect::<Vec<_>>());
    all.map(|flag| flag.help_heading("Study")).collect()
}

/// A file on disk. It is opened when it is read.
pub fn source(path: &str) -> Source {
    let owned = path.to_string();
    Source::new(path, move || Ok(Box::new(fs::File::open(&owned)?)))
}

/// The study's files.
pub fn sources(session: &Session, matches: &ArgMatches) -> Result<Vec<Source>> {
    let mut sources = match matches.get_one::<String>("example") {
        Some(id) => (example(id)?.files)(&session.bundle),
        None => Vec::new(),
    };
    for (flag, _) in FILE_FLAGS {
        let given = matches.get_many::<String>(flag).into_iter().flatten().map(|path| source(path));
        sources.extend(given.map(|source| if flag == "file" { source } else { source.with_role(flag) }));
    }
    Ok(sources)
}

/// Opens the study. `decisions` hold unless a flag says otherwise.
pub fn open(session: &mut Session, matches: &ArgMatches, mut decisions: Values) -> Result<()> {
    decisions.extend(flags::values(&import::flags(), matches));
    session.open(&sources(session, matches)?, &decisions)?;
    if let Some(Control { key, problem: Some(problem), widget, .. }) =
        session.imported.controls.iter().find(|control| control.problem.is_some())
    {
        let offers = if let Widget::Select { offers } = widget { &offers[..] } else { &[] };
        let values: Vec<&str> = offers.iter().take(12).map(|offer| offer.value.as_str()).collect();
        match key.split_once('/') {
            Some((flag, subject)) => fail!("{problem} Settle it with --{flag} \"{subject}={}\".", values.join("|")),
            None => fail!("{problem} Settle it with --{key} {}.", values.join("|")),
        }
    }
    Ok(())
}

/// The values given for these controls. Those that are paths are read into the library.
pub fn settings(session: &mut Session, controls: &[Control], matches: &ArgMatches) -> Result<Values> {
    let mut values = flags::values(controls, matches);
    let is_file = |path: &str| Path::new(path).is_file();
    for control in controls {
        let (Widget::Resource { kind, .. }, Some(value)) = (&control.widget, values.get_mut(&control.key)) else {
            continue;
        };
        let add = |name: String| if is_file(&name) { session.add(&source(&name).with_role(kind)) } else { Ok(name) };
        *value = split_list(value, is_file).into_iter().map(add).collect::<Result<Vec<_>>>()?.join(",");
    }
    Ok(values)
}
