//! The exact route: the iterates of the authors' program, in 64 bits.

use ndarray::Array2;

use super::{
    Optimum, Posterior, Target,
    fit::{SpikeFit, converge},
    sweep::{Layout, padded},
};

const TOLERANCE: f64 = 1e-6;
const MAX_SWEEPS: usize = 10_000;
/// Restarts whose bounds are this close have found the same optimum.
const SAME_BOUND: f64 = 1e-5;

/// Fits each target from each order. A target's result does not depend on the others.
pub fn fit<'a>(regulators: &Array2<f32>, orders: &[Vec<usize>], targets: &[Target<'a>]) -> Vec<Posterior> {
    let mut optima: Vec<Vec<Optimum>> = targets.iter().map(|_| Vec::new()).collect();
    for order in orders {
        let layout = Layout::new(regulators, order);
        let start = |(id, &target): (usize, &Target<'a>)| {
            SpikeFit::new(id, target, order.len(), padded(target.values, target.scale()))
        };
        let fits = targets.iter().enumerate().map(start).collect();
        let found = converge(fits, targets.len(), TOLERANCE, MAX_SWEEPS, |fits, _| layout.sweep(fits));
        optima.iter_mut().zip(found).for_each(|(optima, found)| optima.extend(found));
    }
    optima.into_iter().map(|found| Posterior::new(found, |a, b| (a.bound - b.bound).abs() <= SAME_BOUND)).collect()
}
