//! Weighted gene signatures.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    cells::{number, possible_headers, quoted, slug},
    gene_names::GeneNames,
    priors::read_gene_list,
    reader::Reader,
    source::Source,
};
use crate::{Result, fail, study::Signature};

const GENE_HEADERS: [&str; 4] = ["gene", "genes", "symbol", "gene_symbol"];
const WEIGHT_HEADERS: [&str; 6] = ["weight", "weights", "coefficient", "coefficients", "coef", "beta"];
const FITTED_ON: &str = "fitted_on";

pub fn readers() -> Vec<Reader> {
    vec![Reader::new(|_, head| has_header(head), read)]
}

/// A matrix or a clinical table could have a column of weights too, so nothing else may stand in the header.
fn has_header(head: &str) -> bool {
    possible_headers(head).any(|mut names| {
        names.retain(|name| name != FITTED_ON);
        matches!(&names[..], [gene, weight] if GENE_HEADERS.contains(&&**gene) && WEIGHT_HEADERS.contains(&&**weight))
    })
}

fn read(source: &Source, names: &GeneNames) -> Result<Signature> {
    let rows = source.rows()?;
    let header = rows.first().map_or(&[][..], |row| &row.1);
    let column = |names: &[&str]| header.iter().position(|name| names.contains(&slug(name).as_str()));
    if !rows.iter().any(|row| row.1.iter().skip(1).any(|cell| number(cell).is_some()))
        && column(&WEIGHT_HEADERS).is_none()
    {
        let genes = read_gene_list(source, names)?.genes.into_iter().map(|gene| (gene, 1.0)).collect();
        return Ok(Signature { genes, fitted_on: Vec::new() });
    }
    let (gene_at, weight_at) = match column(&WEIGHT_HEADERS) {
        Some(at) => (column(&GENE_HEADERS).unwrap_or(usize::from(at == 0)), at),
        None if rows.iter().all(|row| row.1.iter().skip(2).all(String::is_empty)) => (0, 1),
        None => {
            fail!("{} has several columns that could hold the weights. Head the right one \"weight\".", source.name)
        }
    };
    let is_headed = column(&GENE_HEADERS).or(column(&WEIGHT_HEADERS)).is_some()
        || header.get(1).is_some_and(|cell| number(cell).is_none());
    let (mut weights, mut fitted_on) = (BTreeMap::new(), BTreeSet::new());
    for (line, cells) in &rows[usize::from(is_headed)..] {
        let cell = |at: usize| cells.get(at).map_or("", String::as_str);
        let Some(weight) = number(cell(weight_at)).filter(|weight| weight.abs() <= 1e12) else {
            let problem = format!("{} is not a weight. Give a number.", quoted(cell(weight_at)));
            return Err(source.fault(*line, weight_at + 1, problem));
        };
        if cell(gene_at).is_empty() {
            return Err(source.fault(*line, gene_at + 1, "a weight has no gene. Name it, or remove the line."));
        }
        if weights.insert(names.resolve(cell(gene_at)), weight).is_some_and(|earlier| earlier != weight) {
            let problem = format!("{} already has another weight. Keep one line for each gene.", cell(gene_at));
            return Err(source.fault(*line, gene_at + 1, problem));
        }
        fitted_on.extend(column(&[FITTED_ON]).map_or("", cell).split_whitespace().map(String::from));
    }
    if weights.is_empty() {
        fail!("{} lists no genes. Give a gene and its weight on each line.", source.name);
    }
    Ok(Signature { genes: weights.into_iter().collect(), fitted_on: fitted_on.into_iter().collect() })
}
