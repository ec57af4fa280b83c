//! SPARROW and its rivals.

mod analysis;
mod rivals;
mod spike;

use std::{collections::BTreeMap, path::Path};

use ndarray::{Array2, Axis};

use crate::{
    analysis::{Panel, Run, Session},
    formats::{export::tsv, source::Source},
    numeric::vector::standardise_rows,
    study::{GeneList, Resource},
    testing,
};

pub fn stored(name: &str) -> BTreeMap<String, Vec<String>> {
    testing::read_columns(&Path::new("tests/data/sparrow").join(name))
}

/// The rows of a stored file, header included.
pub fn stored_rows(name: &str) -> Vec<Vec<String>> {
    let text = testing::file(&Path::new("tests/data/sparrow").join(name)).text().unwrap();
    std::io::read_to_string(text).unwrap().lines().map(|line| line.split('\t').map(String::from).collect()).collect()
}

/// The stored case, standardised: 150 regulators, then 60 targets.
pub fn reference() -> Array2<f32> {
    let rows = stored_rows("expression.tsv.gz");
    let mut values = Array2::from_shape_fn((210, 120), |(gene, sample)| rows[gene + 1][sample + 1].parse().unwrap());
    standardise_rows(&mut values);
    values
}

pub fn rows(values: &Array2<f32>, range: std::ops::Range<usize>) -> Array2<f32> {
    values.slice_axis(Axis(0), range.into()).to_owned()
}

/// A row's name. The stored ones will not do in a study: some, such as R111, are aliases of real genes.
pub fn name(gene: usize) -> String {
    if gene < 150 { format!("REG{:03}", gene + 1) } else { format!("TARGET{:02}", gene - 149) }
}

/// A study of these rows, with the first `regulators` of them as regulators.
pub fn study(values: &Array2<f32>, regulators: usize, clinical: Option<String>) -> Session {
    let line = |first: String, cells: Vec<String>| format!("{first}\t{}\n", cells.join("\t"));
    let mut matrix = line("gene".into(), (0..values.ncols()).map(|sample| format!("S{sample}")).collect());
    for (gene, row) in values.rows().into_iter().enumerate() {
        matrix += &line(name(gene), row.iter().map(|value| (value + 8.0).to_string()).collect());
    }
    let list: Vec<String> = (0..regulators).map(name).collect();
    let mut sources = vec![
        Source::from_bytes("expression.tsv", matrix).with_kind("expression"),
        Source::from_bytes("regulators.txt", list.join("\n")).with_kind(GeneList::kind()),
    ];
    sources.extend(clinical.map(|text| Source::from_bytes("clinical.tsv", text).with_kind("clinical")));
    testing::open(&sources)
}

pub fn table_text(run: &Run, name: &str) -> String {
    tsv(run.findings.table(name).unwrap(), &run.study)
}

/// Everything that a view writes, as one text.
pub fn view(session: &Session, run: usize, id: &str, settings: &[(&str, &str)]) -> String {
    let shown = session.show(Some(run), id, &testing::values(settings)).unwrap();
    assert_eq!(shown.problem, None, "{id}");
    let text = |panel: &Panel| match panel {
        Panel::Figure { drawing, .. } => drawing.svg(),
        Panel::Table { grid } => grid.tsv.clone(),
        Panel::Facts { facts } => facts.iter().map(|fact| format!("{}={};", fact.label, fact.value)).collect(),
        Panel::Note { text } | Panel::Caution { text } => text.clone(),
        Panel::Sentence { parts } => crate::study::Link::join(parts),
        Panel::Download { .. } | Panel::Buttons { .. } => String::new(),
    };
    shown.panels.iter().map(text).collect::<Vec<_>>().join("\n")
}
