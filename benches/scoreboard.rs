//! What each ranking finds of the known drivers: `cargo bench --bench scoreboard [-- top hidden null]`.
//! `docs/scoreboard.md` has the results.

#[path = "../tests/common/mod.rs"]
mod common;

use std::{collections::BTreeMap, rc::Rc};

use common::*;
use oncowire::{
    analysis::Session,
    study::{Assays, GeneList, Lesion, LesionKind, Network, Ranking, ScoreKind, Study},
};

const TOP: usize = 20;
const LEAST_MUTATED: usize = 25;
const DEALS: u64 = 10;

/// The regulator that a driver is commonly held to act through. The list is model-labelled, and was fixed before any run.
const ACTS_THROUGH: [(&str, &str); 11] = [
    ("KEAP1", "NFE2L2"),
    ("STK11", "CREB1"),
    ("RB1", "E2F1"),
    ("CTNNB1", "TCF7L2"),
    ("KRAS", "ELK1"),
    ("BRAF", "ELK1"),
    ("NF1", "ELK1"),
    ("EGFR", "ELK1"),
    ("PTEN", "FOXO3"),
    ("PIK3CA", "FOXO3"),
    ("PIK3R1", "FOXO3"),
];

/// The settings that spare the tests of a method whose ranking alone is read.
const RANKING_ONLY: [(&str, &[(&str, &str)]); 6] = [
    ("discern", &[("shuffles", "0")]),
    ("influence", &[("shuffles", "0")]),
    ("idea", &[("random-phenotypes", "0")]),
    ("differential", &[]),
    ("sparrow", &[]),
    ("corex", &[]),
];

struct Cohort {
    name: &'static str,
    /// Its code in the list of known drivers.
    cancer: &'static str,
    session: Session,
}

fn cohorts() -> [Cohort; 3] {
    let study = |name: &str, files: [&str; 2]| {
        let all = files.into_iter().chain(["mutations.maf.tsv.gz", "copy_number.tsv.gz"]);
        open(&all.map(|part| file(&data(&format!("studies/{name}/{part}")))).collect::<Vec<_>>())
    };
    [
        Cohort { name: "lung", cancer: "LUAD", session: study("tcga-luad", ["expression.tsv.gz", "clinical.tsv"]) },
        Cohort {
            name: "glioblastoma",
            cancer: "GBM",
            session: study("tcga-gbm", ["counts.tsv.gz", "clinical.tsv.gz"]),
        },
        Cohort { name: "endometrial", cancer: "UCEC", session: open_example("endometrial") },
    ]
}

fn known(session: &Session, name: &str) -> Rc<GeneList> {
    session.resource(name).unwrap()
}

/// A signed ranking is notable at both ends.
fn by_size(ranking: &Ranking) -> Ranking {
    if !ranking.is_signed() {
        return ranking.clone();
    }
    let sizes = ranking.genes.iter().cloned().zip(ranking.scores.iter().map(|score| score.abs()));
    Ranking::new(&ranking.name, ScoreKind::Strength, sizes)
}

fn by_degree(session: &Session) -> Ranking {
    let network: Rc<Network> = session.resource("string").unwrap();
    let mut degrees = BTreeMap::<String, f64>::new();
    for gene in network.edges.iter().flat_map(|&(first, second)| [first, second]) {
        *degrees.entry(network.genes[gene as usize].clone()).or_default() += 1.0;
    }
    degrees.retain(|gene, _| session.study().gene(gene).is_some());
    Ranking::new("Degree in STRING", ScoreKind::Strength, degrees)
}

fn known_in_top(Cohort { name, session, .. }: &mut Cohort) {
    let drivers = known(session, "drivers");
    let mut rankings = run(session, "drivers", &[]).findings.rankings.clone();
    rankings.push(by_degree(session));
    for (analysis, settings) in RANKING_ONLY.into_iter().chain([("consensus", &[][..])]) {
        match try_run(session, analysis, settings) {
            Ok(result) => {
                rankings.push(by_size(&result.findings.rankings[0]));
                session.keep(None, result).unwrap();
            }
            Err(refusal) => println!("top\t{name}\t{analysis}\trefused: {refusal}"),
        }
    }
    for ranking in rankings {
        let found = ranking.genes.iter().take(TOP).filter(|gene| drivers.contains(gene)).count();
        println!("top\t{name}\t{}\t{found}", ranking.name);
    }
}

/// Each method is told who is mutated, but not in which gene.
fn hidden_mutations(Cohort { name, cancer, session }: &Cohort) {
    for gene in &known(session, &format!("drivers-{cancer}")).genes {
        let lesion = Lesion::new(gene, LesionKind::Mutation);
        let mutated = lesion.status(&session.study().assays).unwrap().iter().filter(|&&has| has == Some(true)).count();
        if mutated < LEAST_MUTATED {
            continue;
        }
        let regulator =
            ACTS_THROUGH.iter().find(|(driver, _)| driver == gene).map_or(gene.as_str(), |(_, regulator)| regulator);
        let column = lesion.column_name();
        for (analysis, settings) in RANKING_ONLY[..4].iter().copied().chain([("activity", &[][..])]) {
            let settings = [settings, &[("group", &column), ("case", "mutated")]].concat();
            let ranks = try_run(session, analysis, &settings).map(|result| {
                let ranking = by_size(&result.findings.rankings[0]);
                let rank = |gene: &str| ranking.position(gene).map_or(f64::NAN, |at| ranking.ranks[at]);
                format!("{}\t{}\tof {}", rank(gene), rank(regulator), ranking.genes.len())
            });
            let ranks = ranks.unwrap_or_else(|refusal| format!("refused: {refusal}"));
            println!("hidden\t{name}\t{gene}\t{mutated}\t{regulator}\t{analysis}\t{ranks}");
        }
    }
}

fn dealt_mutations(Cohort { name, session, .. }: &Cohort) {
    let (study, mut session) = (session.study().clone(), open(&[]));
    session.open_study(Study { assays: Assays::default(), ..Study::clone(&study) }).unwrap();
    keep(&mut session, "corex", &[]);
    let (mut shares, mut runs_with_ties) = (Vec::new(), 0);
    for seed in 0..DEALS {
        session.open_study(dealt::dealt(&study, seed)).unwrap();
        let p = numbers(&run(&session, "drivers", &[]).findings.tables[0], "p_expression");
        shares.push(100.0 * p.iter().filter(|&&p| p < 0.05).count() as f64 / p.len() as f64);
        runs_with_ties += usize::from(run(&session, "programmes", &[]).findings.table("ties").unwrap().row_count() > 0);
    }
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    println!(
        "null\t{name}\tp_expression below 0.05: {mean:.1}% {shares:.1?}\truns with a tie: {runs_with_ties} of {DEALS}"
    );
}

fn main() {
    let parts: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    for mut cohort in cohorts() {
        if is_wanted("null") {
            dealt_mutations(&cohort);
        }
        if is_wanted("hidden") {
            hidden_mutations(&cohort);
        }
        if is_wanted("top") {
            known_in_top(&mut cohort);
        }
    }
}
