//! The paper's Figure 2B: DISCERN's run time against PLSNet's, as the variables grow in number.

use serde::{Deserialize, Serialize};

use super::{plsnet, synthetic::draw_pair_of};
use crate::{
    job::{Job, Shared, Task, Worker},
    methods::discern::{conditions::Conditions, lambda, score},
    numeric::random::Random,
    study::rounded,
};

const SIZES: [usize; 3] = [250, 500, 1000];
/// Every permutation costs the same, so a few are timed in place of the paper's thousand.
const TIMED: usize = 16;
const PERMUTATIONS: f64 = 1000.0;

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct RepeatPlsnet {
    data: Shared<Conditions>,
}

impl Task for RepeatPlsnet {
    type Output = Vec<f64>;

    fn run(&self, _: usize, worker: &Worker) -> Vec<f64> {
        plsnet::statistic(&worker.get(self.data))
    }
}

/// The times in words, unless the host has kept none.
pub async fn race(job: &Job, seed: u64) -> Option<String> {
    let (job, mut times) = (job.portion(1.0 / (3 * SIZES.len()) as f64), Vec::new());
    for size in SIZES {
        let data = job.share(draw_pair_of(size, &mut Random::new(seed, "discern race", size)).conditions);
        // An untimed task takes in the drawing and sending of the data.
        job.stage("Timing PLSNet", 0.0, &RepeatPlsnet { data }, 1).await;
        let started = job.seconds()?;
        let lambdas = lambda::choose(&job, data, seed).await.map(|chosen| chosen.lambda);
        score::fit_all(&job, data, size, lambdas).await;
        let between = job.seconds()?;
        job.stage("Timing PLSNet", 1.0, &RepeatPlsnet { data }, TIMED).await;
        let (discern, plsnet) = (between - started, (job.seconds()? - between) * PERMUTATIONS / TIMED as f64);
        times.push(format!("{} s against {} s for {size} variables", rounded(discern), rounded(plsnet)));
        job.release(data);
    }
    Some(format!(
        "The paper finds DISCERN 100 to 1,000 times faster than PLSNet for many variables. Just now, with its \
         cross-validation, it took {}. PLSNet's time is scaled up from {TIMED} permutations to {PERMUTATIONS}.",
        times.join(", ")
    ))
}
