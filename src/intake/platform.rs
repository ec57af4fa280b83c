//! Tables from probes to genes: GEO platforms, GSEA chip files and Xena probe maps.

use std::{collections::HashMap, ops::ControlFlow};

use super::{
    layout::{Column, ENTREZ_COLUMNS, SYMBOL_COLUMNS, columns_of},
    peek::{Peek, is_aside},
};
use crate::{
    Result, fail,
    formats::{
        cells::{is_missing, is_named},
        gene_names::{GeneNames, is_number},
        rows,
        source::Source,
    },
};

const PROBE_COLUMNS: [&str; 8] =
    ["id", "probe_set_id", "probe_id", "probeid", "probe", "probeset", "probeset_id", "id_ref"];

/// By upper-case probe id. A probe of no gene, or of several, has none.
pub type Platform = HashMap<String, Option<String>>;

fn gene_columns(peek: &Peek) -> Vec<usize> {
    let named = [&ENTREZ_COLUMNS[..], &SYMBOL_COLUMNS, &["gene_assignment"], &["gene_id"]];
    named.into_iter().filter_map(|names| peek.column(names)).filter(|&at| at > 0).collect()
}

pub fn is_platform(peek: &Peek) -> bool {
    if !is_named(peek.header.cell(0), &PROBE_COLUMNS) || gene_columns(peek).is_empty() {
        return false;
    }
    let columns = columns_of(peek);
    let is_value =
        |at: usize| columns[at] == Column::Value && !is_named(peek.header.cell(at), &["chromstart", "chromend"]);
    let values = (0..columns.len()).filter(|&at| is_value(at)).count();
    peek.has_preamble("!platform_table_begin") || peek.has_preamble("#id =") || 4 * values < columns.len()
}

pub fn read(source: &Source, names: &GeneNames, platform: &mut Platform) -> Result<usize> {
    let (peek, mut count) = (Peek::new(source)?, 0);
    let (columns, mut is_closed) = (gene_columns(&peek), !peek.has_preamble("!platform_table_begin"));
    if columns.is_empty() {
        fail!("{} has no column of genes. Give probe ids first, then a column \"Gene Symbol\".", source.name);
    }
    rows::scan(source, |row| {
        if row.cells[0].eq_ignore_ascii_case("!platform_table_end") {
            is_closed = true;
            return Ok(ControlFlow::Break(()));
        } else if row.line > peek.header.number && !is_aside(row) {
            let cells = columns.iter().filter_map(|&at| row.cells.get(at));
            platform.insert(
                row.cells[0].to_ascii_uppercase(),
                cells.map(|cell| genes_of(cell, names)).find(|genes| !genes.is_empty()).and_then(sole),
            );
            count += 1;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if !is_closed {
        fail!("{} ends before !platform_table_end. Get the whole file.", source.name);
    }
    Ok(count)
}

fn sole(genes: Vec<String>) -> Option<String> {
    genes.iter().all(|gene| *gene == genes[0]).then(|| genes[0].clone())
}

/// From `A /// B`, or Affymetrix's `NM_1 // A // title /// NM_2 // B // title`.
fn genes_of(cell: &str, names: &GeneNames) -> Vec<String> {
    let ids =
        cell.split("///").map(|entry| entry.split("//").nth(1).unwrap_or(entry).trim()).filter(|id| !is_missing(id));
    let gene = |id: &str| names.find(id).map(|found| found.0.to_string()).or((!is_number(id)).then(|| id.into()));
    ids.filter_map(gene).collect()
}
