//! What each command does.

use std::{fs, path::PathBuf};

use clap::ArgMatches;

use super::{Driver, flags::SIMULATE, folder::Folder, inputs, print};
use crate::{
    Result,
    analysis::{File, Panel, Recipe, Session, output_files, panel_files},
    contract::Values,
    error, fail,
    job::wire,
    study::Findings,
};

/// Holds a result for `oncowire view`.
const RESULT_FILE: &str = "result.msgpack";

pub fn dispatch(mut session: Session, matches: &ArgMatches) -> Result<()> {
    match matches.subcommand().expect("a command is required") {
        ("inspect", matches) => inspect(session, matches),
        ("view", matches) => {
            let (id, matches) = matches.subcommand().expect("a view is required");
            view(session, id, matches)
        }
        ("simulate", matches) => {
            let (method, matches) = matches.subcommand().expect("a method is required");
            analyse(session, &format!("{SIMULATE}{method}"), matches)
        }
        (id, matches) => {
            inputs::open(&mut session, matches, Values::new())?;
            analyse(session, id, matches)
        }
    }
}

fn folder(matches: &ArgMatches, name: &str) -> Result<Folder> {
    Folder::new(matches.get_one::<PathBuf>("out").unwrap_or(&PathBuf::from(format!("oncowire-{name}"))), matches)
}

fn inspect(mut session: Session, matches: &ArgMatches) -> Result<()> {
    inputs::open(&mut session, matches, Values::new())?;
    let panels = Panel::render(session.imported.review.iter(), &session.imported.study);
    if panels.is_empty() {
        fail!("There is nothing to inspect. Give a matrix with --expression.");
    }
    print::panels(&panels);
    if matches.contains_id("out") { folder(matches, "inspect")?.write(&panel_files(&panels)) } else { Ok(()) }
}

fn analyse(mut session: Session, id: &str, matches: &ArgMatches) -> Result<()> {
    let (folder, controls) = (folder(matches, id)?, session.form(id, &Values::new())?);
    let values = inputs::settings(&mut session, &controls, matches)?;
    let driver = Driver::new(matches.get_one::<u16>("threads").map_or(0, |&threads| threads.into()))?;
    let run = driver.run(&session, id, &values)?;

    let index = session.keep(None, run.clone())?;
    let mut files = vec![File::new(RESULT_FILE, wire::encode(&(&run.recipe, &run.findings)))];
    files.extend(output_files(&session, index, &values)?);
    folder.write(&files)?;
    print::line(&run.findings.summary);
    run.findings.cautions.iter().for_each(|caution| print::line(&format!("Caution: {caution}")));
    print::line(&format!("Results are in {}", folder.path.display()));
    Ok(())
}

fn view(mut session: Session, id: &str, matches: &ArgMatches) -> Result<()> {
    let (folder, controls) = (folder(matches, id)?, session.view_controls(id)?);
    let read = |path: &PathBuf| -> Result<(Recipe, Findings)> {
        let unreadable = |_| error!("{} holds no result. Give the --out folder of an analysis.", path.display());
        wire::decode(&fs::read(path.join(RESULT_FILE)).map_err(unreadable)?)
    };
    let results = matches.get_many::<PathBuf>("result").into_iter().flatten().map(read).collect::<Result<Vec<_>>>()?;
    inputs::open(&mut session, matches, results.first().map(|result| result.0.import.clone()).unwrap_or_default())?;
    let indices =
        results.into_iter().map(|(recipe, findings)| session.restore(recipe, findings)).collect::<Result<Vec<_>>>()?;
    let values = inputs::settings(&mut session, &controls, matches)?;

    let run = indices.first().copied();
    let suitable: Vec<&str> = session.views(run).iter().map(|view| view.id).collect();
    if !suitable.contains(&id) {
        fail!(
            "The view \"{id}\" needs another --result or study. These suit the present one: {}.",
            suitable.join(", ")
        );
    }
    let shown = session.show(run, id, &values)?;
    if let Some(problem) = shown.problem {
        fail!("{problem}");
    }
    folder.write(&panel_files(&shown.panels))?;
    print::panels(&shown.panels);
    print::line(&format!("Results are in {}", folder.path.display()));
    Ok(())
}
