//! The marks beside a result's list of genes.

use wasm_bindgen::prelude::*;

use super::{engine::session, to_js};
use crate::{
    contract::{Form, Values},
    study::Cells,
    validate::marks::{Markers, marks},
};

/// What the gene in each row of a result's first table follows; no marks at all if that is no ranking of genes.
#[wasm_bindgen(js_name = geneMarks, unchecked_return_type = "string[]")]
pub fn gene_marks(index: usize) -> Result<JsValue, JsError> {
    let scope = session().scope(Some(index));
    let first_column = scope.findings.tables.first().and_then(|table| table.columns.first());
    let Some(Cells::Gene(genes)) = first_column.map(|column| &column.cells) else { return to_js(&Vec::<&str>::new()) };
    let genes: Vec<usize> = genes.iter().map(|&gene| gene as usize).collect();
    let Markers { cell_markers } = Form::new(&scope, &Values::new()).check()?;
    to_js(&marks(&scope, &genes, &*cell_markers.load()?))
}
