//! Iterating from random starts. All starts advance together, and each is spread over all workers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    evidence::StateOdds,
    hits::SortedInputs,
    inputs::Inputs,
    posterior::{Posterior, Summary},
    structure::{Factors, Found, Links, PANEL, by_factor},
};
use crate::{
    job::{Job, Shared, Task, Worker, block, block_count},
    numeric::random::Random,
};

/// A factor that explains less than this is revived.
pub const IDLE_TC: f64 = 0.01;
/// As a share of the total correlation, over five iterations.
const NEGLIGIBLE_RISE: f64 = 0.005;
/// A task covers about this many combinations of sample, input and factor.
const TASK_CELLS: u64 = 24_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    /// Shown as progress, and keeps the random streams of different fits apart.
    pub name: String,
    pub factors: usize,
    pub states: usize,
    pub starts: usize,
    pub iterations: usize,
    pub seed: u64,
}

impl Plan {
    /// Shrinkage keeps a flat factor flat for good. For this many iterations, there is still time to draw it afresh.
    fn restarting_iterations(&self) -> usize {
        self.iterations / 3
    }
}

/// Inputs that the workers hold too.
pub struct Data {
    pub inputs: Arc<Inputs>,
    pub shared: Shared<Inputs>,
}

impl Data {
    pub fn share(job: &Job, inputs: &Arc<Inputs>) -> Self {
        Self { shared: job.share(inputs.clone()), inputs: inputs.clone() }
    }

    /// How many items fit in a task, if each must meet every sample and `others` things.
    pub fn per_task(&self, others: usize) -> usize {
        (TASK_CELLS / (others as u64 * self.inputs.samples.max(200) as u64)).max(1) as usize
    }
}

#[derive(Serialize, Deserialize)]
pub struct Start {
    pub posteriors: Arc<Vec<Posterior>>,
    /// Each factor's total correlation.
    pub tcs: Vec<f64>,
    /// Their sum after each iteration.
    pub history: Vec<f64>,
    /// Once it has ended, the posteriors and the links that its last iteration worked from.
    pub last_step: Option<(Arc<Vec<Posterior>>, Vec<Links>)>,
}

impl Start {
    pub fn total(&self) -> f64 {
        self.tcs.iter().sum()
    }

    /// Whether its total correlation has come to rest. In a large layer it never does, as links keep changing; there
    /// it is enough that it wavers and hardly rises, once flat factors are no longer drawn afresh.
    fn is_steady(&self, plan: &Plan) -> bool {
        let mean = |totals: &[f64]| totals.iter().sum::<f64>() / totals.len() as f64;
        let Some(last) = self.history.last_chunk::<10>() else { return false };
        let rise = mean(&last[5..]) - mean(&last[..5]);
        let wavers = !last[5..].is_sorted() && rise < NEGLIGIBLE_RISE * self.total().abs();
        rise.abs() < 1e-5 || (wavers && self.history.len() >= plan.restarting_iterations() + last.len())
    }
}

/// Runs the starts with these numbers to their ends. `watch` sees them after each iteration.
pub async fn train(
    job: &Job,
    inputs: &Arc<Inputs>,
    plan: &Plan,
    numbers: &[usize],
    mut watch: impl FnMut(usize, &[Start]),
) -> Vec<Start> {
    if numbers.is_empty() {
        return Vec::new();
    }
    let data = &Data::share(job, inputs);
    let begin = |&start: &usize| {
        let random = &mut Random::new(plan.seed, &plan.name, start);
        let posteriors = (0..plan.factors).map(|_| Posterior::random(plan.states, data.inputs.samples, random));
        Start {
            posteriors: Arc::new(posteriors.collect()),
            tcs: vec![0.0; plan.factors],
            history: vec![],
            last_step: None,
        }
    };
    let mut starts: Vec<Start> = numbers.iter().map(begin).collect();
    for iteration in 1..=plan.iterations {
        let running = numbers.iter().copied().zip(&mut starts).filter(|(_, start)| start.last_step.is_none()).collect();
        iterate(&job.portion(1.0 / plan.iterations as f64), data, plan, iteration, running).await;
        watch(iteration, &starts);
    }
    job.release(data.shared);
    starts
}

async fn iterate(job: &Job, data: &Data, plan: &Plan, iteration: usize, running: Vec<(usize, &mut Start)>) {
    let (label, inputs) = (format!("{}, iteration {iteration}", plan.name), data.shared);
    let posteriors: Vec<Shared<Vec<Posterior>>> =
        running.iter().map(|(_, start)| job.share(start.posteriors.clone())).collect();

    let size = data.per_task(plan.factors).next_multiple_of(PANEL);
    let blocks = block_count(data.inputs.count(), size);
    let found = job
        .stage(&label, 0.6, &FindLinks { inputs, posteriors: posteriors.clone(), size }, running.len() * blocks)
        .await;

    // The last iteration revives nothing, so that the model keeps no random links.
    let is_last = |start: &Start| iteration == plan.iterations || start.is_steady(plan);
    let step = |(((index, start), &posteriors), found): ((&(usize, &mut Start), _), _)| Step {
        stream: format!("{}, start {index}, iteration {iteration}", plan.name),
        posteriors,
        links: by_factor(found, plan.factors),
        is_idle: start.tcs.iter().map(|tc| tc.abs() < IDLE_TC && plan.factors > 1 && !is_last(start)).collect(),
    };
    let steps = running.iter().zip(&posteriors).zip(found.chunks(blocks)).map(step).collect();
    let restarts_flat_factors = iteration <= plan.restarting_iterations();
    let task = UpdateFactors {
        inputs,
        steps,
        size: data.per_task(data.inputs.count()),
        restarts_flat_factors,
        seed: plan.seed,
    };
    let count = running.len() * block_count(plan.factors, task.size);
    let mut updated = job.stage(&label, 0.4, &task, count).await.into_iter().flatten();

    for ((_, start), step) in running.into_iter().zip(task.steps) {
        job.release(step.posteriors);
        start.last_step = is_last(start).then(|| (start.posteriors.clone(), step.links));
        let (posteriors, tcs) = updated.by_ref().take(plan.factors).unzip();
        (start.posteriors, start.tcs) = (Arc::new(posteriors), tcs);
        start.history.push(start.total());
    }
}

/// One start's links for a block of inputs.
#[derive(Serialize, Deserialize)]
pub struct FindLinks {
    inputs: Shared<Inputs>,
    posteriors: Vec<Shared<Vec<Posterior>>>,
    size: usize,
}

impl Task for FindLinks {
    type Output = Found;

    fn run(&self, index: usize, worker: &Worker) -> Found {
        let (inputs, sorted) = (worker.get(self.inputs), worker.derived(self.inputs, SortedInputs::new));
        let blocks = block_count(inputs.count(), self.size);
        let factors = worker.derived(self.posteriors[index / blocks], |posteriors| Factors::new(posteriors));
        factors.find_links(&inputs, &sorted, block(index % blocks, inputs.count(), self.size))
    }
}

#[derive(Serialize, Deserialize)]
struct Step {
    stream: String,
    posteriors: Shared<Vec<Posterior>>,
    links: Vec<Links>,
    is_idle: Vec<bool>,
}

/// One start's new posteriors and total correlations for a block of factors.
#[derive(Serialize, Deserialize)]
pub struct UpdateFactors {
    inputs: Shared<Inputs>,
    steps: Vec<Step>,
    size: usize,
    restarts_flat_factors: bool,
    seed: u64,
}

impl Task for UpdateFactors {
    type Output = Vec<(Posterior, f64)>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let factor_count = self.steps[0].links.len();
        let blocks = block_count(factor_count, self.size);
        let step = &self.steps[index / blocks];
        let (inputs, posteriors) = (worker.get(self.inputs), worker.get(step.posteriors));
        let update = |factor: usize| {
            let (posterior, links) = (&posteriors[factor], &step.links[factor]);
            let random = &mut Random::new(self.seed, &step.stream, factor);
            if posterior.is_flat() && self.restarts_flat_factors {
                return (Posterior::random(posterior.states, posterior.samples, random), 0.0);
            }
            let revived = (step.is_idle[factor] && !posterior.is_flat()).then(|| links.revived(inputs.count(), random));
            let summary = Summary::new(posterior.clone());
            StateOdds::gather(&inputs, &summary, revived.as_ref().unwrap_or(links)).conclude(posterior.states)
        };
        block(index % blocks, factor_count, self.size).map(update).collect()
    }
}
