//! The flags that name files, and opening them.

use std::{fs, path::Path};

use clap::{Arg, ArgAction, ArgMatches};

use super::{flags, print};
use crate::{
    Result,
    analysis::{CONTENTS_FILE, RESULT_FILE, Recipe, Session},
    contract::{Control, Exhibit, Values, Widget, field::split_list},
    error, fail,
    formats::{packing::is_hidden_path, source::Source},
    intake::{self, examples::example},
    job::wire,
};

/// Each flag, the kind of file that it takes, and its help.
const FILE_FLAGS: [(&str, Option<&str>, &str); 5] = [
    ("expression", Some(intake::EXPRESSION), "Expression matrices, or files of one sample each"),
    ("clinical", Some(intake::CLINICAL), "Clinical tables, a CLS file or a sample sheet"),
    ("mutations", Some(intake::MUTATIONS), "MAF files, or a table of genes by samples with 1 for mutated"),
    ("copy-number", Some(intake::COPY_NUMBER), "Copy number, as a table of genes by samples or as segments"),
    ("file", None, "Any other input, or a folder; its content says what it is"),
];

pub fn flags() -> Vec<Arg> {
    let files = FILE_FLAGS.map(|(name, _, help)| {
        Arg::new(name).long(name).value_name("FILE").num_args(1..).action(ArgAction::Append).help(help)
    });
    let example = Arg::new("example").long("example").value_name("NAME").help("A bundled study in place of files");
    let decision = |control: &Control| match intake::separator(&control.key) {
        Some(_) => flags::flag(control).action(ArgAction::Append),
        None => flags::flag(control),
    };
    let all = files.into_iter().chain([example]).chain(intake::flags().iter().map(decision).collect::<Vec<_>>());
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
    for (flag, kind, _) in FILE_FLAGS {
        for path in matches.get_many::<String>(flag).into_iter().flatten() {
            if Path::new(path).is_dir() {
                sources.extend(files_in(path.trim_end_matches('/'))?);
            } else {
                sources.push(kind.map_or_else(|| source(path), |kind| source(path).with_kind(kind)));
            }
        }
    }
    Ok(sources)
}

/// The files in a folder and its folders, in order of name. Results of earlier commands are passed over.
fn files_in(folder: &str) -> Result<Vec<Source>> {
    let (mut folders, mut paths) = (vec![folder.to_string()], Vec::new());
    while let Some(folder) = folders.pop() {
        let unreadable = |cause: std::io::Error| error!("{folder} cannot be read ({}). Check the path.", cause.kind());
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_output = [RESULT_FILE, CONTENTS_FILE].iter().any(|file| entry.path().join(file).exists());
            // A link to a folder is not followed, since it may lead in a circle.
            if is_hidden_path(&name) || is_output {
                continue;
            } else if entry.file_type().map_err(unreadable)?.is_dir() {
                folders.push(format!("{folder}/{name}"));
            } else if entry.path().is_file() {
                paths.push(format!("{folder}/{name}"));
            }
        }
    }
    if paths.is_empty() {
        fail!("The folder {folder} holds no files. Check the path.");
    }
    paths.sort();
    Ok(paths.iter().map(|path| source(path)).collect())
}

/// Opens the study. The `recorded` decisions of a recipe hold unless a flag says otherwise.
pub fn open(session: &mut Session, matches: &ArgMatches, recorded: Values) -> Result<()> {
    let mut decisions = intake::replaying(&recorded);
    for Control { key, .. } in intake::flags() {
        let Some(given) = matches.get_many::<String>(&key) else { continue };
        // New items go after the recorded ones, because the later of two items about one subject is the one used.
        let separator = intake::separator(&key);
        let earlier = recorded.get(&key).filter(|_| separator.is_some());
        let items: Vec<&str> = earlier.into_iter().chain(given).map(String::as_str).collect();
        decisions.insert(key, items.join(separator.unwrap_or_default()));
    }
    if let Ok(Some(event)) = matches.try_get_one::<String>("event") {
        decisions.insert(intake::EVENT_COLUMN.into(), event.clone());
    }
    session.open(&sources(session, matches)?, &decisions)?;
    let imported = &session.imported;
    if let Some(question) = imported.open_question() {
        fail!("{}", with_its_flag(question));
    }
    // Only `inspect` prints the review, and it has no results whose ids could be neutral.
    if !matches!(matches.try_get_one::<bool>("neutral-ids"), Ok(Some(_))) {
        imported.doubts.iter().for_each(|doubt| print::line(&format!("Question: {}", with_its_flag(doubt))));
        return Ok(());
    }
    for exhibit in &imported.review {
        if let Exhibit::Caution(caution) = exhibit {
            print::aside(&format!("Caution: {caution}"));
        }
    }
    imported.doubts.iter().for_each(|doubt| print::aside(&format!("Question: {}", with_its_flag(doubt))));
    Ok(())
}

fn with_its_flag(Control { key, problem, widget, .. }: &Control) -> String {
    let offers = if let Widget::Select { offers } = widget { &offers[..] } else { &[] };
    let values = offers.iter().take(12).map(|offer| offer.value.as_str()).collect::<Vec<_>>().join("|");
    let (flag, answer) = match key.split_once('/') {
        // These flags take one answer for all files, so it needs no file's name.
        Some((flag @ ("orientation" | "encoding" | "rank-by"), _)) => (flag, values),
        Some((flag, subject)) => (flag, format!("{subject}={values}")),
        None => (key.as_str(), values),
    };
    let quote = if answer.contains([' ', '=']) { "\"" } else { "" };
    format!("{} Settle it with --{flag} {quote}{answer}{quote}.", problem.as_deref().unwrap_or_default())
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
