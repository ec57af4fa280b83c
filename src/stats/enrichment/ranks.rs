//! Tests that use only the order of the values.

use crate::{
    numeric::rank::{mid_ranks, sorted},
    stats::{
        roc::Roc,
        tails::{LnP, normal_two_sided},
    },
};

/// From this many pairs on, or with ties, the signed-rank test uses the normal approximation, as R's does.
const EXACT_PAIRS: usize = 50;

#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub statistic: f64,
    pub p: LnP,
}

/// The one-sided Kolmogorov-Smirnov test that the positives of a ROC curve score higher than the negatives, with the
/// asymptotic p-value. Its statistic is the curve's greatest height above the diagonal.
pub fn kolmogorov_smirnov_greater(roc: &Roc) -> Comparison {
    let statistic = roc.points.iter().map(|(misses, hits)| hits - misses).fold(0.0, f64::max);
    let (a, b) = (roc.positives as f64, roc.negatives as f64);
    Comparison { statistic, p: LnP(0.0 - 2.0 * statistic * statistic * a * b / (a + b)) }
}

/// Wilcoxon's two-sided signed-rank test of paired differences. The statistic is the sum of the positive ones' ranks.
///
/// Zeros and NaN are left out; with nothing left the p-value is missing.
pub fn signed_rank(differences: &[f64]) -> Comparison {
    let kept: Vec<f64> = differences.iter().copied().filter(|difference| difference.abs() > 0.0).collect();
    let ranks = mid_ranks(&kept.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let statistic =
        ranks.iter().zip(&kept).filter(|&(_, &difference)| difference > 0.0).fold(0.0, |sum, (rank, _)| sum + rank);
    let count = kept.len() as f64;
    let distance = (statistic - count * (count + 1.0) / 4.0).abs();
    let has_ties = differences.contains(&0.0) || sorted(&ranks).windows(2).any(|pair| pair[0] == pair[1]);
    let p = if kept.is_empty() {
        LnP::MISSING
    } else if kept.len() < EXACT_PAIRS && !has_ties {
        let lower = (count * (count + 1.0) / 4.0 - distance) as usize;
        LnP::of((2.0 * signed_rank_lower_tail(kept.len(), lower)).min(1.0))
    } else {
        let variance: f64 = ranks.iter().map(|rank| rank * rank / 4.0).sum();
        normal_two_sided((distance - 0.5).max(0.0) / variance.sqrt())
    };
    Comparison { statistic, p }
}

/// The chance that a random subset of `1..=count` sums to at most `sum`.
fn signed_rank_lower_tail(count: usize, sum: usize) -> f64 {
    let mut chances = vec![0.0; sum + 1];
    chances[0] = 1.0;
    for rank in 1..=count {
        for total in (0..=sum).rev() {
            chances[total] = (chances[total] + total.checked_sub(rank).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    chances.iter().sum()
}
