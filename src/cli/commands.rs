//! What each command does.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::ArgMatches;

use super::{
    Driver, describe, figures,
    folder::{Folder, inner_results},
    inputs, print, rerun,
};
use crate::{
    Error, Result,
    analysis::{
        File, Panel, RESULT_FILE, Run, Session, Skipped, StoredResult, contents, nested_files, output_files,
        panel_files,
    },
    contract::{Purpose, Values},
    error, fail,
};

pub fn dispatch(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let (command, matches) = matches.subcommand().expect("a command is required");
    let (inner, matches) = matches.subcommand().unwrap_or(("", matches));
    session.printing = figures::printing(matches)?;
    match command {
        "figures" => figures::of_project(&session, matches),
        "inspect" => inspect(session, matches),
        "export" => export(session, matches),
        "view" => view(session, inner, matches),
        "simulate" => analyse(session, &format!("{command}-{inner}"), matches),
        "all" => all(session, matches),
        "rerun" => rerun::again(session, matches),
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
    let results = result_folders(matches).map(|path| read_result(path)).collect::<Result<Vec<_>>>()?;
    let first_decisions = || Some(results.first()?.recipe().import.clone());
    inputs::open(session, matches, decisions.or_else(first_decisions).unwrap_or_default())?;
    results.into_iter().map(|result| restore(session, result)).collect()
}

fn result_folders(matches: &ArgMatches) -> impl Iterator<Item = &PathBuf> {
    matches.get_many("result").into_iter().flatten()
}

fn read_result(folder: &Path) -> Result<StoredResult> {
    let unreadable = |_| error!("{} holds no result. Give the --out folder of an analysis.", folder.display());
    let stored = StoredResult::decode(&fs::read(folder.join(RESULT_FILE)).map_err(unreadable)?);
    stored.map_err(|cause| error!("{}: {cause}", folder.display()))
}

fn restore(session: &mut Session, result: StoredResult) -> Result<usize> {
    result.recipe().find_study(&session.reading)?;
    session.restore(result)
}

/// Keeps a result, writes its files and says what was found.
pub fn deliver(session: &mut Session, run: Run, folder: &Folder, matches: &ArgMatches) -> Result<()> {
    let index = session.keep(None, run)?;
    session.hides_ids = matches.get_flag("neutral-ids");
    figures::write(session, folder, &output_files(session, index, &Values::new())?)?;
    tell(session.run(index));
    print::line(&format!("Results are in {}", folder.path.display()));
    Ok(())
}

fn tell(run: &Run) {
    print::line(&run.findings.summary);
    run.compared().iter().for_each(|line| print::line(line));
    run.findings.timing.iter().for_each(|timing| print::line(timing));
    run.cautions().iter().for_each(|caution| print::line(&format!("Caution: {caution}")));
}

fn inspect(mut session: Session, matches: &ArgMatches) -> Result<()> {
    inputs::open(&mut session, matches, Values::new())?;
    let panels = session.as_printed(None, Panel::render(session.imported.review.iter(), &session.imported.study));
    if panels.is_empty() {
        fail!("There is nothing to inspect. Give a matrix with --expression.");
    }
    print::panels(&panels);
    if matches.contains_id("out") {
        figures::write(&session, &folder(matches, "inspect")?, &panel_files(&panels))
    } else {
        Ok(())
    }
}

fn export(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let folder = folder(matches, "export")?;
    inputs::open(&mut session, matches, Values::new())?;
    session.hides_ids = matches.get_flag("neutral-ids");
    let mut files = session.export()?;
    files.push(contents(&files, session.hides_ids));
    folder.write(&files)?;
    let study = session.study();
    print::line(&format!("{} genes in {} samples, as the analyses see them.", study.genes.len(), study.samples.len()));
    print::line(&format!("Results are in {}", folder.path.display()));
    Ok(())
}

fn analyse(mut session: Session, id: &str, matches: &ArgMatches) -> Result<()> {
    let (folder, controls) = (folder(matches, id)?, session.form(id, &Values::new())?);
    if session.catalogue.analysis(id)?.info.purpose != Purpose::Simulate {
        open(&mut session, matches, None)?;
    }
    let values = inputs::settings(&mut session, &controls, matches)?;
    if matches.get_flag("recipe-only") {
        return folder.write(&[File::new(
            "recipe.json",
            session.start(id, &values)?.unfinished().recipe.to_json(),
            false,
        )]);
    }
    let run = driver(matches)?.run(&session, id, &values)?;
    deliver(&mut session, run, &folder, matches)
}

/// Every method that the study allows, each in a folder of its own, then their consensus.
fn all(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let (folder, driver, controls) = (folder(matches, "all")?, driver(matches)?, session.shared_form(&Values::new())?);
    open(&mut session, matches, None)?;
    session.hides_ids = matches.get_flag("neutral-ids");
    let values = inputs::settings(&mut session, &controls, matches)?;
    let (plan, left_out) = session.plan_all(|_| values.clone())?;
    let leave_out = |analysis: &str, reason: &Error| print::line(&format!("Left out {analysis}: {}", describe(reason)));
    left_out.iter().for_each(|Skipped { analysis, reason }| leave_out(analysis, reason));
    let mut results = Vec::new();
    for order in plan {
        match driver.carry_out(&session, order.clone()) {
            Ok(run) => {
                tell(&run);
                results.push(session.keep(None, run)?);
            }
            Err(error) if order.may_fail && !order.is_to_blame_for(&error) => leave_out(&order.analysis, &error),
            Err(error) => return Err(error),
        }
    }
    figures::write(&session, &folder, &nested_files(&session, &results)?)?;
    print::line(&format!("Results are in {}", folder.path.display()));
    Ok(())
}

/// Opens the study and the results, and says which result the view is to show. A view of the study itself, such as a
/// gene's page, shows none and draws on all.
fn open_for_view(session: &mut Session, id: &str, matches: &ArgMatches) -> Result<Option<usize>> {
    let has_view = |session: &Session, result: Option<usize>| session.views(result).iter().any(|view| view.id == id);
    let mut results = open(session, matches, None)?;
    let first = results.first().copied();
    if has_view(session, first) {
        return Ok(first);
    }
    for inner in result_folders(matches).flat_map(|folder| inner_results(folder)) {
        if result_folders(matches).all(|given| *given != inner) {
            results.push(restore(session, read_result(&inner)?)?);
        }
    }
    let mut places = [None].into_iter().chain(results.into_iter().map(Some));
    Ok(places.find(|&place| has_view(session, place)).unwrap_or(first))
}

fn view(mut session: Session, id: &str, matches: &ArgMatches) -> Result<()> {
    let (folder, controls) = (folder(matches, id)?, session.view_controls(id));
    let result = open_for_view(&mut session, id, matches)?;
    if let Some(index) = result {
        session.share_study_with(index);
    }
    let values = inputs::settings(&mut session, &controls, matches)?;
    session.hides_ids = matches.get_flag("neutral-ids");

    if session.views(result).iter().all(|view| view.id != id) {
        return Err(session.unsuited_view(result, id));
    }
    let shown = session.show(result, id, &values)?;
    if let Some(objection) = shown.objection {
        return Err(objection);
    } else if let Some(key) = values.keys().find(|key| shown.controls.iter().all(|control| control.key != **key)) {
        fail!("--{key} has no effect on this result's view \"{id}\". Leave it out.");
    }
    let panels = session.as_printed(result, shown.panels);
    figures::write(&session, &folder, &panel_files(&panels))?;
    print::panels(&panels);
    print::line(&format!("Results are in {}", folder.path.display()));
    Ok(())
}
