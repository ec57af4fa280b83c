//! A result knows its study, its endpoint and its resources.

use std::sync::Arc;

use ndarray::Array2;

use super::unchanging::cancel;
use crate::{
    analysis::{Recipe, Session, StoredResult, panel_files},
    cli::Driver,
    contract::Values,
    formats::source::Source,
    study::{Attribute, CopyNumberAssay, SampleScores, Study},
    testing::{small, *},
};

/// Everything that a view says, as one text.
fn shown(session: &Session, result: Option<usize>, view: &str, settings: &[(&str, &str)]) -> String {
    let shown = session.show(result, view, &values(settings)).unwrap();
    assert_eq!(shown.problem, None);
    let files = panel_files(&shown.panels).into_iter().map(|file| String::from_utf8(file.bytes).unwrap());
    serde_json::to_string(&shown.panels).unwrap() + &files.collect::<String>()
}

fn default_of(session: &Session, analysis: &str, key: &str) -> String {
    session.form(analysis, &Values::new()).unwrap().into_iter().find(|control| control.key == key).unwrap().value
}

fn text(session: &Session, index: usize, name: &str) -> String {
    String::from_utf8(exports(session, index).remove(name).unwrap()).unwrap()
}

const COREX: &[(&str, &str)] = &[("factors", "2,1"), ("starts", "1"), ("iterations", "10")];

#[test]
fn a_q_value_is_of_the_patients_and_the_endpoint_that_are_shown() {
    let mut session = open(&small::files(1, false));
    let curve = |session: &Session, time| shown(session, None, "kaplan-meier", &[("gene", "G07"), ("time", time)]);
    keep(&mut session, "survival", &[("subset-column", "arm"), ("subset", "A")]);
    assert!(!curve(&session, "os_months").contains("q ="));
    keep(&mut session, "survival", &[]);
    assert!(!curve(&session, "pfs_months").contains("q ="));
    keep(&mut session, "survival", &[("time", "pfs_months")]);
    for (time, index) in [("os_months", 1), ("pfs_months", 2)] {
        let ranking = &session.run(index).findings.rankings[0];
        let note = format!("Survival (result {}), q = {}", index + 1, ranking.q[ranking.position("G07").unwrap()]);
        assert!(curve(&session, time).contains(&note), "{note}");
    }
    session.open(&small::files(2, false), &Values::new()).unwrap();
    assert!(!curve(&session, "os_months").contains("q ="));
}

#[test]
fn another_studys_result_is_used_only_if_picked_and_is_then_named() {
    let mut session = open(&small::files(1, false));
    keep(&mut session, "survival", &[]);
    keep(&mut session, "sparrow", &[]);
    session.open(&small::files(2, false), &Values::new()).unwrap();
    assert_eq!(default_of(&session, "gsea", "ranking"), "");
    assert!(session.scope(None).results.is_empty());

    let index = keep(&mut session, "discern", small::DISCERN);
    assert_eq!(session.scope(None).results.len(), 1);
    assert_eq!(session.run(index).reading.name, "Study 2: expression.tsv");
    assert!(!shown(&session, Some(index), "compare", &[]).contains("Survival genes"));
    let picked = shown(&session, Some(index), "compare", &[("screen", "Survival (result 1)")]);
    assert!(picked.contains("Survival (result 1) comes from another study, expression.tsv."));
    let mixed = run(&session, "consensus", &[("rankings", "SPARROW (result 2),DISCERN (result 3)")]);
    assert!(mixed.cautions()[0].starts_with("SPARROW (result 2) comes from another study"));
    assert_eq!(mixed.recipe.upstream.iter().map(|step| &*step.analysis).collect::<Vec<_>>(), ["discern"]);
}

#[test]
fn a_list_is_the_default_of_its_own_role_in_its_own_study() {
    let mut session = open(&small::files(1, false));
    let defaults =
        |session: &Session| [default_of(session, "discern", "regulators"), default_of(session, "consensus", "known")];
    assert_eq!(defaults(&session), ["tfs.txt", "drivers.txt"]);
    let paste = |session: &mut Session, first| {
        session.add_for(Some("regulators"), &small::list("Pasted", first..20), None).unwrap()
    };
    assert_eq!(paste(&mut session, 0), "Pasted");
    let mut session = save_and_reopen(&session);
    assert_eq!(paste(&mut session, 1), "Pasted (2)");
    assert_eq!(defaults(&session), ["Pasted (2)", "drivers.txt"]);
    session.remove("gene list", "Pasted (2)");
    assert_eq!(defaults(&session), ["Pasted", "drivers.txt"]);

    session.review(&small::files(1, false), &values(&[("role/drivers.txt", "none")])).unwrap();
    assert_eq!(defaults(&session), ["Pasted", "drivers"]);
    session.open(&small::files(2, false)[..2], &Values::new()).unwrap();
    assert_eq!(defaults(&session), ["regulators", "drivers"]);
}

#[test]
fn the_consensus_has_each_methods_own_ranks_and_only_real_p_values() {
    let mut session = open(&small::files(1, false));
    for (analysis, settings) in [("discern", small::DISCERN), ("sparrow", &[]), ("survival", &[])] {
        keep(&mut session, analysis, settings);
    }
    let (study, consensus) = (session.study().clone(), run(&session, "consensus", &[]));
    let table = &consensus.findings.tables[0];
    for (index, column, own_column) in [(0, "DISCERN", "rank"), (1, "SPARROW", "rank"), (2, "survival_p", "p")] {
        let own_table = session.run(index).findings.table("genes").unwrap();
        for (row, value) in numbers(own_table, own_column).into_iter().enumerate() {
            let gene = own_table.columns[0].cells.display(row, &study);
            assert_eq!(numbers(table, column)[table.find_row(&gene, &study).unwrap()], value);
        }
    }
    let sparrow = &session.run(1).findings.rankings[0];
    assert!(sparrow.ranks.windows(2).any(|pair| pair[0] == pair[1]), "the case has tied genes");

    session.add(&Source::from_bytes("scores.rnk", "G01\t-2\nG02\t3\nG03\t1\n")).unwrap();
    for name in ["DISCERN (result 1)", "scores.rnk"] {
        let refusal = try_run(&session, "consensus", &[("survival-ranking", name)]).err().unwrap();
        assert!(refusal.message.contains("not a Cox screen"), "{refusal}");
    }
}

#[test]
fn views_follow_the_chosen_gene_level_and_phenotype() {
    let mut session = open_example("simulated");
    let discern = keep(&mut session, "discern", &[("shuffles", "0")]);
    let gene = &session.run(discern).findings.rankings[0].genes[7];
    assert!(
        shown(&session, Some(discern), "module-survival", &[("gene", gene)]).contains(&format!("by the module {gene}"))
    );

    let idea = keep(&mut session, "idea", &[("random-phenotypes", "0"), ("case", "all-phenotypes")]);
    let curves = [("strict", "tumour"), ("sensitive", "tumour"), ("sensitive", "normal")].map(|(level, phenotype)| {
        let curve = shown(&session, Some(idea), "roc", &[("level", level), ("phenotype", phenotype)]);
        assert!(curve.contains(&format!("IDEA in {phenotype}, {level}")));
        curve.replace(phenotype, "").replace(level, "")
    });
    assert!(curves[0] != curves[1] && curves[1] != curves[2]);
}

#[test]
fn stopped_runs_keep_their_own_study_and_claim_only_what_they_did() {
    let mut session = open(&small::files(1, false));
    let expected = run(&session, "discern", small::DISCERN).recipe;
    let early = cancel(&mut session);
    assert!(!session.run(early).findings.methods.contains("shuffles"));
    cancel(&mut session);
    let simulated = open_example("simulated");
    session
        .open(&crate::intake::examples::example("simulated").unwrap().files(&simulated.bundle), &Values::new())
        .unwrap();
    let mut session = save_and_reopen(&session);
    assert_eq!(session.paused.len(), 2);

    let plan = session.take_paused(0).unwrap();
    carry_out(&mut session, plan);
    assert_eq!(session.run(early).recipe, expected);
    assert!(!text(&session, early, "report.html").contains("do not exist"));
    let of_example = keep(&mut session, "survival", &[]);
    assert!(text(&session, of_example, "report.html").contains("these genes and patients do not exist"));
}

#[test]
fn no_setting_is_ignored_in_silence() {
    let mut session = open(&small::files(1, false));
    assert!(
        try_run(&session, "survival", &[("covariate", "arm")])
            .err()
            .unwrap()
            .message
            .contains("no setting \"covariate\"")
    );
    let objection =
        session.show(None, "kaplan-meier", &values(&[("gene", "G01"), ("cut-value", "8")])).unwrap().objection;
    assert!(objection.unwrap().to_string().starts_with("Cut at: This has no effect while \"Split\" is median."));
    let refusal = session.plan_all(|_| values(&[("regulators", "absent.txt")])).err().unwrap();
    assert_eq!(refusal.setting(), Some("regulators"));

    let index = keep(&mut session, "survival", &[]);
    let json = session.run(index).recipe.to_json();
    for edited in [json.replacen('{', "{\"sede\": 2,", 1), json.replace("\"scale\"", "\"skale\"")] {
        assert!(Recipe::from_json(edited.as_bytes()).is_err());
    }
}

#[test]
fn a_sample_has_one_neutral_id_and_its_scores_follow_it() {
    let mut session = open(&small::files(1, false));
    let part = keep(&mut session, "corex", &[COREX, &[("subset-column", "arm"), ("subset", "B")]].concat());
    let scores = session.scope(None).library.at_hand::<SampleScores>().next().unwrap().load().unwrap();
    let (arm, by_sample) = (session.study().clinical.attribute("arm").unwrap(), scores.by_sample(0, session.study()));
    let scored = arm.samples_with("B").into_iter().map(|sample| by_sample[sample]).collect::<Vec<_>>();
    assert_eq!(scored, session.run(part).findings.scores[0].values.row(0).to_vec());
    assert!(arm.samples_with("A").iter().all(|&sample| by_sample[sample].is_nan()));

    let whole = keep(&mut session, "corex", COREX);
    session.review(&small::files(1, false), &values(&[("exclude", "CASE-03,CASE-40")])).unwrap();
    let fewer = keep(&mut session, "corex", COREX);
    assert_eq!([whole, fewer].map(|index| session.has_review_changed(index)), [true, false]);
    let ids = |session: &Session, index| -> Vec<String> {
        text(session, index, "scores.tsv").lines().skip(1).map(|line| line.split('\t').next().unwrap().into()).collect()
    };
    let mut hidden = session.clone();
    hidden.hides_ids = true;
    let hidden = save_and_reopen(&hidden);
    let pairs = |index| ids(&session, index).into_iter().zip(ids(&hidden, index)).collect::<Vec<_>>();
    let all = pairs(whole);
    assert!(all.iter().all(|(_, neutral)| neutral.starts_with("S00")));
    assert!([part, fewer].into_iter().flat_map(pairs).all(|pair| all.contains(&pair)));
}

#[test]
fn a_result_stays_valid_and_usable_when_its_study_gains_a_column_or_an_assay() {
    let mut session = open(&small::files(1, false));
    let index = keep(&mut session, "survival", &[]);
    let (before, recipe) = (exports(&session, index), session.run(index).recipe.clone());
    session.review(&small::files(1, true), &Values::new()).unwrap();
    assert!(!session.has_review_changed(index) && exports(&session, index) == before);
    assert!(
        shown(&session, Some(index), "kaplan-meier", &[("covariates", "site")]).contains("site: north against south")
    );

    let mut richer = Study::clone(session.study());
    let assay = CopyNumberAssay { genes: vec!["TP53".into()], values: Array2::zeros((1, small::SAMPLES)) };
    richer.assays.copy_number = Some(Arc::new(assay));
    session.close(index);
    session.open_study(richer).unwrap();
    let restored = session.restore(StoredResult::decode(&before["result.msgpack"]).unwrap()).unwrap();
    assert_eq!(exports(&session, restored)["kaplan-meier.svg"], before["kaplan-meier.svg"]);
    Driver::quiet(2).unwrap().verify(&mut session, &recipe).unwrap();

    let with_assay = run(&session, "survival", &[]).recipe;
    let refusal = open(&small::files(1, true)).plan_recipe(&with_assay).err().unwrap();
    assert!(refusal.message.contains("had copy-number too"), "{refusal}");
}

#[test]
fn a_recipe_carries_those_it_depends_on_and_leaves_the_review_alone() {
    let mut session = open(&small::files(1, false));
    keep(&mut session, "discern", small::DISCERN);
    keep(&mut session, "sparrow", &[]);
    let recipe = Recipe::from_json(run(&session, "consensus", &[]).recipe.to_json().as_bytes()).unwrap();

    let mut reviewer = open(&[]);
    reviewer.open(&small::files(1, false), &values(&[("exclude", "CASE-03")])).unwrap();
    Driver::quiet(2).unwrap().verify(&mut reviewer, &recipe).unwrap();
    assert_eq!(reviewer.study().samples.len(), small::SAMPLES - 1);
}

#[test]
fn any_flipped_byte_in_a_stored_result_is_noticed() {
    let mut session = open(&small::files(1, false));
    let index = keep(&mut session, "survival", &[]);
    let stored = exports(&session, index).remove("result.msgpack").unwrap();
    assert!(StoredResult::decode(&stored).is_ok());
    for position in 0..stored.len() {
        let mut damaged = stored.clone();
        damaged[position] ^= 1 << (position % 8);
        assert!(StoredResult::decode(&damaged).is_err(), "byte {position}");
    }
}

#[test]
fn a_study_in_memory_is_checked() {
    let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect::<Vec<_>>();
    let refusal = |genes, values: Array2<f32>, columns| {
        Study::new(names(genes), names(&["a", "b"]), values, columns).unwrap_err().message
    };
    assert!(refusal(&["X"], Array2::zeros((2, 2)), Vec::new()).contains("2 by 2"));
    assert!(refusal(&["X", "X"], Array2::zeros((2, 2)), Vec::new()).contains("\"X\" is given twice"));
    assert!(refusal(&["X"], Array2::from_elem((1, 2), f32::INFINITY), Vec::new()).contains("infinite"));
    let short = Attribute { name: "age".into(), values: vec![None] };
    assert!(refusal(&["X"], Array2::zeros((1, 2)), vec![short]).contains("\"age\" has 1 values"));
}
