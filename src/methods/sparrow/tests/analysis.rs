//! SPARROW as users run it.

use ndarray::Array2;

use super::{reference, rows, study, table_text, view};
use crate::{
    analysis::Session,
    cli::{self, Driver},
    formats::source::Source,
    numeric::random::Random,
    study::{Resource, Signature},
    testing::{assert_close, assert_has, numbers, open_example, run, try_run, values},
};

fn noise(genes: usize, samples: usize) -> Array2<f32> {
    let random = &mut Random::new(1, "test", 0);
    Array2::from_shape_simple_fn((genes, samples), || random.normal() as f32)
}

#[test]
fn the_planted_hubs_come_first_with_any_number_of_threads() {
    let session = study(&reference(), 150, None);
    let result = run(&session, "sparrow", &[]);
    let top = &result.findings.rankings[0].genes[..6];
    assert!(["REG005", "REG031", "REG032", "REG033"].iter().all(|hub| top.contains(&hub.to_string())), "{top:?}");
    let genes = result.findings.table("genes").unwrap();
    let keys: Vec<(f64, f64)> = numbers(genes, "score").into_iter().zip(numbers(genes, "sum_z2")).collect();
    assert!(keys.is_sorted_by(|a, b| a >= b));
    assert_eq!(
        keys.iter().map(|&(edges, _)| edges).sum::<f64>(),
        result.findings.table("edges").unwrap().row_count() as f64
    );
    assert_has(&result.findings.cautions.concat(), "Single edges change with the seed");
    assert!(!result.findings.cautions.concat().contains("No significant edge"));
    let alone = Driver::quiet(1).unwrap().run(&session, "sparrow", &values(&[])).unwrap();
    assert_eq!(table_text(&alone, "edges"), table_text(&result, "edges"));

    // The last two columns start with q, which depends on the other edges.
    let (some, all) =
        (table_text(&run(&session, "sparrow", &[("targets", "40")]), "edges"), table_text(&result, "edges"));
    assert!(some.lines().count() > 10 && some.lines().all(|line| all.contains(line.rsplitn(3, '\t').last().unwrap())));
}

#[test]
fn stacking_removes_a_difference_between_cohorts() {
    let mut shifted = noise(60, 120);
    shifted
        .indexed_iter_mut()
        .for_each(|((gene, sample), value)| *value += 4.0 * f32::from(sample < 60 && gene % 10 == 0));
    let clinical: String = (0..120).map(|sample| format!("S{sample}\t{}\n", ["a", "b"][sample / 60])).collect();
    let mut session = study(&shifted, 30, Some(format!("sample\tcohort\n{clinical}")));
    let (stacked, pooled) = (run(&session, "sparrow", &[]), run(&session, "sparrow", &[("stack", "")]));
    assert_has(&stacked.compared().unwrap(), "within each cohort");
    assert_eq!(stacked.findings.table("edges").unwrap().row_count(), 0);
    assert!(pooled.findings.table("edges").unwrap().row_count() >= 3);

    assert_has(&stacked.findings.cautions.concat(), "No significant edge: none");
    let index = session.keep(None, stacked).unwrap();
    assert_has(&view(&session, index, "targets", &[]), "has no significant target");
}

#[test]
fn too_few_samples_are_refused() {
    let message = try_run(&study(&noise(40, 20), 20, None), "sparrow", &[]).err().unwrap().to_string();
    assert_has(&message, "Too few samples: there are 20 samples, and SPARROW needs 40");
}

#[test]
fn edges_in_noise_are_matched_by_shuffled_genes_and_disowned() {
    let session = study(&noise(500, 40), 140, None);
    assert_eq!(run(&session, "sparrow", &[]).findings.table("edges").unwrap().row_count(), 0);
    let result = run(&session, "sparrow", &[("edge-rule", "vbsr")]);
    assert!(result.findings.table("edges").unwrap().row_count() > 0);
    assert_has(&result.findings.cautions.concat(), "No significant edge can be trusted");
}

#[test]
fn edges_by_chance_are_counted_among_genes_of_all_names() {
    // 40 regulators and the 100 targets named TARGET200 and up are each high in one sample alone.
    let mut values = noise(449, 50).mapv(|value| 0.05 * value);
    (0..40).chain(349..449).for_each(|gene| values[[gene, gene % 50]] += 9.0);
    let summary = run(&study(&values, 40, None), "sparrow", &[("edge-rule", "vbsr")]).findings.summary.clone();
    let by_chance = summary.rsplit(' ').next().unwrap().parse().unwrap();
    // Once shuffled, each of them meets a regulator's sample four times in five.
    assert_close(by_chance, 140.0 * 0.8, 20.0);
}

#[test]
fn duplicated_genes_are_named() {
    let mut values = rows(&reference(), 100..160);
    let [copied, mirrored] = [values.row(3).to_owned(), values.row(5).mapv(|value| -0.5 * value)];
    values.row_mut(50).assign(&copied);
    values.row_mut(51).assign(&mirrored);
    let session = study(&values, 50, None);
    for route in ["fast", "exact"] {
        let result = run(&session, "sparrow", &[("route", route)]);
        assert_has(&result.findings.cautions.concat(), "REG051, a copy of REG004");
        assert_has(&result.findings.cautions.concat(), "REG052 by REG006");
        assert!(!table_text(&result, "edges").contains("REG051") && !table_text(&result, "edges").contains("REG052"));
    }
}

#[test]
fn stability_compares_the_runs_that_other_seeds_give() {
    let mut session = study(&reference(), 150, None);
    let settings = [("targets", "40"), ("restarts", "2")];
    let result = run(&session, "sparrow", &[&settings[..], &[("seeds", "2"), ("both-routes", "true")]].concat());
    let other = run(&session, "sparrow", &[&settings[..], &[("seed", "2"), ("route", "exact")]].concat());
    assert!(numbers(result.findings.table("edges").unwrap(), "recurs").contains(&1.0));
    let index = session.keep(None, result).unwrap();
    let shown = view(&session, index, "stability", &[]);
    let line = shown.lines().find(|line| line.starts_with("fast, seed 1\texact, seed 2")).unwrap();
    assert!(line.ends_with(&format!("\t{}", other.findings.table("edges").unwrap().row_count())), "{line}");
    assert_eq!(shown.lines().filter(|line| line.contains(", seed ") && line.contains('\t')).count(), 6);
}

#[test]
fn the_views_show_the_simulated_wiring() {
    let mut session = open_example("simulated");
    let result = run(&session, "sparrow", &[]);
    assert_has(&result.findings.summary, "240 tumour samples: a median of 3 regulators");
    let (top, score) = (result.findings.rankings[0].genes[0].clone(), result.findings.rankings[0].scores[0]);
    let module = result.findings.modules[0].modules[0].clone();
    assert_eq!((&module.name, module.genes.len()), (&top, score as usize + 1));
    let index = session.keep(None, result).unwrap();
    let targets = view(&session, index, "targets", &[]);
    assert_has(&targets, &format!("Targets={score};"));
    assert_has(&targets, "240 samples, clustered");
    assert_has(&view(&session, index, "own-regulators", &[("gene", &module.genes[1])]), &format!("\n{top}\t"));
    assert_has(&view(&session, index, "targets", &[("gene", "SIM001")]), "not a candidate regulator");

    let mut add =
        |name: &str, text: String, role: &str| session.add(&Source::from_bytes(name, text).with_kind(role)).unwrap();
    add("known.txt", format!("gene\n{top}\nREG150\n"), "gene list");
    add("own.gmt", format!("its targets\t\t{}\n", module.genes[1..].join("\t")), "gene set collection");
    add("signature.tsv", format!("gene\tweight\n{top}\t2\nABSENT\t1\n"), Signature::kind());
    session.share_study_with(index);
    assert_has(&view(&session, index, "ranked-regulators", &[]), &format!("\n{top}\t1\t{score}"));
    assert_has(&view(&session, index, "target-enrichment", &[]), "1 sets are enriched");
    let correlated = view(&session, index, "signature-correlation", &[]);
    assert_has(&correlated, "1 of its 2 genes");
    let its_line = correlated.lines().find(|line| line.starts_with(&format!("{top}\t"))).unwrap();
    assert_close(its_line.split('\t').nth(1).unwrap().parse().unwrap(), 1.0, 1e-5);
}

fn simulate(settings: &[(&str, &str)]) -> [Vec<f64>; 2] {
    let mut session = Session::new(cli::bundle()).unwrap();
    let result = run(&session, "simulate-sparrow", settings);
    let rates = ["power", "fdr"].map(|column| numbers(&result.findings.tables[0], column));
    let index = session.keep(None, result).unwrap();
    assert_has(&view(&session, index, "sparrow-power", &[]), &format!("{:.2} and {:.2}", rates[0][0], rates[0][3]));
    assert_has(&view(&session, index, "sparrow-effects", &[]), "Effects by LASSO2");
    rates
}

#[test]
fn the_simulation_has_power_and_few_false_discoveries() {
    let [power, fdr] = simulate(&[("replicates", "16"), ("candidates", "600")]);
    for sparrow in [0, 3] {
        assert!(power[sparrow] >= 0.8 && fdr[sparrow] <= 0.05, "{power:?} {fdr:?}");
        assert!(fdr[sparrow + 1] > 0.5, "{fdr:?}");
    }
}
