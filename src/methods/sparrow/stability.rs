//! How much the ranking and its edges change with the seed, or with the route.

use serde::{Deserialize, Serialize};

use super::{
    detail::Detail,
    edges::{Pass, Wiring},
};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo},
    stats::basic::spearman,
    study::Table,
};

pub const INFO: ViewInfo =
    ViewInfo { id: "stability", tab: "Checks", title: "Stability", applies: |scope| scope.analysis == "sparrow" };

const TOP: usize = 100;

#[derive(Serialize, Deserialize)]
struct CohortPair {
    names: [String; 2],
    edges: [usize; 2],
    spearman: f64,
    shared_top: f64,
    jaccard: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Stability {
    /// Every two runs; those with the reported run come first.
    pairs: Vec<CohortPair>,
    reruns: usize,
    /// The scores of the first rerun.
    other_scores: Vec<f64>,
    pub best_ranks: Vec<f64>,
    pub worst_ranks: Vec<f64>,
    /// For each reported edge, the share of the reruns that have it.
    pub recurrence: Vec<f64>,
}

impl Stability {
    /// `passes` are those of the reported wiring and of each rerun.
    pub fn new(passes: &[Pass], reported: &Wiring, reruns: &[Wiring]) -> Self {
        let names = passes.iter().map(|pass| format!("{}, seed {}", pass.route.name(), pass.seed));
        let all = names.zip([reported].into_iter().chain(reruns));
        let runs: Vec<_> = all.map(|(name, wiring)| (name, wiring, wiring.order())).collect();
        let (width, mut pairs) = (reported.scores.len(), Vec::new());
        let (mut best_ranks, mut worst_ranks) = (vec![f64::INFINITY; width], vec![0.0_f64; width]);
        for (at, (name, wiring, order)) in runs.iter().enumerate() {
            for (&regulator, rank) in order.iter().zip(1..) {
                best_ranks[regulator] = best_ranks[regulator].min(rank.into());
                worst_ranks[regulator] = worst_ranks[regulator].max(rank.into());
            }
            for (other_name, other, other_order) in &runs[at + 1..] {
                let shared = wiring.edges().filter(|(target, edge)| other.has_edge(edge.regulator, *target)).count();
                let (edges, top) = ([wiring.edge_count(), other.edge_count()], TOP.min(width));
                pairs.push(CohortPair {
                    names: [name.clone(), other_name.clone()],
                    edges,
                    spearman: spearman(&wiring.scores, &other.scores),
                    shared_top: order[..top].iter().filter(|regulator| other_order[..top].contains(regulator)).count()
                        as f64
                        / top as f64,
                    jaccard: shared as f64 / (edges[0] + edges[1] - shared) as f64,
                });
            }
        }
        let recurs = |target, regulator| reruns.iter().filter(|run| run.has_edge(regulator, target)).count();
        let recurrence = reported
            .edges()
            .map(|(target, edge)| recurs(target, edge.regulator) as f64 / reruns.len() as f64)
            .collect();
        let other_scores = reruns[0].scores.clone();
        Self { pairs, reruns: reruns.len(), other_scores, best_ranks, worst_ranks, recurrence }
    }

    pub fn verdict(&self) -> String {
        let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
        format!(
            "Single edges can change with the seed. On average {:.0}% of these recur in another run, and the scores \
             correlate at {:.2} (Spearman).",
            100.0 * mean(self.recurrence.clone()),
            mean(self.pairs[..self.reruns].iter().map(|pair| pair.spearman).collect())
        )
    }

    fn table(&self) -> Table {
        let pairs = || self.pairs.iter();
        Table::new("stability", "Agreement between runs")
            .text("run", "Route and seed", pairs().map(|pair| &pair.names[0]))
            .text("other_run", "Route and seed", pairs().map(|pair| &pair.names[1]))
            .numbers("spearman", "Rank correlation of the regulators' scores", pairs().map(|pair| pair.spearman))
            .numbers("shared_top", "Share of the top 100 regulators in common", pairs().map(|pair| pair.shared_top))
            .numbers("jaccard", "Edges in both runs over edges in either", pairs().map(|pair| pair.jaccard))
            .counts("edges", "Edges in the run", pairs().map(|pair| pair.edges[0]))
            .counts("other_edges", "Edges in the other run", pairs().map(|pair| pair.edges[1]))
    }
}

pub fn show((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let detail = scope.findings.detail::<Detail>()?;
    let Some(stability) = &detail.stability else {
        return Ok(vec![Exhibit::Note(
            "Correlated regulators can stand in for each other, so single edges change with the seed. To measure how \
             much, run again with \"Seeds compared\" at 2 or more."
                .into(),
        )]);
    };
    let (pair, scores) = (&stability.pairs[0], &detail.wiring.scores);
    let highest = scores.iter().chain(&stability.other_scores).fold(1.0, |highest, &score| score.max(highest));
    let [x, y] = pair.names.each_ref().map(|name| Axis::new(format!("Score ({name})")));
    let points = scores.iter().copied().zip(stability.other_scores.iter().copied());
    let chart = Chart::new(x, y)
        .square()
        .note(format!("Spearman correlation {:.3}; overlap of edges (Jaccard) {:.2}", pair.spearman, pair.jaccard))
        .layer(Layer::new(Mark::Dashed, Colour::MUTED, [(0.0, 0.0), (highest, highest)]))
        .layer(Layer::new(Mark::Points, Colour::MAIN, points).labelled(scope.study.gene_names(&detail.regulators)));
    let caption =
        "Each point is a regulator. The nearer the diagonal, the less its score owes to chance in the search.";
    Ok(vec![Exhibit::figure("scores-by-seed", "Scores in two runs", caption, chart), Exhibit::Table(stability.table())])
}
