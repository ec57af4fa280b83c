//! What ARACNE needs here: IDEA's kernel estimate of information, and its threshold from shuffles.

use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker},
    methods::idea::ranked::Ranked,
    numeric::random::Random,
    stats::{
        aracne::Estimator,
        information::{Kernel, Pair, Tail},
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

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct KernelInformation {
    pub data: Shared<Ranked>,
    pub kernel: Shared<Kernel>,
    pub threshold: f64,
}

impl Estimator for KernelInformation {
    fn significant(&self, regulators: &[usize], genes: &[usize], worker: &Worker) -> Vec<Vec<f32>> {
        let (data, kernel, mut pair) = (worker.get(self.data), worker.get(self.kernel), Pair::default());
        let mut information = |regulator: usize, gene: usize| {
            if regulator == gene {
                return 0.0;
            }
            pair.set(data.row(regulator as u32), data.row(gene as u32));
            pair.information_outside(&kernel, f64::NEG_INFINITY..self.threshold).unwrap_or(0.0) as f32
        };
        genes.iter().map(|&gene| regulators.iter().map(|&regulator| information(regulator, gene)).collect()).collect()
    }
}
