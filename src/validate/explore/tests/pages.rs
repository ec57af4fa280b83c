use crate::{
    analysis::{Panel, Session, panel_files},
    formats::source::Source,
    methods::differential::tests::small,
    study::{Link, Target},
    testing::*,
    validate::explore::{search, suggested_gene},
};

/// All that a view of the study says and draws.
pub fn text_of(session: &Session, view: &str, settings: &[(&str, &str)]) -> String {
    let shown = session.show(None, view, &values(settings)).unwrap();
    assert_eq!(shown.problem, None);
    let words = shown.panels.iter().map(|panel| match panel {
        Panel::Facts { facts } => facts.iter().map(|fact| format!("{}: {}\n", fact.label, fact.value)).collect(),
        Panel::Sentence { parts } => Link::join(parts),
        _ => String::new(),
    });
    let files = panel_files(&shown.panels).into_iter().map(|file| String::from_utf8_lossy(&file.bytes).into_owned());
    words.chain(files).collect()
}

#[test]
fn a_genes_page_has_its_marks_ranks_groups_and_neighbours() {
    let mut session = open_example("bladder");
    keep(&mut session, "differential", &[]);
    let gene = ("gene", "HER2");
    let overview = text_of(&session, "gene", &[gene]);
    for expected in ["symbol: ERBB2", "cytoband: 17q12", "known driver: in ", "1. Differential expression"] {
        assert!(overview.contains(expected), "{expected} in {overview}");
    }
    assert!(text_of(&session, "expression", &[gene]).contains("tumour minus normal"));
    assert!(text_of(&session, "neighbours", &[gene]).contains("EGFR\tpartner"));
    assert!(text_of(&session, "coexpression", &[gene, ("against", "immune")]).contains("against cells:immune"));

    // The quick search through all genes against the obvious sum.
    let study = session.study();
    let listed = text_of(&session, "coexpression", &[gene]);
    let first: Vec<&str> = listed.split("gene\tr\n").nth(1).unwrap().lines().next().unwrap().split('\t').collect();
    let [a, b] = ["ERBB2", first[0]].map(|name| study.expression(study.gene(name).unwrap(), &study.tumours()));
    assert_close(first[1].parse().unwrap(), crate::stats::basic::pearson(&a, &b), 1e-5);

    let scope = session.scope(None);
    assert_eq!(search(&scope, " her2")[0].target, Target::gene("ERBB2"));
    assert_eq!(search(&scope, &study.samples[3])[0].target, Target::patient(&study.samples[3]));
    assert!(study.gene(&suggested_gene(&scope).unwrap()).is_some());
}

#[test]
fn a_patients_page_and_the_export_respect_neutral_ids() {
    let mut session = open_example("bladder");
    let ids = session.study().samples.clone();
    let page = text_of(&session, "patient", &[("sample", &ids[0])]);
    assert!(page.contains(&ids[0]) && page.contains("Fibroblasts") && page.contains("Regulators"));
    session.hides_ids = true;
    let mut texts = vec![text_of(&session, "patient", &[]), text_of(&session, "expression", &[("gene", "TP63")])];
    for file in session.export().unwrap() {
        texts.push(std::io::read_to_string(Source::from_bytes(file.name, file.bytes).text().unwrap()).unwrap());
    }
    assert!(texts.iter().all(|text| text.contains("S00") && ids.iter().all(|id| !text.contains(id))));
}

#[test]
fn every_page_of_a_study_with_lesions_is_drawn() {
    let session = open_example("endometrial");
    let gene = suggested_gene(&session.scope(None)).unwrap();
    for view in ["gene", "expression", "coexpression", "neighbours", "characteristics"] {
        assert!(!text_of(&session, view, &[("gene", &gene)]).is_empty(), "{view}");
    }
    // It is mutated in many of these tumours, which does not make it a known driver.
    assert!(text_of(&session, "gene", &[("gene", "MUC16")]).contains("known driver: no"));
    let status = session.study().assays.mutations.as_ref().unwrap().status("PTEN");
    let mutant = &session.study().samples[status.iter().position(|&status| status == Some(true)).unwrap()];
    assert!(text_of(&session, "patient", &[("sample", mutant)]).contains("PTEN\tmutated in "));
}

#[test]
fn the_export_reads_back_as_the_same_study() {
    let session = small("logs.tsv.gz");
    let files = session.export().unwrap().into_iter().map(|file| Source::from_bytes(file.name, file.bytes));
    let again = open(&files.collect::<Vec<_>>());
    assert!(again.study().has_expression_of(session.study()));
    assert_eq!(again.study().clinical, session.study().clinical);
}
