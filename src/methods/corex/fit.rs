//! A whole hierarchy from standardised genes, with the evidence on how far to trust it.

use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    agreement::best_agreement,
    layer::{
        describe::describe,
        inputs::{Family, Inputs},
        posterior::Posterior,
        training::{IDLE_TC, Plan, Start, train},
    },
    model::{Factor, read_layer},
};
use crate::{
    job::Job,
    numeric::{random::Random, rank::descending},
};

pub const VARIANCE_FLOOR: f32 = 0.25;
pub const ITERATIONS: usize = 100;
const NULL_MARGIN: f64 = 1.5;

pub struct Fitting {
    pub layers: Vec<usize>,
    pub states: usize,
    /// For the first layer. Otherwise its size decides, as it does for the other layers.
    pub starts: Option<usize>,
    pub iterations: usize,
    pub variance_floor: f32,
    pub shrinks: bool,
    pub has_null: bool,
    /// The samples among which the null shuffles each gene.
    pub strata: Vec<Vec<usize>>,
    pub seed: u64,
}

/// How the first layer's training went.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Diagnostics {
    /// For each start, the total correlation after each iteration.
    pub histories: Vec<Vec<f64>>,
    pub kept: Option<usize>,
    /// For each factor, its mean agreement with the closest factor of each other start. Empty with one start.
    pub recurrence: Vec<f64>,
    /// The factors' total correlations on shuffled genes, falling. Empty if that was not asked for.
    pub null: Vec<f64>,
}

/// The paper's 200, 30 and 8 factors, fewer where there are not 15 genes and 2 samples for each of the 200.
pub fn default_layers(genes: usize, samples: usize) -> Vec<usize> {
    let first = (genes / 15).min(samples / 2).clamp(2, 200);
    let mut layers = [200, 30, 8].map(|size| (size * first).div_ceil(200)).to_vec();
    layers.dedup();
    layers
}

/// One start in two is poor for a small layer, where starts are cheap. In a large one, good and poor factors even out.
fn default_starts(inputs: usize, samples: usize, factors: usize, budget: u64) -> usize {
    (budget / (inputs as u64 * factors as u64 * (samples as u64 + 300))).clamp(3, 20) as usize
}

impl Fitting {
    fn plan(&self, layer: usize, (inputs, samples): (usize, usize)) -> Plan {
        let factors = self.layers[layer];
        let starts = match layer {
            0 => self.starts.unwrap_or_else(|| default_starts(inputs, samples, factors, 100_000_000)),
            _ => default_starts(inputs, samples, factors, 10_000_000),
        };
        let Self { states, iterations, seed, .. } = *self;
        Plan { name: format!("Layer {}", layer + 1), factors, states, starts, iterations, seed }
    }

    /// The bytes that a worker needs for a fit to genes by samples.
    pub fn memory(&self, (genes, samples): (usize, usize)) -> u64 {
        let Plan { factors, starts, .. } = self.plan(0, (genes, samples));
        let [genes, samples, factors, starts] = [genes, samples, factors, starts].map(|count| count as u64);
        24 * genes * samples + starts * (80 * factors * samples + 400 * genes)
    }

    /// `watch` sees the first layer's progress after each iteration.
    pub async fn fit(
        &self,
        job: &Job,
        values: &Array2<f32>,
        mut watch: impl FnMut(usize, Diagnostics),
    ) -> (Vec<Vec<Factor>>, Diagnostics) {
        let plan = self.plan(0, values.dim());
        // Costs in starts. More factors of the null are idle, and those cost more.
        let costs = [plan.starts as f64, if self.has_null { 1.5 } else { 0.0 }, 0.1];
        let [training, shuffling, finishing] = costs.map(|cost| cost / costs.iter().sum::<f64>());
        let finishing = job.portion(0.5 * finishing / self.layers.len() as f64);

        let family = Family::Gaussian { variance_floor: self.variance_floor };
        let inputs = Arc::new(Inputs::new(values, family, self.shrinks));
        // Each start is a part, and the null is one more.
        let train_parts = async |parts: &[usize]| {
            let (real, null) = parts.split_at(parts.partition_point(|&part| part < plan.starts));
            let watch = |iteration, starts: &[Start]| watch(iteration, Diagnostics::of(starts));
            let mut starts = train(&job.portion(training), &inputs, &plan, real, watch).await;
            if !null.is_empty() {
                let shuffled =
                    Arc::new(inputs.shuffled(&self.strata, &mut Random::new(self.seed, "shuffled genes", 0)));
                let plan = Plan { name: "Shuffled genes".into(), ..plan };
                starts.extend(train(&job.portion(shuffling), &shuffled, &plan, &[0], |_, _| ()).await);
            }
            starts
        };
        let count = plan.starts + usize::from(self.has_null);
        let mut starts = job.portion(training + shuffling).parts(count, train_parts).await;
        let mut null: Vec<f64> = starts.drain(plan.starts..).flat_map(|start| start.tcs).collect();
        null.sort_by(|a, b| b.total_cmp(a));
        let (first, kept, order) = keep_best(&finishing, &inputs, &plan, &starts).await;
        let recurrence = recurrence(&starts, kept, &order);
        let diagnostics = Diagnostics { kept: Some(kept), recurrence, null, ..Diagnostics::of(&starts) };

        let (mut layers, mut below) = (vec![first], None);
        for layer in 1..self.layers.len() {
            let (_, states) = read_layer(&layers[layer - 1], below.as_ref().unwrap_or(values));
            let inputs = Arc::new(Inputs::new(&states, Family::Discrete, self.shrinks));
            let plan = self.plan(layer, states.dim());
            let starts = train(&finishing, &inputs, &plan, &Vec::from_iter(0..plan.starts), |_, _| ()).await;
            let (factors, ..) = keep_best(&finishing, &inputs, &plan, &starts).await;
            layers.push(factors);
            below = Some(states);
        }
        (layers, diagnostics)
    }
}

impl Diagnostics {
    fn of(starts: &[Start]) -> Self {
        Self { histories: starts.iter().map(|start| start.history.clone()).collect(), ..Self::default() }
    }

    /// The total correlation that a factor must exceed, if genes were shuffled. The null has a single start, and on noise
    /// the best factor of the real fit is as likely to beat it as not, by up to two fifths.
    pub fn null_bound(&self) -> Option<f64> {
        self.null.first().map(|&largest| NULL_MARGIN * largest.max(IDLE_TC))
    }

    pub fn beats_null(&self, tc: f64) -> Option<bool> {
        self.null_bound().map(|bound| tc > bound)
    }
}

/// The best start's factors by falling total correlation, that start, and each factor's place in it.
async fn keep_best(job: &Job, inputs: &Arc<Inputs>, plan: &Plan, starts: &[Start]) -> (Vec<Factor>, usize, Vec<usize>) {
    let best = descending(&starts.iter().map(Start::total).collect::<Vec<_>>())[0];
    let (factors, order) = (describe(job, inputs, plan, &starts[best]).await, descending(&starts[best].tcs));

    (order.iter().map(|&at| factors[at].clone()).collect(), best, order)
}

fn recurrence(starts: &[Start], kept: usize, order: &[usize]) -> Vec<f64> {
    let labels = |start: &Start| start.posteriors.iter().map(Posterior::labels).collect::<Vec<_>>();
    let mut others: Vec<_> = starts.iter().map(labels).collect();
    let best = others.remove(kept);
    let mean =
        |&at: &usize| others.iter().map(|other| best_agreement(&best[at], other)).sum::<f64>() / others.len() as f64;
    if others.is_empty() { Vec::new() } else { order.iter().map(mean).collect() }
}
