//! The views that any ranking or module gets.

use crate::{
    analysis::{Panel, Run, Session},
    formats::{export::tsv, source::Source},
    study::{Findings, Module, Modules, Ranking, ScoreKind},
    testing::{add_resource, cells, grid, keys, open_example, run, show, values},
};

fn with_discern() -> Session {
    let mut session = open_example("simulated");
    session.keep(None, run(&session, "discern", &[("shuffles", "0"), ("lambda", "0.08,0.15")])).unwrap();
    session
}

/// Keeps made-up findings as a result.
fn keep(session: &mut Session, change: impl FnOnce(&mut Findings)) -> usize {
    let mut findings = Findings::default();
    change(&mut findings);
    session.keep(None, Run { findings: findings.into(), ..session.run(0).clone() }).unwrap()
}

fn problem(session: &Session, run: usize, view: &str, settings: &[(&str, &str)]) -> String {
    session.show(Some(run), view, &values(settings)).unwrap().problem.unwrap()
}

fn facts(panels: &[Panel]) -> Vec<&str> {
    let Panel::Facts { facts } = &panels[0] else { panic!("the facts come first") };
    facts.iter().map(|fact| fact.value.as_str()).collect()
}

#[test]
fn planted_genes_and_pathways_are_recovered() {
    let session = with_discern();
    let panels = show(&session, 0, "roc", &[("top-genes", "40")]);
    assert_eq!(facts(&panels)[0], "40 of 40");
    let in_top = keys(grid(&panels, "known-genes"), "rank").iter().filter(|&&rank| rank <= 40.0).count();
    assert!(in_top > 30 && facts(&panels)[1] == in_top.to_string());

    let panels = show(&session, 0, "enrichment", &[("top-genes", "40")]);
    let table = grid(&panels, "enrichment");
    let called = cells(table, "set").iter().zip(keys(table, "q")).filter(|&(_, &q)| q < libm::log(0.05));
    assert_eq!(called.map(|(set, _)| &set[..7]).collect::<Vec<_>>(), ["PLANTED"; 4]);
}

#[test]
fn a_module_follows_the_chosen_gene_or_its_own_name() {
    let mut session = with_discern();
    let modules = session.run(0).findings.modules[0].clone();
    let (gene, size) = (&modules.modules[7].name, modules.modules[7].genes.len());
    let panels = show(&session, 0, "network-enrichment", &[("tested", "module"), ("gene", gene)]);
    assert!(matches!(&panels[1], Panel::Note { text } if text.contains(&format!("{size} genes of the module {gene}"))));
    let last = modules.universe.last().unwrap();
    assert!(problem(&session, 0, "enrichment", &[("tested", "module"), ("gene", last)]).contains("has no module"));

    let module =
        |name: &str, genes: &[String]| Module { name: name.into(), genes: genes.to_vec(), ..Module::default() };
    let named =
        vec![module("Last", &modules.universe[960..]), module("First", &modules.universe[..40]), module("None", &[])];
    let index = keep(&mut session, |findings| findings.modules.push(Modules { modules: named, ..modules.clone() }));
    let best_q =
        |name: &str| keys(grid(&show(&session, index, "enrichment", &[("module", name)]), "enrichment"), "q")[0];
    assert!(best_q("First") < -10.0 && best_q("Last") > -3.0);
    assert!(matches!(show(&session, index, "enrichment", &[("module", "None")])[..], [Panel::Note { .. }]));
}

#[test]
fn an_imported_ranking_and_a_list_stand_beside_a_result() {
    let mut session = with_discern();
    let result = session.run(0).clone();
    let written = Source::from_bytes("genes.tsv", tsv(&result.findings.tables[0], &result.study));
    session.add(&written).unwrap();
    let reversed: String =
        result.findings.rankings[0].genes.iter().rev().take(999).map(|gene| format!("{gene}\n")).collect();
    add_resource::<Ranking>(&mut session, Source::from_bytes("reversed.txt", reversed)).unwrap();

    session.share_study_with(0);
    let panels = show(&session, 0, "compare", &[("lists", "planted-rewired-genes.tsv")]);
    assert!(matches!(&panels[0], Panel::Caution { text } if text.contains("999 genes")));
    let table = grid(&panels, "compare-known");
    assert_eq!(cells(table, "ranking"), ["DISCERN", "genes.tsv", "reversed.txt", "planted-rewired-genes.tsv"]);
    let auc = keys(table, "auc");
    assert!(auc[0] > 0.9 && (auc[0] - auc[1]).abs() < 1e-6 && (auc[0] + auc[2] - 1.0).abs() < 1e-9);
    assert_eq!(cells(table, "hits")[3], "39");
    let panels = show(&session, 0, "compare-scores", &[]);
    assert_eq!(cells(grid(&panels, "compare-correlations"), "DISCERN")[2].parse::<f64>().unwrap(), -1.0);

    let screen = run(&session, "survival", &[]);
    session.keep(None, screen).unwrap();
    session.share_study_with(0);
    assert_eq!(cells(grid(&show(&session, 0, "compare", &[]), "compare-survival"), "ranking").len(), 3);
}

#[test]
fn odd_rankings_give_words_and_never_a_panic() {
    let mut session = with_discern();
    let genes = session.run(0).study.genes.clone();
    let odd: [&dyn Fn(usize) -> f64; 4] =
        [&|_| 0.0, &|_| f64::NAN, &|at| if at == 500 { 1.0 } else { f64::NAN }, &|at| {
            [f64::INFINITY, 1.0, f64::NEG_INFINITY][at % 3]
        }];
    for score in odd {
        let ranking = Ranking::new("Odd", ScoreKind::Strength, genes.iter().cloned().zip((0..).map(score)));
        let index = keep(&mut session, |findings| findings.rankings.push(ranking));
        for view in ["roc", "enrichment", "network-enrichment", "compare", "compare-scores"] {
            let shown = session.show(Some(index), view, &values(&[("top-genes", "5000")])).unwrap();
            assert_eq!(shown.problem.is_some(), shown.panels.is_empty(), "{view}");
        }
    }
    assert!(problem(&session, 0, "roc", &[("known", "drivers")]).contains("0 of the 1000"));
    assert!(problem(&session, 0, "enrichment", &[("gene-sets", "hallmark")]).contains("No set of"));
}
