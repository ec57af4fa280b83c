//! The exact route: the iterates of the authors' program, in 64 bits.

use ndarray::Array2;
use wide::f64x4;

use super::{
    Optimum, Posterior, Target,
    sweep::{Layout, SpikeFit},
};

const TOLERANCE: f64 = 1e-6;
const MAX_SWEEPS: usize = 10_000;
/// Restarts whose bounds are this close have found the same optimum.
const SAME_BOUND: f64 = 1e-5;

/// Fits each target from each order. A target's result does not depend on the others.
pub fn fit(regulators: &Array2<f32>, orders: &[Vec<usize>], targets: &[Target]) -> Vec<Posterior> {
    let mut optima: Vec<Vec<Optimum>> = targets.iter().map(|_| Vec::new()).collect();
    for order in orders {
        let layout = Layout::<f64x4>::new(regulators, order);
        let fits = targets.iter().enumerate().map(|(id, &target)| SpikeFit::new(id, target, order.len())).collect();
        let found = layout.converge(fits, targets.len(), TOLERANCE, MAX_SWEEPS, |_| ());
        optima.iter_mut().zip(found).for_each(|(optima, found)| optima.extend(found));
    }
    optima.into_iter().map(|found| Posterior::new(found, |a, b| (a.bound - b.bound).abs() <= SAME_BOUND)).collect()
}
