//! How often a ranking's top genes recur in random halves of the patients.

use super::enrichment::Universe;
use crate::{
    Result,
    contract::{Axis, Catalogue, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo},
    fail,
    numeric::rank::sorted,
    study::{Cells, Findings, Ranking, Study, Table, rounded},
};

pub const TABLE: &str = "halves";
/// In a ranking of few genes, the top is a fifth of them.
const TOP: usize = 50;
const DRAWN: usize = 25;

pub fn register(catalogue: &mut Catalogue) {
    let applies = |scope: &Scope| scope.findings.table(TABLE).is_some();
    catalogue
        .add_view(ViewInfo { id: TABLE, tab: "Halves", title: "Recurrence in halves of the patients", applies }, show);
}

/// Adds a table and a sentence on the first ranking, given that ranking in both halves of some splits.
pub fn add(findings: &mut Findings, splits: &[[Ranking; 2]], study: &Study) {
    let whole = &findings.rankings[0];
    let top = TOP.min(whole.genes.len().div_ceil(5));
    let is_top = |rank: f64| rank <= top as f64;
    let universe = Universe::new(&whole.genes);
    let ranks_in = |half: &Ranking| universe.spread(&half.genes, &half.ranks, f64::NAN);
    let halves: Vec<Vec<f64>> = splits.iter().flatten().map(ranks_in).collect();

    let shared = |pair: &[Vec<f64>]| pair[0].iter().zip(&pair[1]).filter(|&(&a, &b)| is_top(a) && is_top(b)).count();
    let mean_shared = halves.chunks(2).map(shared).sum::<usize>() as f64 / splits.len() as f64;
    let listed: Vec<usize> = (0..whole.genes.len()).filter(|&at| is_top(whole.ranks[at])).collect();
    let share = |&at: &usize| halves.iter().filter(|ranks| is_top(ranks[at])).count() as f64 / halves.len() as f64;
    // A gene without a rank, as NaN, is sorted last.
    let ranks_of = |at: usize| sorted(&halves.iter().map(|ranks| ranks[at].abs()).collect::<Vec<_>>());
    let table = Table::new(TABLE, format!("The top genes in {} halves of the patients", halves.len()))
        .genes("gene", "Gene symbol", listed.iter().filter_map(|&at| study.gene(&whole.genes[at])))
        .numbers("rank", "In all patients", listed.iter().map(|&at| whole.ranks[at]))
        .numbers("recurs", &format!("Share of the halves in which it is among the top {top}"), listed.iter().map(share))
        .numbers(
            "typical_rank",
            "Half of the halves rank it at least this well",
            listed.iter().map(|&at| ranks_of(at)[splits.len() - 1]),
        )
        .numbers(
            "worst_rank",
            "NA if some half does not rank it",
            listed.iter().map(|&at| ranks_of(at)[halves.len() - 1]),
        )
        .selects("gene");

    findings.summary +=
        &format!(" Two halves of the patients share {} of their top {top} genes, on average.", rounded(mean_shared));
    findings.methods += &format!(
        " The ranking was repeated in both halves of {} random splits of the patients, balanced by group and stratum.",
        splits.len()
    );
    findings.tables.push(table);
}

fn show((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let Some(table) = scope.findings.table(TABLE) else { fail!("This result was not rerun on halves.") };
    let (Some(genes), Some(Cells::Number(shares))) = (table.cells("gene"), table.cells("recurs")) else {
        fail!("This view belongs to another method.");
    };
    if shares.is_empty() {
        return Ok(vec![Exhibit::Note("No gene stands out in all patients, so none can recur.".into())]);
    }
    let drawn = 0..shares.len().min(DRAWN);
    let names = drawn.clone().map(|row| genes.display(row, &scope.study));
    let bars = drawn.flat_map(|row| [(0.0, row as f64 - 0.35), (shares[row], row as f64 + 0.35)]);
    let chart = Chart::new(Axis::new("Share of the halves").range(0.0, 1.0), Axis::new("").categories(names))
        .layer(Layer::new(Mark::Boxes, Colour::MAIN, bars));
    let caption = "The first genes, from the top. Every half is part of the study, so a new cohort would agree less. \
                   The summary gives the agreement of two halves, which share no patient.";
    let figure = Exhibit::figure(TABLE, "How often each top gene stays near the top", caption, chart);
    Ok(vec![figure, Exhibit::Table(table.clone())])
}
