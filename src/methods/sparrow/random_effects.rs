//! The random-effects test: how much of each gene do a ranking's top regulators explain together?
//!
//! This is SKAT's variance-component test with its moment-matching p-value.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{cohort::Prepared, data::Data, detail::Detail};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo},
    job::{Job, Shared, Task, Worker},
    numeric::{
        product::{Packed, gram},
        random::Random,
        rank::{median, quantile, sorted},
        vector::{dot, row},
    },
    stats::{
        enrichment::signed_rank,
        tails::{LnP, chi_square_upper},
    },
    study::Table,
};

pub const INFO: ViewInfo = ViewInfo {
    id: "random-effects",
    tab: "Checks",
    title: "Expression explained by the top regulators",
    applies: |scope| ["sparrow", "sparrow-rivals"].contains(&scope.analysis.as_str()),
};

/// The size of a top list, unless that would be over half of the regulators.
const TOP: usize = 100;
const TARGETS_PER_TASK: usize = 1024;

/// The p-value of each of the `genes` on all `regulators` together. Rows of both are standardised.
pub fn p_values(regulators: &Array2<f32>, genes: &Array2<f32>) -> Vec<LnP> {
    let samples = regulators.ncols() as f64;
    // Sums of powers of the eigenvalues are traces of powers of the matrix, so no eigenvalue is needed.
    let correlations = gram(regulators.view(), 1.0 / samples as f32);
    let squares = |matrix: &Array2<f32>| matrix.iter().map(|&value| f64::from(value * value)).sum::<f64>();
    let (first, second) = (regulators.nrows() as f64, squares(&correlations));
    let degrees = second * second / squares(&gram(correlations.view(), 1.0));
    let products = Packed::new(regulators.view()).dot_rows(genes.view(), 1.0 / samples as f32);
    let p = |gene| {
        let statistic = f64::from(dot(row(&products, gene), row(&products, gene))) * (samples - 1.0);
        chi_square_upper((degrees + (statistic - first) * (degrees / second).sqrt()).max(0.0), degrees)
    };
    (0..genes.nrows()).map(p).collect()
}

#[derive(Serialize, Deserialize)]
pub struct TestGenes {
    data: Shared<Data>,
    /// Rows of the data.
    tops: Vec<Vec<usize>>,
}

impl Task for TestGenes {
    /// For each top list, the block's p-values. A list's own genes are not tested.
    type Output = Vec<Vec<LnP>>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let data = worker.get(self.data);
        let targets = data.task_targets(index, TARGETS_PER_TASK);
        let genes = data.rows(targets);
        let test = |top: &Vec<usize>| {
            let tested = p_values(&data.rows(top), &genes).into_iter().zip(targets);
            tested.map(|(p, target)| if top.contains(target) { LnP::MISSING } else { p }).collect()
        };
        self.tops.iter().map(test).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct RandomEffects {
    top: usize,
    genes: Vec<usize>,
    /// Each ranking's name and p-values. Randomly chosen regulators come last.
    tests: Vec<(String, Vec<LnP>)>,
}

/// Tests every target against the top of each named order of the regulators.
pub async fn test(
    job: &Job,
    weight: f64,
    shared: Shared<Data>,
    prepared: &Prepared,
    orders: &[(String, Vec<usize>)],
) -> RandomEffects {
    let data = &prepared.data;
    let chance = ("Random".into(), Random::new(data.seed, "sparrow random top", 0).permutation(data.regulators.len()));
    let (orders, top) = (orders.iter().chain([&chance]), TOP.min(data.regulators.len().div_ceil(2)));
    let rows = |order: &[usize]| order[..top].iter().map(|&regulator| data.regulators[regulator]).collect();
    let task = TestGenes { data: shared, tops: orders.clone().map(|(_, order)| rows(order)).collect() };
    let blocks = job.stage("Testing the top regulators", weight, &task, data.task_count(TARGETS_PER_TASK)).await;
    let joined = |at: usize| blocks.iter().flat_map(|block| block[at].iter().copied()).collect();
    let tests = orders.enumerate().map(|(at, (name, _))| (name.clone(), joined(at))).collect();
    RandomEffects { top, genes: prepared.genes_of(&data.targets), tests }
}

fn evidence(tests: &[LnP]) -> Vec<f64> {
    tests.iter().map(|p| p.minus_log10()).filter(|size| !size.is_nan()).collect()
}

impl RandomEffects {
    pub fn table(&self) -> Table {
        let table = Table::new("random-effects", "Random-effects test of each gene");
        self.tests.iter().fold(
            table.genes("gene", "The gene tested", self.genes.iter().copied()),
            |table, (name, p)| {
                let help = format!("On the top {} of {name}", self.top);
                table.probabilities(&format!("p_{}", name.to_lowercase()), &help, p.iter().copied())
            },
        )
    }

    fn exhibits(&self) -> Vec<Exhibit> {
        let mut chart = Chart::new(Axis::new("−log10 p"), Axis::new("Share of genes beyond it").range(0.0, 1.0));
        for (at, (name, tests)) in self.tests.iter().enumerate() {
            let sizes = sorted(&evidence(tests));
            let points =
                (0..100).map(|step| f64::from(step) / 100.0).map(|share| (quantile(&sizes, share), 1.0 - share));
            let is_chance = at + 1 == self.tests.len();
            let (mark, colour) =
                if is_chance { (Mark::Dashed, Colour::MUTED) } else { (Mark::Line, Colour::series(at)) };
            if !sizes.is_empty() {
                chart.layers.push(Layer::new(mark, colour, points).named(name));
            }
        }
        let (first, reference) = &self.tests[0];
        let gain = |tests: &[LnP]| -> Vec<f64> {
            let gains = reference.iter().zip(tests).map(|(first, other)| first.minus_log10() - other.minus_log10());
            gains.filter(|gain| gain.abs() > 0.0).collect()
        };
        let gains: Vec<Vec<f64>> = self.tests.iter().map(|(_, p)| gain(p)).collect();
        let share = |gains: &Vec<f64>| gains.iter().filter(|&&gain| gain > 0.0).count() as f64 / gains.len() as f64;
        let table = Table::new("random-effects-summary", format!("Each ranking against {first}"))
            .text("ranking", "Whose top regulators", self.tests.iter().map(|(name, _)| name))
            .numbers("median_log_p", "Median −log10 p", self.tests.iter().map(|(_, p)| median(&evidence(p))))
            .numbers(
                "share_worse",
                &format!("Share of genes with a smaller p on the top of {first}"),
                gains.iter().map(share),
            )
            .probabilities("p", "Signed-rank test of a difference", gains.iter().map(|gains| signed_rank(gains).p));
        let caption = format!(
            "Each gene is tested against the top {} regulators together; a curve further right explains more. The test \
             rewards regulators that share one strong programme, and they were chosen on these same data, so it only \
             describes.",
            self.top
        );
        vec![Exhibit::figure("random-effects-curves", "Random-effects test", caption, chart), Exhibit::Table(table)]
    }
}

pub fn show((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    Ok(match scope.analysis.as_str() {
        "sparrow" => scope.findings.detail::<Detail>()?.random_effects.exhibits(),
        _ => scope.findings.detail::<RandomEffects>()?.exhibits(),
    })
}
