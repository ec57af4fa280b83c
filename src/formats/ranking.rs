//! Rankings made elsewhere: a `.rnk` file, a table with a score, or a `genes.tsv` that Oncowire wrote.

use std::collections::BTreeMap;

use super::{
    cells::{Notation, is_missing, is_named, is_summary_row, possible_headers},
    gene_names::GeneNames,
    reader::Reader,
    source::{NumberedRow, Source},
};
use crate::{
    Result, fail,
    stats::tails::LnP,
    study::{Ranking, ScoreKind},
};

/// Not the file's name, which would then reach digests and results.
const NAME: &str = "Imported ranking";

const GENE: &[&str] = &["gene", "symbol", "gene_symbol", "gene_name", "gene_id"];
const RAW_P: &[&str] = &["p", "pval", "pvalue", "p_val", "p_value"];
const ADJUSTED_P: &[&str] = &["q", "qvalue", "q_value", "padj", "adj_p_val", "fdr"];
const HAZARD: &[&str] = &["log_hr", "hr", "hazard_ratio"];

const STATISTIC: &[&str] = &["score", "rank", "stat", "logfc", "log2fc", "log2foldchange", "fold_change"];

pub fn readers() -> Vec<Reader> {
    vec![Reader::new(is_ranking, read)]
}

fn is_ranking(name: &str, head: &str) -> bool {
    let is_ranked = |header: Vec<String>| match &header[..] {
        [gene, score] => is_named(gene, GENE) && is_named(score, &["score", "rank"]),
        [gene, rank, score, ..] => is_named(gene, GENE) && rank == "rank" && score == "score",
        _ => false,
    };
    name.trim_end_matches(".gz").ends_with(".rnk") || possible_headers(head).any(is_ranked)
}

/// Whether a column holds the result of a test of each gene, and so is no sample.
pub fn is_result_column(name: &str) -> bool {
    name.len() > 1 && (is_named(name, STATISTIC) || is_p_value(name))
}

fn is_p_value(name: &str) -> bool {
    is_named(name, RAW_P) || is_named(name, ADJUSTED_P)
}

/// Which way a column's numbers point.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Score,
    Rank,
    PValue,
}

/// The column of the genes and, unless their order is all there is, that of the numbers.
struct Layout {
    gene: usize,
    value: Option<(usize, Meaning)>,
    has_header: bool,
    /// The column of uncorrected p-values.
    p: Option<usize>,
    kind: ScoreKind,
}

impl Layout {
    fn of(rows: &[NumberedRow]) -> Option<Self> {
        let (mut header, width) = (rows[0].1.clone(), rows.get(1).unwrap_or(&rows[0]).1.len());
        let is_data = |cell: &String| Notation::default().read(cell).is_some() || is_missing(cell);
        if header.len() == width && header.get(1).map_or(!is_named(&header[0], GENE), is_data) {
            let counts_up = (1..).zip(rows).all(|(place, row)| row.1.get(1) == Some(&place.to_string()));
            let value = (width == 2).then_some((1, if counts_up { Meaning::Rank } else { Meaning::Score }));
            return (width <= 2).then_some(Self {
                gene: 0,
                value,
                has_header: false,
                p: None,
                kind: ScoreKind::Unstated,
            });
        } else if header.len() + 1 == width {
            // R leaves the column of row names out of the header.
            header.insert(0, String::new());
        }
        let find = |names: &[&str]| header.iter().position(|cell| is_named(cell, names));
        let gene = find(GENE).unwrap_or(0);
        let others: Vec<usize> = (0..header.len()).filter(|&at| at != gene && !header[at].is_empty()).collect();
        let value = match (find(&["score"]), find(&["rank"]), &others[..]) {
            (Some(score), ..) => Some((score, Meaning::Score)),
            (_, Some(rank), _) => Some((rank, Meaning::Rank)),
            (.., &[only]) => Some((only, if is_p_value(&header[only]) { Meaning::PValue } else { Meaning::Score })),
            (.., []) => None,
            _ => return None,
        };
        let kind = match () {
            _ if find(HAZARD).is_some() => ScoreKind::Survival(None),
            // Oncowire's other tables of genes start so.
            _ if header.starts_with(&["gene", "rank", "score"].map(String::from)) => ScoreKind::Strength,
            _ => ScoreKind::Unstated,
        };
        Some(Self { gene, value, has_header: true, p: find(RAW_P), kind })
    }
}

fn read(source: &Source, names: &GeneNames) -> Result<Ranking> {
    let rows = source.rows()?;
    if rows.len() < 2 {
        fail!("{} ranks no genes. Give a gene and its score on each line.", source.name);
    }
    let Some(layout) = Layout::of(&rows) else {
        fail!(
            "{} has several columns that could rank the genes. Call one \"score\"; higher is more notable.",
            source.name
        );
    };
    let rows = &rows[usize::from(layout.has_header)..];
    let numbers = layout.value.into_iter().flat_map(|(column, _)| {
        rows.iter().filter_map(move |(line, cells)| Some((*line, column, cells.get(column)?.as_str())))
    });
    let mut notation = source.notation(numbers)?;
    let mut scores = BTreeMap::<String, Vec<f64>>::new();
    let mut p_values = BTreeMap::<String, LnP>::new();
    for (place, (line, cells)) in (1..).zip(rows) {
        let cell = |column: usize| cells.get(column).map_or("", String::as_str);
        let score = match layout.value {
            _ if is_missing(cell(layout.gene)) || is_summary_row(cell(layout.gene)) => continue,
            Some((column, _)) if is_missing(cell(column)) => continue,
            Some((column, meaning)) => match (notation.read(cell(column)), meaning) {
                (Some(score), Meaning::Score) => score,
                (Some(rank), Meaning::Rank) => rows.len() as f64 + 1.0 - rank,
                (Some(p @ 0.0..=1.0), Meaning::PValue) => 0.0 - libm::log10(p),
                (Some(_), Meaning::PValue) => {
                    return Err(source.fault(*line, column + 1, "a p-value lies from 0 to 1. Mend it."));
                }
                (None, _) => return Err(source.fault(*line, column + 1, "this is not a number. Mend it.")),
            },
            None => rows.len() as f64 + 1.0 - f64::from(place),
        };
        let gene = names.resolve(cell(layout.gene));
        if let Some(p @ 0.0..=1.0) = layout.p.and_then(|column| notation.read(cell(column))) {
            // A repeated gene keeps its weakest evidence, whatever the order of its rows.
            let kept = p_values.entry(gene.clone()).or_insert(LnP::of(p));
            *kept = LnP(kept.0.max(LnP::of(p).0));
        }
        scores.entry(gene).or_default().push(score);
    }
    if scores.len() < 2 {
        fail!("{} has scores for {} genes. Give a gene and its score on each line.", source.name, scores.len());
    }
    let mean = |scores: Vec<f64>| crate::numeric::rank::sorted(&scores).iter().sum::<f64>() / scores.len() as f64;
    let mut ranking = Ranking::new(NAME, layout.kind, scores.into_iter().map(|(gene, scores)| (gene, mean(scores))));
    if !p_values.is_empty() {
        ranking.p = ranking.genes.iter().map(|gene| p_values.get(gene).copied().unwrap_or(LnP::MISSING)).collect();
    }
    Ok(ranking)
}
