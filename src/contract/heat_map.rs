//! Matrices drawn in colour.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Colour;
use crate::job::wire;

/// From numbers to colours.
#[derive(Clone, Serialize, Deserialize)]
pub enum Ramp {
    /// The main colour at minus the limit, none at zero, and its contrast at the limit.
    Diverging(f64),
    /// No colour at the first value, and the main one at the second.
    Rising(f64, f64),
    /// Categories: a cell holds the index of its level, or NaN where it was not measured.
    Levels(Vec<(String, Colour)>),
}

impl Ramp {
    pub fn range(&self) -> (f64, f64) {
        match *self {
            Self::Diverging(limit) => (-limit, limit),
            Self::Rising(low, high) => (low, high),
            Self::Levels(ref levels) => (0.0, levels.len() as f64 - 1.0),
        }
    }

    /// The category that a cell's value stands for.
    pub fn level(&self, value: f64) -> Option<&(String, Colour)> {
        match self {
            Self::Levels(levels) if value >= 0.0 => levels.get(value as usize),
            _ => None,
        }
    }

    pub fn colour(&self, value: f64) -> Colour {
        let (end, share) = match *self {
            Self::Levels(_) => return self.level(value).map_or(Colour::PAPER, |(_, colour)| *colour),
            _ if value.is_nan() => return Colour::MUTED,
            Self::Diverging(limit) => (if value < 0.0 { Colour::MAIN } else { Colour::CONTRAST }, value.abs() / limit),
            Self::Rising(low, high) => (Colour::MAIN, (value - low) / (high - low)),
        };
        // A few shades let neighbouring cells merge, which keeps files small.
        Colour::PAPER.towards(end, if share.is_nan() { 0.0 } else { (share * 10.0).round() / 10.0 })
    }
}

/// A band above the columns that colours each by a category.
#[derive(Clone, Serialize, Deserialize)]
pub struct Strip {
    pub name: String,
    pub levels: Vec<(String, Colour)>,
    /// For each column, its index in `levels`.
    pub columns: Vec<Option<usize>>,
}

/// Rows and columns are drawn in the order given, and named where there is room.
#[derive(Clone, Serialize, Deserialize)]
pub struct HeatMap {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// What the columns are: "513 tumours, by rising score".
    pub columns_label: String,
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
    pub values_label: String,
    pub ramp: Ramp,
    pub strips: Vec<Strip>,
}
