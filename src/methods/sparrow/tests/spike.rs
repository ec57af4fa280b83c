//! Spike regression against the authors' program.

use std::collections::BTreeSet;

use ndarray::Array2;

use super::{name, reference, rows, stored, stored_rows};
use crate::{
    methods::sparrow::spike::{self, Logistic, Posterior, Target, exact, fast::Fast},
    numeric::vector::row,
    testing::{assert_close, parsed},
};

fn targets(values: &Array2<f32>) -> Vec<Target<'_>> {
    (150..210)
        .map(|gene| Target { values: row(values, gene), excluded: None, penalty: spike::penalty(120, 150) })
        .collect()
}

fn edges(posteriors: &[Posterior]) -> BTreeSet<(String, String)> {
    let cutoff = spike::z_cutoff(0.05 / (150.0 * 60.0));
    let of_target = |(posterior, target): (&Posterior, usize)| {
        posterior.beyond(cutoff).into_iter().map(move |(regulator, _)| (name(target), name(regulator)))
    };
    posteriors.iter().zip(150..).flat_map(of_target).collect()
}

fn reference_edges() -> BTreeSet<(String, String)> {
    let stored = stored("edges.tsv");
    let targets = stored["target"].iter().map(|name| name.replace('T', "TARGET"));
    targets.zip(stored["regulator"].iter().map(|name| name.replace('R', "REG"))).collect()
}

#[test]
fn the_penalty_is_the_packages() {
    assert_close(spike::penalty(120, 150), -2.209197202, 1e-8);
    assert_close(spike::penalty(682, 3052), -6.156144, 1e-6);
}

#[test]
fn the_exact_route_equals_vbsr() {
    let values = reference();
    let order =
        |cells: &Vec<String>| cells.iter().filter_map(|cell| cell.parse::<usize>().unwrap().checked_sub(1)).collect();
    let orders: Vec<Vec<usize>> = stored_rows("orderings.tsv").iter().map(order).collect();
    let posteriors = exact::fit(&rows(&values, 0..150), &orders, &targets(&values));
    for (posterior, expected) in posteriors.iter().zip(&stored_rows("z.tsv.gz")[1..]) {
        for (regulator, z) in parsed(&expected[1..]).into_iter().enumerate() {
            assert_close(posterior.z(regulator), z, 1e-3);
        }
    }
    assert_eq!(edges(&posteriors), reference_edges());
    assert_eq!(reference_edges().len(), 164);
    for edge in &stored_rows("edges.tsv")[1..] {
        let [target, regulator] = [0, 1].map(|at| edge[at][1..].parse::<usize>().unwrap() - 1);
        // The package gives coefficients for regulators scaled with divisor n - 1.
        let coefficient = posteriors[target].coefficient(regulator) * (120.0_f64 / 119.0).sqrt();
        assert_close(coefficient, edge[3].parse().unwrap(), 1e-4);
        assert_close(posteriors[target].inclusion(regulator), edge[4].parse().unwrap(), 1e-3);
    }
}

#[test]
fn the_table_of_inclusions_equals_the_logistic_function() {
    for (slope, offset) in [(30.0_f64, -4.0), (1000.0, -7.3), (2.5e8, -19.0)] {
        let logistic = Logistic::new(slope, offset);
        let near_the_turn = (-4000..4000).map(|step| f64::from(step) * 0.002 / slope.sqrt());
        for effect in near_the_turn.chain([-50.0, 1.0, 1e6]) {
            let expected = 1.0 / (1.0 + libm::exp(-(slope * effect * effect + offset)));
            let inclusion = f64::from(logistic.inclusion(effect as f32));
            assert!((inclusion - expected).abs() < 5e-5 && (0.0..=1.0).contains(&inclusion), "{effect}: {inclusion}");
        }
    }
}

#[test]
fn the_fast_route_finds_nearly_the_same_edges() {
    let (values, expected) = (reference(), reference_edges());
    let fast = Fast::new(rows(&values, 0..150));
    for seed in 1..=5 {
        let found = edges(&fast.fit(&spike::orders(seed, 12, 150), &targets(&values)));
        let jaccard = found.intersection(&expected).count() as f64 / found.union(&expected).count() as f64;
        assert!(jaccard >= 0.9, "seed {seed}: {jaccard}");
    }
}

#[test]
fn where_both_routes_reach_one_optimum_their_z_values_agree() {
    let values = reference();
    let (regulators, orders, targets) = (rows(&values, 0..150), spike::orders(1, 1, 150), targets(&values));
    let (fast, exact) =
        (Fast::new(regulators.clone()).fit(&orders, &targets), exact::fit(&regulators, &orders, &targets));
    let agree = |(fast, exact): &(&Posterior, &Posterior)| (0..150).all(|at| (fast.z(at) - exact.z(at)).abs() < 0.05);
    let agreeing = fast.iter().zip(&exact).filter(agree).count();
    assert!(agreeing >= 40, "{agreeing} of 60");
}

#[test]
fn a_fit_does_not_depend_on_its_batch_and_never_uses_the_excluded_regulator() {
    let values = reference();
    let (regulators, orders) = (rows(&values, 0..149), spike::orders(1, 3, 149));
    let of_regulator =
        |gene| Target { values: row(&values, gene), excluded: Some(gene), penalty: spike::penalty(120, 148) };
    let (fast, batch) = (Fast::new(regulators.clone()), [of_regulator(0), of_regulator(7), of_regulator(148)]);
    for is_fast in [true, false] {
        let fit = |targets: &[Target]| {
            if is_fast { fast.fit(&orders, targets) } else { exact::fit(&regulators, &orders, targets) }
        };
        for (together, target) in fit(&batch).iter().zip(batch) {
            assert_eq!(together.beyond(0.5), fit(&[target])[0].beyond(0.5));
            assert_eq!(together.inclusion(target.excluded.unwrap()), 0.0);
            assert!(!together.is_exact_fit());
        }
    }
}
