use fearless_simd::{f32x4, prelude::*};
use ndarray::Array2;
use proptest::prelude::*;

use crate::{
    numeric::{
        elastic_net::{Design, ElasticNet, Penalty, Problem},
        fixed_point::Rows,
        product::{dot_rows, gram},
        random::Random,
        simd::{exp2, ln, widest},
        vector::{row, standardise_rows},
    },
    testing::{assert_close, seeded},
};

/// Standardised rows that share a common factor.
fn correlated(rows: usize, samples: usize, seed: u64) -> Array2<f32> {
    let mut random = Random::new(seed, "test", 0);
    let (shared, strength): (Vec<f64>, _) = ((0..samples).map(|_| random.normal()).collect(), 3.0 * random.uniform());
    let mut values = Array2::from_shape_fn((rows, samples), |(_, at)| (random.normal() + strength * shared[at]) as f32);
    standardise_rows(&mut values);
    values
}

fn mean_product(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>() / a.len() as f64
}

fn residuals(x: &Array2<f32>, y: &[f32], weights: &[(u32, f32)]) -> Vec<f32> {
    let fitted = |sample| weights.iter().map(|&(at, weight)| weight * x[[at as usize, sample]]).sum::<f32>();
    (0..y.len()).map(|sample| y[sample] - fitted(sample)).collect()
}

/// Solves along a path with row 0 as the response, and checks the optimality conditions from the samples themselves.
fn check_path(x: &Array2<f32>, design: &impl Design, lambda: f32, mixing: f32) {
    let products: Vec<f32> = (0..x.nrows()).map(|at| mean_product(row(x, at), row(x, 0)) as f32).collect();
    let problem = Problem { design, products: &products, excluded: Some(0), unpenalised: 2 };
    let mut solver = ElasticNet::default();
    for lambda in [2.0 * lambda, lambda] {
        let penalty = Penalty { l1: lambda * mixing, l2: lambda * (1.0 - mixing) };
        assert!(solver.solve(&problem, penalty, 1e-6));
        assert!(solver.weights().iter().all(|&(predictor, _)| predictor != 0));
        let residuals = residuals(x, row(x, 0), solver.weights());
        for at in 1..x.nrows() {
            let gradient = mean_product(row(x, at), &residuals);
            match solver.weights().iter().find(|&&(predictor, _)| predictor as usize == at) {
                _ if at < 2 => assert_close(gradient, 0.0, 2e-4),
                Some(&(_, weight)) => {
                    assert_close(gradient, f64::from(penalty.l1.copysign(weight) + penalty.l2 * weight), 2e-4)
                }
                None => assert!(gradient.abs() <= f64::from(penalty.l1) + 2e-4),
            }
        }
    }
}

/// A design that computes its entries, as sparse ones do.
struct Computed(Array2<f32>);

impl Design for Computed {
    fn gram_entries(&self, predictor: usize, others: &[u32], entries: &mut [f32]) {
        self.0.gram_entries(predictor, others, entries);
    }

    fn subtract_fitted(&self, weights: &[(u32, f32)], gradient: &mut [f32]) {
        self.0.subtract_fitted(weights, gradient);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_product_is_the_plain_sum_to_the_bit(rows in 1..90_usize, others in 1..40_usize, depth in 2..70_usize, seed: u64) {
        let (left, right) = (correlated(rows, depth, seed), correlated(others, depth, !seed));
        let plain = |a: &Array2<f32>, b: &Array2<f32>| {
            let sum = |(i, j)| row(a, i).iter().zip(row(b, j)).fold(0.0, |sum, (a, b)| sum + a * b);
            Array2::from_shape_fn((a.nrows(), b.nrows()), sum)
        };
        prop_assert_eq!(dot_rows(left.view(), right.view()), plain(&left, &right));
        prop_assert_eq!(gram(left.view(), 1.0), plain(&left, &left));
    }

    #[test]
    fn quick_exponentials_and_logarithms_keep_their_precision(power in -60.0..=0.0f32, size in -28.0..70.0f64) {
        let found = widest!(simd => exp2(simd, f32x4::splat(simd, power))[0]);
        assert_close(f64::from(found) / libm::exp2(power.into()), 1.0, 4e-6);
        let found = widest!(simd => ln(f32x4::splat(simd, libm::exp(size) as f32))[0]);
        assert_close(found.into(), size, 3e-7 * (1.0 + size.abs()));
    }

    #[test]
    fn fixed_point_correlations_are_close(rows in 2..70_usize, samples in 3..300_usize, seed: u64) {
        let x = correlated(rows, samples, seed);
        let fixed = Rows::new(&x);
        let (floats, stored, all) = (fixed.correlate(&fixed), fixed.correlations(), (0..rows as u32).collect::<Vec<_>>());
        for a in 0..rows {
            let mut entries = vec![0.0; rows];
            stored.gram_entries(a, &all, &mut entries);
            for b in 0..rows {
                assert_close(floats[[a, b]].into(), mean_product(row(&x, a), row(&x, b)), 1e-4);
                assert_close(entries[b].into(), floats[[a, b]].into(), 1e-4);
            }
        }
        let weights: Vec<(u32, f32)> = (1..rows as u32).map(|at| (at, 0.5 / at as f32 - 0.05)).collect();
        let left = residuals(&x, row(&x, 0), &weights);
        assert_close(fixed.mean_squared_error(row(&x, 0), &weights).into(), mean_product(&left, &left), 5e-4);
    }

    #[test]
    fn elastic_net_solutions_are_optimal(
        rows in 3..250_usize, samples in 15..120_usize, lambda in 0.02..0.4_f32, mixing in prop_oneof![Just(1.0), 0.2..1.0_f32], seed: u64,
    ) {
        let mut x = correlated(rows, samples, seed);
        // A repeated predictor makes the solution ambiguous, which must not upset the solver.
        let repeated = x.row(rows / 2 + 1).to_owned();
        x.row_mut(rows - 1).assign(&repeated);
        let floats = gram(x.view(), 1.0 / samples as f32);
        check_path(&x, &floats, lambda, mixing);
        check_path(&x, &Computed(floats), lambda, mixing);
        check_path(&x, &Rows::new(&x).correlations(), lambda, mixing);
    }
}
