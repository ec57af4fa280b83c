//! Rankings made elsewhere: a `.rnk` file, the table of DESeq2, edgeR or limma, or a `genes.tsv` of Oncowire.

use std::collections::BTreeMap;

use super::{
    cells::{Notation, is_missing, is_named, is_summary_row, number, possible_headers},
    gene_names::GeneNames,
    reader::Reader,
    source::Source,
    text::NumberedRow,
};
use crate::{
    Result, error, fail,
    stats::tails::LnP,
    study::{Ranking, ScoreKind, fold},
};

/// Not the file's name, which would then reach digests and results.
const NAME: &str = "Imported ranking";

const GENE: &[&str] = &["gene", "symbol", "gene_symbol", "gene_name", "gene_id"];
/// Tried only where no heading is among [`GENE`] and the first column holds no ids.
const OTHER_GENE: &[&str] =
    &["genes", "geneid", "hgnc_symbol", "ensembl", "ensembl_id", "ensembl_gene_id", "id", "row"];
const RAW_P: &[&str] = &["p", "pval", "pvalue", "p_val", "p_value"];
const ADJUSTED_P: &[&str] = &["q", "qvalue", "q_value", "padj", "adj_p_val", "fdr"];
const HAZARD: &[&str] = &["log_hr", "hr", "hazard_ratio"];

/// Test statistics with a sign, the most usual first, and those that take their sign from the fold change.
const SIGNED: &[&str] = &["stat", "t", "statistic", "t_statistic", "z", "z_score", "zscore"];
const UNSIGNED: &[&str] = &["f", "lr"];
const FOLD_CHANGE: &[&str] =
    &["logfc", "log2fc", "log2foldchange", "log2_fold_change", "log_fc", "avg_log2fc", "avg_logfc"];

pub fn readers() -> Vec<Reader> {
    vec![Reader::new(is_ranking, read)]
}

fn is_ranking(name: &str, head: &str) -> bool {
    let is_ranked = |header: Vec<String>| match &header[..] {
        [gene, score] => is_named(gene, GENE) && is_named(score, &["score", "rank"]),
        [gene, rank, score, ..] => is_named(gene, GENE) && rank == "rank" && score == "score",
        _ => false,
    };
    let is_of_tests = |header: Vec<String>| {
        header.iter().any(|name| is_named(name, FOLD_CHANGE))
            && header.iter().any(|name| name.len() > 1 && is_p_value(name))
    };
    name.trim_end_matches(".gz").ends_with(".rnk")
        || possible_headers(head).any(is_ranked)
        // A wider table probably holds samples beside the tests, and is then a matrix.
        || possible_headers(head).any(|header| header.len() <= 9 && is_of_tests(header))
}

/// Whether a column holds the result of a test of each gene, and so is no sample.
pub fn is_result_column(name: &str) -> bool {
    name.len() > 1
        && (is_named(name, &["score", "rank", "stat", "fold_change"])
            || is_named(name, FOLD_CHANGE)
            || is_p_value(name))
}

/// A number that cannot be an Entrez id.
fn is_measurement(cell: &str) -> bool {
    number(cell).is_some_and(|value| value.fract() != 0.0)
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
    /// An F or likelihood-ratio statistic, whose root is taken.
    Square,
}

/// The column of the genes and, unless their order is all there is, that of the numbers.
struct RankingLayout {
    gene: usize,
    value: Option<(usize, Meaning)>,
    /// The column that gives the numbers their sign, if they have none.
    sign: Option<usize>,
    /// Empty if the file has none.
    header: Vec<String>,
    /// The column of uncorrected p-values.
    p: Option<usize>,
    kind: ScoreKind,
}

impl RankingLayout {
    fn of(source: &Source, rows: &[NumberedRow]) -> Result<Self> {
        if rows.len() < 2 {
            fail!("{} ranks no genes. Give a gene and its score on each line.", source.name);
        }
        let (mut header, width) = (rows[0].cells.clone(), rows[1].cells.len());
        let is_data = |cell: &String| Notation::default().read(cell).is_some() || is_missing(cell);
        if header.len() == width && header.get(1).map_or(!is_named(&header[0], GENE), is_data) {
            if width > 2 {
                fail!(
                    "{} has several columns and no header. Head the one that ranks the genes \"score\".",
                    source.name
                );
            }
            let counts_up = (1..).zip(rows).all(|(place, row)| row.cells.get(1) == Some(&place.to_string()));
            let value = (width == 2).then_some((1, if counts_up { Meaning::Rank } else { Meaning::Score }));
            return Ok(Self { gene: 0, value, sign: None, header: Vec::new(), p: None, kind: ScoreKind::Unstated });
        } else if header.len() + 1 == width {
            // R leaves the column of row names out of the header. A blank heading at the end was trimmed.
            let first = &rows[1].cells;
            let has_ids_last = is_measurement(&first[0]) && !is_data(&first[width - 1]);
            header.insert(if has_ids_last { header.len() } else { 0 }, String::new());
        }
        let find = |names: &[&str]| header.iter().position(|cell| is_named(cell, names));
        let has_ids_first = rows[1].cells.first().is_some_and(|cell| !is_data(cell));
        let first_text = rows[1].cells.iter().position(|cell| !is_data(cell));
        let has_values_first = is_result_column(&header[0]) || is_measurement(&rows[1].cells[0]);
        let named = find(GENE).or(find(OTHER_GENE).filter(|_| !has_ids_first));
        let gene = named.or(first_text.filter(|_| has_values_first)).unwrap_or(0);
        let others: Vec<usize> = (0..header.len()).filter(|&at| at != gene && !header[at].is_empty()).collect();
        let change = find(FOLD_CHANGE);
        // Oncowire's tables of genes start so. In those of differences the score is a size, and t has the direction.
        let is_ours = header.starts_with(&["gene", "rank", "score"].map(String::from));
        let our_difference = change.and(find(&["t"])).filter(|_| is_ours);
        let column = match &source.ranked_by {
            Some(name) => header.iter().position(|heading| fold(heading) == fold(name)),
            None => {
                let signed = SIGNED.iter().find_map(|name| find(&[name]));
                let tested = change.and(find(UNSIGNED).or(find(RAW_P))).or(change);
                let only = if let [only] = others[..] { Some(only) } else { None };
                our_difference.or(find(&["score"])).or(find(&["rank"])).or(only).or(signed).or(tested)
            }
        };
        if column.is_none() && (source.ranked_by.is_some() || !others.is_empty()) {
            let names: Vec<&str> = others.iter().take(20).map(|&at| header[at].as_str()).collect();
            let cause = match &source.ranked_by {
                Some(name) => format!("has no column \"{name}\""),
                None => "has several columns that could rank the genes".into(),
            };
            let problem =
                error!("{} {cause}. Choose from these, or head one \"score\": {}.", source.name, names.join(", "));
            return Err(problem.remedy("rank-by", ""));
        }
        let is_negative =
            |at: usize| rows[1..].iter().any(|row| row.cells.get(at).is_some_and(|cell| cell.starts_with('-')));
        let meaning = |at: usize| match &header[at] {
            name if is_named(name, &["rank"]) => Meaning::Rank,
            name if is_p_value(name) => Meaning::PValue,
            name if is_named(name, UNSIGNED) && change.is_some() => Meaning::Square,
            // DESeq2's likelihood-ratio test also calls its statistic "stat".
            name if is_named(name, &["stat"]) && change.is_some_and(is_negative) && !is_negative(at) => Meaning::Square,
            _ => Meaning::Score,
        };
        let value = column.map(|at| (at, meaning(at)));
        let sign = change.filter(|_| matches!(value, Some((_, Meaning::PValue | Meaning::Square))));
        let kind = match () {
            _ if find(HAZARD).is_some() => ScoreKind::Survival(None),
            _ if is_ours && our_difference.is_none() && source.ranked_by.is_none() => ScoreKind::Strength,
            _ => ScoreKind::Unstated,
        };
        Ok(Self { gene, value, sign, p: find(RAW_P), kind, header })
    }
}

/// The rows, less a first one that only groups the headings below it.
fn from_header(source: &Source) -> Result<Vec<NumberedRow>> {
    let mut rows = source.rows()?;
    let heads_results = |row: &NumberedRow| row.cells.iter().filter(|cell| is_result_column(cell)).count() > 1;
    if rows.get(1).is_some_and(heads_results) {
        rows.remove(0);
    }
    Ok(rows)
}

#[derive(Default)]
pub struct RankingColumns {
    /// The headings of the columns of numbers.
    pub numbers: Vec<String>,
    /// The one that the table is ranked by, if that is clear.
    pub chosen: Option<String>,
}

pub fn ranking_columns(source: &Source) -> Result<RankingColumns> {
    let rows = from_header(source)?;
    let [NumberedRow { cells: header, .. }, NumberedRow { cells: first, .. }, ..] = &rows[..] else {
        return Ok(Default::default());
    };
    let skipped = usize::from(header.len() + 1 == first.len());
    let has_numbers =
        |at: usize| rows[1..].iter().any(|row| row.cells.get(at + skipped).is_some_and(|cell| number(cell).is_some()));
    let named =
        header.iter().enumerate().filter(|(at, name)| !name.is_empty() && number(name).is_none() && has_numbers(*at));
    let chosen = RankingLayout::of(source, &rows).ok().and_then(|layout| {
        let (column, _) = layout.value?;
        layout.header.get(column).cloned()
    });
    Ok(RankingColumns { numbers: named.map(|(_, name)| name.clone()).collect(), chosen })
}

fn read(source: &Source, names: &GeneNames) -> Result<Ranking> {
    let rows = from_header(source)?;
    let layout = RankingLayout::of(source, &rows)?;
    let rows = &rows[usize::from(!layout.header.is_empty())..];
    let numbers = layout.value.into_iter().flat_map(|(column, _)| {
        rows.iter().filter_map(move |NumberedRow { line, cells }| Some((*line, column, cells.get(column)?.as_str())))
    });
    let mut notation = source.notation(numbers)?;
    let mut scores = BTreeMap::<String, Vec<f64>>::new();
    let mut p_values = BTreeMap::<String, LnP>::new();
    for (place, NumberedRow { line, cells }) in (1..).zip(rows) {
        let cell = |column: usize| cells.get(column).map_or("", String::as_str);
        let score = match layout.value {
            _ if is_missing(cell(layout.gene)) || is_summary_row(cell(layout.gene)) => continue,
            Some((column, _)) if is_missing(cell(column)) => continue,
            Some((column, meaning)) => match (notation.read(cell(column)), meaning) {
                (Some(score), Meaning::Score) => score,
                (Some(rank), Meaning::Rank) => rows.len() as f64 + 1.0 - rank,
                (Some(square), Meaning::Square) => square.max(0.0).sqrt(),
                // A table of tests rounds its smallest p-values to 0, and the walk of GSEA needs finite scores.
                (Some(0.0), Meaning::PValue) if layout.sign.is_some() => 324.0,
                (Some(p @ 0.0..=1.0), Meaning::PValue) => 0.0 - libm::log10(p),
                (Some(_), Meaning::PValue) => {
                    return Err(source.fault(*line, column + 1, "a p-value lies from 0 to 1. Mend it."));
                }
                (None, _) => return Err(source.fault(*line, column + 1, "this is not a number. Mend it.")),
            },
            None => rows.len() as f64 + 1.0 - f64::from(place),
        };
        let is_down = layout.sign.and_then(|column| notation.read(cell(column))).is_some_and(|change| change < 0.0);
        let score = if is_down { 0.0 - score } else { score };
        let gene = names.resolve(cell(layout.gene));
        if let Some(p @ 0.0..=1.0) = layout.p.and_then(|column| notation.read(cell(column))) {
            // A repeated gene keeps its weakest evidence, whatever the order of its rows.
            let kept = p_values.entry(gene.clone()).or_insert(LnP::of(p));
            *kept = LnP(kept.ln().max(LnP::of(p).ln()));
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
