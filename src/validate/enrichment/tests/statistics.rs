//! The statistics against R, pROC, scikit-learn, gseapy and their own definitions.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{collection::vec, prelude::*};

use super::stored;
use crate::{
    numeric::random::Random,
    stats::{
        enrichment::{Overlap, Walk, kolmogorov_smirnov_greater, signed_rank},
        roc::Roc,
        tails::q_values,
    },
    study::{GeneSets, Network, Ranking, ScoreKind},
    testing::{add_resource, assert_close, file, numbers, open_example, parsed, read_columns, run, seeded, texts},
    validate::enrichment::{Allowance, EdgeIndex, RunningSum, SetIndex, Universe, choose::top_count},
};

fn names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("G{number:03}")).collect()
}

#[test]
fn curves_and_rank_tests_match_r_and_scikit_learn() {
    let (scores, stored_values) = (read_columns(&stored("scores.tsv")), read_columns(&stored("statistics.tsv")));
    let expected: BTreeMap<&String, f64> = stored_values["name"].iter().zip(parsed(&stored_values["value"])).collect();
    let check = |name: String, actual: f64| assert_close(actual / expected[&name], 1.0, 1e-9);
    let is_positive: Vec<bool> = scores["positive"].iter().map(|cell| cell == "1").collect();
    let [tied, smooth] = ["tied", "smooth"].map(|name| {
        let values = parsed(&scores[name]);
        let roc = Roc::new(&values, &is_positive).unwrap();
        let ((low, high), ks) = (roc.interval(), kolmogorov_smirnov_greater(&roc));
        for (what, value) in
            [("low", low), ("auc", roc.auc), ("high", high), ("ks_d", ks.statistic), ("ks_p", ks.p.probability())]
        {
            check(format!("{name} {what}"), value);
        }
        for count in [12, 49, 300] {
            let test = signed_rank(&values[..count]);
            check(format!("{name} v {count}"), test.statistic);
            check(format!("{name} v_p {count}"), test.p.probability());
        }
        assert_close(roc.precision_recall().area, parsed(&read_columns(&stored("precision.tsv"))[name])[0], 1e-12);
        roc
    });
    check("delong_p".into(), tied.differs_from(&smooth).probability());
}

#[test]
fn fishers_test_matches_r_and_keeps_tiny_p_values() {
    let cases = read_columns(&stored("fisher.tsv"));
    let overlap = |row: usize| {
        let [hits, group, set, universe] =
            ["hits", "group", "set", "universe"].map(|name| cases[name][row].parse().unwrap());
        Overlap { hits, group, set, universe }
    };
    for (row, (p, ln_p)) in parsed(&cases["p"]).into_iter().zip(parsed(&cases["ln_p"])).enumerate() {
        assert_close(overlap(row).p().probability(), p, 1e-9 * p);
        assert_close(overlap(row).p().ln(), ln_p, 1e-8);
    }
    let last = cases["p"].len() - 1;
    assert_eq!(cases["p"][last], "0", "R's own test underflows here");
    assert!(overlap(last).p().to_string().contains("e-1"));
}

#[test]
fn gsea_matches_gseapy() {
    let mut session = open_example("simulated");
    add_resource::<Ranking>(&mut session, file(&stored("ranking.rnk"))).unwrap();
    add_resource::<GeneSets>(&mut session, file(&stored("sets.gmt"))).unwrap();
    let expected = read_columns(&stored("gsea.tsv"));
    for weighting in ["score", "none"] {
        let result =
            run(&session, "gsea", &[("weighting", weighting), ("permutations", "20000"), ("correlation", "0")]);
        let table = &result.findings.tables[0];
        assert_eq!(table.row_count(), 24);
        for row in (0..expected["set"].len()).filter(|&row| expected["weighting"][row] == weighting) {
            let place = texts(table, "set").iter().position(|set| *set == expected["set"][row]).unwrap();
            let pair = |column: &str| (numbers(table, column)[place], parsed(&expected[column])[row]);
            let [(es, their_es), (nes, their_nes), (p, their_p)] = ["es", "nes", "p"].map(pair);
            assert_close(es, their_es, 1e-9);
            // Both sides are estimates from about 10,000 draws of the right sign.
            assert_close(nes / their_nes, 1.0, 0.02);
            assert_close(p, their_p, 4.0 * (2.0 * p * (1.0 - p) / 1e4).sqrt() + 2e-4);
            let edge: BTreeSet<&str> = texts(table, "leading_edge")[place].split(", ").collect();
            assert_eq!(edge, expected["edge"][row].split(';').collect(), "{}", expected["set"][row]);
        }
    }
}

#[test]
fn gsea_is_calibrated_when_most_scores_are_tied() {
    let (genes, mut random) = (names(200), Random::new(1, "test", 0));
    let ranking = Ranking::new(
        "",
        ScoreKind::Strength,
        genes.iter().cloned().zip((0..200).map(|at| f64::from(at - 140).max(0.0))),
    );
    let is_called = |seed: u64| {
        let set: Vec<String> = random.subset(200, 20).into_iter().map(|at| genes[at].clone()).collect();
        RunningSum::test(&ranking, &set, &independent(&ranking), 400, seed).unwrap().tally.p().is_below(0.05)
    };
    let called = (0..1000).map(is_called).filter(|&is_called| is_called).count();
    assert!((30..=70).contains(&called), "{called} of 1,000");
}

#[test]
fn the_alphabet_never_decides_what_is_enriched() {
    let genes = names(300);
    let flat = Ranking::new("", ScoreKind::Strength, genes.iter().map(|gene| (gene.clone(), 0.0)));
    assert_close(RunningSum::test(&flat, &genes[..20], &independent(&flat), 100, 1).unwrap().score, 0.0, 1e-12);
    assert_eq!(top_count(&flat.scores, 50), 0);
    let scores = [5.0, 4.0, 4.0, 4.0, 3.0, 0.0, 0.0, 0.0, 0.0];
    assert_eq!([1, 2, 3, 5, 9].map(|wanted| top_count(&scores, wanted)), [1, 1, 4, 5, 5]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_running_sum_is_the_plain_walk(mut items in vec((-4_i32..8, any::<bool>()), 4..40)) {
        items.sort_by_key(|&(score, _)| -score);
        let members: Vec<u32> = (0..).zip(&items).filter(|(_, (_, is_member))| *is_member).map(|(place, _)| place).collect();
        let total: f64 = items.iter().filter(|&&(_, is_member)| is_member).map(|(score, _)| f64::from(score.abs())).sum();
        prop_assume!(total > 0.0 && members.len() < items.len());
        let step = |&(score, is_member): &(i32, bool)| if is_member { f64::from(score.abs()) / total } else { -1.0 / (items.len() - members.len()) as f64 };
        let (mut sum, mut low, mut high) = (0.0, 0.0_f64, 0.0_f64);
        for tied in items.chunk_by(|&(a, _), &(b, _)| a == b) {
            sum += tied.iter().map(step).sum::<f64>();
            (low, high) = (low.min(sum), high.max(sum));
        }
        let walk = Walk::new(&items.iter().map(|&(score, _)| score.into()).collect::<Vec<_>>(), true);
        assert_close(walk.score(&members), if high >= -low - 1e-12 { high } else { low }, 1e-12);
    }

    #[test]
    fn the_index_gives_each_sets_own_test(sets in vec(vec(0_usize..60, 1..30), 1..12), group in vec(0_usize..60, 0..25)) {
        let (genes, universe) = (names(60), names(50));
        let named = |chosen: &[usize]| chosen.iter().map(|&at| genes[at].clone()).collect::<Vec<_>>();
        let collection = GeneSets::new(sets.iter().zip(names(12)).map(|(set, name)| (name, String::new(), named(set))).collect());
        let inside = |chosen: &[usize]| chosen.iter().copied().filter(|&at| at < 50).collect::<BTreeSet<_>>();
        let overlap = |set: BTreeSet<usize>| Overlap { hits: (&set & &inside(&group)).len(), group: inside(&group).len(), set: set.len(), universe: 50 };
        let plain: Vec<Overlap> = sets.iter().map(|set| overlap(inside(set))).filter(|overlap| overlap.set >= 5).collect();
        let q = q_values(&plain.iter().map(Overlap::p).collect::<Vec<_>>());
        let index = SetIndex::new(&collection, &universe);
        let rows = index.test(&index.universe.positions(named(&group)));
        assert_eq!(rows.len(), plain.iter().filter(|overlap| overlap.hits > 0).count());
        for row in rows {
            assert_eq!(row.overlap, plain[row.set]);
            assert_close(row.q.ln(), q[row.set].ln(), 1e-12);
        }
    }

    #[test]
    fn edges_are_counted_pair_by_pair(edges in vec((0_usize..14, 0_usize..14), 1..60), size in 0_u32..12) {
        let (genes, background) = (names(14), names(12));
        let network = Network::new(edges.iter().map(|&(a, b)| (genes[a].clone(), genes[b].clone(), None)).collect());
        let kept: BTreeSet<_> = edges.iter().map(|&(a, b)| (a.min(b), a.max(b))).filter(|&(a, b)| a != b && b < 12).collect();
        prop_assume!(!kept.is_empty());
        let degree = |gene: usize| kept.iter().filter(|&&(a, b)| a == gene || b == gene).count() as f64;
        let pairs = || (0..size as usize).flat_map(|b| (0..b).map(move |a| (a, b)));
        let linked = EdgeIndex::new(&network, &Universe::new(&background)).test(&Vec::from_iter(0..size));
        assert_eq!(linked.observed, pairs().filter(|pair| kept.contains(pair)).count());
        assert_close(linked.expected, pairs().map(|(a, b)| (degree(a) * degree(b) / (2 * kept.len()) as f64).min(1.0)).sum(), 1e-9);
    }
}

fn independent(ranking: &Ranking) -> Allowance<'static> {
    Allowance::new(ranking, Box::leak(Box::default()), None, Some(0.0))
}
