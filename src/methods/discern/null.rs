//! The permutation null: scores of random genes after the condition labels are shuffled.

use serde::{Deserialize, Serialize};

use super::{
    conditions::{Conditions, Predictors},
    score::{TargetFit, fit_genes},
};
use crate::{
    job::{Job, Shared, Task, Worker},
    numeric::{
        random::Random,
        rank::{ascending, sorted},
    },
    stats::tails::LnP,
};

pub const GENES_PER_SHUFFLE: usize = 300;
/// Null scores matter only through their ranks.
const TOLERANCE: f32 = 3e-4;

/// A score, with how badly its gene is predicted in the cases.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Draw(pub f32, pub f32);

impl Draw {
    pub fn of(fit: &TargetFit) -> Self {
        Self(fit.score() as f32, fit.errors[0][0])
    }
}

/// Fits `genes` with the samples regrouped at random, leaving out those that no longer vary in a group.
pub fn fit_shuffled(
    shared: Shared<Conditions>,
    worker: &Worker,
    genes: &[usize],
    lambdas: [f32; 2],
    random: &mut Random,
) -> Vec<Option<TargetFit>> {
    let data = worker.get(shared);
    let place = data.shuffled(random);
    let groups: [Vec<usize>; 2] = Into::into((0..place.len()).partition(|&sample| place[sample] < data.case_count));
    let predictors = groups.each_ref().map(|group| Predictors::new(&data, group));

    let [(case, case_moments), (control, control_moments)] = groups.map(|group| data.restandardised(genes, &group));
    let fits = fit_genes(&data, genes, &predictors, &[case, control], lambdas, TOLERANCE);
    let varies = case_moments.iter().zip(&control_moments).map(|(case, control)| case.sd > 0.0 && control.sd > 0.0);
    fits.into_iter().zip(varies).map(|(fit, varies)| varies.then_some(fit)).collect()
}

#[derive(Serialize, Deserialize)]
pub struct ScoreShuffle {
    data: Shared<Conditions>,
    lambdas: [f32; 2],
    seed: u64,
}

impl Task for ScoreShuffle {
    type Output = Vec<Draw>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Draw> {
        let random = &mut Random::new(self.seed, "discern shuffle", index);
        let genes = random.subset(worker.get(self.data).values.nrows(), GENES_PER_SHUFFLE);
        fit_shuffled(self.data, worker, &genes, self.lambdas, random).iter().flatten().map(Draw::of).collect()
    }
}

pub async fn draw(job: &Job, data: Shared<Conditions>, lambdas: [f32; 2], seed: u64, shuffles: usize) -> Vec<Draw> {
    job.stage("Shuffling the labels", 1.0, &ScoreShuffle { data, lambdas, seed }, shuffles).await.concat()
}

/// Compares each observed score with the null scores of genes that are predicted about as well.
pub fn p_values(observed: &[Draw], null: &[Draw], strata: usize) -> Vec<LnP> {
    let mut p = vec![LnP::MISSING; observed.len()];
    for (genes, draws) in stratify(observed, strata).into_iter().zip(stratify(null, strata)) {
        let pool = sorted(&draws.iter().map(|&draw| null[draw].0).collect::<Vec<_>>());
        for gene in genes {
            let below = pool.partition_point(|&score| score < f64::from(observed[gene].0));
            p[gene] = LnP::of_permutations(pool.len() - below, pool.len());
        }
    }
    p
}

/// Splits draws into equal parts by their error.
fn stratify(draws: &[Draw], strata: usize) -> Vec<Vec<usize>> {
    let order = ascending(&draws.iter().map(|draw| draw.1).collect::<Vec<_>>());
    (0..strata).map(|part| order[part * order.len() / strata..(part + 1) * order.len() / strata].to_vec()).collect()
}
