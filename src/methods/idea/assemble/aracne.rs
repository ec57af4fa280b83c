//! ARACNE (Margolin et al. 2006): the factor-gene pairs that depend on each other, less those that do so indirectly.

use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker, block, block_count},
    methods::idea::ranked::{Ranked, pairs_per_task},
    numeric::random::Random,
    stats::{
        information::{Kernel, Pair, Tail},
        pruning::{Link, direct_links},
    },
};

const SHUFFLE_TASKS: usize = 20;
const SHUFFLES_PER_TASK: usize = 2_500;

/// The upper tail of the information between independent genes, which depends on the number of samples alone.
pub async fn independence(job: &Job, kernel: Shared<Kernel>, seed: u64) -> Tail {
    Tail::fit(&job.stage("Shuffling samples", 1.0, &ShufflePairs { kernel, seed }, SHUFFLE_TASKS).await.concat())
}

#[derive(Serialize, Deserialize)]
pub struct ShufflePairs {
    kernel: Shared<Kernel>,
    seed: u64,
}

impl Task for ShufflePairs {
    type Output = Vec<f64>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<f64> {
        let (kernel, mut random) = (worker.get(self.kernel), Random::new(self.seed, "independent pairs", index));
        let first: Vec<u32> = (0..kernel.samples() as u32).collect();
        let (mut second, mut pair) = (first.clone(), Pair::default());
        let draw = |_| {
            random.shuffle(&mut second);
            pair.set(&first, &second).information(&kernel)
        };
        (0..SHUFFLES_PER_TASK).map(draw).collect()
    }
}

/// Tests each factor against every row of the data.
#[derive(Serialize, Deserialize)]
pub struct FindLinks {
    pub data: Shared<Ranked>,
    pub kernel: Shared<Kernel>,
    pub factors: Vec<u32>,
    pub threshold: f64,
}

impl FindLinks {
    /// How many pairs pass the threshold, and the links that then survive pruning.
    pub async fn direct(&self, job: &Job, ranked: &Ranked, tolerance: f32) -> (usize, Vec<Link>) {
        let tasks = self.factors.len() * blocks_per_factor(ranked);
        let links = job.stage("Linking factors to genes", 1.0, self, tasks).await.concat();
        let stays = direct_links(&links, tolerance);
        (links.len(), links.into_iter().zip(stays).filter_map(|(link, stays)| stays.then_some(link)).collect())
    }
}

fn blocks_per_factor(data: &Ranked) -> usize {
    block_count(data.genes.len(), pairs_per_task(data.samples()))
}

impl Task for FindLinks {
    type Output = Vec<Link>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Link> {
        let (data, kernel, mut pair) = (worker.get(self.data), worker.get(self.kernel), Pair::default());
        let (regulator, part) = (self.factors[index / blocks_per_factor(&data)], index % blocks_per_factor(&data));
        let genes = block(part, data.genes.len(), pairs_per_task(data.samples())).map(|gene| gene as u32);
        let link = |gene| {
            pair.set(data.row(regulator), data.row(gene));
            let information = pair.information_outside(&kernel, f64::NEG_INFINITY..self.threshold)?;
            Some(Link { regulator, gene, information: information as f32 })
        };
        genes.filter(|&gene| gene != regulator).filter_map(link).collect()
    }
}
