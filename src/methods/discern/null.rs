//! The permutation null: scores of random genes after the condition labels are shuffled.

use std::ops::Range;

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
    stats::tails::{LEVEL, LnP, q_values},
};

pub const GENES_PER_SHUFFLE: usize = 300;
pub const USUAL_SHUFFLES: usize = 100;
/// Where a great many genes are called, the cutoff lies in the bulk of the null, and few shuffles find it.
const FIRST_SHUFFLES: usize = 20;
const LEAST_SETTLED_CALLS: usize = 500;
const SETTLED_AGREEMENT: f64 = 0.8;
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
    /// The number of the first task's shuffle.
    first: usize,
}

impl Task for ScoreShuffle {
    type Output = Vec<Draw>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Draw> {
        let random = &mut Random::new(self.seed, "discern shuffle", self.first + index);
        let genes = random.subset(worker.get(self.data).values.nrows(), GENES_PER_SHUFFLE);
        fit_shuffled(self.data, worker, &genes, self.lambdas, random).iter().flatten().map(Draw::of).collect()
    }
}

/// The draws of each of these shuffles.
async fn draw(
    job: &Job,
    data: Shared<Conditions>,
    lambdas: [f32; 2],
    seed: u64,
    shuffles: Range<usize>,
) -> Vec<Vec<Draw>> {
    let task = ScoreShuffle { data, lambdas, seed, first: shuffles.start };
    job.stage("Shuffling the labels", 1.0, &task, shuffles.len()).await
}

/// How the observed scores are tested.
pub struct Test {
    pub data: Shared<Conditions>,
    pub lambdas: [f32; 2],
    pub seed: u64,
    /// Without a number, shuffling stops early if that changes next to no call.
    pub shuffles: Option<usize>,
    pub strata: usize,
}

pub struct Tested {
    pub p: Vec<LnP>,
    pub shuffles: usize,
}

impl Test {
    pub async fn run(&self, job: &Job, observed: &[Draw]) -> Tested {
        let Self { data, lambdas, seed, .. } = *self;
        let (first, most) = self.shuffles.map_or((FIRST_SHUFFLES, USUAL_SHUFFLES), |shuffles| (shuffles, shuffles));
        let share = first as f64 / most as f64;
        let mut draws = draw(&job.portion(share), data, lambdas, seed, 0..first).await;
        if first < most && !is_settled(observed, &draws, self.strata) {
            draws.extend(draw(&job.portion(1.0 - share), data, lambdas, seed, first..most).await);
        }
        Tested { p: p_values(observed, &draws.concat(), self.strata), shuffles: draws.len() }
    }
}

/// Whether each half of the shuffles, on its own, calls many genes and nearly the same ones as the other.
pub fn is_settled(observed: &[Draw], draws: &[Vec<Draw>], strata: usize) -> bool {
    let calls = |half: &[Vec<Draw>]| -> Vec<bool> {
        q_values(&p_values(observed, &half.concat(), strata)).iter().map(|q| q.is_below(LEVEL)).collect()
    };
    let (first, second) = draws.split_at(draws.len() / 2);
    let (first, second) = (calls(first), calls(second));
    let count =
        |is_counted: fn(bool, bool) -> bool| first.iter().zip(&second).filter(|&(&a, &b)| is_counted(a, b)).count();
    let (in_both, in_either) = (count(|a, b| a && b), count(|a, b| a || b));
    in_both >= LEAST_SETTLED_CALLS && in_both as f64 >= SETTLED_AGREEMENT * in_either as f64
}

/// Compares each observed score with the null scores of genes that are predicted about as well.
pub fn p_values(observed: &[Draw], null: &[Draw], strata: usize) -> Vec<LnP> {
    let mut p = vec![LnP::MISSING; observed.len()];
    for (genes, draws) in stratify(observed, strata).into_iter().zip(stratify(null, strata)) {
        let pool = sorted(&draws.iter().map(|&draw| null[draw]).map(|Draw(score, _)| score).collect::<Vec<_>>());
        for gene in genes {
            let Draw(real, _) = observed[gene];
            let below = pool.partition_point(|&score| score < f64::from(real));
            p[gene] = LnP::of_permutations(pool.len() - below, pool.len());
        }
    }
    p
}

/// Splits draws into equal parts by their error.
fn stratify(draws: &[Draw], strata: usize) -> Vec<Vec<usize>> {
    let order = ascending(&draws.iter().map(|&Draw(_, case_error)| case_error).collect::<Vec<_>>());
    (0..strata).map(|part| order[part * order.len() / strata..(part + 1) * order.len() / strata].to_vec()).collect()
}
