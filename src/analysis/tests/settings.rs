use crate::{
    analysis::{Panel, Source, output_files},
    contract::Values,
    intake::examples::example,
    study::inert,
    testing::*,
};

#[test]
fn defaults_compare_tumour_with_normal() {
    let controls = open_example("bladder").form("discern", &Values::new()).unwrap();
    let chosen: Vec<&str> = controls.iter().take(4).map(|control| control.value.as_str()).collect();
    assert_eq!(chosen, ["group", "tumour", "normal", "false"]);
}

#[test]
fn the_gate_names_the_setting_and_the_remedy() {
    let session = open_example("simulated");
    for (setting, expected) in [
        (("shuffles", "-1"), "(--shuffles): \"-1\" is not a number from 0 to 100000"),
        (("shuffles", "2.5"), "not a whole number"),
        (("lambda", "0.1"), "Give two numbers"),
        (("lambda", "NaN,1"), "is not a number"),
        (("group", "colour"), "no column \"colour\""),
        (("case", "tumor"), "Choose from: tumour, normal"),
        (("regulators", "absent.txt"), "Or give the path of a file"),
    ] {
        let error = try_run(&session, "discern", &[setting]).err().unwrap();
        assert!(crate::cli::describe(&error).contains(expected), "{error}");
    }
    assert!(session.start("discern", &values(&[("group", " GROUP"), ("case", "Tumour ")])).is_ok());
}

#[test]
fn an_open_question_is_given_as_the_reason_for_a_missing_matrix() {
    let matrix = "gene\ta\tb\tc\nTP53\t3.5\t12.1\t39.7\nMYC\t8.2\t20.4\t17.3\nKRAS\t14.6\t5.9\t31.8";
    let session = open(&[Source::from_bytes("e.tsv", matrix).with_kind("expression")]);
    let refusal = try_run(&session, "corex", &[]).err().unwrap().to_string();
    assert!(refusal.contains("The study is not ready. The values reach 39.7"), "{refusal}");
}

#[test]
fn an_analysis_can_be_limited_to_some_samples() {
    let session = open_example("simulated");
    let run = run(&session, "survival", &[("subset-column", "stage"), ("subset", "I,III")]);
    let stage = session.study().clinical.attribute("stage").unwrap();
    assert_eq!(run.study.samples.len(), stage.samples_with("I").len() + stage.samples_with("III").len());
}

#[test]
fn a_result_has_its_figures_and_a_recipe_without_ids_or_file_names() {
    let mut session = open_example("simulated");
    let index = session.keep(None, run(&session, "discern", &[("shuffles", "2")])).unwrap();
    let files = output_files(&session, index, &Values::new()).unwrap();
    let text =
        |name: &str| String::from_utf8(files.iter().find(|file| file.name == name).unwrap().bytes.clone()).unwrap();
    for figure in ["network.svg", "kaplan-meier.svg", "roc.svg"] {
        assert!(text(figure).ends_with("</svg>\n") && text("report.html").contains(&text(figure)));
    }
    assert!(text("genes.tsv").starts_with("gene\trank\tscore\tp\tq\t"));
    assert!(!text("recipe.json").contains("SAMPLE-") && !text("recipe.json").contains("simulated-regulators"));
}

#[test]
fn a_pseudogene_in_a_bundled_set_does_not_become_the_gene_that_it_is_an_alias_of() {
    let library = open(&[]).scope(None).library;
    let sets = library.find::<crate::study::GeneSets>("go-bp").unwrap().load().unwrap();
    assert!(sets.genes.iter().any(|gene| gene == "HLA-H"));
}

#[test]
fn cells_never_become_formulas() {
    let cells = ["=1+1", " @SUM(A1)", "-2.5", "a\tb", "say \"hi\"", "NKX2-1"].map(inert);
    assert_eq!(cells, ["'=1+1", "' @SUM(A1)", "-2.5", "a b", "\"say \"\"hi\"\"\"", "NKX2-1"]);
}

#[test]
fn a_view_finds_a_gene_by_its_alias() {
    let shown = crate::testing::open_example("leukaemia")
        .show(None, "kaplan-meier", &crate::testing::values(&[("gene", "her2")]))
        .unwrap();
    assert!(matches!(&shown.panels[0], Panel::Figure { title, .. } if title == "Survival by ERBB2 expression"));
}

#[test]
fn the_consensus_takes_no_result_of_another_study_by_default() {
    let mut session = open_example("simulated");
    for (analysis, settings) in [("discern", &[("shuffles", "0")][..]), ("sparrow", &[])] {
        session.keep(None, run(&session, analysis, settings)).unwrap();
    }
    let rankings =
        |session: &crate::analysis::Session| session.form("consensus", &Values::new()).unwrap()[0].value.clone();
    assert_eq!(rankings(&session), "DISCERN (result 1),SPARROW (result 2)");
    session.open(&example("bladder").unwrap().files(&session.bundle), &Values::new()).unwrap();
    assert_eq!(rankings(&session), "");
}
