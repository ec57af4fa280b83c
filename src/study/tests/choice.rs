//! Tissue, patients, pairs, cohorts and covariates.

use super::{calls, refusal};
use crate::{
    analysis::Session,
    formats::source::Source,
    testing::{assert_has, draft::Draft, *},
};

type Settings<'a> = &'a [(&'a str, &'a str)];

fn anova(session: &Session, settings: Settings) -> crate::analysis::Run {
    run(session, "rivals", &[&[("scores", "anova")], settings].concat())
}

fn compared(session: &Session, settings: Settings) -> String {
    anova(session, settings).compared().unwrap()
}

/// Sixty tumours, and the normal tissue of the first twenty patients, who are all women.
fn with_normals() -> Draft {
    Draft::new(200, 80)
        .column("patient", |sample| format!("P{}", sample % 60))
        .column("tissue", |sample| if sample < 60 { "tumour" } else { "normal" })
        .column("sex", |sample| if sample % 60 < 35 { "female" } else { "male" })
        .column("stage", |sample| ["I", "II", "III", "I", "II"][sample % 5])
        .shifted(|gene, sample| if sample >= 60 && gene % 2 == 0 { 2.5 } else { 0.0 })
}

#[test]
fn normal_tissue_takes_part_only_as_a_group_or_if_asked_for() {
    let session = with_normals().open();
    let by_sex = anova(&session, &[("group", "sex")]);
    assert_eq!(by_sex.compared().unwrap(), "Compared: female (35) with male (25). Left out: normal tissue (20).");
    assert_eq!(calls(&by_sex, "anova_q"), 0);
    assert!(calls(&anova(&session, &[("group", "sex"), ("tissue", "all"), ("per-patient", "all")]), "anova_q") > 50);
    assert_has(&compared(&session, &[]), "tumour (60) with normal (20), with 20 patients in more than one group");
    assert_has(&compared(&session, &[("paired", "true")]), "tumour (20) with normal (20), in pairs");
}

#[test]
fn a_patient_counts_once_in_a_group() {
    let session = Draft::new(100, 60)
        .column("patient", |sample| format!("P{}", sample % 40))
        .column("arm", |sample| ["A", "B"][sample % 2])
        .open();
    assert_eq!(compared(&session, &[]), "Compared: A (20) with B (20). Left out: second sample of a patient (20).");
    assert_has(&compared(&session, &[("per-patient", "all")]), "A (30) with B (30)");
}

#[test]
fn filters_take_several_values_of_several_columns() {
    let session = with_normals().open();
    let by_sex = |filter: Settings| compared(&session, &[&[("group", "sex")], filter].concat());
    assert_has(&by_sex(&[("subset-column", "stage"), ("subset", "I,II")]), "female (28) with male (20)");
    assert_has(&by_sex(&[("subset", "stage=I,stage=II")]), "female (28) with male (20)");
    let of_women = compared(&session, &[("subset-column", "stage,sex"), ("subset", "I,II,female")]);
    assert_has(&of_women, "tumour (28) with normal (16)");
    let lacking = refusal(&session, "rivals", &[("subset-column", "stage,sex"), ("subset", "I")]);
    assert_has(&lacking, "at least one value of sex");
}

#[test]
fn a_contrast_that_is_the_cohort_or_a_covariate_is_refused() {
    let session = Draft::new(100, 60)
        .column("cohort", |sample| ["north", "south"][sample / 30])
        .column("arm", |sample| ["A", "B"][sample / 30])
        .column("side", |sample| ["left", "right"][sample % 2])
        .column("hand", |sample| ["L", "R"][sample % 2])
        .open();
    assert_has(&refusal(&session, "rivals", &[("group", "arm")]), "cohort");
    assert_has(&refusal(&session, "rivals", &[("group", "side"), ("covariates", "hand")]), "hand");
    assert_has(&compared(&session, &[("group", "cohort")]), "north (30) with south (30). Nobody");
    assert_has(&compared(&session, &[("group", "side")]), "within each cohort");
}

#[test]
fn cohorts_in_unlike_units_are_not_compared() {
    // As gene length parts log-FPKM from log-CPM.
    let by_length = |gene: usize, sample: usize| if sample < 30 { 0.0 } else { (gene % 7) as f64 * 0.6 - 3.3 };
    let session =
        Draft::new(600, 60).column("cohort", |sample| ["north", "south"][sample / 30]).shifted(by_length).open();
    assert_has(&refusal(&session, "rivals", &[("group", "cohort")]), "not in the same units");
    assert_has(&compared(&session, &[("group", "cohort"), ("any-units", "true")]), "north (30)");
}

#[test]
fn a_column_a_gene_or_a_score_can_be_a_covariate() {
    let purity = |sample: usize| (sample * 7 % 11) as f64 / 3.0 + (sample % 2) as f64 * 2.0;
    let mut session = Draft::new(120, 80)
        .column("arm", |sample| ["A", "B"][sample % 2])
        .column("purity", |sample| if sample == 0 { "NA".into() } else { format!("{:.2}", purity(sample)) })
        .shifted(|gene, sample| purity(sample) * if gene == 0 { 2.5 } else { f64::from(gene < 40) * 0.6 })
        .open();
    keep(&mut session, "corex", &[("factors", "1"), ("starts", "1")]);
    let score = format!("score:{}", session.run(0).findings.scores[0].labels[0]);
    assert!(calls(&anova(&session, &[]), "anova_q") >= 40);
    for covariate in ["purity", "MADEUP0", &score] {
        let adjusted = anova(&session, &[("covariates", covariate)]);
        assert!(calls(&adjusted, "anova_q") <= 1, "{covariate}");
        assert_has(&adjusted.compared().unwrap(), &format!("adjusted for {covariate}"));
    }
    assert_has(&compared(&session, &[("covariates", "purity")]), "Left out: no purity (1).");
}

#[test]
fn running_every_method_invents_no_contrast_and_adjusts_each() {
    let mut session = Draft::new(60, 60)
        .column("sex", |sample| ["female", "male"][sample % 2])
        .column("age", |sample| 40 + sample * 7 % 31)
        .with_survival()
        .open();
    session
        .add(
            &Source::from_bytes("regulators.txt", "MADEUP1\nMADEUP2\nMADEUP3\nMADEUP4\nMADEUP5\nMADEUP6\n")
                .with_kind("gene list"),
        )
        .unwrap();
    let (mut plan, left_out) = session.plan_all(|_| values(&[("covariates", "age")])).unwrap();
    // Noise has no programme, and the hosts would leave that analysis out.
    plan.retain(|order| order.analysis != "programmes");
    assert!(left_out.iter().any(|skipped| skipped.analysis == "discern"));
    carry_out(&mut session, plan);
    let lines: Vec<String> = session.run_indices().iter().filter_map(|&index| session.run(index).compared()).collect();
    assert!(lines.len() >= 3);
    lines.iter().for_each(|line| assert_has(line, "Analysed: 60 samples, adjusted for age."));
}

#[test]
fn a_test_of_a_ranking_cannot_adjust_it_afterwards() {
    let mut session = open_example("simulated");
    keep(&mut session, "survival", &[("covariates", "stage")]);
    assert_has(&run(&session, "gsea", &[]).compared().unwrap(), "adjusted for stage");
    assert_has(&refusal(&session, "gsea", &[("covariates", "age")]), "not known to be adjusted for age");
}

#[test]
fn nobody_is_said_to_be_left_out_of_a_result_that_they_are_in() {
    let mut session = with_normals().open();
    let sets = "first\tabout\t".to_string() + &session.study().genes[..30].join("\t");
    session.add(&Source::from_bytes("sets.gmt", sets.as_str())).unwrap();
    keep(&mut session, "differential", &[]);
    let line = |analysis: &str| run(&session, analysis, &[("gene-sets", "sets.gmt")]).compared().unwrap();
    assert_eq!(
        line("gsea"),
        "The ranking is used as it stands. Its genes' correlations are measured in 60 tumour samples."
    );
    assert_eq!(line("activity"), "The spreads and heat maps are those of 60 tumour samples.");
}

#[test]
fn idea_looks_in_normal_tissue_only_if_asked_to() {
    let few_normals = |sample: usize| if sample < 55 { "tumour" } else { "normal" };
    let mut session = Draft::new(40, 60).column("group", few_normals).open();
    let edges: String = session.study().genes.windows(2).map(|pair| pair.join("\tpp\t") + "\n").collect();
    session.add(&Source::from_bytes("chain.sif", edges.as_str())).unwrap();
    assert_has(&refusal(&session, "idea", &[("network", "chain.sif")]), "\"tumour\" has 55 of the 60 samples");
    let asked = run(&session, "idea", &[("network", "chain.sif"), ("case", "normal")]);
    assert_has(&asked.compared().unwrap(), "normal (5) with all other samples (55)");
}
