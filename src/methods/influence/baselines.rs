//! Quick rivals: the t-test, degree alone, and a random walk with restart.

use super::{cohorts::Setup, topology::Topology};
use crate::study::{Study, compare_levels};

pub const RESTART: f64 = 0.5;
/// Leaves an error of `(1 - RESTART)` to this power.
const WALK_STEPS: usize = 40;

/// Each rival's name and its score at each node; NaN where it has none.
pub fn scores(
    setup: &Setup,
    study: &Study,
    [cases, controls]: [&[usize]; 2],
    changes: &[f32],
) -> [(&'static str, Vec<f64>); 3] {
    let tests = compare_levels(study, &setup.genes, [cases, controls], setup.design.is_paired);
    let sizes: Vec<f64> = changes.iter().map(|&change| f64::from(change).abs()).collect();
    [
        ("t-test", tests.iter().map(|test| test.p.minus_log10()).collect()),
        ("Degree", (0..setup.genes.len()).map(|node| setup.topology.degree(node) as f64).collect()),
        ("Random walk", random_walk(&setup.topology, &sizes)),
    ]
}

/// Where a walker spends its time if it keeps restarting at nodes drawn in proportion to `weights`.
pub fn random_walk(topology: &Topology, weights: &[f64]) -> Vec<f64> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let starts: Vec<f64> = weights.iter().map(|weight| weight / total).collect();
    let mut shares = starts.clone();
    for _ in 0..WALK_STEPS {
        let leaving: Vec<f64> =
            shares.iter().enumerate().map(|(node, share)| share / topology.degree(node) as f64).collect();
        for (node, share) in shares.iter_mut().enumerate() {
            let arriving: f64 = topology.neighbours(node).iter().map(|&other| leaving[other as usize]).sum();
            *share = RESTART * starts[node] + (1.0 - RESTART) * arriving;
        }
    }
    shares
}
