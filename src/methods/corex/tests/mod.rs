//! CorEx, against its authors' program and as users run it.

mod analyses;
mod cohorts;
mod files;
mod iteration;
mod reference;
mod survival;

use std::path::PathBuf;

use ndarray::Array2;

use crate::{
    analysis::{Run, Session},
    formats::source::Source,
    testing,
};

pub fn stored(name: &str) -> PathBuf {
    PathBuf::from("tests/data/corex").join(name)
}

/// The reference case: its gene names, and genes by samples.
pub fn reference_data() -> (Vec<String>, Array2<f32>) {
    let mut columns = testing::read_columns(&stored("data.tsv.gz"));
    columns.remove("sample");
    let values = columns.values().flat_map(|cells| testing::parsed(cells)).map(|value| value as f32).collect();
    // Names such as g11 are aliases of human genes, and would be read as those.
    let genes = columns.keys().map(|name| name.replace('g', "g_")).collect();
    (genes, Array2::from_shape_vec((64, 150), values).unwrap())
}

pub fn matrix_file(genes: &[String], values: &Array2<f32>) -> Source {
    let mut text = (0..values.ncols()).fold("gene".to_string(), |text, sample| text + &format!("\ts{sample:03}"));
    for (gene, values) in genes.iter().zip(values.rows()) {
        let cell = |value: &f32| if value.is_nan() { "\tNA".into() } else { format!("\t{value}") };
        text += &format!("\n{gene}{}", values.iter().map(cell).collect::<String>());
    }
    Source::from_bytes("expression.tsv", text + "\n").with_kind("expression")
}

pub fn open_reference() -> Session {
    let (genes, values) = reference_data();
    testing::open(&[matrix_file(&genes, &values)])
}

pub fn model_file(run: &Run) -> Source {
    Source::from_bytes("corex-model.json", run.findings.products[0].text.as_str())
}
