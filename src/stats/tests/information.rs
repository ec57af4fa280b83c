use proptest::prelude::*;

use crate::{
    numeric::{random::Random, vector::Moments},
    stats::{
        information::{Kernel, Pair, Tail, ranks, untied_ranks},
        tails::normal_cdf,
    },
    testing::{assert_close, seeded},
};

fn fast(x: &[f64], y: &[f64]) -> f64 {
    Pair::default().set(&ranks(x), &ranks(y)).information(&Kernel::new(x.len()))
}

/// The estimator as it is defined, at a cost quadratic in the samples.
pub fn slow(x: &[f64], y: &[f64]) -> f64 {
    let (m, a, b) = (x.len() as f64, ranks(x), ranks(y));
    let h = 0.364119 * libm::pow(m, -0.151931);
    let grid: Vec<f64> = (0..x.len()).map(|rank| rank as f64 / (m - 1.0)).collect();
    let weights: Vec<f64> = grid.iter().map(|u| 1.0 / (normal_cdf((1.0 - u) / h) - normal_cdf(-u / h))).collect();
    let bell: Vec<f64> = grid.iter().map(|gap| libm::exp(-gap * gap / (2.0 * h * h))).collect();
    let table = |r: u32, t: u32| weights[t as usize] * bell[r.abs_diff(t) as usize];
    let term = |l: usize| {
        let joint: f64 = (0..x.len()).map(|k| table(a[l], a[k]) * table(b[l], b[k])).sum();
        let marginal: f64 = a.iter().map(|&other| table(a[l], other)).sum();
        libm::log(m * joint / (marginal * marginal))
    };
    ((0..x.len()).map(term).sum::<f64>() / m).max(0.0)
}

fn noisy_pair(samples: usize, noise: f64, random: &mut Random) -> (Vec<f64>, Vec<f64>) {
    (0..samples).map(|_| (random.normal(), random.normal())).map(|(x, error)| (x, x + noise * error)).unzip()
}

#[test]
fn the_seven_values_of_geworkbench_recur() {
    // y = slope * l + (factor * l mod modulus)
    for (samples, slope, factor, modulus, expected) in [
        (20, 1, 0, 1, 0.5597782713),
        (20, 0, 7, 20, 0.0720120248),
        (100, 1, 0, 1, 0.7032230671),
        (100, 0, 37, 100, 0.0019094037),
        (100, 1, 37, 31, 0.6143370946),
        (200, 1, 37, 51, 0.7021687346),
        (200, 1, 37, 151, 0.3983872079),
    ] {
        let (x, y): (Vec<_>, Vec<_>) =
            (0..samples).map(|l| (f64::from(l), f64::from(slope * l + factor * l % modulus))).unzip();
        assert_close(slow(&x, &y), expected, 1e-9);
        assert_close(fast(&x, &y), expected, 1e-6);
    }
}

#[test]
fn accuracy_holds_at_both_ends_of_each_number_of_features() {
    for samples in [200, 201, 2000, 2001, 5000] {
        for noise in [0.0, 1.0] {
            let (x, y) = noisy_pair(samples, noise, &mut Random::new(1, "pair", samples));
            assert_close(fast(&x, &y), slow(&x, &y), 1e-6);
        }
    }
}

#[test]
fn the_estimate_for_nulls_errs_by_a_small_share_of_chance() {
    for samples in [201, 513, 5003] {
        let (kernel, gone) = (Kernel::new(samples), samples / 8);
        for noise in [0.1, 1.0, 100.0] {
            let random = &mut Random::new(1, "pair", samples);
            let (x, y) = noisy_pair(samples + gone, noise, random);
            let (mut whole, mut pair) = (Pair::default(), Pair::default());
            whole.set(&ranks(&x), &ranks(&y));
            let draw = |_| {
                pair.set_without(&whole, random.subset(samples + gone, gone).into_iter().map(|rank| rank as u32));
                let exact = pair.information(&kernel);
                assert_eq!(pair.information_outside(&kernel, -1.0..exact), Some(exact));
                assert_eq!(pair.information_outside(&kernel, exact + 1e-9..9.0), Some(exact));
                (exact, pair.information_for_null(&kernel) - exact)
            };
            let (values, errors): (Vec<f64>, Vec<f64>) = (0..30).map(draw).unzip();
            let errors = Moments::of(&errors);
            assert!(errors.mean.abs() + errors.sd < 0.05 * Moments::of(&values).sd, "{samples}, {noise}: {errors:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn removing_samples_equals_the_definition_on_the_rest(kept in 3..260_usize, gone in 0..40_usize, noise in 0.0..4.0, seed: u64) {
        let random = &mut Random::new(seed, "pair", 0);
        let ((x, y), removed) = (noisy_pair(kept + gone, noise, random), random.subset(kept + gone, gone));
        let rest = |values: &[f64]| Vec::from_iter((0..values.len()).filter(|at| !removed.contains(at)).map(|at| values[at]));
        let first = ranks(&x);
        let (kernel, mut whole, mut pair) = (Kernel::new(kept), Pair::default(), Pair::default());
        let found = pair.set_without(whole.set(&first, &ranks(&y)), removed.iter().map(|&at| first[at])).information(&kernel);
        assert_close(found, slow(&rest(&x), &rest(&y)), 1e-6);
        // The rough first look never hides a value just outside the dull range.
        prop_assert_eq!(pair.information_outside(&kernel, -1.0..found), Some(found));
        prop_assert_eq!(pair.information_outside(&kernel, found + 1e-9..9.0), Some(found));
        prop_assert_eq!(pair.information_outside(&kernel, found - 1e-5..found + 1e-5), None);
    }
}

#[test]
fn shared_zeros_or_gaps_do_not_make_genes_dependent() {
    let kernel = Kernel::new(200);
    let mean = |rank: &dyn Fn(&mut Random) -> Vec<u32>| {
        let random = &mut Random::new(1, "zeros", 0);
        (0..400).map(|_| Pair::default().set(&rank(random), &rank(random)).information(&kernel)).sum::<f64>() / 400.0
    };
    let sparse = |random: &mut Random| Vec::from_iter((0..200).map(|_| (random.uniform() as f32 - 0.75).max(0.0)));
    let independent = mean(&|random| ranks(&Vec::from_iter((0..200).map(|_| random.uniform()))));
    assert!(mean(&|random| ranks(&sparse(random))) > 5.0 * independent, "the trap is there");
    assert_close(mean(&|random| untied_ranks(&sparse(random), random)), independent, 0.002);
    let with_gaps = |random: &mut Random| [&[f32::NAN; 40], &sparse(random)[40..]].concat();
    assert_close(mean(&|random| untied_ranks(&with_gaps(random), random)), independent, 0.002);
}

#[test]
fn an_exponential_tail_is_extrapolated() {
    let random = &mut Random::new(1, "tail", 0);
    let tail = Tail::fit(&Vec::from_iter((0..200_000).map(|_| random.exponential())));
    assert_close(tail.p(15.0).unwrap().ln(), -15.0, 0.5);
    assert_close(tail.p(tail.critical_value(1e-7)).unwrap().probability(), 1e-7, 1e-12);
    assert!(tail.p(1.0).is_none());
}

#[test]
fn a_variable_has_the_known_information_about_itself() {
    let ranks: Vec<u32> = (0..100).collect();
    assert_close(Pair::default().set(&ranks, &ranks).information(&Kernel::new(100)), 0.703223, 1e-6);
}
