//! Gene lists, gene sets and networks.

use std::ops::ControlFlow;

use super::{
    cells::{is_missing, is_named, number, quoted, slug},
    gene_names::{GeneNames, is_number},
    mutations, rows,
    source::Source,
};
use crate::{
    Result, fail,
    study::{GeneList, GeneSets, Network},
};

/// Names of a column of genes, the most telling first.
const GENE_COLUMNS: &str = "symbol gene_symbol hugo_symbol hgnc_symbol gene_name gene genes symbols regulator regulators \
    tfs gene_id geneid entrez entrez_id entrez_gene_id ensembl ensembl_id ensembl_gene_id probe id name x";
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
    rows::scan(source, |row| {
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
    if sets.iter().all(|set| set.2.is_empty()) {
        fail!("{} holds no gene sets. Give a name, a description and the genes on each line, with tabs.", source.name);
    }
    Ok(GeneSets::new(sets))
}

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

fn named_edge_layout(header: &[&str]) -> Option<EdgeLayout> {
    let slugs: Vec<String> = header.iter().map(|cell| slug(cell)).collect();
    let column = |name: &str| slugs.iter().position(|slug| slug == name);
    let ends = EDGE_COLUMNS.iter().find_map(|[a, b]| Some([column(a)?, column(b)?]))?;
    Some(EdgeLayout::Pairs { ends, score: SCORE_COLUMNS.into_iter().find_map(column) })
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
    rows::scan(source, |row| {
        first_rows.push(row.cells.iter().take(40).map(|cell| cell.to_string()).collect());
        Ok(if first_rows.len() < 40 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    let first_rows: Vec<&[String]> = first_rows.iter().map(Vec::as_slice).collect();
    Ok(gene_pair(&first_rows, names).filter(|&[first, _]| first > 0))
}

pub fn read_network(source: &Source, names: &GeneNames) -> Result<Network> {
    let (mut layout, mut edges) = (None, Vec::new());
    let evident_ends = if is_sif(source) { None } else { gene_pair_in(source, names)? };
    rows::scan(source, |row| {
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
            let found = match evident_ends {
                Some(ends) => {
                    let score = cells.iter().position(|cell| is_named(cell, &SCORE_COLUMNS));
                    let has_genes = ends.iter().any(|&at| cells.get(at).is_some_and(|cell| names.find(cell).is_some()));
                    (EdgeLayout::Pairs { ends, score }, !has_genes)
                }
                None => unnamed_edge_layout(source, cells, names),
            };
            (layout, is_header) = (Some(found.0), found.1);
        }
        match layout.filter(|_| !is_header && !row.is_comment()) {
            Some(EdgeLayout::Sif) if extent == 2 => {
                return Err(fault(2, "an interaction needs a second gene. Add it, or remove the row.".into()));
            }
            Some(EdgeLayout::Sif) => {
                let partners = cells.iter().skip(2).filter(|cell| !cell.is_empty());
                edges.extend(partners.map(|partner| (names.resolve(cells[0]), names.resolve(partner), None)));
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
                    edges.push((names.resolve(a), names.resolve(b), score.map(|score| score as f32)));
                }
            }
            None => {}
        }
        Ok(ControlFlow::Continue(()))
    })?;
    as_confidences(&mut edges);
    let network = Network::new(edges);
    if network.edges.is_empty() {
        fail!("{} holds no edges. Give two genes on each line.", source.name);
    }
    Ok(network)
}

/// Scores run to 1, or as whole numbers to 1000 as in STRING's downloads. Any others are not confidences.
fn as_confidences(edges: &mut [(String, String, Option<f32>)]) {
    let scores = || edges.iter().filter_map(|edge| edge.2);
    let is_share = scores().all(|score| (0.0..=1.0).contains(&score));
    let is_per_mille = scores().all(|score| (0.0..=1000.0).contains(&score) && score.fract() == 0.0)
        && scores().any(|score| score > 100.0);
    for edge in edges.iter_mut().filter(|_| !is_share) {
        edge.2 = edge.2.filter(|_| is_per_mille).map(|score| score / 1000.0);
    }
}
