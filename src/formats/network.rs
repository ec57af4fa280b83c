//! Edge lists and SIF.

use std::ops::ControlFlow;

use super::{
    cells::{is_missing, is_named, number, quoted, slug},
    gene_names::{GeneNames, is_number},
    source::Source,
};
use crate::{
    Result, fail,
    study::{Network, interactome::Kind},
};

const EDGE_COLUMNS: [[&str; 2]; 15] = [
    ["preferredname_a", "preferredname_b"],
    ["source_genesymbol", "target_genesymbol"],
    ["symbol_a", "symbol_b"],
    ["symbol1", "symbol2"],
    ["gene_a", "gene_b"],
    ["genea", "geneb"],
    ["gene1", "gene2"],
    ["gene_1", "gene_2"],
    ["node1", "node2"],
    ["protein1", "protein2"],
    ["source", "target"],
    ["from", "to"],
    ["regulator", "target"],
    ["tf", "target"],
    ["official_symbol_interactor_a", "official_symbol_interactor_b"],
];
const SCORE_COLUMNS: [&str; 4] = ["combined_score", "confidence", "score", "weight"];

/// Where an edge list keeps its genes and scores.
#[derive(Clone, Copy)]
enum EdgeLayout {
    Pairs {
        ends: [usize; 2],
        score: Option<usize>,
    },
    /// A gene, a kind of interaction, and any number of partners.
    Sif,
}

/// The columns that a header names as the two ends of an edge.
pub(super) fn named_ends(header: &[impl AsRef<str>]) -> Option<[usize; 2]> {
    let slugs: Vec<String> = header.iter().map(|cell| slug(cell.as_ref())).collect();
    let column = |name: &str| slugs.iter().position(|slug| slug == name);
    EDGE_COLUMNS.iter().find_map(|[a, b]| Some([column(a)?, column(b)?]))
}

fn named_edge_layout(header: &[&str]) -> Option<EdgeLayout> {
    let column = |name: &str| header.iter().position(|cell| slug(cell) == name);
    Some(EdgeLayout::Pairs { ends: named_ends(header)?, score: SCORE_COLUMNS.into_iter().find_map(column) })
}

/// Whether the first lines have the header of an edge list.
pub fn has_edge_header(head: &str) -> bool {
    let is_header = |line: &str| {
        [&['\t', ',', ';'][..], &[' ']]
            .iter()
            .any(|separators| named_edge_layout(&line.split(*separators).take(40).collect::<Vec<_>>()).is_some())
    };
    head.lines().take(12).any(is_header) && !head.to_lowercase().contains("sample")
}

fn is_sif(source: &Source) -> bool {
    source.file_name().to_lowercase().contains(".sif")
}

/// The layout that a first row without known headings shows, and whether that row is a header.
fn unnamed_edge_layout(source: &Source, cells: &[&str], names: &GeneNames) -> (EdgeLayout, bool) {
    let is_relation = |cell: &str| {
        is_named(cell, &["pp", "pd"]) || cell.starts_with(char::is_lowercase) && names.find(cell).is_none()
    };
    let is_heading = |cell: &str| {
        let words = ["gene", "node", "protein", "symbol", "interactor", "participant", "source"];
        words.iter().any(|word| slug(cell).starts_with(word)) && !cell.ends_with(|last: char| last.is_ascii_digit())
    };
    match cells.get(2).filter(|cell| !cell.is_empty()) {
        _ if is_sif(source) => (EdgeLayout::Sif, false),
        Some(third) if number(third).is_some() && !is_number(cells[0]) => {
            (EdgeLayout::Pairs { ends: [0, 1], score: Some(2) }, false)
        }
        Some(third) if is_relation(cells[1]) && !is_relation(third) => (EdgeLayout::Sif, false),
        _ => {
            let score = cells.iter().position(|cell| is_named(cell, &SCORE_COLUMNS));
            let is_header = score.is_some() || is_heading(cells[0]);
            (EdgeLayout::Pairs { ends: [0, 1], score }, is_header)
        }
    }
}

/// Two columns that mostly name different genes in these rows.
pub fn gene_pair(rows: &[&[String]], names: &GeneNames) -> Option<[usize; 2]> {
    let cell = |row: &'_ [String], at: usize| {
        row.get(at).filter(|cell| names.is_surely_gene(cell)).map(|id| names.resolve(id))
    };
    let is_most = |count: usize| 2 * count > rows.len();
    let width = rows.iter().map(|row| row.len()).max()?.min(40);
    let of_genes = |&at: &usize| {
        is_most(rows.iter().filter(|row| cell(row, at).is_some_and(|gene| names.is_symbol(&gene))).count())
    };
    let columns: Vec<usize> = (0..width).filter(of_genes).collect();
    let first = *columns.first()?;
    let differs = |&other: &usize| is_most(rows.iter().filter(|row| cell(row, first) != cell(row, other)).count());
    Some([first, columns.into_iter().find(differs)?])
}

/// The columns of an edge's ends, where the first rows show that other ids stand before them.
fn gene_pair_in(source: &Source, names: &GeneNames) -> Result<Option<[usize; 2]>> {
    let mut first_rows = Vec::<Vec<String>>::new();
    source.scan(|row| {
        first_rows.push(row.cells.iter().take(40).map(|cell| cell.to_string()).collect());
        Ok(if first_rows.len() < 40 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    let first_rows: Vec<&[String]> = first_rows.iter().map(Vec::as_slice).collect();
    Ok(gene_pair(&first_rows, names).filter(|&[first, _]| first > 0))
}

/// An edge as a file lists it.
pub(super) struct ListedEdge {
    pub ends: [String; 2],
    pub confidence: Option<f32>,
    /// In SIF, "pd" marks a factor and its targets.
    pub is_directed: bool,
}

pub fn read_network(source: &Source, names: &GeneNames) -> Result<Network> {
    network_of(source, read_edges(source, names)?)
}

/// The undirected network of a file's edges.
pub(super) fn network_of(source: &Source, edges: Vec<ListedEdge>) -> Result<Network> {
    let network =
        Network::new(edges.into_iter().map(|ListedEdge { ends: [a, b], confidence, .. }| (a, b, confidence)).collect());
    if network.edges.is_empty() {
        fail!("{} holds no edges. Give two genes on each line.", source.name);
    }
    Ok(network)
}

pub(super) fn read_edges(source: &Source, names: &GeneNames) -> Result<Vec<ListedEdge>> {
    let (mut layout, mut edges) = (None, Vec::new());
    let evident_ends = if is_sif(source) { None } else { gene_pair_in(source, names)? };
    source.scan(|row| {
        let fault = |column: usize, problem: String| source.fault(row.line, column + 1, problem);
        // Many lone nodes can hide that a SIF file is separated by spaces.
        let spaced: Vec<&str> =
            if is_sif(source) && row.cells.len() == 1 { row.cells[0].split_whitespace().collect() } else { Vec::new() };
        let (cells, extent) = if spaced.is_empty() { (row.cells, row.extent()) } else { (&spaced[..], spaced.len()) };
        let mut is_header = false;
        if layout.is_none() {
            // STRING's header starts with `#`.
            layout = named_edge_layout(cells);
            is_header = layout.is_some();
        }
        if layout.is_none() && !row.is_comment() && extent > 1 {
            let (found, names_columns) = match evident_ends {
                Some(ends) => {
                    let score = cells.iter().position(|cell| is_named(cell, &SCORE_COLUMNS));
                    let has_genes = ends.iter().any(|&at| cells.get(at).is_some_and(|cell| names.find(cell).is_some()));
                    (EdgeLayout::Pairs { ends, score }, !has_genes)
                }
                None => unnamed_edge_layout(source, cells, names),
            };
            (layout, is_header) = (Some(found), names_columns);
        }
        let is_directed = cells.len() > 2 && Kind::parse(cells[1]) == Some(Kind::Dna);
        let edge = |ends: [&str; 2], confidence| ListedEdge {
            ends: ends.map(|id| names.resolve(id)),
            confidence,
            is_directed,
        };
        match layout.filter(|_| !is_header && !row.is_comment()) {
            Some(EdgeLayout::Sif) if extent == 2 => {
                return Err(fault(2, "an interaction needs a second gene. Add it, or remove the row.".into()));
            }
            Some(EdgeLayout::Sif) => {
                let partners = cells.iter().skip(2).filter(|cell| !cell.is_empty());
                edges.extend(partners.map(|partner| edge([cells[0], partner], None)));
            }
            Some(EdgeLayout::Pairs { ends, score }) => {
                if let Some(&absent) = ends.iter().chain(&score).find(|&&column| column >= cells.len()) {
                    return Err(fault(absent, "the row ends early. Mend it, or get the whole file.".into()));
                }
                let read = |at: usize| {
                    number(cells[at])
                        .ok_or_else(|| fault(at, format!("{} is not a score. Mend it.", quoted(cells[at]))))
                };
                let score = score.filter(|&at| !is_missing(cells[at])).map(read).transpose()?;
                let [a, b] = ends.map(|at| cells[at]);
                let is_whole = !is_missing(a) && !is_missing(b);
                if is_whole {
                    edges.push(edge([a, b], score.map(|score| score as f32)));
                }
            }
            None => {}
        }
        Ok(ControlFlow::Continue(()))
    })?;
    as_confidences(&mut edges);
    Ok(edges)
}

/// Scores run to 1, or as whole numbers to 1000 as in STRING's downloads. Any others are not confidences.
fn as_confidences(edges: &mut [ListedEdge]) {
    let scores = || edges.iter().filter_map(|edge| edge.confidence);
    let is_share = scores().all(|score| (0.0..=1.0).contains(&score));
    let is_per_mille = scores().all(|score| (0.0..=1000.0).contains(&score) && score.fract() == 0.0)
        && scores().any(|score| score > 100.0);
    for edge in edges.iter_mut().filter(|_| !is_share) {
        edge.confidence = edge.confidence.filter(|_| is_per_mille).map(|score| score / 1000.0);
    }
}
