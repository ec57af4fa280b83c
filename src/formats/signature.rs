//! Weighted gene signatures.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
};

use super::{
    cells::{is_named, number, possible_headers, quoted, slug},
    gene_lists::read_gene_list,
    gene_names::GeneNames,
    reader::Reader,
    source::Source,
    text::NumberedRow,
};
use crate::{Result, fail, study::Signature};

const GENE_HEADERS: [&str; 4] = ["gene", "genes", "symbol", "gene_symbol"];
const WEIGHT_HEADERS: [&str; 6] = ["weight", "weights", "coefficient", "coefficients", "coef", "beta"];
const FITTED_ON: &str = "fitted_on";

pub fn readers() -> Vec<Reader> {
    vec![Reader::new(|_, head| has_header(head) || has_directions(head), read)]
}

/// A matrix or a clinical table could have a column of weights too, so nothing else may stand in the header.
fn has_header(head: &str) -> bool {
    possible_headers(head).any(|mut names| {
        names.retain(|name| name != FITTED_ON);
        matches!(&names[..], [gene, weight] if GENE_HEADERS.contains(&&**gene) && WEIGHT_HEADERS.contains(&&**weight))
    })
}

/// Whether the text is a gene and its direction on each line, or has a line or a column for each direction.
fn has_directions(head: &str) -> bool {
    let starts = |weight: f64| {
        head.lines().any(|line| line.split_once(':').and_then(|(word, _)| direction(word)) == Some(weight))
    };
    let is_header = |names: Vec<String>| match &names[..] {
        [first, second] if GENE_HEADERS.contains(&first.as_str()) => {
            ["direction", "regulation"].contains(&second.as_str())
        }
        [first, second] => direction(first).zip(direction(second)).is_some_and(|(a, b)| a != b),
        _ => false,
    };
    starts(1.0) && starts(-1.0) || possible_headers(head).any(is_header)
}

/// The weight that a word such as "up" or "down-regulated genes" stands for.
fn direction(text: &str) -> Option<f64> {
    let words = slug(text).replace("regulated", "").replace("genes", "");
    match (text.trim(), words.trim_matches('_')) {
        ("+" | "↑", _) | (_, "up" | "positive" | "induced" | "increased") => Some(1.0),
        ("-" | "−" | "↓", _) | (_, "down" | "dn" | "negative" | "repressed" | "decreased") => Some(-1.0),
        _ => None,
    }
}

/// A signature whose genes are said to be up or down: beside each gene, before a run of them, or above a column.
fn read_directions(source: &Source, names: &GeneNames) -> Result<Option<Signature>> {
    let mut lines = Vec::<(u64, Vec<String>)>::new();
    source.scan(|row| {
        if !row.is_comment() {
            lines.push((row.line, row.cells[..row.extent()].iter().map(|cell| cell.to_string()).collect()));
        }
        Ok(ControlFlow::Continue(()))
    })?;
    // Numbers beside the genes are their weights.
    if lines.iter().flat_map(|(_, cells)| cells.iter().skip(1)).any(|cell| number(cell).is_some()) {
        return Ok(None);
    }
    let (mut weights, mut undirected) = (BTreeMap::new(), None);
    let (mut of_columns, mut of_run) = (Vec::new(), None);
    for (line, cells) in &lines {
        let headings: Vec<f64> = cells.iter().map_while(|cell| direction(cell)).collect();
        if headings.len() > 1 && headings.len() == cells.len() {
            of_columns = headings;
            continue;
        }
        let is_filler = |word: &&str| {
            is_named(word, &GENE_HEADERS) || is_named(word, &["regulated", "direction", "regulation", "and", "weight"])
        };
        let split = |cell| str::split(cell, [' ', ',', ';', ':', '\t', '(', ')']);
        let words = cells.iter().enumerate().flat_map(|(column, cell)| split(cell).map(move |word| (column, word)));
        let words: Vec<(usize, &str)> = words.filter(|(_, word)| !word.is_empty() && !is_filler(word)).collect();
        // In "TP53 up, MYC down" each direction follows its genes, and in "up: TP53" it leads them.
        let is_trailing = words.first().is_some_and(|(_, word)| direction(word).is_none());
        for (at, &(column, word)) in words.iter().enumerate() {
            if let Some(weight) = direction(word) {
                of_run = Some(weight).filter(|_| !is_trailing).or(of_run);
                continue;
            }
            let signed = word
                .strip_prefix('+')
                .map(|gene| (gene, 1.0))
                .or(word.strip_prefix(['-', '−']).map(|gene| (gene, -1.0)));
            let signed = signed.filter(|(gene, _)| number(gene).is_none());
            let following =
                words[at..].iter().take(1_000).find_map(|(_, word)| direction(word)).filter(|_| is_trailing);
            let gene = names.resolve(signed.map_or(word, |(gene, _)| gene));
            match signed.map(|(_, weight)| weight).or(following).or(of_columns.get(column).copied()).or(of_run) {
                Some(weight) if weights.insert(gene.clone(), weight).is_some_and(|earlier| earlier != weight) => {
                    return Err(source.fault(*line, column + 1, format!("{word} is both up and down. Keep one.")));
                }
                None if names.is_symbol(&gene) => undirected = undirected.or(Some((*line, column, word))),
                _ => {}
            }
        }
    }
    match undirected {
        _ if weights.is_empty() => Ok(None),
        Some((line, column, gene)) => {
            Err(source.fault(line, column + 1, format!("{gene} is neither up nor down, as the others are. Say which.")))
        }
        None => Ok(Some(Signature { genes: weights.into_iter().collect(), fitted_on: Vec::new() })),
    }
}

fn read(source: &Source, names: &GeneNames) -> Result<Signature> {
    if let Some(signature) = read_directions(source, names)? {
        return Ok(signature);
    }
    let rows = source.rows()?;
    let header = rows.first().map_or(&[][..], |row| &row.cells);
    let column = |names: &[&str]| header.iter().position(|name| names.contains(&slug(name).as_str()));
    if !rows.iter().any(|row| row.cells.iter().skip(1).any(|cell| number(cell).is_some()))
        && column(&WEIGHT_HEADERS).is_none()
    {
        let genes = read_gene_list(source, names)?.genes.into_iter().map(|gene| (gene, 1.0)).collect();
        return Ok(Signature { genes, fitted_on: Vec::new() });
    }
    let (gene_at, weight_at) = match column(&WEIGHT_HEADERS) {
        Some(at) => (column(&GENE_HEADERS).unwrap_or(usize::from(at == 0)), at),
        None if rows.iter().all(|row| row.cells.iter().skip(2).all(String::is_empty)) => (0, 1),
        None => {
            fail!("{} has several columns that could hold the weights. Head the right one \"weight\".", source.name)
        }
    };
    let is_headed = column(&GENE_HEADERS).or(column(&WEIGHT_HEADERS)).is_some()
        || header.get(1).is_some_and(|cell| number(cell).is_none());
    let (mut weights, mut fitted_on) = (BTreeMap::new(), BTreeSet::new());
    for NumberedRow { line, cells } in &rows[usize::from(is_headed)..] {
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
