//! How well a score separates positives from negatives. Tied scores are passed in one step.

use libm::{exp, log};

use super::tails::{LnP, normal_two_sided};
use crate::numeric::{rank::descending, vector::Moments};

const Z_95: f64 = 1.959_963_984_540_054;

pub struct Roc {
    /// (false-positive rate, true-positive rate) from (0, 0), after each group of tied scores.
    pub points: Vec<(f64, f64)>,
    /// The chance that a positive outscores a negative, ties counting half.
    pub auc: f64,
    pub positives: usize,
    pub negatives: usize,
    /// For each positive, then each negative, in the order given: the share of its pairs that are rightly ordered.
    placements: [Vec<f64>; 2],
}

pub struct PrecisionRecall {
    /// (recall, precision) after each group of tied scores.
    pub points: Vec<(f64, f64)>,
    /// The sum over the groups of the gain in recall times the precision: the average precision.
    pub area: f64,
    positives: usize,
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
        let mut shares = vec![0.0; scores.len()];
        for tied in descending(scores).chunk_by(|&a, &b| scores[a] == scores[b]) {
            let found = tied.iter().filter(|&&index| is_positive[index]).count();
            (hits, misses) = (hits + found, misses + tied.len() - found);
            let (from_x, from_y) = points[points.len() - 1];
            let (to_x, to_y) = (misses as f64 / negatives as f64, hits as f64 / positives as f64);
            for &index in tied {
                shares[index] = if is_positive[index] { 1.0 - (from_x + to_x) / 2.0 } else { (from_y + to_y) / 2.0 };
            }
            points.push((to_x, to_y));
        }
        let auc = area_under(&points);
        let of_class = |class| {
            shares
                .iter()
                .zip(is_positive)
                .filter(|&(_, &is_positive)| is_positive == class)
                .map(|(&share, _)| share)
                .collect()
        };
        Some(Self { points, auc, positives, negatives, placements: [true, false].map(of_class) })
    }

    /// DeLong's 95% interval of the AUC; NaN if a class has a single member.
    pub fn interval(&self) -> (f64, f64) {
        let margin = Z_95 * standard_error(&self.placements);
        ((self.auc - margin).clamp(0.0, 1.0), (self.auc + margin).clamp(0.0, 1.0))
    }

    /// DeLong's two-sided test that another score of the same items, in the same order, has the same AUC.
    pub fn differs_from(&self, other: &Self) -> LnP {
        let differences = [0, 1].map(|class| {
            self.placements[class].iter().zip(&other.placements[class]).map(|(first, other)| first - other).collect()
        });
        match standard_error(&differences) {
            error if error > 1e-12 => normal_two_sided((self.auc - other.auc) / error),
            _ => LnP::MISSING,
        }
    }

    /// The true-positive rate at a false-positive rate; the highest, where the curve is upright.
    pub fn sensitivity_at(&self, false_positive_rate: f64) -> f64 {
        let next = self.points.partition_point(|&(rate, _)| rate <= false_positive_rate).max(1);
        let (from_x, from_y) = self.points[next - 1];
        let along =
            |&(to_x, to_y): &(f64, f64)| from_y + (to_y - from_y) * (false_positive_rate - from_x) / (to_x - from_x);
        self.points.get(next).map_or(from_y, along)
    }

    pub fn precision_recall(&self) -> PrecisionRecall {
        let odds = self.negatives as f64 / self.positives as f64;
        let points: Vec<_> =
            self.points[1..].iter().map(|&(misses, hits)| (hits, hits / (hits + misses * odds))).collect();
        let area = points
            .iter()
            .zip(&self.points)
            .map(|((recall, precision), (_, earlier_recall))| (recall - earlier_recall) * precision);
        PrecisionRecall { area: area.sum(), points, positives: self.positives }
    }
}

impl PrecisionRecall {
    /// The 95% logit interval of the area (Boyd, Eng and Page 2013); NaN if the area is 1.
    pub fn interval(&self) -> (f64, f64) {
        let centre = log(self.area / (1.0 - self.area));
        let margin = Z_95 / (self.positives as f64 * self.area * (1.0 - self.area)).sqrt();
        let bound = |logit: f64| if self.area < 1.0 - 1e-12 { 1.0 / (1.0 + exp(-logit)) } else { f64::NAN };
        (bound(centre - margin), bound(centre + margin))
    }
}

fn standard_error(placements: &[Vec<f64>; 2]) -> f64 {
    let variance = |class: Moments| class.sd * class.sd / (class.count as f64 - 1.0);
    placements.iter().map(|class| variance(Moments::of(class))).sum::<f64>().sqrt()
}

/// The area under straight lines through points in order of x.
pub fn area_under(points: &[(f64, f64)]) -> f64 {
    let sides = points.iter().zip(points.iter().skip(1));
    sides.map(|((from_x, from_y), (to_x, to_y))| (to_x - from_x) * (from_y + to_y) / 2.0).sum()
}
