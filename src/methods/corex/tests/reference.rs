//! Against the authors' program, on the stored case.

use ndarray::Array2;

use super::{open_reference, reference_data, stored};
use crate::{
    methods::corex::{
        agreement::adjusted_rand,
        layer::{
            describe::raw_information,
            evidence::StateOdds,
            hits::SortedInputs,
            inputs::{Family, Inputs},
            mixture::LogPrior,
            posterior::{Posterior, Summary},
            structure::{Factors, Links, by_factor},
        },
    },
    testing::{assert_close, numbers, parsed, read_columns, run, texts},
};

const FAMILY: Family = Family::Gaussian { variance_floor: 0.25 };

#[test]
fn one_iteration_matches_within_a_ten_thousandth() {
    let [before, after, genes, factors] =
        ["step_q_in.tsv.gz", "step_q_out.tsv.gz", "step_genes.tsv.gz", "step_factors.tsv"]
            .map(|name| read_columns(&stored(name)));
    let cell = |cells: &Vec<String>, row: usize| cells[row].parse::<f64>().unwrap();
    let close = |actual: f32, expected: f64| assert_close(actual.into(), expected, 1e-4);
    let (_, values) = reference_data();
    let inputs = Inputs::new(&values, FAMILY, false);
    let shares =
        |factor: usize, sample| [0, 1, 2].map(|state| cell(&before[&format!("f{factor}_s{state}")], sample) as f32);
    let posteriors: Vec<_> =
        (0..4).map(|factor| Posterior::new(3, (0..150).map(|sample| shares(factor, sample)))).collect();
    let found = by_factor(&[Factors::new(&posteriors).find_links(&inputs, &SortedInputs::new(&inputs), 0..64)], 4);

    for (factor, posterior) in posteriors.into_iter().enumerate() {
        let (summary, mut links) = (Summary::new(posterior), Links::default());
        let of_gene = |column: &str, gene: usize| cell(&genes[column], 4 * gene + factor);
        for gene in 0..64 {
            let marginals = summary.marginals(&inputs, gene);
            for state in 0..3 {
                let variance = -0.5 / marginals.square.to_array()[state];
                close(variance, of_gene(&format!("var{state}"), gene));
                close(marginals.linear.to_array()[state] * variance, of_gene(&format!("mean{state}"), gene));
            }
            if of_gene("hits_tied", gene) == 0.0 {
                close(
                    found[factor].iter().find(|&(linked, _)| linked == gene).map_or(0.0, |(_, alpha)| alpha),
                    of_gene("alpha", gene),
                );
            }
            links.push(gene, of_gene("alpha", gene) as f32);
        }

        let (updated, tc) = StateOdds::gather(&inputs, &summary, &links).conclude(3);
        assert_close(tc, cell(&factors["tc"], factor), 1e-4);
        for sample in 0..150 {
            for state in 0..3 {
                close(summary.prior[state], cell(&factors[&format!("prior{state}")], factor));
                close(updated.of_sample(sample)[state], cell(&after[&format!("f{factor}_s{state}")], sample));
            }
            let alone = Inputs::new(&Array2::from_shape_fn((64, 1), |(gene, _)| values[[gene, sample]]), FAMILY, false);
            let mut evidence = StateOdds::new(&alone, summary.prior);
            links.iter().for_each(|(gene, alpha)| evidence.add(gene, alpha, &summary.marginals(&inputs, gene).odds()));
            assert_close(evidence.conclude(3).1, cell(&after[&format!("logz_f{factor}")], sample), 1e-4);
        }
        let (updated, prior) = (Summary::new(updated), LogPrior::new(summary.prior));
        for gene in 0..64 {
            let odds = Some(summary.marginals(&inputs, gene).odds());
            assert_close(raw_information(&inputs, gene, &updated, prior, odds), of_gene("mi_raw", gene), 1e-4);
        }
    }
}

#[test]
fn default_starts_reach_the_best_optimum_whatever_the_seed() {
    let session = open_reference();
    let truth: Vec<usize> = parsed(&read_columns(&stored("truth_genes.tsv"))["module"])[..56]
        .iter()
        .map(|&module| module as usize)
        .collect();
    let runs = read_columns(&stored("runs_tc.tsv"));
    let with_shrinkage =
        parsed(&runs["tc_total"]).into_iter().zip(&runs["shrinkage"]).filter(|(_, shrinks)| *shrinks == "1");
    let authors_best = with_shrinkage.map(|(total, _)| total).fold(0.0, f64::max);
    for seed in ["1", "2", "3"] {
        let run = run(&session, "corex", &[("factors", "4"), ("seed", seed)]);
        let tcs = numbers(run.findings.table("factors").unwrap(), "tc");
        assert_close(tcs.iter().sum(), authors_best, 0.15);
        tcs.iter().zip([8.1, 4.4, 3.9, 2.5]).for_each(|(&tc, expected)| assert_close(tc, expected, 0.2));
        let genes = run.findings.table("genes").unwrap();
        let factor_of = |gene: usize| {
            texts(genes, "factor")[genes.find_row(&format!("g_{gene:02}"), &run.study).unwrap()][1..].parse().unwrap()
        };
        assert_eq!(adjusted_rand(&truth, &(0..56).map(factor_of).collect::<Vec<_>>()), 1.0);
        assert!(
            numbers(genes, "score")[56..].iter().all(|&weight| weight < 0.05),
            "noise genes have next to no weight"
        );
        assert_eq!(texts(run.findings.table("factors").unwrap(), "above_null"), ["yes"; 4]);
    }
}

#[test]
fn without_shrinkage_the_total_is_that_of_the_authors_program() {
    let run = run(&open_reference(), "corex", &[("factors", "4"), ("shrinkage", "false")]);
    assert_close(numbers(run.findings.table("factors").unwrap(), "tc").iter().sum(), 19.3, 0.2);
}
