//! The rivals against glmnet, WGCNA and their definitions.

use std::collections::BTreeSet;

use ndarray::Array2;
use proptest::prelude::*;

use super::{name, reference, rows, stored, study, view};
use crate::{
    formats::source::Source,
    methods::sparrow::{
        random_effects,
        rivals::{
            aracne::{Estimate, threshold},
            lasso::Lasso,
            partition::Partitioner,
            wgcna::PowerRule,
        },
    },
    numeric::{
        random::{Fold, Random},
        vector::row,
    },
    stats::{
        basic::{correlation_p, pearson},
        information::{ranks, untied_ranks},
        regression::Line,
    },
    testing::{assert_close, assert_has, numbers, parsed, run, seeded},
};

#[test]
fn the_lassos_choose_what_cv_glmnet_does() {
    let (values, expected) = (reference(), stored("lasso.tsv"));
    let fold = |fold: usize| {
        let (training, held_out) = (0..120).partition(|sample| sample % 10 != fold);
        Fold { training, held_out }
    };
    let folds = (0..10).map(fold).collect();
    let fits = Lasso::new(&rows(&values, 0..150), folds).fit(&rows(&values, 150..210), &[None; 60]);
    for (at, column) in ["lasso1", "lasso2"].into_iter().enumerate() {
        let (mut both, mut either, mut same) = (0, 0, 0);
        for (fit, listed) in fits.iter().zip(&expected[column]) {
            let found: BTreeSet<u32> = fit[at].iter().map(|&(regulator, _)| regulator + 1).collect();
            let listed: BTreeSet<u32> = listed.split(',').flat_map(str::parse).collect();
            both += found.intersection(&listed).count();
            either += found.union(&listed).count();
            same += usize::from(found == listed);
        }
        println!("{column}: {same} of 60 targets identical; {both} of {either} edges shared");
        assert!(same >= 54 && both as f64 >= 0.95 * either as f64);
    }
}

#[test]
fn the_soft_threshold_equals_wgcnas() {
    let (result, expected) =
        (run(&study(&reference(), 210, None), "sparrow-rivals", &[("methods", "wgcna")]), stored("wgcna.tsv"));
    let table = result.findings.table("soft-threshold").unwrap();
    for column in ["r2", "slope"] {
        numbers(table, column).into_iter().zip(parsed(&expected[column])).for_each(|(a, b)| assert_close(a, b, 1e-3));
    }
    assert_has(&result.findings.methods, "to the power 7 ");
    assert_close(result.findings.rankings[0].scores.iter().sum::<f64>() / 210.0, parsed(&expected["mean_k"])[6], 1e-4);

    // The package finds no power above 0.85 here.
    let line = |(slope, r_squared)| Line { intercept: 0.0, slope, r_squared };
    let fits: Vec<Line> = numbers(table, "slope").into_iter().zip(numbers(table, "r2")).map(line).collect();
    assert_eq!((PowerRule::FirstGoodFit.choose(&fits), expected["chosen"][0].as_str()), (None, "NA"));
    let fits = [(1.0, 0.99), (-1.0, 0.86), (-1.0, 0.9)].map(line);
    assert_eq!([PowerRule::BestFit, PowerRule::FirstGoodFit].map(|rule| rule.choose(&fits)), [Some(2), Some(0)]);
}

#[test]
fn all_seven_rankings_are_made_and_correlations_count_what_they_should() {
    let values = reference();
    let mut session = study(&values, 150, None);
    let result = run(&session, "sparrow-rivals", &[]);
    let rankings = &result.findings.rankings;
    let names: Vec<&str> = rankings.iter().map(|ranking| ranking.name.as_str()).collect();
    assert_eq!(names, ["SPARROW", "LASSO1", "LASSO2", "Correlation1", "Correlation2", "WGCNA", "ARACNE"]);
    assert_eq!(rankings[0].genes, run(&session, "sparrow", &[]).findings.rankings[0].genes);

    let pairs = (0..150).flat_map(|a| (0..210).filter(move |&b| a != b).map(move |b| (a, b)));
    let mut sizes: Vec<(f64, usize)> =
        pairs.map(|(a, b)| (pearson(row(&values, a), row(&values, b)).abs(), a)).collect();
    sizes.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let total = |ranking: usize| rankings[ranking].scores.iter().sum::<f64>() as usize;
    let significant =
        sizes.iter().filter(|&&(size, _)| correlation_p(size, 120).is_below(0.05 / (150.0 * 210.0))).count();
    assert_eq!([total(3), total(4)], [significant, total(0)]);
    // The two directions of one pair tie, so the very last place may go to either.
    for (ranking, slack) in [(3, 0.0), (4, 1.0)] {
        for (gene, &score) in rankings[ranking].genes.iter().zip(&rankings[ranking].scores) {
            assert_close(
                score,
                sizes[..total(ranking)].iter().filter(|&&(_, regulator)| name(regulator) == *gene).count() as f64,
                slack,
            );
        }
    }
    assert!(total(1) > total(2) && total(6) > 0);
    let index = session.keep(None, result.clone()).unwrap();
    session.add(&Source::from_bytes("hubs.txt", "gene\nREG005\nREG031\nREG033\n").with_kind("gene list")).unwrap();
    let compared = view(&session, index, "compare", &[("known", "hubs.txt")]);
    names.iter().for_each(|name| assert_has(&compared, &format!("\n{name}\t")));
    assert_has(&view(&session, index, "random-effects", &[]), "Correlation2\t");
}

#[test]
fn aracne_keeps_more_with_tolerance_and_takes_either_estimator() {
    let session = study(&rows(&reference(), 0..60), 40, None);
    let edges = |estimator, tolerance| -> f64 {
        let settings = [("methods", "aracne"), ("estimator", estimator), ("tolerance", tolerance)];
        run(&session, "sparrow-rivals", &settings).findings.rankings[0].scores.iter().sum()
    };
    let [partition, strict, lenient] = [edges("partition", "0"), edges("kernel", "0"), edges("kernel", "1")];
    // Ten pairs of regulators are near copies, and each counts in both directions.
    assert!(strict >= 20.0 && lenient > strict && partition >= 20.0, "{strict} {lenient} {partition}");
}

#[test]
fn aracne_prunes_target_by_target_as_on_the_whole_graph() {
    let result =
        run(&study(&reference(), 150, None), "sparrow-rivals", &[("methods", "aracne"), ("tolerance", "0.05")]);
    let values = result.study.standardised(&Vec::from_iter(0..210), &Vec::from_iter(0..120));
    let mut partitioner = Partitioner::new(120);
    let ranks = |gene: usize| untied_ranks(&values.row(gene).to_vec(), &mut Random::new(1, "aracne ties", gene));
    let halves = Vec::from_iter((0..210).map(|gene| partitioner.halves(&ranks(gene))));
    let threshold = threshold(Estimate::Partition, 120, 0.05 / (150.0 * 210.0), 1);
    let mut measure = |regulator: usize, gene: usize| {
        let information = partitioner.information(&halves[regulator], &halves[gene]);
        if regulator != gene && information > threshold { information as f32 } else { 0.0 }
    };
    let links = Array2::from_shape_fn((150, 210), |(regulator, gene)| measure(regulator, gene));
    let between = |regulator: usize, gene: usize| {
        links[[regulator, gene]].max(if gene < 150 { links[[gene, regulator]] } else { 0.0 })
    };
    let (mut expected, mut significant) = (vec![0.0; 150], 0.0);
    for ((regulator, gene), &information) in links.indexed_iter().filter(|&(_, &information)| information > 0.0) {
        let through = |other: usize| between(regulator, other).min(between(other, gene));
        expected[regulator] += f64::from(!(0..150).any(|other| information < (1.0 - 0.05) * through(other)));
        significant += 1.0;
    }
    assert!((1.0..significant).contains(&expected.iter().sum()), "some links stay, and some go");
    let ranking = &result.findings.rankings[0];
    for (gene, &score) in ranking.genes.iter().zip(&ranking.scores) {
        assert_eq!(score, expected[result.study.gene(gene).unwrap()], "{gene}");
    }
}

#[test]
fn the_random_effects_test_equals_the_eigenvalue_form() {
    let values = reference();
    let found = random_effects::p_values(&rows(&values, 0..20), &rows(&values, 150..210));
    found
        .iter()
        .zip(parsed(&stored("random-effects.tsv")["ln_p"]))
        .for_each(|(p, expected)| assert_close(p.ln(), expected, 1e-3));
}

/// Adaptive partitioning as it is defined, on ranks from 1.
fn partition_slowly(points: &[[usize; 2]], cell: [(usize, usize); 2], all: usize) -> f64 {
    let halves = cell.map(|(first, last)| [(first, (first + last) / 2), ((first + last) / 2 + 1, last)]);
    let cells = [0, 1, 2, 3].map(|quarter| [halves[0][quarter % 2], halves[1][quarter / 2]]);
    let is_inside = |point: &[usize; 2], cell: [(usize, usize); 2]| {
        (0..2).all(|axis| (cell[axis].0..=cell[axis].1).contains(&point[axis]))
    };
    let parts = cells.map(|cell| points.iter().copied().filter(|point| is_inside(point, cell)).collect::<Vec<_>>());
    let count = points.len() as f64;
    let chi_square: f64 =
        parts.iter().map(|part| libm::pow(part.len() as f64 - count / 4.0, 2.0) / (count / 4.0)).sum();
    match points.len() {
        0 => 0.0,
        _ if cell == [(1, all); 2] || (count > 2.0 && chi_square > 7.8 + 1e-9) => {
            parts.iter().zip(cells).map(|(part, cell)| partition_slowly(part, cell, all)).sum()
        }
        _ => {
            let area: usize = cell.iter().map(|(first, last)| last + 1 - first).product();
            count / all as f64 * libm::log(count * all as f64 / area as f64)
        }
    }
}

fn correlated_ranks(samples: usize, correlation: f64, random: &mut Random) -> [Vec<u32>; 2] {
    let x: Vec<f64> = (0..samples).map(|_| random.normal()).collect();
    let y: Vec<f64> =
        x.iter().map(|x| correlation * x + (1.0 - correlation * correlation).sqrt() * random.normal()).collect();
    [ranks(&x), ranks(&y)]
}

fn information([x, y]: &[Vec<u32>; 2]) -> f64 {
    let mut partitioner = Partitioner::new(x.len());
    let [x, y] = [x, y].map(|ranks| partitioner.halves(ranks));
    partitioner.information(&x, &y)
}

#[test]
fn the_threshold_holds_its_level_even_among_ties() {
    let (cutoff, random) = (threshold(Estimate::Partition, 120, 1e-3, 1), &mut Random::new(2, "test", 0));
    let mut partitioner = Partitioner::new(120);
    let mut mostly_zero = || {
        let values: Vec<f32> = (0..120).map(|_| random.normal().max(1.0) as f32).collect();
        partitioner.halves(&untied_ranks(&values, random))
    };
    let genes: Vec<_> = (0..600).map(|_| mostly_zero()).collect();
    let pairs = (0..300).flat_map(|a| (300..600).map(move |b| (a, b)));
    let passed = pairs.filter(|&(a, b)| partitioner.information(&genes[a], &genes[b]) > cutoff).count();
    assert!((55..=135).contains(&passed), "{passed} of 90,000");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn partitioning_follows_its_definition(samples in 30..300_usize, correlation in prop_oneof![-1.0..1.0, Just(1.0)], seed: u64) {
        let ranks = correlated_ranks(samples, correlation, &mut Random::new(seed, "test", 0));
        let points: Vec<[usize; 2]> = (0..samples).map(|at| [0, 1].map(|axis| ranks[axis][at] as usize + 1)).collect();
        assert_close(information(&ranks), partition_slowly(&points, [(1, samples); 2], samples), 1e-10);
    }
}
