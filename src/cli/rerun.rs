//! Commands that start from a recipe: `run`, `verify` and `merge`.

use std::{
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use clap::ArgMatches;

use super::{
    commands::{deliver, driver, folder, open},
    flags, inputs, print,
};
use crate::{
    Result,
    analysis::{File, Keeping, Paused, Recipe, Reopened, Session, Started},
    contract::{Values, Widget},
    error, fail,
    job::Shard,
};

/// A project that holds the study and the shard's share of the work.
const SHARD_FILE: &str = "shard.oncowire";

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|cause| error!("{} cannot be read ({}). Check the path.", path.display(), cause.kind()))
}

fn start(session: &mut Session, matches: &ArgMatches) -> Result<(Recipe, Started)> {
    let recipe = Recipe::from_json(&read(matches.get_one::<PathBuf>("recipe").expect("it is required"))?)?;
    let controls = session.form(&recipe.analysis, &Values::new())?;
    open(session, matches, Some(recipe.import.clone()))?;
    inputs::settings(session, &flags::resource_controls(session)?, matches)?;
    // The recipe knows its files by content, so each is tried as every kind that the analysis takes.
    for path in matches.get_many::<PathBuf>("inputs").into_iter().flatten() {
        let source = inputs::source(&path.to_string_lossy());
        source.bytes()?;
        for control in &controls {
            if let Widget::Resource { kind, .. } = &control.widget {
                session.add(&source.clone().with_role(kind)).ok();
            }
        }
    }
    let started = session.start_recipe(&recipe)?;
    Ok((recipe, started))
}

pub fn verify(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let (recipe, mut started) = start(&mut session, matches)?;
    recipe.check_tables(&driver(matches)?.drive(&session.catalogue.tasks, &mut started.running)??.recipe)?;
    print::line("identical");
    Ok(())
}

pub fn run(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let (folder, driver) = (folder(matches, "run")?, driver(matches)?);
    let (_, mut started) = start(&mut session, matches)?;
    let Some(&shard) = matches.get_one::<Shard>("shard") else {
        let run = driver.drive(&session.catalogue.tasks, &mut started.running)??;
        return deliver(&mut session, run, &folder, matches);
    };
    started.running.limit_to(shard);
    driver.drive_shard(&session.catalogue.tasks, &mut started.running)?.transpose()?;
    session.paused = Some(Rc::new(started.pause(None)));
    let project = session.to_project(format!("{}/{}", shard.number, shard.count), Keeping::ResourcesOnly);
    folder.write(&[File::new(SHARD_FILE, project, true)])?;
    print::line(&format!("Shard {} of {} is in {}", shard.number, shard.count, folder.path.display()));
    Ok(())
}

pub fn merge(empty: &Session, matches: &ArgMatches) -> Result<()> {
    let folder = folder(matches, "merge")?;
    let mut merged: Option<(Session, Paused, Vec<bool>)> = None;
    for path in matches.get_many::<PathBuf>("shards").into_iter().flatten() {
        let Reopened { mut session, state } = empty.reopen(&read(&path.join(SHARD_FILE))?)?;
        let (Ok(shard), Some(paused)) = (Shard::parse(&state), session.paused.take().map(Rc::unwrap_or_clone)) else {
            fail!("{} holds no shard. Give the --out folders of `oncowire run --shard`.", path.display());
        };
        let (_, whole, seen) = merged.get_or_insert_with(|| (session, paused.clone(), vec![false; shard.count]));
        if whole.recipe != paused.recipe || seen.len() != shard.count {
            fail!("{} is a shard of another run. Give shards of one recipe and one number of shards.", path.display());
        } else if std::mem::replace(&mut seen[shard.number - 1], true) {
            fail!("Shard {state} is given twice, the second time as {}. Give each once.", path.display());
        }
        whole.journal.merge(paused.journal);
    }
    let (mut session, whole, seen) = merged.expect("a shard is required");
    if let Some(missing) = seen.iter().position(|&seen| !seen) {
        fail!("Shard {}/{} is missing. Run it, and give its folder too.", missing + 1, seen.len());
    }
    let run = driver(matches)?.drive(&session.catalogue.tasks, &mut session.resume(whole)?.running)??;
    deliver(&mut session, run, &folder, matches)
}
