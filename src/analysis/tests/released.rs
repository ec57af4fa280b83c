//! What released versions stored opens whole. See `tests/data/released/README.md`.

use std::{fs, path::Path};

use crate::{
    analysis::{Recipe, Run, Session, StoredResult},
    cli::{self, Driver},
    contract::Values,
    formats::{packing, source::Source},
    study::ScoreKind,
    testing::*,
};

fn stored(name: &str) -> Source {
    file(&Path::new("tests/data/released/0.1.0").join(name))
}

fn bytes(source: &Source) -> Vec<u8> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut source.bytes().unwrap(), &mut bytes).unwrap();
    bytes
}

fn study_files() -> Vec<Source> {
    vec![stored("counts.tsv.gz").with_kind("expression"), stored("clinical.tsv").with_kind("clinical")]
}

fn member(name: &str) -> Source {
    packing::parts(&stored("results.zip")).unwrap().into_iter().find(|part| part.name.ends_with(name)).unwrap()
}

/// The tables are the recipe's, and every view draws.
fn assert_whole(session: &Session, index: usize) {
    let (run, mut recomputed) = (session.run(index), Recipe::default());
    recomputed.add_tables(&run.findings, &run.study);
    assert_eq!(recomputed.tables, run.recipe.tables);
    assert!(run.findings.rankings.iter().all(|ranking| ranking.ranks.len() == ranking.genes.len()));
    for view in session.views(Some(index)) {
        let problem = session.show(Some(index), view.id, &Values::new()).unwrap().problem.unwrap_or_default();
        assert!(!problem.contains("damaged") && !problem.contains("another method"), "{}: {problem}", view.id);
    }
}

#[test]
fn a_project_opens_whole_and_stays_so_when_saved_again() {
    let session = Session::new(cli::bundle()).unwrap().reopen(&bytes(&stored("project.oncowire"))).unwrap().session;
    assert_eq!((session.run_indices().len(), session.study().genes.len()), (7, 330));
    let resaved = save_and_reopen(&session);
    for index in session.run_indices() {
        assert_whole(&session, index);
        assert!(exports(&session, index) == exports(&resaved, index));
    }
}

#[test]
fn result_folders_open_whole_and_serve_new_analyses() {
    let mut session = open(&study_files());
    for folder in ["discern", "sparrow", "survival", "corex", "consensus"] {
        let index = session.restore(StoredResult::read(&member(&format!("{folder}/result.msgpack"))).unwrap()).unwrap();
        assert_whole(&session, index);
        assert_eq!(exports(&session, index)["genes.tsv"], bytes(&member(&format!("{folder}/genes.tsv"))));
    }
    let screen = session.run(2);
    assert_eq!((screen.study.samples.len(), &*screen.endpoint.as_ref().unwrap().time), (80, "os_months"));
    assert!(matches!(screen.findings.rankings[0].kind, ScoreKind::Survival(Some(_))));

    let rankings = "DISCERN (result 1),SPARROW (result 2),CorEx (result 4)";
    let again = run(&session, "consensus", &[("rankings", rankings), ("survival-ranking", "Survival (result 3)")]);
    let by_gene = |run: &Run| {
        let table = &run.findings.tables[0];
        let names = (0..table.row_count()).map(|row| table.cells("gene").unwrap().display(row, &run.study));
        names.zip(numbers(table, "survival_p")).collect::<std::collections::BTreeMap<_, _>>()
    };
    let (earlier, now) = (by_gene(session.run(4)), by_gene(&again));
    assert!(now.len() > 90);
    for (gene, p) in now {
        assert_close(p, earlier[&gene], 1e-9);
    }
}

#[test]
fn a_result_folder_fits_its_study_with_a_column_more() {
    let clinical = String::from_utf8(bytes(&stored("clinical.tsv"))).unwrap();
    let cells = ["arm"].into_iter().chain(["A", "B"].into_iter().cycle());
    let longer: String = clinical.lines().zip(cells).map(|(line, cell)| format!("{line}\t{cell}\n")).collect();
    let mut session =
        open(&[study_files().remove(0), Source::from_bytes("clinical.tsv", longer).with_kind("clinical")]);
    let index = session.restore(StoredResult::read(&member("discern/result.msgpack")).unwrap()).unwrap();
    assert_whole(&session, index);
}

#[test]
fn a_damaged_table_in_a_result_is_noticed() {
    let (mut session, mut damaged) = (open(&study_files()), bytes(&member("survival/result.msgpack")));
    let column = damaged.windows(6).position(|window| window == b"log_hr").unwrap();
    damaged[column + 300..column + 308].iter_mut().for_each(|byte| *byte ^= 0x10);
    let refusal = StoredResult::decode(&damaged).and_then(|result| session.restore(result)).unwrap_err();
    assert!(refusal.message.contains("damaged"), "{refusal}");
}

#[test]
fn a_recipe_verifies_or_names_the_analysis_that_changed() {
    let (mut session, driver) = (open(&study_files()), Driver::quiet(2).unwrap());
    session.add(&stored("regulators.txt").with_kind("gene list")).unwrap();
    let recipe = Recipe::from_json(&bytes(&stored("recipe.json"))).unwrap();
    let is_unchanged = session.catalogue.analysis("discern").unwrap().info.revision == recipe.revision;
    match driver.verify(&mut session, &recipe) {
        Ok(()) => {}
        Err(error) => assert!(!is_unchanged && error.message.contains("Verify it with version 0.1.0"), "{error}"),
    }

    let mut older = Recipe { revision: 0, ..recipe };
    older.tables.insert("genes.tsv".into(), String::new());
    let refusal = driver.verify(&mut session, &older).unwrap_err().message;
    assert!(refusal.contains("\"discern\" has changed") && refusal.contains("with version 0.1.0"), "{refusal}");
}

#[test]
fn a_corex_model_scores_its_own_study_as_it_did() {
    let import = Recipe::from_json(&bytes(&stored("recipe.json"))).unwrap().import;
    let mut session = Session::new(cli::bundle()).unwrap();
    session.open(&[study_files(), vec![stored("corex-model.json")]].concat(), &import).unwrap();
    let index = keep(&mut session, "corex-apply", &[]);
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("states.tsv"), &exports(&session, index)["states.tsv"]).unwrap();
    fs::write(scratch.path().join("earlier.tsv"), bytes(&member("corex/states.tsv"))).unwrap();
    assert_eq!(read_columns(&scratch.path().join("states.tsv")), read_columns(&scratch.path().join("earlier.tsv")));
}

#[test]
fn counts_are_read_again_as_they_were_though_the_defaults_have_changed() {
    let recipe = Recipe::from_json(&bytes(&stored("recipe.json"))).unwrap();
    assert!(!recipe.to_json().contains("normalise"), "version 0.1.0 must still be able to verify it");
    assert_ne!(open(&study_files()).study().expression_digest(), recipe.inputs["expression"]);

    let reopened = Session::new(cli::bundle()).unwrap().reopen(&bytes(&stored("counts.oncowire"))).unwrap();
    let mut session = reopened.session;
    let page: serde_json::Value = serde_json::from_str(&reopened.state).unwrap();
    let of_page: Values = serde_json::from_value(page["inputs"]["decisions"].clone()).unwrap();
    for decisions in [session.decisions().clone(), of_page, recipe.import.clone()] {
        session.review(&study_files(), &decisions).unwrap();
        assert_eq!(session.study().expression_digest(), recipe.inputs["expression"]);
    }
}
