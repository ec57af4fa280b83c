//! Regresses every target on the regulators, and keeps the significant edges.

use serde::{Deserialize, Serialize};

use super::{
    data::Data,
    spike::{self, Posterior, Target, exact, fast::Fast},
};
use crate::{
    contract::{Field, field},
    job::{Job, Shared, Task, Worker, block, block_count},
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
        [1.0, 100.0][self as usize]
    }

    fn targets_per_task(self) -> usize {
        [48, 4][self as usize]
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Edge {
    /// A place among the data's regulators.
    pub regulator: usize,
    pub z: f64,
    pub coefficient: f64,
    pub inclusion: f64,
    /// The false discovery rate at which it is called, once that is measured.
    #[serde(default)]
    pub q: Option<f64>,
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
            q: None,
        };
        Self { edges: posterior.beyond(cutoff).into_iter().map(edge).collect(), noise, copy_of: None }
    }
}

/// One fit of all targets.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pass {
    pub route: Route,
    pub seed: u64,
    /// How many targets are shuffled, if they are.
    shuffled: Option<usize>,
}

impl Pass {
    pub fn new(route: Route, seed: u64) -> Self {
        Self { route, seed, shuffled: None }
    }

    /// The same fit of some targets after shuffling, whose edges can only be false.
    ///
    /// The cutoff promises 0.05 of those, but the fit's own choices shrink the noise and inflate Z.
    pub fn shuffled(self, data: &Data) -> Self {
        self.with_shuffled((data.targets.len() / 20).max(LEAST_SHUFFLED))
    }

    pub fn with_shuffled(self, targets: usize) -> Self {
        Self { shuffled: Some(targets), ..self }
    }

    /// The time that it takes, relative to a pass by the fast route.
    pub fn cost(self, data: &Data) -> f64 {
        self.route.cost() * self.target_count(data) as f64 / data.targets.len() as f64
    }

    fn target_count(self, data: &Data) -> usize {
        self.shuffled.unwrap_or(usize::MAX).min(data.targets.len())
    }

    /// The rows of one of its tasks. Shuffled ones are spread over all targets: genes of a kind have like names, and
    /// those that are mostly zero get most of the false edges.
    fn task_targets(self, index: usize, data: &Data) -> Vec<usize> {
        let (count, all) = (self.target_count(data), data.targets.len());
        let place = |at: usize| (at as u64 * all as u64 / count as u64) as usize;
        block(index, count, self.route.targets_per_task()).map(|at| data.targets[place(at)]).collect()
    }

    fn task_count(self, data: &Data) -> usize {
        block_count(self.target_count(data), self.route.targets_per_task())
    }
}

/// Several passes as one stage, so that shards divide them all.
#[derive(Serialize, Deserialize)]
pub struct FitTargets {
    pub data: Shared<Data>,
    pub restarts: usize,
    pub passes: Vec<Pass>,
}

impl Task for FitTargets {
    type Output = Vec<Explained>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Explained> {
        let data = worker.get(self.data);
        let mut tasks = self.passes.iter().flat_map(|&pass| (0..pass.task_count(&data)).map(move |at| (pass, at)));
        let (pass, at) = tasks.nth(index).expect("the task is in a pass");
        self.explain(pass, &pass.task_targets(at, &data), worker)
    }
}

impl FitTargets {
    fn explain(&self, pass: Pass, genes: &[usize], worker: &Worker) -> Vec<Explained> {
        let data = worker.get(self.data);
        let mut values = data.rows(genes);
        if pass.shuffled.is_some() {
            for (at, &gene) in genes.iter().enumerate() {
                let target = row_mut(&mut values, at);
                Random::new(pass.seed, "sparrow shuffle", gene).shuffle_within(target, &data.nuisance.strata);
                data.nuisance.standardise(target);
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
        let orders = spike::orders(pass.seed, self.restarts, width);
        let posteriors = match pass.route {
            Route::Fast => worker.derived(self.data, |data| Fast::new(data.regulator_values())).fit(&orders, &targets),
            Route::Exact => exact::fit(&worker.derived(self.data, Data::regulator_values), &orders, &targets),
        };
        let cutoff = spike::z_cutoff(data.level);
        posteriors.iter().map(|posterior| Explained::of(posterior, cutoff, width)).collect()
    }

    /// What each pass finds.
    pub async fn all(&self, job: &Job, label: &str, weight: f64, data: &Data) -> Vec<Wiring> {
        let count = self.passes.iter().map(|pass| pass.task_count(data)).sum();
        let mut blocks = job.stage(label, weight, self, count).await.into_iter();
        let wiring = |pass: &Pass| Wiring::new(blocks.by_ref().take(pass.task_count(data)).flatten().collect(), data);
        self.passes.iter().map(wiring).collect()
    }
}

/// What one pass found.
#[derive(Serialize, Deserialize)]
pub struct Wiring {
    pub targets: Vec<Explained>,
    /// Each regulator's number of edges.
    pub scores: Vec<f64>,
    /// The sum of Z squared over them, which breaks ties.
    pub strengths: Vec<f64>,
}

impl Wiring {
    fn new(targets: Vec<Explained>, data: &Data) -> Self {
        let edges = || targets.iter().flat_map(|target| &target.edges);
        let mut strengths = vec![0.0; data.regulators.len()];
        edges().for_each(|edge| strengths[edge.regulator] += edge.z * edge.z);
        Self { scores: data.count_edges(edges().map(|edge| edge.regulator)), strengths, targets }
    }

    /// The same without the edges that `keeps` refuses. It may change the others.
    pub fn retain(mut self, data: &Data, mut keeps: impl FnMut(&mut Edge) -> bool) -> Self {
        self.targets.iter_mut().for_each(|target| target.edges.retain_mut(&mut keeps));
        Self::new(self.targets, data)
    }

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
