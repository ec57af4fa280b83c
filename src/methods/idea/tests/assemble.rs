use std::collections::BTreeSet;

use super::{add, open};
use crate::{
    analysis::Session,
    formats::source::Source,
    methods::idea::assemble::bayes::{Binned, Examples},
    numeric::random::Random,
    study::{GeneList, Network, Resource},
    testing::{assert_close, displayed, numbers, run, try_run},
};

#[test]
fn likelihood_ratios_follow_the_counts() {
    // 10 positives, then 90 negatives: 6 and 9 of them say "yes", and one negative says "odd".
    let said: Vec<(usize, &str)> = (0..6).chain(10..19).map(|pair| (pair, "yes")).chain([(50, "odd")]).collect();
    let (sources, is_positive) =
        (vec![Binned::new("source", 100, &said, 4).unwrap()], (0..100).map(|pair| Some(pair < 10)).collect());
    let model = Examples { sources, is_positive, silent_negatives: 0.0 }.train();
    assert_close(model.ratio(0, 0), (5.0 / 13.0) / (81.0 / 93.0), 1e-12);
    assert_close(model.ratio(0, 2), (7.0 / 13.0) / (10.0 / 93.0), 1e-12);
    assert_eq!(model.ratio(0, 1), 1.0, "a bin without positives is no evidence for an edge");
}

/// FACTORA drives FACTORB, which drives 10 genes; FACTORC drives 10 more, but only where KIN is high.
fn wired_study() -> Session {
    let random = &mut Random::new(1, "wired study", 0);
    let mut follow =
        |leader: &[f64], noise: f64| Vec::from_iter(leader.iter().map(|value| value + noise * random.normal()));
    let [a, c, kinase, decoy] = [(); 4].map(|()| follow(&[8.0; 200], 1.0));
    let b = follow(&a, 0.7);
    let gated = Vec::from_iter(
        follow(&[8.0; 200], 1.0).iter().enumerate().map(|(at, &alone)| if kinase[at] > 7.7 { c[at] } else { alone }),
    );
    let mut genes = Vec::from_iter((0..10).map(|number| (format!("BTARGET{number}"), follow(&b, 0.8))));
    genes.extend((0..10).map(|number| (format!("CTARGET{number}"), follow(&gated, 0.3))));
    genes.extend((0..60).map(|number| (format!("NOISE{number}"), follow(&[8.0; 200], 1.0))));
    genes.extend(
        [("FACTORA", a), ("FACTORB", b), ("FACTORC", c), ("KIN", kinase), ("DECOY", decoy)]
            .map(|(name, values)| (name.into(), values)),
    );
    open(&genes, |sample| if sample < 20 { "some" } else { "rest" }.into())
}

#[test]
fn a_learnt_network_is_direct_labelled_and_usable() {
    let mut session = wired_study();
    for (name, genes) in [("factors.txt", "FACTORA\nFACTORB\nFACTORC\n"), ("modulators.txt", "KIN\nDECOY\n")] {
        session.add(&Source::from_bytes(name, genes).with_kind(GeneList::kind())).unwrap();
    }
    let result = run(&session, "assemble", &[("factors", "factors.txt"), ("modulators", "modulators.txt")]);
    let rows: BTreeSet<&str> = result.findings.products[0].text.lines().skip(1).collect();
    let mut expected =
        BTreeSet::from(["FACTORA\tFACTORB\tpd\t\tlearnt".to_string(), "FACTORB\tFACTORA\tpd\t\tlearnt".to_string()]);
    for n in 0..10 {
        expected.extend([
            format!("FACTORB\tBTARGET{n}\tpd\t\tlearnt"),
            format!("FACTORC\tCTARGET{n}\tpd\t\tlearnt"),
            format!("FACTORC\tCTARGET{n}\tmodulation\tKIN\tlearnt"),
        ]);
    }
    assert_eq!(rows, expected.iter().map(String::as_str).collect());
    assert!(result.findings.cautions[0].contains("not independent"));

    session.keep(None, result).unwrap();
    let name = "result-1-network.tsv";
    assert_eq!(session.scope(None).library.find::<Network>(name).unwrap().load().unwrap().edges.len(), 21);
    let idea = run(&session, "idea", &[("network", name), ("case", "some"), ("random-phenotypes", "0")]);
    assert!(idea.findings.cautions.iter().any(|caution| caution.contains("not independent")));
}

/// One in 50 pairs of 300 genes is real, and the gold standard has half of those. Two sources see 70% of real pairs
/// and 2% of the others; a third is a copy of the first.
fn add_evidence(session: &mut Session) -> BTreeSet<String> {
    let random = &mut Random::new(1, "evidence", 0);
    let (mut real, mut gold, mut negatives) = (BTreeSet::new(), String::new(), String::new());
    let mut table = String::from("gene_a\tgene_b\tmotif\tmotif_again\ttext\n");
    for pair in (100..400).flat_map(|a| (a + 1..400).map(move |b| format!("GENE{a}\tGENE{b}"))) {
        let (is_real, is_known) = (random.uniform() < 0.02, random.uniform() < 0.5);
        let [motif, text] =
            [(); 2].map(|()| if random.uniform() < if is_real { 0.7 } else { 0.02 } { "1" } else { "" });
        table += &format!("{pair}\t{motif}\t{motif}\t{text}\n");
        if is_known {
            *(if is_real { &mut gold } else { &mut negatives }) += &format!("{pair}\n");
        } else if is_real {
            real.insert(pair);
        }
    }
    add(session, "evidence.tsv", &table);
    assert!(try_run(session, "assemble", &[]).err().unwrap().to_string().contains("Evidence needs known interactions"));
    add(session, "gold-network.tsv", &format!("gene_a\tgene_b\n{gold}"));
    add(session, "negative-network.tsv", &format!("gene_a\tgene_b\n{negatives}"));
    real
}

#[test]
fn evidence_is_weighed_once_and_its_accuracy_is_what_theory_gives() {
    let mut session = wired_study();
    let unknown = add_evidence(&mut session);
    let result = run(&session, "assemble", &[("prior-pp", "49")]);
    let table = |name| result.findings.table(name).unwrap();
    let sources = BTreeSet::from_iter(displayed(table("likelihood-ratios"), "source", &result.study));
    assert_eq!(Vec::from_iter(sources), ["motif + motif_again", "text"]);
    // Only pairs that both sources see pass: recall 0.7², and precision 0.49 / (0.49 + 49 × 0.02²).
    assert_close(numbers(table("accuracy"), "recall")[0], 0.49, 0.06);
    assert_close(numbers(table("accuracy"), "precision")[0], 0.96, 0.03);
    let pairs =
        Vec::from_iter(result.findings.products[0].text.lines().filter_map(|line| line.strip_suffix("\tpp\t\tgiven")));
    let found = pairs.iter().filter(|&&pair| unknown.contains(pair)).count();
    assert_close(found as f64 / unknown.len() as f64, 0.49, 0.06);
    let positives = numbers(table("accuracy"), "positives")[0] as usize;
    assert!((positives + found..positives + found + 20).contains(&pairs.len()), "gold stays, and little else is false");

    let uncurated = run(&session, "assemble", &[("prior-pp", "49"), ("negatives", "")]);
    let accuracy = uncurated.findings.table("accuracy").unwrap();
    assert!(numbers(accuracy, "negatives")[0] > 35_000.0);
    assert!(numbers(accuracy, "precision")[0] < 0.8, "real pairs outside the gold standard count as errors");
}
