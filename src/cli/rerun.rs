//! Commands that start from a recipe or a result: `run`, `verify`, `merge` and `rerun`.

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
    analysis::{File, Keeping, Order, Recipe, Reopened, Session},
    error, fail,
    job::Shard,
};

/// A project that holds the study and the shard's share of the work.
const SHARD_FILE: &str = "shard.oncowire";

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|cause| error!("{} cannot be read ({}). Check the path.", path.display(), cause.kind()))
}

/// Opens the recipe's study and its other inputs.
fn open_recipe(session: &mut Session, matches: &ArgMatches) -> Result<Recipe> {
    let recipe = Recipe::from_json(&read(matches.get_one::<PathBuf>("recipe").expect("it is required"))?)?;
    open(session, matches, Some(recipe.import.clone()))?;
    recipe.find_study(&session.reading)?;
    inputs::settings(session, &flags::resource_controls(session)?, matches)?;
    for path in matches.get_many::<PathBuf>("inputs").into_iter().flatten() {
        session.add_for_recipe(&inputs::source(&path.to_string_lossy()), &recipe)?;
    }
    Ok(recipe)
}

pub fn verify(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let recipe = open_recipe(&mut session, matches)?;
    driver(matches)?.verify(&mut session, &recipe)?;
    print::line("identical");
    Ok(())
}

pub fn run(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let (folder, driver) = (folder(matches, "run")?, driver(matches)?);
    let recipe = open_recipe(&mut session, matches)?;
    let order = driver.prepare(&mut session, &recipe)?;
    let Some(&shard) = matches.get_one::<Shard>("shard") else {
        let run = driver.carry_out(&session, order)?;
        return deliver(&mut session, run, &folder, matches);
    };
    let mut started = session.begin(order)?;
    started.running.limit_to(shard);
    driver.drive_shard(&session.catalogue.tasks, &mut started.running)?.transpose()?;
    session.paused.push(Rc::new([started.pause(None)].into()));
    let project = session.to_project(format!("{}/{}", shard.number, shard.count), Keeping::ResourcesOnly);
    folder.write(&[File::new(SHARD_FILE, project, true)])?;
    print::line(&format!("Shard {} of {} is in {}", shard.number, shard.count, folder.path.display()));
    Ok(())
}

pub fn merge(empty: &Session, matches: &ArgMatches) -> Result<()> {
    let folder = folder(matches, "merge")?;
    let mut merged: Option<(Session, Order, Vec<bool>)> = None;
    for path in matches.get_many::<PathBuf>("shards").into_iter().flatten() {
        let Reopened { mut session, state } = empty.reopen(&read(&path.join(SHARD_FILE))?)?;
        let (Ok(shard), Some(order)) =
            (Shard::parse(&state), session.take_paused(0).ok().and_then(|mut plan| plan.pop_front()))
        else {
            fail!("{} holds no shard. Give the --out folders of `oncowire run --shard`.", path.display());
        };
        let (_, whole, seen) = merged.get_or_insert_with(|| (session, order.clone(), vec![false; shard.count]));
        if seen.len() != shard.count || !whole.merge(order) {
            fail!("{} is a shard of another run. Give shards of one recipe and one number of shards.", path.display());
        } else if std::mem::replace(&mut seen[shard.number - 1], true) {
            fail!("Shard {state} is given twice, the second time as {}. Give each once.", path.display());
        }
    }
    let (mut session, whole, seen) = merged.expect("a shard is required");
    if let Some(missing) = seen.iter().position(|&seen| !seen) {
        fail!("Shard {}/{} is missing. Run it, and give its folder too.", missing + 1, seen.len());
    }
    session.printing = empty.printing.clone();
    let run = driver(matches)?.carry_out(&session, whole)?;
    deliver(&mut session, run, &folder, matches)
}

/// A result again, with the settings that are given in place of its own.
pub fn again(mut session: Session, matches: &ArgMatches) -> Result<()> {
    let (folder, controls) = (folder(matches, "rerun")?, flags::all_controls(&session)?);
    let result = open(&mut session, matches, None)?[0];
    let changes = inputs::settings(&mut session, &controls, matches)?;
    let run = driver(matches)?.carry_out(&session, session.order_again(result, &changes)?)?;
    deliver(&mut session, run, &folder, matches)
}
