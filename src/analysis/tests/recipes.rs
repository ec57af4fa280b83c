//! The safety net: a stored recipe of every analysis. Numbers change only together with the analysis's revision.

use std::{collections::BTreeSet, fs};

use crate::{analysis::Recipe, testing::*};

/// In the order in which they run on the simulated study, since some take earlier results by default.
const RUNS: &[(&str, &[(&str, &str)])] = &[
    ("discern", &[("shuffles", "5")]),
    ("survival-enrichment", &[("permutations", "200")]),
    ("gsea", &[("permutations", "500")]),
    ("epigenome", &[("build", "other")]),
    ("drug-response", &[]),
    ("sparrow", &[]),
    ("corex", &[("genes", "300"), ("factors", "6,2"), ("starts", "2"), ("iterations", "30")]),
    ("survival", &[("covariates", "age")]),
    ("consensus", &[]),
    ("influence", &[("shuffles", "1"), ("mixing", "0.5,1")]),
    ("idea", &[("random-phenotypes", "3")]),
    ("prognosis", &[("folds", "3"), ("penalties", "20"), ("top", "100")]),
    ("assemble", &[]),
    ("corex-apply", &[]),
    ("corex-survival", &[("permutations", "20")]),
    ("corex-rivals", &[("random-draws", "2")]),
    ("rivals", &[("permutations", "20")]),
    ("sparrow-rivals", &[]),
    ("pinnaclez", &[("rounds", "10"), ("shuffles", "1000")]),
    ("differential", &[("covariates", "age")]),
    ("activity", &[("group", "group"), ("learnt-modules", "SPARROW regulators with their targets (result 6)")]),
    ("association", &[]),
    ("drivers", &[]),
    ("programmes", &[]),
    ("findings", &[]),
    ("simulate-discern", &[("pairs", "5"), ("permutations", "20")]),
    ("simulate-sparrow", &[("replicates", "4"), ("samples", "100"), ("candidates", "200")]),
    ("simulate-influence", &[("repeats", "2"), ("genes", "500")]),
    ("simulate-idea", &[("random-phenotypes", "5")]),
    ("simulate-corex", &[]),
];

/// With `ONCOWIRE_RENEW` set, a recipe is stored anew if its analysis's revision was raised or an input has changed.
#[test]
fn every_analysis_gives_its_stored_digests() {
    let (mut session, mut faults) = (open_example("simulated"), Vec::new());
    let analyses: BTreeSet<&str> = session.catalogue.analyses.iter().map(|analysis| analysis.info.id).collect();
    assert_eq!(analyses, RUNS.iter().map(|(analysis, _)| *analysis).collect());
    for (analysis, settings) in RUNS {
        let index = keep(&mut session, analysis, settings);
        let (path, now) = (format!("tests/data/recipes/{analysis}.json"), &session.run(index).recipe);
        let stored = fs::read(&path).map(|text| Recipe::from_json(&text).unwrap()).unwrap_or_default();
        let has_same_grounds = (stored.revision, &stored.inputs) == (now.revision, &now.inputs);
        if has_same_grounds && stored.tables != now.tables {
            faults.push(format!("{analysis} gives other numbers. If it should, raise its revision."));
        } else if !has_same_grounds && std::env::var_os("ONCOWIRE_RENEW").is_some() {
            fs::write(&path, now.to_json()).unwrap();
        } else if !has_same_grounds {
            faults.push(format!("{analysis} has another revision or input. Run this test with ONCOWIRE_RENEW=1."));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
