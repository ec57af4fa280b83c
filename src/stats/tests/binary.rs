//! The score tests, against the textbook's cases.

use ndarray::Array2;

use crate::{
    numeric::random::Random,
    stats::{
        basic::pearson,
        binary::{Background, success_counts},
        normal_scores::normal_scores,
        tails::chi_square_upper,
    },
    testing::assert_close,
};

const SAMPLES: usize = 200;

fn draw(seed: u64) -> (Array2<f32>, Vec<Option<bool>>) {
    let mut random = Random::new(seed, "score test", 0);
    let features = Array2::from_shape_simple_fn((2, SAMPLES), || random.normal() as f32);
    let status =
        features.columns().into_iter().map(|column| Some(f64::from(column.sum()) + 3.0 * random.normal() > 2.0));
    let status = status.collect();
    (features, status)
}

#[test]
fn without_a_background_they_are_armitages_test_and_its_kin() {
    for seed in 0..10 {
        let (features, status) = draw(seed);
        let outcome: Vec<f32> = status.iter().map(|known| f32::from(known.unwrap())).collect();
        let [first, second] = [0, 1].map(|row| features.row(row).to_vec());
        let (with_first, with_second, between) =
            (pearson(&first, &outcome), pearson(&second, &outcome), pearson(&first, &second));
        let model = Background::new(&[1.0; SAMPLES], &[]).fit(&status).unwrap();
        let root = (SAMPLES as f64).sqrt();
        assert_close(model.each(&features)[1], root * with_second, 1e-3);
        let tests = model.stepwise(&features);
        assert_close(tests.together.ln(), chi_square_upper(SAMPLES as f64 * with_first * with_first, 1.0).ln(), 1e-3);
        assert_close(
            tests.last_z,
            root * (with_second - with_first * between) / (1.0 - between * between).sqrt(),
            1e-3,
        );
    }
}

#[test]
fn an_unknown_status_counts_as_if_the_sample_were_absent() {
    let (features, mut status) = draw(1);
    let exposures: Vec<f64> = (0..SAMPLES).map(|sample| 1.0 + (sample % 7) as f64).collect();
    let kept = features.select(ndarray::Axis(1), &Vec::from_iter(0..150)).as_standard_layout().to_owned();
    let without = Background::new(&exposures[..150], &[]).fit(&status[..150]).unwrap().each(&kept);
    status[150..].fill(None);
    assert_close(Background::new(&exposures, &[]).fit(&status).unwrap().each(&features)[0], without[0], 1e-3);
}

#[test]
fn a_feature_that_only_follows_the_exposure_is_not_called() {
    let mut random = Random::new(1, "exposure", 0);
    let logs: Vec<f64> = (0..SAMPLES).map(|_| 1.2 * random.normal()).collect();
    let exposures: Vec<f64> = logs.iter().map(|&log| libm::exp(log)).collect();
    let background = Background::new(&exposures, std::slice::from_ref(&logs));
    let mut called = 0;
    for _ in 0..1000 {
        let feature = Array2::from_shape_fn((1, SAMPLES), |(_, sample)| (logs[sample] + random.normal()) as f32);
        let status: Vec<_> = exposures.iter().map(|exposure| Some(random.exponential() < 0.06 * exposure)).collect();
        called += usize::from(background.fit(&status).unwrap().each(&feature)[0].abs() > 1.96);
    }
    assert!((30..=70).contains(&called), "{called}");
}

#[test]
fn success_counts_match_an_enumeration() {
    let chances = [0.1, 0.5, 0.9, 0.3, 0.02];
    let mut expected = [0.0; 6];
    for outcome in 0u32..32 {
        let chance_of = |(trial, chance): (usize, &f64)| if outcome >> trial & 1 == 1 { *chance } else { 1.0 - chance };
        expected[outcome.count_ones() as usize] += chances.iter().enumerate().map(chance_of).product::<f64>();
    }
    success_counts(chances.into_iter())
        .into_iter()
        .zip(expected)
        .for_each(|(found, wanted)| assert_close(found, wanted, 1e-12));
}

#[test]
fn normal_scores_tame_an_outlier_and_fill_a_gap() {
    let mut values = ndarray::array![[1.0, 2.0, 3.0, 1e6, f32::NAN]];
    normal_scores(&mut values);
    // The quantiles of 1/8 and 3/8 are -1.1503 and -0.3186.
    assert_close((values[[0, 0]] / values[[0, 1]]).into(), 1.1503 / 0.3186, 0.01);
    assert_close((values[[0, 0]] + values[[0, 3]]).into(), 0.0, 1e-6);
    assert_eq!(values[[0, 4]], 0.0);
}
