//! The cases of `tests/data/survival/make.R`.

use std::{collections::BTreeMap, path::Path};

use ndarray::Array2;
use proptest::prelude::*;

use crate::{
    numeric::{random::Random, rank::ascending, vector::row},
    stats::{
        basic::pick,
        survival::{
            Arm, Baseline, Concordance, CutSearch, KaplanMeier, NoFit, Proportionality, RiskSets, Split, Survival,
            TimeRoc, Training,
        },
    },
    testing::{assert_close, parsed, read_columns, seeded},
};

fn stored(name: &str) -> BTreeMap<String, Vec<String>> {
    read_columns(&Path::new("tests/data/survival").join(name))
}

fn answer(name: &str) -> Vec<f64> {
    let answers = stored("answers.tsv");
    let text = &answers["values"][answers["name"].iter().position(|listed| listed == name).unwrap()];
    parsed(&text.split(',').map(String::from).collect::<Vec<_>>())
}

#[track_caller]
fn assert_matches(name: &str, actual: impl IntoIterator<Item = f64>, tolerance: f64) {
    let (actual, expected): (Vec<f64>, _) = (actual.into_iter().collect(), answer(name));
    let agrees = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs() + 1e-12 || (a.is_nan() && b.is_nan());
    let is_same = actual.len() == expected.len() && actual.iter().zip(&expected).all(agrees);
    assert!(is_same, "{name}: {actual:?} is not {expected:?}");
}

fn column(name: &str) -> Vec<f64> {
    parsed(&stored("patients.tsv")[name])
}

fn outcomes(time: &str) -> Survival {
    Survival { times: column(time), events: column("event").iter().map(|&event| event == 1.0).collect() }
}

fn sites() -> Vec<usize> {
    column("site").into_iter().map(|site| site as usize).collect()
}

fn stages() -> [Arm; 3] {
    let stages = &stored("patients.tsv")["stage"];
    ["I", "II", "III"]
        .map(|name| Arm { name: name.into(), patients: (0..120).filter(|&at| stages[at] == name).collect() })
}

fn indicator(arm: &Arm) -> Vec<f64> {
    (0..120).map(|at| f64::from(arm.patients.contains(&at))).collect()
}

#[test]
fn cox_models_agree_with_coxph_under_ties_time_zero_and_strata() {
    let covariates = vec![column("x"), column("age"), indicator(&stages()[1]), indicator(&stages()[2])];
    for (name, strata) in [("efron", Vec::new()), ("breslow", Vec::new()), ("strata", sites())] {
        let baseline = Baseline { survival: outcomes("time"), covariates: covariates.clone(), strata };
        let sets = if name == "breslow" { baseline.risk_sets().breslow() } else { baseline.risk_sets() };
        let fit = sets.cox(&covariates).unwrap();
        assert_matches(&format!("{name} log_hr"), fit.coefficients(), 1e-7);
        assert_matches(&format!("{name} se"), fit.estimates.iter().map(|estimate| estimate.se), 1e-6);
        assert_matches(&format!("{name} p"), fit.estimates.iter().map(|estimate| estimate.p().probability()), 1e-5);
        assert_matches(&format!("{name} log_likelihood"), [fit.log_likelihood], 1e-9);
        assert_matches(
            &format!("{name} martingale"),
            sets.martingale_residuals(&fit.risk(&covariates))[..10].to_vec(),
            1e-6,
        );
        if name != "breslow" {
            let check = Proportionality::new(&baseline, &fit).unwrap();
            let tested: [&[usize]; 4] = [&[0], &[1], &[2, 3], &[0, 1, 2, 3]];
            assert_matches(&format!("{name} zph"), tested.map(|terms| check.p(terms).probability()), 1e-6);
        }
    }
}

#[test]
fn scaled_schoenfeld_residuals_agree_with_cox_zph() {
    let baseline = Baseline { covariates: vec![column("x"), column("age")], ..Baseline::new(outcomes("exact")) };
    let check = Proportionality::new(&baseline, &baseline.risk_sets().cox(&baseline.covariates).unwrap()).unwrap();
    assert_matches("schoenfeld", check.residuals.iter().rev().map(|&(_, residual)| residual), 1e-5);
}

#[test]
fn both_paths_of_the_screen_agree_with_coxph() {
    let baseline = Baseline { strata: sites(), ..Baseline::new(outcomes("time")) };
    let x: Vec<f32> = column("x").into_iter().map(|value| value as f32).collect();
    // Four go through the vector lanes, and the fifth alone.
    for estimate in baseline.screen([x.as_slice(); 5].into_iter()) {
        assert_matches("single log_hr", [estimate.unwrap().log_hr], 1e-6);
        assert_matches("single se", [estimate.unwrap().se], 1e-6);
    }
}

#[test]
fn curves_medians_and_log_rank_tests_agree_with_survfit_and_survdiff() {
    let (survival, arms) = (outcomes("time"), stages());
    let steps = KaplanMeier::new(&survival).steps;
    assert_matches("curve time", steps.iter().map(|step| step.time), 0.0);
    assert_matches("curve surv", steps.iter().map(|step| step.survival), 1e-9);
    assert_matches("curve lower", steps.iter().map(|step| step.lower), 1e-9);
    assert_matches("curve upper", steps.iter().map(|step| step.upper), 1e-9);
    assert_matches(
        "medians",
        arms.iter().flat_map(|arm| KaplanMeier::new(&survival.select(&arm.patients)).median()),
        0.0,
    );
    let (plain, stratified) = (RiskSets::new(&survival), RiskSets::stratified(&survival, &sites()));
    let tests = [plain.log_rank(&arms), stratified.log_rank(&arms), plain.log_rank([&arms[0], &arms[2]])];
    assert_matches("log-rank", tests.map(|p| p.probability()), 1e-8);
}

#[test]
fn a_curve_that_rests_on_a_half_has_its_median_in_the_middle() {
    let [median, _, upper] =
        KaplanMeier::new(&Survival { times: vec![1.0, 2.0, 4.0, 8.0], events: vec![true; 4] }).median();
    assert!(median == 3.0 && upper.is_nan());
}

#[test]
fn accuracy_agrees_with_concordance_and_with_weighted_pairs() {
    let (survival, risk) = (outcomes("time"), column("risk"));
    let concordance = Concordance::new(&survival, &risk);
    let gain = concordance.minus(&Concordance::new(&survival, &column("age")));
    assert_matches("concordance", [concordance.index, concordance.se(), gain.index, gain.se()], 1e-9);
    assert_matches("time auc", [TimeRoc::new(&survival, &risk, 10.0).unwrap().auc], 1e-9);
}

#[test]
fn the_cut_search_agrees_with_maxstat() {
    for score in ["x", "age"] {
        let search = CutSearch::new(RiskSets::new(&outcomes("exact")), &column(score)).unwrap();
        let (best, expected) = (search.best(), answer(&format!("maxstat {score}")));
        let [bridge, bonferroni] = search.approximations(best.statistic).map(|p| p.probability());
        for (actual, expected) in [best.score, best.statistic, bridge, bonferroni].into_iter().zip(&expected) {
            assert_close(actual / expected, 1.0, 1e-8);
        }
        let shuffled = search.corrected_p(best.statistic, &mut Random::new(1, "test", 0)).probability();
        assert_close(shuffled, expected[4], 3.0 * (expected[4] / 1999.0).sqrt() + 1e-4);
    }
}

#[test]
fn the_elastic_net_agrees_with_glmnet() {
    let mut genes = stored("genes.tsv.gz");
    let folds = parsed(&genes.remove("fold").unwrap());
    let values = genes.values().flat_map(|gene| parsed(gene)).map(|value| value as f32).collect();
    let predictors = Array2::from_shape_vec((150, 120), values).unwrap();
    let baseline =
        Baseline { covariates: vec![column("age"), indicator(&stages()[2])], ..Baseline::new(outcomes("time")) };
    let (candidates, everyone): (Vec<usize>, Vec<usize>) = ((0..150).collect(), (0..120).collect());
    let training =
        Training { predictors: &predictors, baseline: &baseline, candidates: &candidates, keep: 150, alpha: 0.5 };
    let lambdas = answer("glmnet lambdas");
    assert_close(training.largest_lambda(&everyone) / lambdas[0], 1.0, 1e-4);
    for count in [5, 12, 20] {
        let model = training.fit(&everyone, &lambdas[..count]).unwrap();
        let mut weights = [model.covariates, vec![0.0; 150]].concat();
        model.weights.iter().for_each(|&(gene, weight)| weights[2 + gene] = weight);
        for (weight, expected) in weights.into_iter().zip(answer(&format!("glmnet weights {count}"))) {
            assert_close(weight, expected, 2e-4);
        }
    }
    let mut deviances = vec![0.0; lambdas.len()];
    for fold in 1..=5 {
        let fitted: Vec<usize> = (0..120).filter(|&at| folds[at] != f64::from(fold)).collect();
        let of_fold = training.held_out_deviances(&everyone, &fitted, &lambdas);
        deviances
            .iter_mut()
            .zip(of_fold)
            .for_each(|(sum, deviance)| *sum += deviance / baseline.survival.event_count() as f64);
    }
    // glmnet measures from the saturated model, which shifts the whole curve.
    let expected = answer("glmnet deviance");
    for (deviance, wanted) in deviances.iter().zip(&expected) {
        assert_close(deviance - deviances[0], wanted - expected[0], 5e-3);
    }
}

#[test]
fn fits_that_have_no_maximum_name_the_covariate() {
    let (survival, x) = (outcomes("exact"), column("x"));
    let sets = RiskSets::new(&survival);
    let never: Vec<f64> = (0..120).map(|at| f64::from(!survival.events[at] && at % 2 == 0)).collect();
    assert_eq!(sets.cox(&[&x, &never]).unwrap_err(), NoFit::Diverges(1));
    assert_eq!(sets.cox(&[&survival.times]).unwrap_err(), NoFit::Diverges(0));
    assert_eq!(sets.cox(&[&x, &x.iter().map(|x| 2.0 * x + 1.0).collect()]).unwrap_err(), NoFit::Redundant(1));
    assert_eq!(sets.cox(&[vec![3.0; 120]]).unwrap_err(), NoFit::Redundant(0));
    let by_site = RiskSets::stratified(&survival, &sites());
    assert_eq!(by_site.cox(&[x, column("site")]).unwrap_err(), NoFit::Redundant(1));
}

#[test]
fn splits_keep_ties_together() {
    let sizes =
        |split: Split, scores: &[f64]| split.arms(scores).iter().map(|arm| arm.patients.len()).collect::<Vec<_>>();
    let even: Vec<f64> = (0..60).map(f64::from).chain([f64::NAN]).collect();
    assert_eq!(sizes(Split::Median, &even), [30, 30]);
    assert_eq!(sizes(Split::Thirds, &even), [20, 20, 20]);
    assert_eq!(sizes(Split::Outer30, &even), [18, 24, 18]);
    assert_eq!(sizes(Split::OuterQuartiles, &even), [15, 15]);
    assert_eq!(sizes(Split::At(9.0), &even), [10, 50]);
    assert_eq!(sizes(Split::Thirds, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0]), [6, 1]);
    assert_eq!(sizes(Split::Median, &[0.0, 1.0, 1.0, 1.0]), [1, 3]);
    assert_eq!(sizes(Split::Median, &[1.0; 4]), [4]);
    assert!(sizes(Split::Median, &[]).is_empty());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_screen_is_the_general_fit_in_any_order(seed: u64, count in 30..90_usize, skew in 0.0..3.0_f64) {
        let random = &mut Random::new(seed, "screen", 0);
        let genes = Array2::from_shape_simple_fn((4, count), || libm::exp(skew * random.normal()) as f32);
        let times = (0..count).map(|at| (9.0 * random.exponential() / f64::from(genes[[0, at]]).sqrt()).floor()).collect();
        let baseline = Baseline::new(Survival { times, events: (0..count).map(|_| random.uniform() < 0.7).collect() });
        let order = ascending(row(&genes, 1));
        for (gene, quick) in baseline.screen((0..4).map(|gene| row(&genes, gene))).into_iter().enumerate() {
            let slow = baseline.select(&order).screen([pick(row(&genes, gene), &order).as_slice()].into_iter())[0];
            prop_assert_eq!(quick.is_some(), slow.is_some());
            if let Some((quick, slow)) = quick.zip(slow) {
                prop_assert!((quick.log_hr - slow.log_hr).abs() < 1e-6 && (quick.se / slow.se - 1.0).abs() < 1e-4);
            }
        }
    }
}
