//! Files on which version 0.1.0 gave a false answer, or none.

use super::{calls, number, view};
use crate::{
    analysis::Session,
    cli,
    formats::source::Source,
    numeric::vector::Moments,
    study::Study,
    testing::{assert_has, draft::Draft, *},
};

fn case(path: &str) -> Source {
    super::stored(&format!("cases/{path}"))
}

fn is_counted(study: &Study) -> bool {
    (0..study.samples.len()).all(|sample| study.depth(sample).is_some())
}

fn problem(files: &[Source], decisions: &[(&str, &str)]) -> String {
    cli::describe(&Session::new(cli::bundle()).unwrap().open(files, &values(decisions)).unwrap_err())
}

#[test]
fn counts_of_unequal_depth_differ_in_no_gene_however_they_are_written() {
    let file = |name: &str| case(&format!("counts-of-unequal-depth/{name}"));
    for name in ["salmon.merged.gene_counts.tsv.gz", "TCGA.star_counts.tsv.gz", "rounded.tsv.gz"] {
        let session = open(&[file(name), file("clinical.tsv")]);
        assert!(is_counted(session.study()) && session.study().genes.len() == 200, "{name}");
        assert_eq!(calls(&run(&session, "rivals", &[("scores", "anova")]), "anova_q"), 0, "{name}");
    }
    let of_rsem = [1, 2, 3].map(|sample| file(&format!("s{sample}.genes.results")));
    assert!(is_counted(open_with(&of_rsem, &[("measure", "expected_count")]).study()));
    assert!(!is_counted(open_with(&of_rsem, &[("measure", "TPM")]).study()));
}

#[test]
fn fractional_counts_lose_their_depth() {
    let session = open(&[case("fractional-counts/rsem_expected_counts.tsv")]);
    let study = session.study();
    assert_eq!(study.values.dim(), (60, 8));
    let level = |initial: char| {
        let samples = (0..8).filter(|&sample| study.samples[sample].starts_with(initial));
        Moments::of(&samples.flat_map(|sample| study.values.column(sample).to_vec()).collect::<Vec<_>>()).mean
    };
    assert_close(level('N'), level('T'), 0.1);
}

#[test]
fn small_fpkm_values_do_not_pass_for_logs() {
    let files = [case("small-fpkm-as-log/risk.txt")];
    let session = open_with(&files, &[("scale", "linear")]);
    let study = session.study();
    let first = study.samples.iter().position(|id| id == "P01").unwrap();
    assert_close(study.values[[study.gene("FIRRE").unwrap(), first]].into(), libm::log2(1.0 + 2.988), 1e-6);
}

#[test]
fn combat_preserves_no_outcome_under_any_name() {
    let draft = Draft::new(100, 60)
        .column("centre", |sample| ["A", "B"][sample % 2])
        .column("os_days", |sample| 30 + 7 * sample)
        .column("os_event", |sample| u8::from(sample % 3 == 0))
        .column("fate", |sample| if sample % 3 == 0 { "poor" } else { "good" });
    for column in ["os_event", "fate"] {
        assert_has(&problem(&draft.files(), &[("batch", "centre"), ("batch-keep", column)]), "is an outcome");
    }
}

#[test]
fn combat_makes_no_difference_between_groups_in_unbalanced_batches() {
    let is_tumour = |sample: usize| (sample < 60) != sample.is_multiple_of(10);
    let draft = Draft::new(2000, 120)
        .column("centre", |sample| ["A", "B"][sample / 60])
        .column("group", |sample| if is_tumour(sample) { "tumour" } else { "normal" });
    let session = open_with(&draft.files(), &[("batch", "centre")]);
    let result = run(&session, "rivals", &[("scores", "anova")]);
    assert_eq!(calls(&result, "anova_q"), 0);
    assert_has(&result.compared().unwrap(), "within each centre");
    assert!(
        calls(&run(&session, "rivals", &[("scores", "anova"), ("strata", "")]), "anova_q") > 5,
        "the fault is real"
    );
}

#[test]
fn gsea_finds_a_depleted_set_in_unsigned_scores() {
    let mut session = Session::new(cli::bundle()).unwrap();
    for name in ["r.rnk.gz", "s.gmt"] {
        session.add(&case(&format!("gsea-unsigned/{name}"))).unwrap();
    }
    let result = run(&session, "gsea", &[]);
    let [top, bottom, random] = ["TOP", "BOTTOM", "RANDOM"].map(|set| number(&result, "gene-sets", set, "p"));
    assert!(top < 0.001 && bottom < 0.001 && random > 0.2, "{top} {bottom} {random}");
    assert!(number(&result, "gene-sets", "BOTTOM", "nes") < -2.0);
    assert!(number(&result, "gene-sets", "RANDOM", "es").abs() < 0.1);
}

fn curves(folder: &str, settings: &[(&str, &str)]) -> super::Seen {
    let session = open(&["expr.tsv", "clinical.csv"].map(|name| case(&format!("{folder}/{name}"))));
    view(&session, None, "kaplan-meier", &[settings, &[("gene", "ESR1")]].concat())
}

#[test]
fn follow_up_ends_at_a_horizon() {
    let seen = curves("follow-up-cap", &[("censor-at", "730")]);
    seen.figures.iter().for_each(|figure| assert_has(figure, "Follow-up is censored at 730 days"));
    assert_has(&seen.figures.concat(), "40 patients with 23 events");
    assert_has(&seen.figures[0], "log-rank p = 0.0025");
    assert_has(&seen.tables, "per SD\t0.646");
}

#[test]
fn a_patient_with_a_negative_time_is_left_out_and_counted() {
    let seen = curves("one-negative-time", &[]);
    seen.figures.iter().for_each(|figure| assert_has(figure, "Left out: negative time (1)."));
    assert_has(&seen.figures.concat(), "39 patients with 29 events");
    assert_has(&seen.figures[0], "log-rank p = 0.0018");
    assert_has(&seen.tables, "per SD\t0.63");
}

#[test]
fn figures_say_that_only_censored_patients_lack_a_time() {
    let session = open(&[file("tests/data/cases/sheet-censored-without-time/patients.xlsx".as_ref())]);
    let seen = view(&session, None, "kaplan-meier", &[("gene", "MKI67")]);
    assert_eq!(seen.figures.len(), 2);
    for figure in seen.figures {
        assert_has(&figure, "no time (45, all censored)");
        assert_has(&figure, "biases the curves");
    }
}

#[test]
fn log_values_that_were_never_normalised_are_brought_to_one_level() {
    let draft = |genes: usize| {
        let shift = |gene: usize, sample: usize| (1 - sample % 2) as f64 * if gene < 20 { 2.5 } else { 1.0 } - 6.0;
        Draft::new(genes, 40).shifted(shift).column("arm", |sample| ["A", "B"][sample % 2])
    };
    let called = |session: &Session| calls(&run(session, "rivals", &[("scores", "anova")]), "anova_q");
    assert!((20..=24).contains(&called(&draft(600).open())));
    assert!(called(&open_with(&draft(600).files(), &[("sample-levels", "as-given")])) > 500);
    // So few genes may be a signature, whose level is the point.
    assert!(called(&draft(100).open()) > 80);
}

#[test]
fn exported_gene_sets_hold_no_formula() {
    let mut draft = Draft::new(30, 40).shifted(|_, sample| (sample % 5) as f64).with_survival();
    draft.genes[0] = "=1+1".into();
    let result = run(&draft.open(), "corex", &[("factors", "2"), ("starts", "1")]);
    let sets = result.findings.products.iter().find(|product| product.file_name.ends_with(".gmt")).unwrap();
    assert_has(&sets.text, "\t'=1+1");
}
