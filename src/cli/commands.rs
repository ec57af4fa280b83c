//! What each command does.

use std::{fs, path::PathBuf};

use clap::ArgMatches;

use super::{Driver, flags::SIMULATE, folder::Folder, inputs, print, rerun};
use crate::{
    Result,
    analysis::{File, Panel, Recipe, Run, Session, output_files, panel_files},
    contract::Values,
    error, fail,
    job::wire,
    study::Findings,
};

/// Holds a result for later commands.
const RESULT_FILE: &str = "result.msgpack";

pub fn dispatch(session: Session, matches: &ArgMatches) -> Result<()> {
    let (command, matches) = matches.subcommand().expect("a command is required");
    let (inner, matches) = matches.subcommand().unwrap_or(("", matches));
    match command {
        "inspect" => inspect(session, matches),
        "view" => view(session, inner, matches),
        "simulate" => analyse(session, &format!("{SIMULATE}{inner}"), matches),
        "all" => all(session, matches),
        "run" => rerun::run(session, matches),
        "verify" => rerun::verify(session, matches),
        "merge" => rerun::merge(&session, matches),
        id => analyse(session, id, matches),
    }
}

pub fn folder(matches: &ArgMatches, name: &str) -> Result<Folder> {
    Folder::new(matches.get_one::<PathBuf>("out").unwrap_or(&PathBuf::from(format!("oncowire-{name}"))), matches)
}

pub fn driver(matches: &ArgMatches) -> Result<Driver> {
    Driver::new(matches.get_one::<u16>("threads").map_or(0, |&threads| threads.into()))
}

/// Opens the study and any earlier results of it, and returns their indices.
pub fn open(session: &mut Session, matches: &ArgMatches, decisions: Option<Values>) -> Result<Vec<usize>> {
    let read = |path: &PathBuf| -> Result<(Recipe, Findings)> {
        let unreadable = |_| error!("{} holds no result. Give the --out folder of an analysis.", path.display());
        wire::decode(&fs::read(path.join(RESULT_FILE)).map_err(unreadable)?)
    };
    let results = matches.get_many::<PathBuf>("result").into_iter().flatten().map(read).collect::<Result<Vec<_>>>()?;
    inputs::open(session, matches, decisions.or_else(|| Some(results.first()?.0.import.clone())).unwrap_or_default())?;
    results.into_iter().map(|(recipe, findings)| session.restore(recipe, findings)).collect()
}

/// Keeps a result, writes its files and says what was found.
pub fn deliver(session: &mut Session, run: Run, folder: &Folder, matches: &ArgMatches) -> Result<()> {
    let index = session.keep(None, run.clone())?;
    session.hide_ids(matches.get_flag("neutral-ids"));
    let mut files = vec![File::new(RESULT_FILE, wire::encode(&(&run.recipe, &run.findings)), true)];
    files.extend(output_files(session, index, &run.recipe.view_values())?);
    folder.write(&files)?;
    print::line(&run.findings.summary);
    run.findings.timing.iter().for_each(|timing| print::line(timing));
    run.findings.cautions.iter().for_each(|caution| print::line(&format!("Caution: {caution}")));
    print::line(&format!("Results are in {}", folder.path.display()));
    Ok(())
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
    if !id.starts_with(SIMULATE) {
        open(&mut session, matches, None)?;
    }
    let values = inputs::settings(&mut session, &controls, matches)?;
    if matches.get_flag("recipe-only") {
        return folder.write(&[File::new("recipe.json", session.start(id, &values)?.recipe().to_json(), false)]);
    }
    let run = driver(matches)?.run(&session, id, &values)?;
    deliver(&mut session, run, &folder, matches)
}

/// Every method that the study allows, each in a folder of its own, then their consensus.
fn all(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let (folder, driver, controls) =
        (folder(matches, "all")?, driver(matches)?, super::flags::shared_controls(&session)?);
    open(&mut session, matches, None)?;
    let values = inputs::settings(&mut session, &controls, matches)?;
    for id in session.plan_all(&values)? {
        match driver.run(&session, id, &values) {
            Ok(run) => deliver(&mut session, run, &Folder::new(&folder.path.join(id), matches)?, matches)?,
            Err(error) => print::line(&format!("Left out {id}: {error}")),
        }
    }
    let run = driver.run(&session, "consensus", &Values::new())?;
    deliver(&mut session, run, &folder, matches)
}

fn view(mut session: Session, id: &str, matches: &ArgMatches) -> Result<()> {
    let (folder, controls) = (folder(matches, id)?, session.view_controls(id)?);
    let run = open(&mut session, matches, None)?.first().copied();
    let mut values = run.map(|index| session.run(index).recipe.view_values()).unwrap_or_default();
    values.extend(inputs::settings(&mut session, &controls, matches)?);
    session.hide_ids(matches.get_flag("neutral-ids"));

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
