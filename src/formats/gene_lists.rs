//! Gene lists and gene sets.

use std::ops::ControlFlow;

use super::{
    cells::{is_missing, number, slug},
    gene_names::{GeneNames, is_number},
    mutations,
    source::Source,
};
use crate::{
    Result, fail,
    study::{GeneList, GeneSets},
};

/// Names of a column of genes, the most telling first.
const GENE_COLUMNS: &str = "symbol gene_symbol hugo_symbol hgnc_symbol gene_name gene genes symbols regulator regulators \
    tfs gene_id geneid entrez entrez_id entrez_gene_id ensembl ensembl_id ensembl_gene_id probe id name x";

fn gene_column(header: &[impl AsRef<str>]) -> Option<usize> {
    let slugs: Vec<String> = header.iter().map(|name| slug(name.as_ref())).collect();
    GENE_COLUMNS.split_whitespace().find_map(|wanted| slugs.iter().position(|name| name == wanted))
}

/// A column of genes under a header, the first column of a table of numbers, or else every word.
pub fn read_gene_list(source: &Source, names: &GeneNames) -> Result<GeneList> {
    let mut rows = Vec::<Vec<String>>::new();
    if mutations::is_maf(&source.head()?) {
        let table = mutations::Mutations::read(source, names)?;
        return mutations::Recurrence::of(&[&table], mutations::patient_key).in_at_least(mutations::DEFAULT_PATIENTS);
    }
    source.scan(|row| {
        let cells = row.cells[..row.extent()].iter().map(|cell| cell.to_string());
        if !row.is_comment() {
            rows.push(cells.collect());
        }
        Ok(ControlFlow::Continue(()))
    })?;
    // Anything above a header is a title.
    let is_above_genes = |row: &&Vec<String>| !row.iter().any(|cell| names.is_symbol(cell));
    let header =
        rows.iter().take(5).take_while(is_above_genes).enumerate().find_map(|(at, row)| Some((at, gene_column(row)?)));
    let is_annotated = |row: &Vec<String>| row.len() > 1 && !is_number(&row[0]) && number(&row[1]).is_some();
    let ids: Vec<&str> = match header {
        Some((at, column)) => {
            // R leaves the row numbers without a heading.
            let is_short = rows[at + 1..].iter().all(|row| row.len() == rows[at].len() + 1 && is_number(&row[0]));
            rows[at + 1..].iter().filter_map(|row| row.get(column + usize::from(is_short))).map(|id| &**id).collect()
        }
        None if rows.iter().skip(1).all(is_annotated) && rows.len() > 1 => {
            rows.iter().filter(|row| is_annotated(row)).map(|row| &*row[0]).collect()
        }
        None => without_titles(
            rows.iter().map(|row| row.iter().flat_map(|cell| words(cell, names)).collect()).collect(),
            names,
        ),
    };
    let list = GeneList::new(ids.into_iter().filter(|id| !is_missing(id)).map(|id| names.resolve(id)));
    if list.genes.is_empty() {
        fail!("{} lists no genes. Give one on each line.", source.name);
    }
    Ok(list)
}

/// The words of a list without a header. "Targets of MYC" above a column of genes is a title, and adds no gene.
fn without_titles<'a>(rows: Vec<Vec<&'a str>>, names: &GeneNames) -> Vec<&'a str> {
    let are_genes = |words: &[&str]| 2 * words.iter().filter(|word| names.is_surely_gene(word)).count() > words.len();
    let titles = rows.iter().take(5).take_while(|row| row.len() > 1 && !are_genes(row)).count();
    let below = rows[titles..].concat();
    if below.len() == rows.len() - titles && are_genes(&below) { below } else { rows.concat() }
}

fn words<'a>(cell: &'a str, names: &GeneNames) -> Vec<&'a str> {
    let is_one = !cell.contains([' ', ',', ';', '\t']) || cell.ends_with(')') && names.find(cell).is_some();
    if is_one { vec![cell] } else { cell.split([' ', ',', ';', '\t']).collect() }
}

pub fn read_gene_sets(source: &Source, names: &GeneNames) -> Result<GeneSets> {
    let mut sets = Vec::new();
    source.for_each_row(|line, cells| {
        let [name, id, genes @ ..] = cells else {
            return Err(source.fault(line, 2, "a set needs a name, a description and its genes. Mend the row."));
        };
        // Enrichr writes a weight after each gene.
        let genes = genes.iter().filter_map(|gene| gene.split(',').next()).filter(|gene| !gene.is_empty());
        sets.push((name.to_string(), id.to_string(), genes.map(|gene| names.resolve(gene)).collect::<Vec<_>>()));
        Ok(())
    })?;
    if sets.iter().all(|(_, _, members)| members.is_empty()) {
        fail!("{} holds no gene sets. Give a name, a description and the genes on each line, with tabs.", source.name);
    }
    Ok(GeneSets::new(sets))
}
