//! Stored models, ontologies and exported gene sets.

use serde_json::{Value, json};

use super::{analyses::show_all, matrix_file, open_reference, reference_data, stored};
use crate::{
    analysis::{Session, panel_files},
    cli,
    formats::{ontology::read_ontology, source::Source},
    methods::corex::model_file::read_model,
    numeric::vector::Moments,
    study::{GeneSets, Resource},
    testing::{assert_close, assert_refused, file, numbers, open, open_example, run, values},
};

fn version_1() -> Value {
    serde_json::from_slice(&std::fs::read(stored("model-version-1.json")).unwrap()).unwrap()
}

#[test]
fn a_model_of_version_1_means_what_the_manual_says() {
    let ((genes, all), model) = (reference_data(), version_1());
    let applied = run(&open(&[matrix_file(&genes, &all), file(&stored("model-version-1.json"))]), "corex-apply", &[]);
    let number = |value: &Value| value.as_f64().unwrap();
    for (at, factor) in model["layers"][0].as_array().unwrap().iter().enumerate() {
        assert_close(numbers(&applied.findings.tables[0], "tc")[at], number(&factor["tc"]), 1e-4);
        for (sample, &score) in applied.findings.scores[0].values.row(at).iter().enumerate() {
            let term = |link: &Value| {
                let (gene, high) = (number(&link[0]) as usize, &link[3][1]);
                let scale = &model["genes"][gene];
                let x =
                    (f64::from(applied.study.values[[gene, sample]]) - number(&scale["mean"])) / number(&scale["sd"]);
                number(&link[1]) * (number(&high[0]) + number(&high[1]) * x + number(&high[2]) * x * x)
            };
            let evidence: f64 = factor["links"].as_array().unwrap().iter().map(term).sum();
            assert_close(
                score.into(),
                libm::log(number(&factor["prior"][2]) / number(&factor["prior"][0])) + evidence,
                1e-3,
            );
        }
    }
    assert_close(Moments::of(&all.row(0).to_vec()).sd, number(&model["genes"][0]["sd"]), 1e-6);
}

#[test]
fn a_model_saved_again_by_an_editor_is_the_same_model() {
    let text = format!("\u{feff}{}", serde_json::to_string_pretty(&version_1()).unwrap().replace('\n', "\r\n"));
    let [resaved, original] = [Source::from_bytes("model.txt", text), file(&stored("model-version-1.json"))];
    let digest = |source: &Source| read_model(source, &cli::bundle().gene_names().unwrap()).unwrap().digest();
    assert_eq!(digest(&resaved), digest(&original));
    assert_eq!(open_reference().add(&resaved).unwrap(), "model.txt");
}

#[test]
fn damaged_and_newer_models_are_refused() {
    let read = |text: &str| read_model(&Source::from_bytes("model.json", text), &cli::bundle().gene_names().unwrap());
    assert_refused(read(&version_1().to_string()[..5000]), "not a whole CorEx model");
    let changes = [
        ("/version", json!(2), "version 2"),
        ("/format", json!("other"), "another format"),
        ("/layers", json!([]), "do not fit"),
        ("/layers/0", json!([]), "do not fit"),
        ("/layers/0/0/links/0/0", json!(64), "do not fit"),
        ("/layers/1/0/links/0/0", json!(4), "do not fit"),
        ("/layers/0/0/links/0/3/0/0", json!(1e300), "not a whole"),
        ("/layers/0/0/prior", json!([0, 0.5, 0.5]), "do not fit"),
        ("/genes/0/sd", json!(0), "do not fit"),
    ];
    for (place, value, words) in changes {
        let mut model = version_1();
        *model.pointer_mut(place).unwrap() = value;
        assert_refused(read(&model.to_string()), words);
    }
}

const OBO: &str = "format-version: 1.2\r\n\r\n[Term]\r\nid: GO:1\r\nname: root\r\n\r\n\
    [Term]\nid: GO:2\nname: immune response\nis_a: GO:1 ! root\n\n\
    [Term]\nid: GO:3\nname: cell cycle\nis_a: GO:1 {source=\"x\"} ! root\nrelationship: regulates GO:2\n\n\
    [Term]\nid: GO:4\nname: T-cell activation\nis_a: GO:2\nis_a: GO:1\nrelationship: part_of GO:3 ! cell cycle\n\n\
    [Term]\nid: GO:5\nname: old\nis_a: GO:1\nis_obsolete: true\n\n\
    [Term]\nid: GO:6\nname: another root\nis_a: GO:6\n\n[Typedef]\nid: part_of\nis_a: GO:1\n";

#[test]
fn specificity_counts_each_descendant_once() {
    let ontology = read_ontology(&Source::from_bytes("go.obo", OBO), &cli::bundle().gene_names().unwrap()).unwrap();
    let share = |id: &str, name: &str| {
        ontology.specificity(id, name).map(|specificity| (100.0 * libm::exp(-specificity)).round() as u32)
    };
    let shares = ["GO:1", "GO:2", "GO:3", "GO:4", "GO:5", "GO:6"].map(|id| share(id, ""));
    assert_eq!(shares, [Some(100), Some(50), Some(50), Some(25), None, Some(100)]);
    assert_eq!(share("https://example.org/set", "GOBP_T_CELL_ACTIVATION"), Some(25));
    assert_refused(
        read_ontology(&Source::from_bytes("go.obo", "nothing"), &cli::bundle().gene_names().unwrap()),
        "no [Term]",
    );
}

#[test]
fn modules_come_back_as_gene_sets_and_an_ontology_orders_their_terms() {
    let mut session = open_example("leukaemia");
    let fitted =
        run(&session, "corex", &[("starts", "1"), ("iterations", "15"), ("genes", "1500"), ("shuffled-null", "false")]);
    show_all(&mut session, &fitted, &[]);
    let rows = |session: &Session, ontology: &str| -> Vec<Vec<String>> {
        let panels = session.show(Some(0), "corex-inheritance", &values(&[("ontology", ontology)])).unwrap().panels;
        let table = String::from_utf8(panel_files(&panels).pop().unwrap().bytes).unwrap();
        table.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
    };
    let set = rows(&session, "")[0][2].clone();
    let ontology = session.add(&Source::from_bytes("go.obo", OBO.replace("T-cell activation", &set))).unwrap();
    let row = rows(&session, &ontology).into_iter().find(|row| row[2] == set).unwrap();
    assert_close(row[3].parse().unwrap(), libm::log(4.0), 1e-6);

    let sets = session.scope(None).library.offered::<GeneSets>().last().unwrap().load().unwrap();
    for module in fitted.findings.modules[0].modules.iter().filter(|module| !module.genes.is_empty()) {
        let set = sets.sets.iter().find(|set| set.name == module.name).unwrap();
        assert_eq!(set.members.len(), module.genes.len());
        assert!(set.members.iter().all(|&gene| module.genes.contains(&sets.genes[gene as usize])));
    }
}
