//! Regression and curve fitting against R.

use proptest::prelude::*;

use crate::{
    methods::sparrow::tests::stored,
    stats::regression::{Sigmoid, huber, least_squares, winsorise},
    testing::{assert_close, parsed, seeded},
};

const DOSES: [f64; 8] = [3.3e-9, 1e-8, 3.3e-8, 1e-7, 3.3e-7, 1e-6, 3.3e-6, 1e-5];

fn points(viabilities: &[f64]) -> Vec<(f64, f64)> {
    DOSES.into_iter().map(libm::log10).zip(viabilities.iter().copied()).collect()
}

#[test]
fn least_squares_and_huber_equal_lm_and_rlm() {
    let (cases, expected) = (stored("regression-cases.tsv"), stored("regression.tsv"));
    for case in 0..8 {
        let column = |name: &str| -> Vec<f64> {
            let cells = parsed(&cases[name]).into_iter().zip(parsed(&cases["case"]));
            cells.filter(|(_, number)| *number == (case + 1) as f64).map(|(value, _)| value).collect()
        };
        let (x, covariate, y) = (column("x"), column("covariate"), column("y"));
        let (plain, robust) =
            (least_squares(&[&x, &covariate], &y).unwrap()[1], huber(&[&x, &covariate], &y).unwrap()[1]);
        let found = [plain.estimate, plain.se, plain.p().probability(), robust.estimate, robust.se];
        for (found, name) in found.into_iter().zip(["slope", "se", "p", "huber_slope", "huber_se"]) {
            assert_close(found, parsed(&expected[name])[case], 1e-9);
        }
    }
}

#[test]
fn degenerate_models_give_no_fit() {
    let x: Vec<f64> = (0..12).map(f64::from).collect();
    let mostly_tied: Vec<f64> = x.iter().map(|value| value.max(7.0)).collect();
    assert!(least_squares(&[&x, &x], &mostly_tied).is_none());
    assert!(least_squares(&[&x], &[1.0; 12]).is_none());
    assert!(least_squares(&[&x], &mostly_tied).is_some());
    assert!(huber(&[&x], &mostly_tied).is_none());
}

#[test]
fn winsorising_clamps_to_interpolated_percentiles() {
    let mut values: Vec<f64> = (0..=10).map(f64::from).collect();
    winsorise(&mut values, 0.05);
    assert_eq!([values[0], values[1], values[10]], [0.5, 1.0, 9.5]);
}

#[test]
fn curves_fit_as_well_as_optim() {
    let cases = stored("curves.tsv");
    let mut sloped = 0;
    for (viabilities, least) in cases["viability"].iter().zip(parsed(&cases["error"])) {
        let points = points(&viabilities.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<_>>());
        let fit = Sigmoid::fit(&points);
        if !fit.is_flat() {
            sloped += 1;
            assert_close(fit.error(&points) / least, 1.0, 1e-3);
        }
    }
    assert!(sloped >= 36, "{sloped}");
}

#[test]
fn noise_and_rising_series_give_flat_curves() {
    assert!(Sigmoid::fit(&points(&[1.0, 0.96, 1.03, 0.99, 1.02, 0.97, 1.01, 0.98])).is_flat());
    assert!(Sigmoid::fit(&points(&[0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])).is_flat());
    assert!(Sigmoid::fit(&points(&[1.0; 8])).is_flat());
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_clean_curve_is_recovered(low in 0.0..0.4, slope in 0.6..2.5, midpoint in -7.8..-5.7) {
        let truth = Sigmoid { low, high: 1.0, slope, midpoint };
        let fit = Sigmoid::fit(&points(&DOSES.map(|dose| truth.at(libm::log10(dose)))));
        assert_close(fit.midpoint, midpoint, 1e-4);
        assert_close(truth.at(fit.dose_at(0.5)), 0.5, 1e-4);
        let sum: f64 = (0..1000).map(|step| truth.at(-8.0 + 0.003 * (f64::from(step) + 0.5))).sum();
        assert_close(fit.mean(-8.0, -5.0), sum / 1000.0, 1e-4);
    }
}
