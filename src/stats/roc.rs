//! How well a score separates positives from negatives.

use crate::numeric::rank::descending;

pub struct Roc {
    /// (false-positive rate, true-positive rate) from (0, 0), after each group of tied scores.
    pub points: Vec<(f64, f64)>,
    /// The chance that a positive outscores a negative, ties counting half.
    pub auc: f64,
}

impl Roc {
    /// Higher scores predict positives. There is no curve unless both classes occur.
    pub fn new(scores: &[f64], is_positive: &[bool]) -> Option<Self> {
        let positives = is_positive.iter().filter(|&&positive| positive).count();
        let negatives = is_positive.len() - positives;
        if positives == 0 || negatives == 0 {
            return None;
        }
        let (mut hits, mut misses, mut points) = (0, 0, vec![(0.0, 0.0)]);
        for tied in descending(scores).chunk_by(|&a, &b| scores[a] == scores[b]) {
            let found = tied.iter().filter(|&&index| is_positive[index]).count();
            (hits, misses) = (hits + found, misses + tied.len() - found);
            points.push((misses as f64 / negatives as f64, hits as f64 / positives as f64));
        }
        let auc = points.windows(2).map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1) / 2.0).sum();
        Some(Self { points, auc })
    }
}
