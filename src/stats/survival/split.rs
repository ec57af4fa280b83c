//! Sorting patients into groups by a score.

use serde::{Deserialize, Serialize};

use crate::numeric::rank::{quantile, sorted};

/// A group of patients with one survival curve.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arm {
    pub name: String,
    pub patients: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    Median,
    Thirds,
    /// The lowest 30%, the middle 40% and the highest 30%.
    Outer30,
    /// The lowest and the highest quarter; the middle half is in no arm.
    OuterQuartiles,
    /// Up to this score, and above it.
    At(f64),
}

impl Split {
    /// The arms from "Low" to "High". Equal scores stay together, so arms can be uneven; empty ones are dropped, and
    /// so are patients whose score is missing.
    pub fn arms(self, scores: &[f64]) -> Vec<Arm> {
        let known = sorted(&scores.iter().copied().filter(|score| !score.is_nan()).collect::<Vec<_>>());
        // A quantile that falls on the highest score would leave nobody above it.
        let below_top = known.iter().rfind(|&score| Some(score) != known.last()).copied().unwrap_or(f64::INFINITY);
        let cut =
            |share: f64| Some(quantile(&known, share)).filter(|cut| Some(cut) != known.last()).unwrap_or(below_top);
        let (low, high) = match self {
            Self::Median => (cut(0.5), cut(0.5)),
            Self::Thirds => (cut(1.0 / 3.0), cut(2.0 / 3.0)),
            Self::Outer30 => (cut(0.3), cut(0.7)),
            Self::OuterQuartiles => (cut(0.25), cut(0.75)),
            Self::At(cut) => (cut, cut),
        };
        let middle_end = if self == Self::OuterQuartiles { low } else { high };
        let arm = |(name, above, up_to): (&str, f64, f64)| Arm {
            name: name.into(),
            patients: (0..scores.len()).filter(|&at| scores[at] > above && scores[at] <= up_to).collect(),
        };
        let ranges = [("Low", f64::NEG_INFINITY, low), ("Middle", low, middle_end), ("High", high, f64::INFINITY)];
        ranges.into_iter().map(arm).filter(|arm| !arm.patients.is_empty()).collect()
    }
}
