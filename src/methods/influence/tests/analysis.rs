use super::studies::{DRIVER, GENES, driven, name, network, open, stored, topology};
use crate::{
    analysis::{Panel, Run, Session},
    formats::source::Source,
    numeric::random::Random,
    testing::{self, assert_close, displayed, numbers, parsed, read_columns, run, try_run},
};

fn column(run: &Run, table: &str, column: &str) -> Vec<String> {
    displayed(run.findings.table(table).unwrap(), column, &run.study)
}

fn refusal(session: &Session, settings: &[(&str, &str)]) -> String {
    crate::cli::describe(&try_run(session, "influence", settings).err().expect("a refusal"))
}

#[test]
fn files_give_the_models_that_numpy_and_scikit_learn_choose() {
    let source = |role: &str| testing::file(&stored(&format!("{role}.tsv")));
    let mut session = testing::open(&["expression", "clinical"].map(|role| source(role).with_kind(role)));
    session.add(&source("network")).unwrap();
    let (run, expected) = (run(&session, "influence", &[]), read_columns(&stored("chosen.tsv")));
    let keys =
        |samples: &[String], genes: &[String]| Vec::from_iter(samples.iter().cloned().zip(genes.iter().cloned()));
    let found = keys(&column(&run, "influence", "sample"), &column(&run, "influence", "gene"));
    assert_eq!(found.len(), expected["gene"].len());
    for order in ["first", "second"] {
        let influences = numbers(run.findings.table("influence").unwrap(), order);
        for (key, influence) in keys(&expected["sample"], &expected["gene"]).iter().zip(parsed(&expected[order])) {
            assert_close(influences[found.iter().position(|listed| listed == key).unwrap()], influence, 0.01);
        }
    }
}

#[test]
fn an_unchanged_driver_leads_and_recurs_in_both_halves() {
    let run = run(&driven([16, 12]), "influence", &[("halves", "true"), ("shuffles", "2")]);
    let genes = run.findings.table("genes").unwrap();
    assert!(!genes.is_patient_level());
    assert_eq!((&column(&run, "genes", "gene")[0], numbers(genes, "score")[0]), (&name(DRIVER), 1.0));
    assert!(numbers(genes, "own_change")[0].abs() < 0.5 && numbers(genes, "first_change")[0] > 2.0);
    assert_eq!(column(&run, "overlap", "method"), ["EGO", "t-test", "Degree", "Random walk"]);
    assert!(column(&run, "overlap", "shared_genes")[0].contains(&name(DRIVER)));
    assert!(numbers(run.findings.table("overlap").unwrap(), "p")[0] < 0.01);
    assert!(run.findings.methods.contains("Half 1: 8 against 6; Half 2: 8 against 6"));
    assert_eq!(run.findings.scores[0].values.row(0).iter().filter(|&&influence| influence > 0.0).count(), 16);
}

#[test]
fn the_control_exposes_a_shared_offset() {
    let mut random = Random::new(2, "offset", 0);
    let offsets = Vec::from_iter((0..GENES).map(|_| if random.uniform() < 0.04 { 4.0 } else { 0.0 }));
    let edges = network((0..GENES).map(|node| (node, (node + 1) % GENES)));
    let session = open(GENES, [8, 8], &edges, |node, _, is_tumour| if is_tumour { offsets[node] } else { 0.0 });
    let is_exposed = |session| {
        run(session, "influence", &[("mixing", "1")]).findings.cautions.concat().contains("shuffled gene labels")
    };
    assert!(is_exposed(&session));
    assert!(!is_exposed(&driven([8, 30])));
}

#[test]
fn a_single_patient_is_enough() {
    let mut session = driven([1, 1]);
    let run =
        run(&session, "influence", &[("group", "group"), ("case", "tumour"), ("control", "normal"), ("model", "fd")]);
    assert_eq!(column(&run, "genes", "gene")[0], name(DRIVER));
    assert!(run.findings.tables.iter().all(|table| table.is_patient_level()), "means are this patient's own values");
    let index = session.keep(None, run).unwrap();
    for view in ["patient", "neighbourhood"] {
        let panels = session.show(Some(index), view, &testing::values(&[])).unwrap().panels;
        assert!(panels.len() >= 3 && matches!(panels.last(), Some(Panel::Table { grid }) if grid.is_patient_level));
        assert!(crate::analysis::panel_files(&panels).iter().all(|file| file.is_patient_level), "{view}");
    }
}

#[test]
fn pairing_removes_what_a_patient_was_born_with() {
    let topology = topology();
    let shift = |node, patient, is_tumour| {
        let inborn = topology.are_linked(100 + patient, node);
        f64::from(u8::from(inborn) * 3 + u8::from(is_tumour && topology.are_linked(DRIVER, node)) * 3)
    };
    let session = open(GENES, [8, 6], &network(topology.edges()), shift);
    let found = |paired| run(&session, "influence", &[("paired", paired), ("change", "ratio"), ("shuffles", "0")]);
    assert!(column(&found("false"), "influence", "gene").contains(&name(100)));
    let paired = found("true");
    assert!(!column(&paired, "influence", "gene").contains(&name(100)));
    assert_eq!(column(&paired, "genes", "gene")[0], name(DRIVER));
    assert!(paired.compared().unwrap().ends_with("in pairs. Left out: not one of a pair (2)."));
}

#[test]
fn twins_share_their_influence_and_count_once() {
    let topology = topology();
    let twin_edges = topology.neighbours(DRIVER).iter().map(|&other| (GENES, other as usize));
    let shift =
        |node, _, is_tumour| if is_tumour && node < GENES && topology.are_linked(DRIVER, node) { 2.0 } else { 0.0 };
    let session = open(GENES + 1, [8, 40], &network(topology.edges().chain(twin_edges)), shift);
    let run = run(&session, "influence", &[("cohorts", "site"), ("shuffles", "0")]);
    assert_eq!(column(&run, "genes", "twins")[..2], [name(GENES), name(DRIVER)]);
    let means = numbers(run.findings.table("genes").unwrap(), "mean_first");
    assert!(means[0] > 0.0 && means[0] == means[1]);
    assert_eq!(column(&run, "overlap", "shared_genes")[0], name(DRIVER));
    assert!(run.findings.methods.contains("east: 4 against 20; west: 4 against 20"));
}

#[test]
fn a_dense_network_is_refused_but_fd_runs() {
    let session = open(6100, [2, 2], &network((1..6100).map(|leaf| (0, leaf))), |_, _, _| 0.0);
    let message = refusal(&session, &[]);
    assert!(message.contains("--model fd") && message.contains("--confidence"), "{message}");
    assert_eq!(run(&session, "influence", &[("model", "fd"), ("mixing", "1")]).findings.tables[0].row_count(), 6100);
}

#[test]
fn unfit_inputs_are_refused_with_their_cause() {
    let mut session = driven([4, 1]);
    let message = refusal(&session, &[("network", "string")]);
    assert!(message.contains("shares only 0") && message.contains("NODE0000") && message.contains("A1"), "{message}");
    assert!(refusal(&session, &[("change", "scaled")]).contains("single control"));
    assert!(refusal(&session, &[("halves", "true")]).contains("cannot be halved"));
    assert!(refusal(&session, &[("confidence", "0.9")]).contains("no confidences"));
    let pairs = network((0..50).map(|pair| (2 * pair, 2 * pair + 1)));
    session.add(&Source::from_bytes("pairs.tsv", pairs.into_bytes())).unwrap();
    assert!(refusal(&session, &[]).contains("groups of three"));
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn lung_tumours_get_lists_that_are_neither_empty_nor_cut_off() {
    let mut session = testing::open_study("tcga-luad");
    session.add(&testing::file(&testing::data("networks/network_hprd.tsv.gz"))).unwrap();
    let run = run(&session, "influence", &[("mixing", "1"), ("shuffles", "0")]);
    let sizes = numbers(run.findings.table("patients").unwrap(), "genes");
    assert_eq!(sizes.len(), 513);
    assert!(sizes.iter().filter(|&&size| size == 0.0).count() <= 5);
    assert!(!run.findings.cautions.concat().contains("still falling"));
}
