//! Chooses one penalty for each condition by cross-validation.

use serde::{Deserialize, Serialize};

use super::conditions::{Conditions, Predictors};
use crate::{
    contract::{Field, field},
    error,
    job::{Job, Shared, Task, Worker},
    numeric::{
        elastic_net::{ElasticNet, Penalty, Problem},
        random::Random,
        rank::ascending,
        vector::{geometric_grid, row},
    },
    stats::held_out::{like_training, squared_error},
};

const FOLDS: usize = 5;
const GENES: usize = 300;
/// Errors are only compared with each other, summed over many genes.
const TOLERANCE: f32 = 2e-3;
/// A fold goes on until its own error has risen this many times running. If that leaves the sum over the folds
/// undecided, they are run again with more patience.
const FIRST_PATIENCE: usize = 2;

/// Penalties given by hand, in place of cross-validation.
pub fn setting() -> Field<Option<[f32; 2]>> {
    field::numbers("Penalties (lambda)", 0.001..=10.0)
        .and_then(|given, _| <[f64; 2]>::try_from(given).map_err(|_| error!("Give two numbers, as CASE,CONTROL.")))
        .and_then(|pair, _| Ok(pair.map(|lambda| lambda as f32)))
        .optional()
        .advanced()
}

fn grid() -> Vec<f64> {
    geometric_grid(1.0, 0.01, 20)
}

#[derive(Clone, Copy, Debug)]
pub struct Chosen {
    pub lambda: f32,
    /// The share of held-out variance that the regulators explain.
    pub r_squared: f64,
}

#[derive(Serialize, Deserialize)]
pub struct ValidateFold {
    data: Shared<Conditions>,
    seed: u64,
    conditions: Vec<usize>,
    patience: usize,
}

impl Task for ValidateFold {
    /// The fold's share of the mean held-out error, at each penalty that it reached.
    type Output = Vec<f64>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<f64> {
        let data = worker.get(self.data);
        let condition = self.conditions[index / FOLDS];
        let samples = &data.samples()[condition];
        let fold =
            Random::new(self.seed, "discern folds", condition).folds(samples.len(), FOLDS).swap_remove(index % FOLDS);
        let [training, held_out] =
            [fold.training, fold.held_out].map(|part| part.iter().map(|&at| samples[at]).collect::<Vec<_>>());
        let genes = Random::new(self.seed, "discern validation genes", 0).subset(data.values.nrows(), GENES);

        let predictors = Predictors::new(&data, &training);
        let (targets, moments) = data.restandardised(&genes, &training);
        let products = predictors.correlate(&targets);
        let test_targets = like_training(&data.values, &genes, &held_out, &moments);
        let test_regulators = like_training(&data.values, &data.regulators, &held_out, &predictors.moments);

        let mut solver = ElasticNet::default();
        let mut weights = vec![Vec::new(); genes.len()];
        let mut errors = Vec::new();
        for lambda in grid() {
            let mut sum = 0.0;
            for (at, weights) in weights.iter_mut().enumerate() {
                let (design, excluded) = (&predictors.correlations, data.as_regulator(genes[at]));
                solver.start_from(weights);
                let problem = Problem { design, products: row(&products, at), excluded, unpenalised: 0 };
                solver.solve(&problem, Penalty::lasso(lambda as f32), TOLERANCE);
                *weights = solver.weights().to_vec();
                sum +=
                    f64::from(squared_error(row(&test_targets, at), &test_regulators, weights) / held_out.len() as f32);
            }
            errors.push(sum * held_out.len() as f64 / (genes.len() * samples.len()) as f64);
            if ends_rising(&errors, self.patience) {
                break;
            }
        }
        errors
    }
}

fn ends_rising(errors: &[f64], times: usize) -> bool {
    errors.len() > times && errors[errors.len() - times - 1..].windows(2).all(|pair| pair[1] > pair[0])
}

/// The penalty with the least error, once the error has risen after it or the grid has ended.
fn decide(folds: &[Vec<f64>]) -> Option<Chosen> {
    let reached = folds.iter().map(Vec::len).min()?;
    let errors: Vec<f64> = (0..reached).map(|step| folds.iter().map(|fold| fold[step]).sum()).collect();
    let best = ascending(&errors)[0];
    let is_settled = best + 1 < reached || reached == grid().len();
    is_settled.then(|| Chosen { lambda: grid()[best] as f32, r_squared: 1.0 - errors[best] })
}

pub async fn choose(job: &Job, data: Shared<Conditions>, seed: u64) -> [Chosen; 2] {
    let mut chosen = [None; 2];
    let (mut patience, mut weight) = (FIRST_PATIENCE, 1.0);
    loop {
        if let [Some(case), Some(control)] = chosen {
            return [case, control];
        }
        let conditions: Vec<usize> = (0..2).filter(|&condition| chosen[condition].is_none()).collect();
        let task = ValidateFold { data, seed, conditions, patience };
        let folds = job.stage("Choosing the penalties", weight, &task, task.conditions.len() * FOLDS).await;
        for (&condition, folds) in task.conditions.iter().zip(folds.chunks(FOLDS)) {
            chosen[condition] = decide(folds);
        }
        (patience, weight) = (2 * patience, 0.0);
    }
}
