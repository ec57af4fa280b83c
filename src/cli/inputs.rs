//! The flags that name files, and opening them.

use std::{fs, path::Path};

use clap::{Arg, ArgAction, ArgMatches};

use super::flags;
use crate::{
    Result,
    analysis::{Recipe, Session},
    contract::{Control, Values, Widget, field::split_list},
    fail,
    formats::source::Source,
    intake::{self, examples::example},
    job::wire,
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
    let all = files.into_iter().chain([example]).chain(intake::flags().iter().map(flags::flag).collect::<Vec<_>>());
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
        Some(id) => example(id)?.files(&session.bundle),
        None => Vec::new(),
    };
    for (flag, _) in FILE_FLAGS {
        let given = matches.get_many::<String>(flag).into_iter().flatten().map(|path| source(path));
        sources.extend(given.map(|source| if flag == "file" { source } else { source.with_kind(flag) }));
    }
    Ok(sources)
}

/// Opens the study. `decisions` hold unless a flag says otherwise.
pub fn open(session: &mut Session, matches: &ArgMatches, mut decisions: Values) -> Result<()> {
    decisions.extend(flags::values(&intake::flags(), matches));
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
        let (Some(kind), Some(value)) = (control.resource_kind(), values.get_mut(&control.key)) else { continue };
        let mut names = split_list(value, is_file);
        for name in names.iter_mut().filter(|name| is_file(name)) {
            let maker = recipe_that_wrote(Path::new(name));
            *name = session.add_for(Some(&control.key), &source(name).with_kind(kind), maker.as_ref())?;
        }
        *value = names.join(",");
    }
    Ok(values)
}

/// The recipe beside a file, if the file is one of that result's, unchanged.
fn recipe_that_wrote(path: &Path) -> Option<Recipe> {
    let recipe = Recipe::from_json(&fs::read(path.with_file_name("recipe.json")).ok()?).ok()?;
    let digest = recipe.tables.get(path.file_name()?.to_str()?)?;
    (*digest == wire::digest_bytes(&fs::read(path).ok()?)).then_some(recipe)
}
