//! The maximally selected log-rank statistic (Lausen and Schumacher 1992): a cut-point that pays for its search.

use std::f64::consts::{PI, TAU};

use super::RiskSets;
use crate::{
    numeric::{random::Random, rank::ascending, vector::Moments},
    stats::{
        basic::pick,
        tails::{LnP, normal_two_sided},
    },
};

/// Cuts leave at least this share of the patients on either side.
const LEAST_SHARE: f64 = 0.1;
/// Shuffles times patients; about what can be done between two redraws.
const SHUFFLE_BUDGET: usize = 1_500_000;
/// With fewer shuffles than this beyond a statistic, their count says too little.
const LEAST_EXTREME: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// The highest score of the lower group.
    pub score: f64,
    /// The size of the lower group.
    pub below: usize,
    /// The size of the standardised log-rank statistic.
    pub statistic: f64,
}

pub struct CutSearch {
    pub cuts: Vec<Cut>,
    /// Log-rank scores, in order of the patients' own score.
    residuals: Vec<f64>,
    /// For each cut, one over the standard deviation of the sum below it.
    scales: Vec<f64>,
}

impl CutSearch {
    /// `None` if ties leave no cut between the outer tenths.
    pub fn new(risk_sets: RiskSets, scores: &[f64]) -> Option<Self> {
        let (order, count) = (ascending(scores), scores.len() as f64);
        let residuals = pick(&risk_sets.breslow().martingale_residuals(&vec![0.0; scores.len()]), &order);
        let sd = Moments::of(&residuals).sample_sd();
        let allowed = ((count * LEAST_SHARE) as usize).max(1)..=(count * (1.0 - LEAST_SHARE)) as usize;
        let cuts: Vec<Cut> = allowed
            .filter(|&below| scores[order[below - 1]] < scores[order[below]])
            .map(|below| Cut { score: scores[order[below - 1]], below, statistic: 0.0 })
            .collect();
        let scale = |cut: &Cut| 1.0 / (sd * (cut.below as f64 * (1.0 - cut.below as f64 / count)).sqrt());
        let mut search = Self { scales: cuts.iter().map(scale).collect(), cuts, residuals };
        let statistics: Vec<f64> = search.statistics(&search.residuals).collect();
        search.cuts.iter_mut().zip(statistics).for_each(|(cut, statistic)| cut.statistic = statistic);
        (sd > 0.0 && !search.cuts.is_empty()).then_some(search)
    }

    pub fn best(&self) -> Cut {
        *self.cuts.iter().min_by(|a, b| b.statistic.total_cmp(&a.statistic)).expect("a search has cuts")
    }

    /// The cut that comes nearest to leaving this share of the patients below it.
    pub fn nearest(&self, share: f64) -> Cut {
        let below = (share * self.residuals.len() as f64).round() as usize;
        *self.cuts.iter().min_by_key(|cut| cut.below.abs_diff(below)).expect("a search has cuts")
    }

    /// The chance that some cut reaches `statistic` if the score is unrelated to the outcome: by shuffling, and by
    /// approximation where shuffles seldom reach.
    pub fn corrected_p(&self, statistic: f64, random: &mut Random) -> LnP {
        let (mut residuals, shuffles) =
            (self.residuals.clone(), (SHUFFLE_BUDGET / self.residuals.len()).clamp(499, 1999));
        let reaches = |_: &usize| {
            random.shuffle(&mut residuals);
            self.statistics(&residuals).any(|shuffled| shuffled >= statistic - 1e-9)
        };
        match (0..shuffles).filter(reaches).count() {
            extreme if extreme >= LEAST_EXTREME => LnP::of_permutations(extreme, shuffles),
            extreme => {
                let [bridge, bonferroni] = self.approximations(statistic);
                LnP(bridge.ln().min(bonferroni.ln()).max(LnP::of(extreme as f64 / shuffles as f64).ln()))
            }
        }
    }

    /// The Brownian-bridge formula of 1992, and the improved Bonferroni bound of Lausen, Sauerbrei and Schumacher 1994.
    /// Both are for large statistics.
    pub fn approximations(&self, statistic: f64) -> [LnP; 2] {
        let (count, square) = (self.residuals.len() as f64, statistic * statistic);
        let span = 2.0 * libm::log((1.0 - LEAST_SHARE) / LEAST_SHARE);
        let bridge = (4.0 / statistic + (statistic - 1.0 / statistic) * span) / TAU.sqrt();
        let step = |pair: &[Cut]| {
            let (low, high) = (pair[0].below as f64, pair[1].below as f64);
            let gap = (1.0 - low * (count - high) / ((count - low) * high)).sqrt();
            // The second term of the series turns it negative far in the tail, where it no longer holds.
            (gap - (square / 4.0 - 1.0) * gap * gap * gap / 6.0).max(gap / 2.0) / PI
        };
        let single = libm::exp(normal_two_sided(statistic).ln() + square / 2.0);
        let bonferroni = single + self.cuts.windows(2).map(step).sum::<f64>();
        [bridge, bonferroni].map(|factor| LnP((libm::log(factor) - square / 2.0).min(0.0)))
    }

    fn statistics(&self, residuals: &[f64]) -> impl Iterator<Item = f64> {
        let (mut sum, mut counted) = (0.0, 0);
        self.cuts.iter().zip(&self.scales).map(move |(cut, scale)| {
            sum += residuals[counted..cut.below].iter().sum::<f64>();
            counted = cut.below;
            f64::abs(sum) * scale
        })
    }
}
