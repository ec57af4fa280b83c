//! The paper's search of single scores and pairs, and the same search on permuted data.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    job::{Shared, Task, Worker, wire},
    numeric::{
        random::{Fold, Random},
        rank::ascending,
        vector::row,
    },
    stats::{
        basic::pick,
        survival::{Arm, RiskSets, Split, Survival},
        tails::LnP,
    },
};

/// Scores below this p-value go on to be paired, up to [`MOST_PAIRED`] of them.
pub const PAIRED_BELOW: f64 = 0.05;
pub const MOST_PAIRED: usize = 20;
pub const FOLDS: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct PairSearch {
    /// Standardised scores by patients.
    #[serde(with = "wire::matrix")]
    pub scores: Array2<f32>,
    pub survival: Survival,
    /// Whether a pair's risk comes from models fitted on other patients.
    pub cross_validates: bool,
    /// Whether each score is permuted on its own, as in the paper, which ignores their correlation.
    pub permutes_apart: bool,
    pub seed: u64,
}

/// The patients split 30/40/30 by one score, or by the risk that two predict.
#[derive(Serialize, Deserialize)]
pub struct SplitTest {
    pub scores: Vec<usize>,
    pub arms: Vec<Arm>,
    /// The log-rank test of the outer arms.
    pub p: LnP,
}

impl PairSearch {
    /// The trials of single scores, and of pairs. Draw 0 is the real data, and each other a permutation.
    pub fn trials(&self, draw: usize) -> [Vec<SplitTest>; 2] {
        let (patients, mut random) = (self.scores.ncols(), Random::new(self.seed, "permuted scores", draw));
        let mut order = if draw > 0 { random.permutation(patients) } else { (0..patients).collect() };
        let permuted = |at: usize| {
            if draw > 0 && self.permutes_apart {
                random.shuffle(&mut order);
            }
            order.iter().map(|&patient| row(&self.scores, at)[patient].into()).collect()
        };
        let scores: Vec<Vec<f64>> = (0..self.scores.nrows()).map(permuted).collect();
        let everyone = RiskSets::new(&self.survival);
        let trial = |scores: Vec<usize>, risk: &[f64]| {
            let arms = Split::Outer30.arms(risk);
            let p = if let [low, .., high] = &arms[..] { everyone.log_rank([low, high]) } else { LnP::MISSING };
            SplitTest { scores, arms, p }
        };
        let singles: Vec<SplitTest> =
            scores.iter().enumerate().map(|(at, of_factor)| trial(vec![at], of_factor)).collect();

        let mut chosen = ascending(&singles.iter().map(|single| single.p.sort_key()).collect::<Vec<_>>());
        chosen.retain(|&at| singles[at].p.is_below(PAIRED_BELOW));
        chosen.truncate(MOST_PAIRED);
        chosen.sort_unstable();
        let folds = self.folds();
        let pairs = chosen
            .iter()
            .enumerate()
            .flat_map(|(at, &first)| chosen[at + 1..].iter().map(move |&second| [first, second]));
        let try_pair = |pair: [usize; 2]| Some(trial(pair.into(), &risk(&folds, pair.map(|at| &scores[at][..]))?));
        let pairs = pairs.filter_map(try_pair).collect();
        [singles, pairs]
    }

    fn folds(&self) -> Vec<FoldSets> {
        let patients = self.scores.ncols();
        let splits = match self.cross_validates {
            true => Random::new(self.seed, "folds of pairs", 0).folds(patients, FOLDS),
            false => vec![Fold { training: (0..patients).collect(), held_out: (0..patients).collect() }],
        };
        let fold = |Fold { training: fitted, held_out: scored }| FoldSets {
            sets: RiskSets::new(&self.survival.select(&fitted)),
            fitted,
            scored,
        };
        splits.into_iter().map(fold).collect()
    }
}

struct FoldSets {
    fitted: Vec<usize>,
    sets: RiskSets,
    scored: Vec<usize>,
}

/// Each patient's linear predictor, unless a model cannot be fitted.
fn risk(folds: &[FoldSets], pair: [&[f64]; 2]) -> Option<Vec<f64>> {
    let mut risk = vec![0.0; pair[0].len()];
    for FoldSets { fitted, sets, scored } in folds {
        let fit = sets.cox(&pair.map(|scores| pick(scores, fitted))).ok()?;
        scored
            .iter()
            .zip(fit.risk(&pair.map(|scores| pick(scores, scored))))
            .for_each(|(&patient, score)| risk[patient] = score);
    }
    Some(risk)
}

/// The p-values of one permutation's single scores and pairs.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Permute {
    pub search: Shared<PairSearch>,
}

impl Task for Permute {
    type Output = [Vec<LnP>; 2];

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        worker.get(self.search).trials(index + 1).map(|trials| trials.iter().map(|trial| trial.p).collect())
    }
}

/// For each real p-value, the smallest false discovery rate of a threshold that includes it: the mean number of
/// permuted p-values below the threshold, over the number of real ones. The real search counts as one permutation
/// with one finding, so no rate is zero.
pub fn false_discovery_rates(real: &[LnP], permuted: impl Iterator<Item = LnP>, permutations: usize) -> Vec<f64> {
    let mut by_chance: Vec<f64> = permuted.map(|p| p.ln()).filter(|p| !p.is_nan()).collect();
    by_chance.sort_unstable_by(f64::total_cmp);
    let mut order = ascending(&real.iter().map(|p| p.sort_key()).collect::<Vec<_>>());
    order.retain(|&at| !real[at].is_missing());
    let (mut rates, mut smallest) = (vec![f64::NAN; real.len()], 1.0f64);
    for (rank, &at) in order.iter().enumerate().rev() {
        let expected = (1 + by_chance.partition_point(|&p| p <= real[at].ln())) as f64 / (1 + permutations) as f64;
        smallest = smallest.min(expected / (rank + 1) as f64);
        rates[at] = smallest;
    }
    rates
}
