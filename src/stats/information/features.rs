//! The Gaussian kernel on evenly spaced points, as a short sum of products.
//!
//! Over a long enough period the Gaussian is a cosine series, which gives exact features: cosines, which are even about
//! the middle point, and sines, which are odd. Rotating each family until it is orthogonal gives the kernel's
//! eigenvectors, of which a few carry nearly all of it. No matrix of points by points is ever formed.

use std::f64::consts::TAU;

/// Points lie at most 1 apart, so the next period's Gaussian is at least six bandwidths away.
const PERIOD: f64 = 3.0;
/// Terms of the series are dropped this many standard deviations out.
const REACH: f64 = 7.0;
const MAX_SWEEPS: usize = 30;

/// The `count` weightiest even features, then as many odd ones, at each of `points` (from -0.5 to 0.5).
pub fn gaussian_features(points: &[f64], bandwidth: f64, count: usize) -> Vec<Vec<f64>> {
    let terms = count.max((REACH * PERIOD / (TAU * bandwidth)) as usize + 1);
    let family = |wave: fn(f64) -> f64| {
        let term = |term: usize| {
            let frequency = TAU * term as f64 / PERIOD;
            let height = libm::exp(-0.5 * (frequency * bandwidth) * (frequency * bandwidth));
            let weight = if term == 0 { 1.0 } else { 2.0 } * height * bandwidth * TAU.sqrt() / PERIOD;
            points.iter().map(|point| weight.sqrt() * wave(frequency * point)).collect()
        };
        let mut features: Vec<Vec<f64>> = (0..terms).map(term).collect();
        orthogonalise(&mut features);
        features.sort_by(|a, b| dot(b, b).total_cmp(&dot(a, a)));
        features.into_iter().take(count)
    };
    family(libm::cos).chain(family(libm::sin)).collect()
}

/// One-sided Jacobi rotations, which leave the sum of the features' outer products as it is.
fn orthogonalise(features: &mut [Vec<f64>]) {
    let negligible = 1e-13 * features[0].len() as f64;
    for _ in 0..MAX_SWEEPS {
        let mut is_done = true;
        for second in 1..features.len() {
            let (earlier, [b, ..]) = features.split_at_mut(second) else { unreachable!("the index is in range") };
            for a in earlier {
                let overlap = dot(a, b);
                if overlap.abs() > negligible {
                    is_done = false;
                    let (sine, cosine) = libm::sincos(0.5 * libm::atan2(2.0 * overlap, dot(a, a) - dot(b, b)));
                    for (a, b) in a.iter_mut().zip(b.iter_mut()) {
                        (*a, *b) = (cosine * *a + sine * *b, cosine * *b - sine * *a);
                    }
                }
            }
        }
        if is_done {
            return;
        }
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
