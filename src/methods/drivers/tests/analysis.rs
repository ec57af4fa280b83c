//! Drivers, programmes and findings, from files to sentences.

use std::io::read_to_string;

use crate::{
    analysis::Session,
    cli,
    formats::source::Source,
    intake::{MUTATIONS, examples::example},
    numeric::random::Random,
    study::simulated::simulate,
    testing::{displayed, *},
};

const SMALL_COREX: &[(&str, &str)] = &[("genes", "1000"), ("factors", "12,2"), ("starts", "2"), ("iterations", "30")];

fn planted() -> Vec<String> {
    simulate(1).rewired.genes[..4].to_vec()
}

#[test]
fn the_planted_drivers_and_no_others_are_called() {
    let result = run(&open_example("simulated"), "drivers", &[]);
    let table = &result.findings.tables[0];
    let mut first = displayed(table, "gene", &result.study)[..4].to_vec();
    first.sort();
    assert_eq!(first, planted());
    assert_eq!(numbers(table, "q").iter().filter(|&&q| q < 0.05).count(), 4);
    let cell =
        |gene: usize, column: &str| numbers(table, column)[table.find_row(&planted()[gene], &result.study).unwrap()];
    assert!(cell(0, "p_hotspot") < 1e-20 && cell(0, "p_footprint") < 1e-4 && cell(0, "p_truncating") > 0.05);
    assert!(cell(1, "p_truncating") < 1e-10 && cell(1, "z_cis") < -2.0);
}

#[test]
fn a_table_of_mutations_saved_another_way_gives_the_same_recipe() {
    let mut files = example("simulated").unwrap().files(&cli::bundle());
    let original = run(&open(&files), "drivers", &[]).recipe;
    let maf = files.iter_mut().find(|file| file.kind.as_deref() == Some(MUTATIONS)).unwrap();
    let text = read_to_string(maf.text().unwrap()).unwrap();
    let mut lines: Vec<&str> = text.lines().collect();
    Random::new(1, "rows", 0).shuffle(&mut lines[1..]);
    lines.push(lines[1]);
    *maf = Source::from_bytes("other.csv", lines.join("\r\n").replace('\t', ",")).with_kind(MUTATIONS);
    let again = run(&open(&files), "drivers", &[]).recipe;
    assert_eq!((original.inputs, original.tables), (again.inputs, again.tables));
}

#[test]
fn any_lesion_is_a_group_or_a_covariate_and_reopens() {
    let mut session = open_with(&example("simulated").unwrap().files(&cli::bundle()), &[("mutation-genes", "REG001")]);
    let [first, second, third, _] = &planted()[..] else { unreachable!() };
    let (union, covariate) = (format!("{first}_mutation+{second}_mutation"), format!("{third}_mutation"));
    let index = keep(&mut session, "discern", &[("group", &union), ("covariates", &covariate), ("shuffles", "0")]);
    let compared = session.run(index).compared().unwrap();
    assert!(
        compared.starts_with("Compared: altered (") && compared.contains(&format!("adjusted for {covariate}")),
        "{compared}"
    );
    assert!(exports(&session, index) == exports(&save_and_reopen(&session), index));
    let plan = session.plan_recipe(&session.run(index).recipe).unwrap();
    carry_out(&mut session, plan);
    assert_eq!(session.run(index).recipe, session.run(index + 1).recipe);
}

fn findings_of(session: &mut Session, analyses: &[&str]) -> String {
    for analysis in analyses {
        keep(session, analysis, if *analysis == "corex" { SMALL_COREX } else { &[] });
    }
    let index = keep(session, "findings", &[]);
    assert!(exports(session, index) == exports(&save_and_reopen(session), index));
    displayed(&session.run(index).findings.tables[0], "finding", &session.run(index).study).join("\n")
}

#[test]
fn the_findings_tie_a_planted_driver_to_a_programme_and_verify_alone() {
    let mut session = open_example("simulated");
    let findings = findings_of(&mut session, &["drivers", "corex", "programmes"]);
    assert!(findings.contains(&format!("{} is mutated in", planted()[0])), "{findings}");
    assert!(findings.contains(&format!("with {} mutation (AUC 0.", planted()[0])), "{findings}");
    assert!(findings.contains("SPARROW: not run"), "{findings}");

    let (recipe, mut fresh) = (&session.run(3).recipe, open_example("simulated"));
    let plan = fresh.plan_recipe(recipe).unwrap();
    carry_out(&mut fresh, plan);
    assert_eq!(fresh.run(3).recipe.tables, recipe.tables);
}

#[test]
fn without_lesions_no_driver_is_claimed() {
    let mut files = example("simulated").unwrap().files(&cli::bundle());
    files.retain(|file| file.kind.as_deref() != Some(MUTATIONS));
    let mut session = open(&files);
    assert!(try_run(&session, "drivers", &[]).err().unwrap().message.contains("no mutations or copy number"));
    let findings = findings_of(&mut session, &["corex", "programmes"]);
    assert!(findings.contains("No driver is claimed") && findings.contains("are the tumour's own"), "{findings}");
    assert!(!findings.contains("mutation ("), "{findings}");
}

#[test]
fn the_endometrial_example_has_its_known_biology() {
    let mut session = open_example("endometrial");
    let index = keep(&mut session, "drivers", &[]);
    let result = session.run(index);
    // The counts are those of the example's table of mutations.
    let table = &result.findings.tables[0];
    let altered = |gene: &str| numbers(table, "altered")[table.find_row(gene, &result.study).unwrap()];
    assert_eq!(["PTEN", "PIK3CA", "KRAS", "CTNNB1", "TP53"].map(altered), [75.0, 47.0, 31.0, 29.0, 21.0]);
    assert!(displayed(result.findings.table("regions").unwrap(), "genes", &result.study)[0].contains("ERBB2"));

    keep(&mut session, "corex", &[("genes", "1000"), ("starts", "2")]);
    let result = run(&session, "programmes", &[]);
    let column = |name: &str| displayed(&result.findings.tables[0], name, &result.study);
    let programme_of = |gene: &str| {
        result.findings.modules[0]
            .modules
            .iter()
            .position(|module| module.genes.iter().take(10).any(|held| held == gene))
            .unwrap()
    };
    assert!(column("lesions")[programme_of("NKD1")].starts_with("CTNNB1 mutation (higher"));
    assert_ne!(column("origin")[programme_of("MYH11")], "tumour cells");
}

#[test]
fn genes_that_follow_other_cells_are_marked_and_can_be_hidden() {
    let mut session = open_example("endometrial");
    let index = keep(&mut session, "drivers", &[]);
    let scope = session.scope(Some(index));
    let genes = ["CD3E", "COL1A2", "PI4KB", "NKD1"].map(|gene| scope.study.gene(gene).unwrap());
    let markers = scope.library.find("mcp-counter").unwrap().load().unwrap();
    let marks = crate::validate::marks::marks(&scope, &genes, &markers);
    assert_eq!(marks, ["immune content", "stromal content", "its copy number", ""]);
    let table = |hides: &str| {
        let shown = session.show(Some(index), "marks", &values(&[("hide-marked", hides)])).unwrap();
        serde_json::to_string(shown.panels.last().unwrap()).unwrap()
    };
    assert!(table("false").contains("\\timmune content") && !table("true").contains("\\timmune content"));
}
