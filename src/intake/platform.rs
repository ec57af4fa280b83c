//! Tables from probes to genes: GEO platforms, GSEA chip files and Xena probe maps, and any annotation of a matrix.

use std::{
    collections::{BTreeSet, HashMap},
    ops::ControlFlow,
};

use super::{
    columns::{Column, ENTREZ_COLUMNS, GENE_SHARE, SYMBOL_COLUMNS},
    naming::share_of_genes,
    parts::Part,
    peek::{Peek, is_aside},
};
use crate::{
    Result, fail,
    formats::{
        cells::{is_missing, is_named},
        gene_names::{GeneNames, is_ensembl, is_number, plain},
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
    let (columns, values) = (&peek.columns.kinds, peek.columns.places(Column::Value).count());
    peek.has_preamble("!platform_table_begin") || peek.has_preamble("#id =") || 4 * values < columns.len()
}

/// The columns that give each row's gene, the most telling first.
fn usable_columns(peek: &Peek, names: &GeneNames) -> Vec<usize> {
    let evident = (1..peek.header.extent.min(40)).filter(|&at| share_of_genes(peek.cells(at), names) >= GENE_SHARE);
    let mut columns = gene_columns(peek);
    if columns.is_empty() {
        columns.extend(evident);
    }
    // An id that is itself stable outranks the symbol beside it.
    if !columns.is_empty() && is_named(peek.header.cell(0), &[&ENTREZ_COLUMNS[..], &["geneid", "gene_id"]].concat()) {
        columns.insert(0, 0);
    }
    columns
}

/// Whether a table gives the genes of most of these ids of a matrix, which are no symbols themselves.
pub fn annotates(part: &Part, ids: &[String], names: &GeneNames) -> Result<bool> {
    let mut absent: BTreeSet<String> = ids.iter().filter(|id| !names.is_symbol(id)).map(|id| key(id)).collect();
    let wanted = absent.len();
    if 2 * wanted <= ids.len() || usable_columns(&part.peek, names).is_empty() {
        return Ok(false);
    }
    part.source.scan(|row| {
        absent.remove(&key(row.cells[0]));
        Ok(if absent.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(2 * absent.len() < wanted)
}

/// Tables often differ from their matrix in the versions of Ensembl's ids.
pub fn key(id: &str) -> String {
    if is_ensembl(id) { plain(id) } else { id }.to_ascii_uppercase()
}

pub fn read(part: &Part, names: &GeneNames, platform: &mut Platform) -> Result<usize> {
    let (source, peek, mut count) = (&part.source, &part.peek, 0);
    let (columns, mut is_closed) = (usable_columns(peek, names), !peek.has_preamble("!platform_table_begin"));
    let has_header = !columns.iter().any(|&at| names.is_surely_gene(peek.header.cell(at)));
    if columns.is_empty() {
        fail!("{} has no column of genes. Give probe ids first, then a column \"Gene Symbol\".", source.name);
    }
    source.scan(|row| {
        if row.cells[0].eq_ignore_ascii_case("!platform_table_end") {
            is_closed = true;
            return Ok(ControlFlow::Break(()));
        } else if row.line >= peek.header.number + u64::from(has_header) && !is_aside(row) {
            let cells = columns.iter().filter_map(|&at| row.cells.get(at));
            platform.insert(
                key(row.cells[0]),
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

/// From `A /// B`, Xena's `A,B`, or Affymetrix's `NM_1 // A // title /// NM_2 // B // title`.
fn genes_of(cell: &str, names: &GeneNames) -> Vec<String> {
    let entries = cell.split("///").map(|entry| entry.split("//").nth(1).unwrap_or(entry));
    let ids = entries.flat_map(|entry| entry.split([',', ';'])).map(str::trim).filter(|id| !is_missing(id));
    let gene = |id: &str| names.find(id).map(|(symbol, _)| symbol.to_string()).or((!is_number(id)).then(|| id.into()));
    ids.filter_map(gene).collect()
}
