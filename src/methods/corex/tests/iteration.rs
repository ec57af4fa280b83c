//! The fast iteration against a slow and obvious one in 64 bits.

use std::f64::consts::TAU;

use libm::{exp, log, pow};
use ndarray::Array2;
use proptest::prelude::*;

use crate::{
    methods::corex::layer::{
        evidence::StateOdds,
        hits::SortedInputs,
        inputs::{Family, Inputs},
        mixture::LogPrior,
        posterior::{Posterior, Summary},
        structure::{Factors, Links, by_factor},
    },
    numeric::random::Random,
    testing::{assert_close, seeded},
};

/// The log-likelihood of each observed value, given each one's probability of a state.
fn gaussian(x: &[f64], q: &[f64], shrinks: bool) -> Vec<f64> {
    let n = x.len() as f64;
    let [r, r2, r3, r4] = [1.0, 2.0, 3.0, 4.0].map(|power| q.iter().map(|&q| pow(q, power)).sum::<f64>());
    let size = r.max(0.1);
    let degrees = (size - 1.0).max(0.01);
    let mut mu = x.iter().zip(q).map(|(x, q)| x * q).sum::<f64>() / size;
    let mut v = (x.iter().zip(q).map(|(x, q)| (x - mu) * (x - mu) * q).sum::<f64>() / degrees).max(0.25);
    if shrinks {
        let mean = x.iter().sum::<f64>() / n;
        let [c2, c4] = [2.0, 4.0].map(|power| x.iter().map(|x| pow(x - mean, power)).sum::<f64>() / n);
        let (em, vm, ev) = (mean * r / size, c2 * r2 / (size * size), c2 * (r - r2 / size) / degrees);
        let vv = (c4 - 3.0 * c2 * c2) * (r2 - 2.0 * r3 / size + r4 / (size * size))
            + 2.0 * c2 * c2 * (r2 - 2.0 * r3 / size + r2 * r2 / (size * size));
        let share = |offset: f64, noise: f64| offset * offset / (offset * offset + noise.max(0.0));
        let (s, t) = (share(mu - em, vm), share(v - ev, vv / (degrees * degrees)));
        (mu, v) = (s * mu + (1.0 - s) * mean, t * v + (1.0 - t) * c2 * n / (n - 1.0));
    }
    x.iter().map(|x| -0.5 * log(TAU * v) - (x - mu) * (x - mu) / (2.0 * v)).collect()
}

fn count(x: &[f64], q: &[f64], value: f64) -> f64 {
    x.iter().zip(q).filter(|(other, _)| **other == value).map(|(_, share)| share).sum()
}

fn frequency(x: &[f64], value: f64) -> f64 {
    x.iter().filter(|&&other| other == value).count() as f64 / x.len() as f64
}

fn discrete(x: &[f64], q: &[f64]) -> Vec<f64> {
    let total: f64 = q.iter().sum();
    x.iter().map(|&value| log((count(x, q, value) + 0.001) / (total + 0.003))).collect()
}

fn likeliest(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// Inputs that each follow one of some hidden variables, and posteriors that are sure of most samples.
fn case(dims: [usize; 4], missing: f64, is_discrete: bool, seed: u64) -> (Array2<f32>, Vec<Posterior>) {
    let ([inputs, samples, factors, states], random) = (dims, &mut Random::new(seed, "test", 0));
    let hidden = Array2::from_shape_simple_fn((factors, samples), || random.below(states));
    let values = Array2::from_shape_fn((inputs, samples), |(input, sample)| {
        let value =
            0.9 * (hidden[[input % factors, sample]] as f64 - 1.0) + (0.3 + 0.2 * (input % 4) as f64) * random.normal();
        let value = if is_discrete { value.round().clamp(-1.0, 1.0) } else { (value * 20.0).round() / 20.0 };
        if random.uniform() < missing { f32::NAN } else { value as f32 }
    });
    let posterior = |factor: usize| {
        let vague = Posterior::random(states, samples, random);
        let shares = |sample: usize| match sample % 4 {
            0 => vague.of_sample(sample),
            _ => [0, 1, 2].map(|state| f32::from(state == hidden[[factor, sample]])),
        };
        Posterior::new(states, (0..samples).map(shares))
    };
    (values, (0..factors).map(posterior).collect())
}

fn check_iteration(values: &Array2<f32>, posteriors: &[Posterior], family: Family, shrinks: bool) {
    let ((input_count, samples), states) = (values.dim(), posteriors[0].states);
    let inputs = Inputs::new(values, family, shrinks);
    let found = by_factor(
        &[Factors::new(posteriors).find_links(&inputs, &SortedInputs::new(&inputs), 0..input_count)],
        posteriors.len(),
    );
    let prior = |posterior: &Posterior, state: usize| {
        (0.001 + posterior.of_state(state).iter().map(|&q| f64::from(q)).sum::<f64>())
            / (samples as f64 + 0.001 * states as f64)
    };
    let start = |posterior| vec![(0..states).map(|state| log(prior(posterior, state))).collect::<Vec<f64>>(); samples];
    let (mut sums, mut mixtures): (Vec<_>, _) = (posteriors.iter().map(start).collect(), vec![0.0; posteriors.len()]);

    let mut near_ties = 0;
    for input in 0..input_count {
        let observed: Vec<usize> = (0..samples).filter(|&sample| !values[[input, sample]].is_nan()).collect();
        let x: Vec<f64> = observed.iter().map(|&sample| values[[input, sample]].into()).collect();
        let logs = |posterior: &Posterior| -> Vec<Vec<f64>> {
            let q =
                |state| observed.iter().map(|&sample| posterior.of_state(state)[sample].into()).collect::<Vec<f64>>();
            let fit = |state| {
                if let Family::Discrete = family { discrete(&x, &q(state)) } else { gaussian(&x, &q(state), shrinks) }
            };
            (0..states).map(fit).collect()
        };
        let logs: Vec<_> = posteriors.iter().map(logs).collect();
        let hits = |(posterior, logs): (&Posterior, &Vec<Vec<f64>>)| -> Vec<usize> {
            let labels = posterior.labels();
            (0..x.len()).filter(|&at| likeliest(logs.iter().map(|logs| logs[at])) == labels[observed[at]]).collect()
        };
        let hits: Vec<_> = posteriors.iter().zip(&logs).map(hits).collect();
        // Which of two states is likelier cannot be told in 32 bits when they are this close.
        let are_close = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).any(|(a, b)| (a - b).abs() < 3e-7 * a.abs());
        let has_near_tie = logs.iter().any(|logs| (1..states).any(|a| (0..a).any(|b| are_close(&logs[a], &logs[b]))));
        near_ties += usize::from(has_near_tie);
        let (mut order, mut is_covered): (Vec<usize>, _) = ((0..hits.len()).collect(), vec![false; x.len()]);
        order.sort_by_key(|&factor| std::cmp::Reverse((hits[factor].len(), factor)));
        for factor in order {
            let fresh = hits[factor].iter().filter(|&&at| !std::mem::replace(&mut is_covered[at], true)).count();
            let alpha =
                found[factor].iter().find(|&(linked, _)| linked == input).map_or(0.0, |(_, alpha)| alpha.into());
            if !has_near_tie {
                assert_close(alpha, fresh as f64 / hits[factor].len().max(1) as f64, 1e-6);
            }
            for (at, &sample) in observed.iter().enumerate() {
                (0..states).for_each(|state| sums[factor][sample][state] += alpha * logs[factor][state][at]);
                mixtures[factor] += alpha
                    * log((0..states)
                        .map(|state| prior(&posteriors[factor], state) * exp(logs[factor][state][at]))
                        .sum());
            }
        }
    }

    assert!(near_ties <= 1 + input_count / 4, "{near_ties} of {input_count} inputs went unchecked");

    for (factor, posterior) in posteriors.iter().enumerate() {
        let (updated, tc) =
            StateOdds::gather(&inputs, &Summary::new(posterior.clone()), &found[factor]).conclude(states);
        let totals: Vec<f64> = sums[factor].iter().map(|sums| sums.iter().map(|&sum| exp(sum)).sum()).collect();
        assert_close(
            tc,
            (totals.iter().map(|&total| log(total)).sum::<f64>() - mixtures[factor]) / samples as f64,
            1e-4,
        );
        for (sample, total) in totals.iter().enumerate() {
            for state in 0..3 {
                let expected = sums[factor][sample].get(state).map_or(0.0, |&sum| exp(sum) / total);
                assert_close(updated.of_sample(sample)[state].into(), expected, 1e-4);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn an_iteration_on_genes_is_the_obvious_one(
        inputs in 1..40usize, samples in 40..1100usize, factors in 2..7usize, states in 2..=3usize,
        has_gaps: bool, shrinks: bool, seed in 0..1000u64,
    ) {
        let (values, posteriors) = case([inputs, samples, factors, states], if has_gaps { 0.1 } else { 0.0 }, false, seed);
        check_iteration(&values, &posteriors, Family::Gaussian { variance_floor: 0.25 }, shrinks);
    }

    #[test]
    fn an_iteration_on_states_is_the_obvious_one(
        inputs in 1..20usize, samples in 60..600usize, factors in 2..5usize, states in 2..=3usize, has_gaps: bool, seed in 0..1000u64,
    ) {
        let (values, posteriors) = case([inputs, samples, factors, states], if has_gaps { 0.1 } else { 0.0 }, true, seed);
        check_iteration(&values, &posteriors, Family::Discrete, false);
    }

    #[test]
    fn weighted_points_stand_in_for_the_samples(slope in 0.0..1.2f64, is_skewed: bool, seed in 0..1000u64) {
        let random = &mut Random::new(seed, "test", 0);
        let mut draw = || if is_skewed { random.exponential() - 1.0 } else { random.normal() } as f32;
        let values = Array2::from_shape_simple_fn((1, 300), &mut draw);
        let inputs = Inputs::new(&values, Family::Gaussian { variance_floor: 0.25 }, true);
        for _ in 0..50 {
            let odds = [[1.0, slope, slope / 8.0]; 2].map(|terms| terms.map(|most| random.between(-most, most) as f32));
            let ratio = |[a, b, c]: [f32; 3], x: f32| exp(f64::from(a + b * x + c * x * x));
            let plain: f64 = values.iter().map(|&x| log(0.2 + 0.5 * ratio(odds[0], x) + 0.3 * ratio(odds[1], x))).sum();
            assert_close(LogPrior::new([0.2, 0.5, 0.3]).mixture(&inputs, 0, &odds) / 300.0, plain / 300.0, 4e-6);
        }
    }
}

#[test]
fn discrete_shrinkage_is_that_of_many_permutations() {
    let (values, posteriors) = case([8, 200, 4, 3], 0.0, true, 1);
    let (inputs, summary) = (Inputs::new(&values, Family::Discrete, true), Summary::new(posteriors[0].clone()));
    let random = &mut Random::new(2, "test", 0);
    for (input, state) in (0..8).flat_map(|input| [(input, 0), (input, 2)]) {
        let x: Vec<f64> = values.row(input).iter().map(|&x| x.into()).collect();
        let mut q: Vec<f64> = posteriors[0].of_state(state).iter().map(|&q| q.into()).collect();
        let total: f64 = q.iter().sum();
        let term =
            |q: &[f64], value| 2.0 * count(&x, q, value) * log(count(&x, q, value) / (total * frequency(&x, value)));
        let g = |q: &[f64]| term(q, -1.0) + term(q, 0.0) + term(q, 1.0);
        let (real, share) = (g(&q), (count(&x, &q, 0.0) + 0.001) / (total + 0.003));
        let mut by_chance = 0.0;
        for _ in 0..2000 {
            random.shuffle(&mut q);
            by_chance += g(&q) / 2000.0;
        }
        let expected = (real * share + by_chance * frequency(&x, 0.0)) / (real + by_chance);
        assert_close(exp(summary.marginals(&inputs, input).constant.to_array()[state].into()), expected, 1e-3);
    }
}

#[test]
fn reviving_lifts_the_strongest_link_and_gives_every_input_a_faint_one() {
    let revived = Links { inputs: vec![1, 3], alphas: vec![0.5, 0.25] }.revived(5, &mut Random::new(1, "test", 0));
    for ((_, alpha), base) in revived.iter().zip([0.0, 0.99, 0.0, 0.9801, 0.0]) {
        assert!(alpha > base && alpha < base + 0.00101, "{alpha}");
    }
}

#[test]
fn among_many_inputs_a_sample_takes_the_weight_of_all_faint_links() {
    let revived = Links::default().revived(4000, &mut Random::new(1, "test", 0));
    assert_eq!(revived.inputs.len(), 500);
    assert_close(revived.alphas.iter().sum::<f32>().into(), 4000.0 * 0.0005, 0.2);
}

#[test]
fn a_flat_factor_takes_no_weight_from_the_others() {
    let (values, mut posteriors) = case([30, 200, 3, 3], 0.0, false, 1);
    let inputs = Inputs::new(&values, Family::Gaussian { variance_floor: 0.25 }, true);
    let alphas = |posteriors: &[Posterior]| -> Vec<Vec<f32>> {
        let found = Factors::new(posteriors).find_links(&inputs, &SortedInputs::new(&inputs), 0..30);
        by_factor(&[found], posteriors.len()).into_iter().map(|links| links.alphas).collect()
    };
    let before = alphas(&posteriors);
    posteriors.insert(0, Posterior::new(3, [[0.2, 0.5, 0.3]; 200].into_iter()));
    assert_eq!(alphas(&posteriors), [vec![Vec::new()], before].concat());
    assert!(!alphas(&posteriors[..2])[0].is_empty(), "it stays in once half of the factors are flat");
}
