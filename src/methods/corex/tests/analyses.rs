//! The analyses and their views, as users run them.

use ndarray::Array2;

use super::{matrix_file, model_file, open_reference, reference_data};
use crate::{
    analysis::{Panel, Run, Session},
    cli::{self, Driver},
    contract::Values,
    formats::source::Source,
    job::wire,
    methods::corex::report::Detail,
    numeric::{random::Random, rank::median},
    stats::basic::pearson,
    testing::{assert_close, assert_refused, numbers, open, open_example, run, texts, try_run, values},
};

const QUICK: [(&str, &str); 3] = [("starts", "2"), ("iterations", "20"), ("genes", "300")];

/// Keeps the result, and draws every view of CorEx's own.
pub fn show_all(session: &mut Session, run: &Run, settings: &[(&str, &str)]) -> usize {
    let index = session.keep(None, run.clone()).unwrap();
    let of_corex: Vec<_> = session.views(Some(index)).into_iter().filter(|view| view.id.starts_with("corex")).collect();
    for view in &of_corex {
        let shown = session.show(Some(index), view.id, &values(settings)).unwrap();
        assert_eq!(shown.problem, None, "{}", view.id);
        assert!(!shown.panels.is_empty(), "{}", view.id);
    }
    of_corex.len()
}

fn first_samples(values: &Array2<f32>, count: usize) -> Array2<f32> {
    Array2::from_shape_fn((values.nrows(), count), |place| values[place])
}

fn tcs(run: &Run) -> Vec<f64> {
    numbers(run.findings.table("factors").unwrap(), "tc")
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let (session, settings) = (open_example("leukaemia"), values(&[("iterations", "3"), ("starts", "2")]));
    let [one, three] = [1, 3].map(|threads| Driver::quiet(threads).unwrap().run(&session, "corex", &settings).unwrap());
    assert_eq!(wire::digest(&*one.findings), wire::digest(&*three.findings));
}

#[test]
fn a_leukaemia_factor_tells_t_cells_from_b_cells_and_the_rivals_are_tested_alike() {
    let mut session = open_example("leukaemia");
    let fitted = run(&session, "corex", &QUICK);
    let (study, scores) = (&fitted.study, &fitted.findings.scores[0]);
    let lineage = &study.clinical.attribute("lineage_stage").unwrap().values;
    let is_t: Vec<f32> =
        scores.samples.iter().map(|&at| f32::from(lineage[at].as_ref().unwrap().starts_with('T'))).collect();
    assert!(pearson(&scores.values.row(0).to_vec(), &is_t).abs() > 0.9);
    let layers = numbers(fitted.findings.table("factors").unwrap(), "layer");
    assert_eq!([1.0, 2.0, 3.0].map(|layer| layers.iter().filter(|&&listed| listed == layer).count()), [20, 3, 1]);
    assert_eq!(show_all(&mut session, &fitted, &[]), 7);
    show_all(&mut session, &fitted, &[("module", "L3F1")]);

    let rivals = run(&session, "corex-rivals", &[]);
    let comparison = rivals.findings.table("comparison").unwrap();
    assert_eq!(numbers(comparison, "groups"), [20.0; 4]);
    let named = texts(fitted.findings.table("factors").unwrap(), "best_set")[..20].iter().filter(|set| !set.is_empty());
    assert_eq!(numbers(comparison, "sets")[0], named.count() as f64);
    assert!(
        numbers(comparison, "sets").iter().zip(numbers(comparison, "sets_random")).all(|(&real, random)| real > random)
    );
    let sizes = numbers(comparison, "mean_size");
    assert_close(sizes[3], sizes[0], 0.1);
    assert_eq!(show_all(&mut session, &rivals, &[]), 1);
}

#[test]
fn scores_rise_with_the_top_gene_and_with_the_state() {
    for states in ["2", "3"] {
        let fitted = run(&open_reference(), "corex", &[("factors", "4"), ("states", states)]);
        let (findings, study) = (&fitted.findings, &fitted.study);
        for (at, module) in findings.modules[0].modules.iter().enumerate() {
            let scores = findings.scores[0].values.row(at).to_vec();
            assert!(
                pearson(&scores, &study.expression(study.gene(&module.genes[0]).unwrap(), &findings.scores[0].samples))
                    > 0.7
            );
            let sorted_into = numbers(findings.table("states").unwrap(), &module.name);
            assert!(scores.iter().zip(&sorted_into).all(|(&score, state)| f64::from(score) * state >= 0.0));
            assert_eq!(sorted_into.contains(&0.0), states == "3");
        }
    }
}

#[test]
fn shuffled_genes_yield_factors_only_without_shrinkage() {
    let session = open_reference();
    let typical = |shrinkage| {
        let largest = |seed| {
            let fitted =
                run(&session, "corex", &[("shrinkage", shrinkage), ("factors", "4"), ("starts", "1"), ("seed", seed)]);
            fitted.findings.detail::<Detail>().unwrap().diagnostics.null[0]
        };
        median(&["1", "2", "3", "4", "5"].map(largest))
    };
    assert_close(typical("true"), 0.0, 0.06);
    assert_close(typical("false"), 0.55, 0.15);
}

#[test]
fn a_saved_model_scores_its_own_cohort_and_each_sample_alone_as_in_training() {
    let (genes, all) = reference_data();
    let fitted = run(&open_reference(), "corex", &[("starts", "3")]);
    let again = run(&open(&[matrix_file(&genes, &all), model_file(&fitted)]), "corex-apply", &[]);
    assert_eq!(again.findings.scores[0].values, fitted.findings.scores[0].values);
    assert_eq!(tcs(&again), tcs(&fitted));

    let mut session = open(&[matrix_file(&genes, &first_samples(&all, 1)), model_file(&fitted)]);
    let alone = run(&session, "corex-apply", &[]);
    let place = fitted.study.samples.iter().position(|id| id == "s000").unwrap();
    assert_eq!(alone.findings.scores[0].values.column(0), fitted.findings.scores[0].values.column(place));
    assert!(alone.findings.tables[0].is_patient_level() && !again.findings.tables[0].is_patient_level());
    show_all(&mut session, &alone, &[]);
    assert_refused(try_run(&session, "corex-apply", &[("scaling", "cohort")]), "needs 20 samples");
}

#[test]
fn held_out_total_correlation_shows_which_factors_transfer() {
    let (genes, all) = reference_data();
    let fitted = run(&open(&[matrix_file(&genes, &first_samples(&all, 90))]), "corex", &[("factors", "4")]);
    // On another scale, with gaps, without the first five genes, and with the 16 genes of the second module made noise.
    let random = &mut Random::new(1, "test", 0);
    let other = Array2::from_shape_fn((59, 60), |(gene, sample)| {
        let value = if (15..31).contains(&gene) { random.normal() as f32 } else { all[[gene + 5, sample + 90]] };
        if random.uniform() < 0.05 { f32::NAN } else { 8.0 + 1.5 * value }
    });
    let mut session = open(&[matrix_file(&genes[5..], &other), model_file(&fitted)]);
    let applied = run(&session, "corex-apply", &[]);
    let table = applied.findings.table("factors").unwrap();
    for (at, module) in applied.findings.modules[0].modules.iter().enumerate() {
        let top: usize = module.genes[0][2..].parse().unwrap();
        assert_eq!(texts(table, "transfers")[at], if (20..36).contains(&top) { "no" } else { "yes" });
        assert_eq!(numbers(table, "coverage")[at] < 0.9, top < 20);
    }
    assert!(applied.findings.cautions[0].starts_with("5 of the model's 64 genes"));
    show_all(&mut session, &applied, &[]);
    assert_refused(try_run(&session, "corex-apply", &[("scaling", "training")]), "another scale");
}

#[test]
fn pooled_training_tells_tumour_from_normal_and_ignores_each_samples_scale() {
    let mut session = open_example("bladder");
    assert!(run(&session, "corex", &QUICK).findings.summary.contains("40 tumour samples"));
    let pooled = run(&session, "corex", &[&QUICK[..], &[("with-normals", "true")]].concat());
    let (study, scores) = (&pooled.study, &pooled.findings.scores[0]);
    let is_normal: Vec<f32> = scores.samples.iter().map(|&sample| study.is_normal[sample].into()).collect();
    assert!(scores.values.rows().into_iter().any(|of_factor| pearson(&of_factor.to_vec(), &is_normal).abs() > 0.8));
    show_all(&mut session, &pooled, &[]);
    let by_group = session.show(Some(0), "corex-groups", &Values::new()).unwrap();
    assert!(matches!(by_group.panels[0], Panel::Figure { is_patient_level: true, .. }));

    let rescaled = first_samples(&study.values, 2).mapv(|value| value / 2.0 - 4.0);
    let applied = run(&open(&[matrix_file(&study.genes, &rescaled), model_file(&pooled)]), "corex-apply", &[]);
    assert_eq!(applied.findings.scores[0].values, first_samples(&scores.values, 2));
}

#[test]
fn genes_are_chosen_by_variance_and_by_list_but_never_if_mostly_undetected() {
    let (genes, mut all) = reference_data();
    (0..64).for_each(|gene| all.row_mut(gene).mapv_inplace(|value| 8.0 + value * (0.5 + gene as f32 / 64.0)));
    (0..60).for_each(|sample| all[[63, sample]] = 0.0);
    let mut session = open(&[matrix_file(&genes, &all)]);
    let list = session.add(&Source::from_bytes("mutated.txt", "g_02\ng_63\nabsent\n").with_kind("gene list")).unwrap();
    let fitted = run(&session, "corex", &[("genes", "12"), ("extra-genes", &list), ("starts", "2")]);
    assert_eq!(fitted.findings.modules[0].universe, [&genes[2..3], &genes[51..63]].concat());
    assert!(fitted.findings.cautions.iter().any(|caution| caution.starts_with("2 of the further genes")));
}

#[test]
fn noise_with_as_many_factors_as_genes_still_gives_a_whole_result() {
    let random = &mut Random::new(1, "test", 0);
    let noise = Array2::from_shape_simple_fn((12, 20), || random.normal() as f32);
    let mut session = open(&[matrix_file(&reference_data().0[..12], &noise)]);
    let fitted = run(&session, "corex", &[("factors", "12,11,3,1"), ("starts", "2"), ("variance-floor", "0.001")]);
    assert!(tcs(&fitted).iter().all(|tc| tc.is_finite()));
    for module in ["F1", "F12", "L2F11", "L4F1"] {
        show_all(&mut session, &fitted, &[("module", module)]);
    }
    assert_eq!(tcs(&run(&session, "corex-apply", &[])), tcs(&fitted));
    run(&session, "corex-rivals", &[]);
}

#[test]
fn what_cannot_be_done_is_refused_with_a_remedy() {
    let (session, (genes, all)) = (open_reference(), reference_data());
    for layers in ["4,8", "4.5", "9,8,7,6,5,4"] {
        assert_refused(try_run(&session, "corex", &[("factors", layers)]), "each smaller than the one before");
    }
    assert_refused(try_run(&session, "corex", &[("factors", "200,30,8")]), "more than the 64 genes");
    assert_refused(try_run(&session, "corex-apply", &[]), "Run CorEx first");
    assert_refused(try_run(&session, "simulate-corex", &[("families", "100"), ("module-size", "100")]), "33750 genes");
    assert_refused(try_run(&open(&[matrix_file(&genes, &first_samples(&all, 19))]), "corex", &[]), "needs 20");
    let renamed: Vec<String> = genes.iter().map(|gene| format!("other-{gene}")).collect();
    let model = model_file(&run(&session, "corex", &[("starts", "1")]));
    assert_refused(
        try_run(&open(&[matrix_file(&renamed, &all), model]), "corex-apply", &[]),
        "Only 0 of the model's 64 genes",
    );
}

#[test]
fn the_simulation_recovers_planted_modules_and_their_families() {
    let mut session = Session::new(cli::bundle()).unwrap();
    let simulated = Driver::quiet(2).unwrap().run(&session, "simulate-corex", &Values::new()).unwrap();
    let measured = numbers(&simulated.findings.tables[0], "value");
    assert!(measured[..3].iter().all(|&agreement| agreement > 0.8), "{measured:?}");
    assert_eq!(show_all(&mut session, &simulated, &[]), 1);
}
