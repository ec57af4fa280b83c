//! Survival by factors and pairs.

use ndarray::Array2;

use super::{analyses::show_all, matrix_file, reference_data, stored};
use crate::{
    formats::source::Source,
    methods::corex::survival::search::{PairSearch, false_discovery_rates},
    numeric::random::Random,
    stats::{survival::Survival, tails::LnP},
    testing::{assert_close, assert_refused, numbers, open, parsed, read_columns, run, texts, try_run},
};

#[test]
fn rates_are_expected_over_found_and_never_fall_as_p_rises() {
    let real = [0.03, 0.001, f64::NAN, 0.02, 0.9].map(LnP::of);
    let permuted = [0.01, 0.01, 0.015, 0.025].into_iter().chain([0.5; 50]).map(LnP::of);
    let rates = false_discovery_rates(&real, permuted, 9);
    [(1, 0.1), (3, 0.5 / 3.0), (0, 0.5 / 3.0), (4, 1.0)]
        .into_iter()
        .for_each(|(at, rate)| assert_close(rates[at], rate, 1e-12));
    assert!(rates[2].is_nan());
}

#[test]
fn with_no_effect_most_selected_pairs_look_significant_but_their_rates_do_not() {
    let (mut pairs, mut small_p, mut false_alarms) = (0, 0, 0);
    for seed in 0..60 {
        let random = &mut Random::new(seed, "test", 0);
        let scores = Array2::from_shape_simple_fn((50, 120), || random.normal() as f32);
        let (times, events) = (0..120).map(|_| (random.exponential(), random.uniform() < 0.6)).unzip();
        let search = PairSearch {
            scores,
            survival: Survival { times, events },
            cross_validates: false,
            permutes_apart: false,
            seed,
        };
        let p = |draw: usize| search.trials(draw)[1].iter().map(|trial| trial.p).collect::<Vec<_>>();
        let real = p(0);
        pairs += real.len();
        small_p += real.iter().filter(|p| p.is_below(0.05)).count();
        false_alarms +=
            usize::from(false_discovery_rates(&real, (1..=40).flat_map(p), 40).iter().any(|&rate| rate < 0.1));
    }
    println!("{small_p} of {pairs} pairs reach p < 0.05; {false_alarms} of 60 studies have a rate below 0.1");
    assert!(small_p as f64 > 0.75 * pairs as f64);
    assert!(false_alarms <= 9);
}

#[test]
fn two_modules_that_shorten_life_are_the_best_pair() {
    let (truth, random) = (read_columns(&stored("truth_states.tsv")), &mut Random::new(1, "test", 0));
    let risks = parsed(&truth["module0"]).into_iter().zip(parsed(&truth["module2"]));
    let line = |(sample, (first, third))| {
        format!("s{sample:03}\t{:.3}\t1\n", 200.0 * random.exponential() / libm::exp(first + third))
    };
    let clinical = "sample\tos_months\tos_event\n".to_string() + &risks.enumerate().map(line).collect::<String>();
    let (genes, all) = reference_data();
    let mut session =
        open(&[matrix_file(&genes, &all), Source::from_bytes("clinical.tsv", clinical).with_kind("clinical")]);
    session.keep(None, run(&session, "corex", &[])).unwrap();

    let tested = run(&session, "corex-survival", &[]);
    let table = &tested.findings.tables[0];
    let best_pair = |table| texts(table, "split").iter().find(|split| split.contains('+')).unwrap();
    assert_eq!(best_pair(table), "F1+F3");
    assert!(numbers(table, "fdr")[..3].iter().all(|&rate| rate < 0.02));
    assert_eq!(show_all(&mut session, &tested, &[]), 1);

    let without = run(&session, "corex-survival", &[("leave-out", "f1, F2"), ("permutations", "20")]);
    let left = texts(&without.findings.tables[0], "split");
    assert!(left.contains(&"F3".into()) && !left.concat().contains(['1', '2']), "{left:?}");
    let components = run(
        &session,
        "corex-survival",
        &[("tested-scores", "components"), ("pair-risk", "fitted"), ("permute", "apart")],
    );
    assert!(best_pair(&components.findings.tables[0]).starts_with("PC1+"));
    assert_refused(try_run(&session, "corex-survival", &[("leave-out", "F9")]), "There is no \"F9\"");
    assert_refused(try_run(&session, "corex-survival", &[("candidates", "enriched")]), "No group is left");
}
