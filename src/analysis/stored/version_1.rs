//! Opens the projects and results of Oncowire 0.1.0, which did not say what a result came from.

use std::{collections::BTreeMap, rc::Rc};

use serde::Deserialize;

use super::{
    RESULT_FILE, damaged,
    project::{StoredFile, WHAT},
};
use crate::{
    Result,
    analysis::{
        Order, Reading, Recipe, Run, Session,
        launch::prepare,
        plan::Stopped,
        reading::Bench,
        recipe::{FIRST_READING, with_current_keys},
    },
    contract::{Fact, Values},
    intake::examples::EXAMPLES,
    job::Journal,
    numeric::rank::ranks_in_order,
    stats::tails::LnP,
    study::{Cells, Design, Entry, Findings, Group, ScoreKind, Screened, Study},
    validate::enrichment::Universe,
};

#[derive(Deserialize)]
pub struct Project {
    files: Vec<StoredFile>,
    added: Vec<StoredFile>,
    decisions: Values,
    /// The review's counts and the recipes' decisions.
    #[serde(default)]
    understood: (Vec<Vec<Fact>>, Values),
    /// The open study comes first. Others may be subsets of it.
    studies: Vec<Study>,
    runs: Vec<StoredRun>,
    paused: Option<StoredJob>,
    state: String,
}

#[derive(Deserialize)]
struct StoredRun {
    /// If absent, it follows the one before.
    #[serde(default)]
    index: Option<u32>,
    recipe: Recipe,
    study: usize,
    findings: Findings,
    seed: u64,
    is_complete: bool,
}

#[derive(Deserialize)]
struct StoredJob {
    recipe: Recipe,
    study: usize,
    journal: Journal,
    run: Option<usize>,
}

/// What the page kept in its own state, and results now hold.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PageState {
    caveats: BTreeMap<usize, Option<String>>,
    inputs: PageInputs,
}

#[derive(Default, Deserialize)]
struct PageInputs {
    example: Option<PageExample>,
}

#[derive(Deserialize)]
struct PageExample {
    id: String,
}

/// A stored study, with the reading that it is, or is a part of.
struct Placed {
    study: Rc<Study>,
    reading: Rc<Reading>,
}

/// Fills an empty session, and returns the host's state.
pub fn project(session: &mut Session, project: Project) -> Result<String> {
    let Project { files, added, mut decisions, understood: (counts, mut import), studies, mut runs, paused, state } =
        project;
    import.extend(FIRST_READING.map(|(key, value)| (key.into(), value.into())));
    // Today's guess at the scale may be another.
    let has_changed = |key: &str| key == "scale" || FIRST_READING.iter().any(|(added, _)| *added == key);
    for (key, value) in import.iter().filter(|(key, _)| has_changed(key)) {
        decisions.entry(key.clone()).or_insert(value.clone());
    }
    runs.iter_mut().for_each(|run| run.recipe = run.recipe.clone().migrated());
    let state = with_decisions(state, &decisions);
    let page: PageState = serde_json::from_str(&state).unwrap_or_default();
    let mut placed: Vec<Placed> = Vec::new();
    for (place, study) in studies.into_iter().enumerate() {
        let first_run = runs.iter().enumerate().find(|(_, run)| run.study == place);
        let caveat =
            first_run.and_then(|(at, run)| page.caveats.get(&run.index.map_or(at, |index| index as usize))?.clone());
        let open_example = page.inputs.example.as_ref().filter(|_| place == 0);
        let example = EXAMPLES.iter().find(|example| {
            open_example.is_some_and(|open| open.id == example.id) || caveat.as_deref() == Some(example.caveat)
        });
        let reading = Reading {
            number: place + 1,
            name: example.map_or(format!("Study {}", place + 1), |example| example.title.into()),
            example: example.map(|example| example.id.into()),
            caveat: caveat.or(example.map(|example| example.caveat.into())),
            import: first_run.filter(|_| place > 0).map_or(import.clone(), |(_, run)| run.recipe.import.clone()),
            counts: if place == 0 { counts.clone() } else { Vec::new() },
            ..Reading::default()
        };
        placed.push(place_study(study, reading, &placed)?);
    }
    let placed_at = |place: usize| placed.get(place).ok_or_else(|| damaged(WHAT));

    let absent = StoredFile::absent(files.iter().chain(&added));
    session.take_files(files, decisions, placed_at(0)?.reading.clone(), &absent);
    session.study_count = placed.len();
    for file in added {
        session.take_added(file, None, 1)?;
    }
    give_roles(session, &runs);

    let mut indices = Vec::new();
    for StoredRun { index, recipe, study, findings, seed, is_complete } in runs {
        let index = index.map(|index| index as usize);
        let Placed { study, reading } = placed_at(study)?;
        if !findings.is_sound_for(study) {
            return Err(damaged(WHAT));
        }
        let run = Run { seed, is_complete, ..with_settings_of(session, reading.clone(), recipe)? };
        let run = with_findings(Run { study: study.clone(), ..run }, findings);
        indices.push(session.keep_as_it_is(index, run)?);
    }
    // Views used to take every result of the session, also the later ones.
    for index in indices {
        let mut run = session.run(index).clone();
        let bench = Bench { reading: run.reading.clone(), ..session.bench() };
        run.at_hand = session.scope_of(&bench).library.user_entries_at_hand();
        run.at_hand.retain(|entry| entry.maker().is_none_or(|maker| maker.result != Some(index)));
        session.keep(Some(index), run)?;
    }
    if let Some(StoredJob { recipe, study, journal, run }) = paused {
        let bench = Bench { reading: placed_at(study)?.reading.clone(), ..session.bench() };
        let values = with_current_keys(&recipe.settings);
        let stopped = Some(Stopped { version: recipe.oncowire, journal, inputs: Vec::new(), result: run });
        let order = Order { analysis: recipe.analysis, values, bench, expected: None, may_fail: false, stopped };
        session.paused.push(Rc::new([order].into()));
    }
    Ok(state)
}

/// The page reads the files again with the decisions in its own state.
fn with_decisions(state: String, decisions: &Values) -> String {
    let Ok(mut page) = serde_json::from_str::<serde_json::Value>(&state) else { return state };
    let Some(kept) = page.pointer_mut("/inputs/decisions") else { return state };
    *kept = serde_json::json!(decisions);
    page.to_string()
}

/// Gives a study its keys. If it is a subset of an earlier one, they are that one's.
fn place_study(mut study: Study, reading: Reading, earlier: &[Placed]) -> Result<Placed> {
    let count = study.samples.len();
    study.keys = (0..count as u32).collect();
    if !study.is_sound() {
        return Err(damaged(WHAT));
    }
    for Placed { reading: whole, .. } in earlier.iter().filter(|_| count > 0) {
        let position = |id: &String| whole.study.samples.iter().position(|sample| sample == id);
        let Some(samples) = study.samples.iter().map(position).collect::<Option<Vec<_>>>() else { continue };
        let part = whole.study.select_samples(&samples);
        if part.has_expression_of(&study) && part.clinical == study.clinical {
            return Ok(Placed { study: Rc::new(part), reading: whole.clone() });
        }
    }
    let study = Rc::new(study);
    Ok(Placed { reading: Rc::new(reading.with_study(study.clone())), study })
}

/// An added file has the role in which a result used it.
fn give_roles(session: &mut Session, runs: &[StoredRun]) {
    for entry in session.added.iter_mut().flat_map(|added| &mut added.entries) {
        let Ok(digest) = entry.digest() else { continue };
        if let Some((role, _)) = runs.iter().flat_map(|run| &run.recipe.inputs).find(|(_, used)| used.contains(&digest))
        {
            *entry = Rc::new(Entry::clone(entry).for_role(role));
        }
    }
}

/// The format had no checksum, so the findings are checked against the digests in their recipe.
pub fn result(session: &Session, reading: Rc<Reading>, recipe: Recipe, findings: Findings) -> Result<Run> {
    let run = with_settings_of(session, reading, recipe)?;
    if !findings.is_sound_for(&run.study) || !agrees_with_table(&findings, &run.study) {
        return Err(damaged(RESULT_FILE));
    }
    let mut recomputed = Recipe::default();
    recomputed.add_tables(&findings, &run.study);
    if recomputed.tables != run.recipe.tables {
        return Err(damaged(RESULT_FILE));
    }
    Ok(with_findings(Run { is_complete: true, ..run }, findings))
}

/// Whether the first ranking is that of the table of genes.
fn agrees_with_table(findings: &Findings, study: &Study) -> bool {
    match (findings.rankings.first(), column_by_rank(findings, "score", study)) {
        (Some(ranking), Some(Cells::Number(scores))) => ranking.scores == scores,
        (first, _) => first.is_none() || findings.table("genes").is_none(),
    }
}

/// A result without findings, whose samples, endpoint and inputs follow from the recipe's settings.
fn with_settings_of(session: &Session, reading: Rc<Reading>, recipe: Recipe) -> Result<Run> {
    let bench = Bench { reading, ..session.bench() };
    let analysis = session.catalogue.analysis(&recipe.analysis)?;
    let run = prepare(analysis, &bench, &session.scope_of(&bench), &with_current_keys(&recipe.settings)).run;
    Ok(Run { recipe, ..run })
}

/// Gives each ranking its kind, its ranks and its tests, from the table of genes.
fn with_findings(run: Run, mut findings: Findings) -> Run {
    let study = &run.study;
    let [ranks, p, q] = ["rank", "p", "q"].map(|column| column_by_rank(&findings, column, study));
    let tests = |cells: Option<Cells>| if let Some(Cells::Probability(tests)) = cells { tests } else { Vec::new() };
    // DISCERN's rivals screened the first endpoint, and listed the p-values beside their own scores.
    let screened_p = tests(column_by_rank(&findings, "survival_p", study));
    let listed = findings.rankings.first().map(|first| first.genes.clone()).unwrap_or_default();
    let endpoint = run.endpoint.as_ref().or(study.endpoints.first());
    for ranking in &mut findings.rankings {
        ranking.ranks = ranks_in_order(&ranking.scores);
        ranking.kind = match (run.info.id, ranking.name.as_str()) {
            ("survival" | "rivals", "Survival") => {
                ranking.p = Universe::new(&ranking.genes).spread(&listed, &screened_p, LnP::MISSING);
                ScoreKind::Survival(
                    endpoint.and_then(|endpoint| Screened::new(study, &endpoint.time, &endpoint.event).ok()),
                )
            }
            ("drug-response", _) => ScoreKind::DrugResponse,
            (_, "ANOVA" | "Differential expression") => ScoreKind::Significance,
            _ => ScoreKind::Strength,
        };
    }
    if let (Some(first), Some(Cells::Number(ranks))) = (findings.rankings.first_mut(), ranks) {
        (first.ranks, first.p, first.q) = (ranks, tests(p), tests(q));
    }
    if run.info.id == "discern" {
        findings.design = whole_groups(&run);
    }
    Run { findings: Rc::new(findings), ..run }
}

/// DISCERN's view needs its groups, which had every sample with their value.
fn whole_groups(run: &Run) -> Option<Design> {
    let settings = &run.recipe.settings;
    let column = run.study.clinical.attribute(settings.get("group")?).ok()?;
    let group =
        |key: &str| settings.get(key).map(|name| Group { name: name.clone(), samples: column.samples_with(name) });
    Some(Design::new(&run.study, vec![group("case")?, group("control")?]))
}

/// A column of the table of genes, in the order of the first ranking.
fn column_by_rank(findings: &Findings, column: &str, study: &Study) -> Option<Cells> {
    let table = findings.table("genes")?;
    let Cells::Gene(genes) = table.cells("gene")? else { return None };
    let rows: BTreeMap<&String, usize> =
        genes.iter().filter_map(|&gene| study.genes.get(gene as usize)).zip(0..).collect();
    let order: Option<Vec<usize>> =
        findings.rankings.first()?.genes.iter().map(|gene| rows.get(gene).copied()).collect();
    Some(table.cells(column)?.select(&order?))
}
