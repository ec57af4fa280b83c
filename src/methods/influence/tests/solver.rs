use proptest::prelude::*;

use super::studies::stored;
use crate::{
    methods::influence::{
        design::{Matrix, Model, Scaling},
        path::{Criterion, Path},
        simulation::{graphs::Kind, trial::Planting},
        solve::paths,
        topology::Topology,
    },
    numeric::random::Random,
    testing::{assert_close, parsed, read_columns, seeded},
};

fn matrix(topology: &Topology, model: Model, standardised: bool) -> Matrix {
    Matrix::new(topology, model, Scaling { by_degree: true, standardised }).unwrap()
}

#[test]
fn coefficients_agree_with_scikit_learn() {
    let [network, changes, expected] =
        ["network.tsv", "changes.tsv", "paths.tsv"].map(|name| read_columns(&stored(name)));
    let nodes = |column: &str| network[column].iter().map(|gene| gene[1..].parse::<usize>().unwrap());
    let topology = Topology::new(changes["T0"].len(), nodes("gene_a").zip(nodes("gene_b")));
    let case = |row: usize| ["sample", "design", "mixing", "step"].map(|column| expected[column][row].as_str());
    let rows: Vec<usize> = (0..expected["step"].len()).collect();
    let cases: Vec<&[usize]> = rows.chunk_by(|&a, &b| case(a) == case(b)).collect();
    assert_eq!(cases.len(), 36);
    for rows in cases {
        let [sample, design, mixing, step] = case(rows[0]);
        let matrix = matrix(&topology, if design == "fd" { Model::Fd } else { Model::Ego }, design == "standardised");
        let z = parsed(&changes[sample]).iter().map(|&change| change as f32).collect();
        let solved = paths(&matrix, &[z], &[mixing.parse().unwrap()], Criterion::Rescaled);
        // Only the sum over equal columns is unique.
        let mut differences = vec![0.0; matrix.column_count()];
        let mut largest = 0.0_f64;
        for &row in rows {
            let weight: f64 = expected["weight"][row].parse().unwrap();
            differences[matrix.twins[expected["column"][row].parse::<usize>().unwrap()] as usize] += weight;
            largest = largest.max(weight.abs());
        }
        for &(column, weight) in &solved[0][0].points[step.parse::<usize>().unwrap()].weights {
            differences[matrix.twins[column as usize] as usize] -= f64::from(weight);
        }
        differences.iter().for_each(|&difference| assert_close(difference, 0.0, 1e-3 * largest));
    }
}

/// The worst miss of the optimality conditions over all columns and points, as a share of the lasso penalty.
fn worst_violation(matrix: &Matrix, changes: &[f32], path: &Path) -> f64 {
    let mut worst = 0.0_f64;
    for point in &path.points {
        let (mut residuals, mut weights) =
            (Vec::from_iter(changes.iter().map(|&z| f64::from(z))), vec![0.0; matrix.column_count()]);
        for &(column, weight) in &point.weights {
            weights[column as usize] = f64::from(weight);
            matrix.entries(column as usize).for_each(|(row, entry)| residuals[row] -= f64::from(entry * weight));
        }
        for (column, &weight) in weights.iter().enumerate() {
            let product: f64 = matrix.entries(column).map(|(row, entry)| f64::from(entry) * residuals[row]).sum();
            let pull = product / f64::from(point.l1) - weight * (1.0 - path.mixing) / path.mixing;
            worst = worst.max(if weight == 0.0 { pull.abs() - 1.0 } else { (pull - weight.signum()).abs() });
        }
    }
    worst
}

proptest! {
    #![proptest_config(seeded(8))]

    /// The networks have more columns than a screen holds, so the bound and the second rounds are at work.
    #[test]
    fn every_point_is_optimal(seed: u64, mixing in 0.05..1.0, strength in 0.1..10.0, is_fd: bool, standardised: bool) {
        let random = &mut Random::new(seed, "case", 0);
        let model = if is_fd { Model::Fd } else { Model::Ego };
        let matrix = matrix(&Kind::Leafy.draw(6000, random), model, standardised);
        let (_, changes) = Planting { strength, noise: 0.2 }.draw(&matrix, 20, model.orders(), random);
        for path in &paths(&matrix, std::slice::from_ref(&changes), &[1.0, mixing], Criterion::Rescaled)[0] {
            prop_assert!(path.points.last().unwrap().size > 300 && !path.is_cut_off());
            let worst = worst_violation(&matrix, &changes, path);
            prop_assert!(worst < 2e-3, "{worst} at mixing {}", path.mixing);
        }
    }
}

#[test]
fn a_path_goes_on_while_the_bic_falls() {
    let random = &mut Random::new(1, "case", 0);
    let matrix = matrix(&Kind::Preferential.draw(3000, random), Model::Fd, false);
    let (_, changes) = Planting { strength: 10.0, noise: 0.02 }.draw(&matrix, 400, 1, random);
    let path = &paths(&matrix, &[changes], &[1.0], Criterion::Rescaled)[0][0];
    assert!(path.points[path.best()].size >= 400 && !path.is_cut_off());
}

#[test]
fn a_patient_is_fitted_alike_alone_and_among_others() {
    let random = &mut Random::new(1, "case", 0);
    let matrix = matrix(&Kind::Leafy.draw(1500, random), Model::Ego, false);
    let mut changes =
        Vec::from_iter((0..9).map(|_| Planting { strength: 5.0, noise: 0.2 }.draw(&matrix, 10, 2, random).1));
    changes[2].fill(0.0);
    let weights = |path: &Path| Vec::from_iter(path.points.iter().map(|point| point.weights.clone()));
    let together = paths(&matrix, &changes, &[0.9], Criterion::Rescaled);
    assert_eq!(weights(&together[5][0]), weights(&paths(&matrix, &changes[5..6], &[0.9], Criterion::Rescaled)[0][0]));
    assert_eq!(weights(&together[2][0]), [[]]);
}
