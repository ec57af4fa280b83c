//! Regresses every target on the regulators, and keeps the significant edges.

use serde::{Deserialize, Serialize};

use super::{
    data::Data,
    spike::{self, Posterior, Target, exact, fast::Fast},
};
use crate::{
    contract::{Field, field},
    job::{Job, Shared, Task, Worker, block_count},
    numeric::{
        random::Random,
        rank::descending,
        vector::{row, row_mut},
    },
};

pub const RESTARTS: usize = 12;
const LEAST_SHUFFLED: usize = 256;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Route {
    Fast,
    Exact,
}

impl Route {
    pub fn field() -> Field<Self> {
        field::choice(
            "Route",
            &[("fast", "Fast", Self::Fast), ("exact", "Exact, as the authors' program", Self::Exact)],
        )
    }

    pub fn name(self) -> &'static str {
        ["fast", "exact"][self as usize]
    }

    /// The time for one gene, relative to the fast route.
    pub fn cost(self) -> f64 {
        [1.0, 80.0][self as usize]
    }

    fn targets_per_task(self) -> usize {
        [16, 4][self as usize]
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Edge {
    /// A place among the data's regulators.
    pub regulator: usize,
    pub z: f64,
    pub coefficient: f64,
    pub inclusion: f64,
}

/// What was found for one target.
#[derive(Serialize, Deserialize)]
pub struct Explained {
    /// By regulator.
    pub edges: Vec<Edge>,
    pub noise: f64,
    /// If regulators reproduce the target exactly, the weightiest of them. There are no edges then.
    pub copy_of: Option<usize>,
}

impl Explained {
    fn of(posterior: &Posterior, cutoff: f64, regulators: usize) -> Self {
        let noise = posterior.noise();
        if posterior.is_exact_fit() {
            let sizes: Vec<f64> = (0..regulators).map(|regulator| posterior.coefficient(regulator).abs()).collect();
            return Self { edges: Vec::new(), noise, copy_of: Some(descending(&sizes)[0]) };
        }
        let edge = |(regulator, z)| Edge {
            regulator,
            z,
            coefficient: posterior.coefficient(regulator),
            inclusion: posterior.inclusion(regulator),
        };
        Self { edges: posterior.beyond(cutoff).into_iter().map(edge).collect(), noise, copy_of: None }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FitTargets {
    pub data: Shared<Data>,
    pub route: Route,
    pub restarts: usize,
    pub seed: u64,
}

impl Task for FitTargets {
    type Output = Vec<Explained>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Explained> {
        self.explain(index, worker, false)
    }
}

/// The same fit of shuffled targets, whose edges can only be false.
#[derive(Serialize, Deserialize)]
pub struct FitShuffled(FitTargets);

impl Task for FitShuffled {
    /// Each target's number of edges.
    type Output = Vec<usize>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<usize> {
        self.0.explain(index, worker, true).iter().map(|target| target.edges.len()).collect()
    }
}

impl FitTargets {
    fn explain(&self, index: usize, worker: &Worker, is_shuffled: bool) -> Vec<Explained> {
        let data = worker.get(self.data);
        let genes = data.task_targets(index, self.route.targets_per_task());
        let mut values = data.rows(genes);
        if is_shuffled {
            for (at, &gene) in genes.iter().enumerate() {
                Random::new(self.seed, "sparrow shuffle", gene).shuffle(row_mut(&mut values, at));
            }
        }
        let width = data.regulators.len();
        let [of_others, of_regulators] = [width, width - 1].map(|count| spike::penalty(data.samples(), count));
        let target = |(at, &gene): (usize, &usize)| {
            let excluded = data.as_regulator(gene);
            let penalty = if excluded.is_some() { of_regulators } else { of_others };
            Target { values: row(&values, at), excluded, penalty }
        };
        let targets: Vec<Target> = genes.iter().enumerate().map(target).collect();
        let orders = spike::orders(self.seed, self.restarts, width);
        let posteriors = match self.route {
            Route::Fast => worker.derived(self.data, |data| Fast::new(data.regulator_values())).fit(&orders, &targets),
            Route::Exact => exact::fit(&worker.derived(self.data, Data::regulator_values), &orders, &targets),
        };
        let cutoff = spike::z_cutoff(data.level);
        posteriors.iter().map(|posterior| Explained::of(posterior, cutoff, width)).collect()
    }

    /// How many edges all targets would get if nothing explained them.
    ///
    /// The cutoff promises 0.05, but the fit's own choices shrink the noise and inflate Z, most of all in few samples.
    pub async fn chance_edges(self, job: &Job, weight: f64, data: &Data) -> f64 {
        let tasks = block_count(shuffled_count(data), self.route.targets_per_task());
        let counts = job.stage("Fitting shuffled genes", weight, &FitShuffled(self), tasks).await.concat();
        counts.iter().sum::<usize>() as f64 * data.targets.len() as f64 / counts.len() as f64
    }

    pub async fn all(self, job: &Job, label: &str, weight: f64, data: &Data) -> Wiring {
        let blocks = job.stage(label, weight, &self, data.task_count(self.route.targets_per_task())).await;
        let targets: Vec<Explained> = blocks.into_iter().flatten().collect();
        let edges = || targets.iter().flat_map(|target| &target.edges);
        let mut strengths = vec![0.0; data.regulators.len()];
        edges().for_each(|edge| strengths[edge.regulator] += edge.z * edge.z);
        Wiring { scores: data.count_edges(edges().map(|edge| edge.regulator)), strengths, targets }
    }
}

/// About how many targets are also fitted shuffled.
pub fn shuffled_count(data: &Data) -> usize {
    (data.targets.len() / 20).max(LEAST_SHUFFLED).min(data.targets.len())
}

/// One run over all targets.
#[derive(Serialize, Deserialize)]
pub struct Wiring {
    pub targets: Vec<Explained>,
    /// Each regulator's number of edges.
    pub scores: Vec<f64>,
    /// The sum of Z squared over them, which breaks ties.
    pub strengths: Vec<f64>,
}

impl Wiring {
    pub fn edge_count(&self) -> usize {
        self.targets.iter().map(|target| target.edges.len()).sum()
    }

    /// Every edge with its target's place.
    pub fn edges(&self) -> impl Iterator<Item = (usize, &Edge)> {
        self.targets.iter().enumerate().flat_map(|(at, target)| target.edges.iter().map(move |edge| (at, edge)))
    }

    pub fn has_edge(&self, regulator: usize, target: usize) -> bool {
        self.targets[target].edges.iter().any(|edge| edge.regulator == regulator)
    }

    /// The regulators from first to last.
    pub fn order(&self) -> Vec<usize> {
        let mut order = descending(&self.strengths);
        order.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]));
        order
    }
}
