//! Weighted least squares of many rows on one design, by Gram-Schmidt.
//!
//! Strata are taken out as means and are no columns, so hundreds of pairs cost no more than one intercept.

use std::ops::Range;

use super::kernels::{dot, subtract, subtract_scaled, sum, weighted_dot};
use crate::{
    numeric::vector::Moments,
    stats::{
        basic::{members, pick},
        tails::{LnP, f_upper},
    },
};

/// A column that keeps less than this share of its sum of squares follows from those before it.
const REDUNDANT: f64 = 1e-9;
/// The same for a row, whose 32-bit values are rounded at about the square root of this.
const ONLY_ROUNDING: f64 = 1e-12;

/// A level for each stratum, columns to allow for, and then columns to test.
pub struct Model {
    /// The places in a row that take part, stratum by stratum. Everything below is in this order.
    places: Vec<usize>,
    strata: Vec<Range<usize>>,
    columns: Vec<Vec<f64>>,
    first_tested: usize,
}

impl Model {
    /// `strata` (or nothing) and each column have a value for each of `places`.
    pub fn new(places: &[usize], strata: &[usize], allowed_for: &[Vec<f64>], tested: &[Vec<f64>]) -> Self {
        let mut order = Vec::new();
        let mut ranges = Vec::new();
        for stratum in members(strata, places.len()) {
            ranges.push(order.len()..order.len() + stratum.len());
            order.extend(stratum);
        }
        let centred = |column: &Vec<f64>| {
            let mean = Moments::of(column).mean;
            order.iter().map(|&at| column[at] - mean).collect()
        };
        let columns = allowed_for.iter().chain(tested).map(centred).collect();
        Self { places: pick(places, &order), strata: ranges, columns, first_tested: allowed_for.len() }
    }

    /// Those of a row's values that take part, in the model's order.
    pub fn arranged(&self, row: &[f64]) -> Vec<f64> {
        pick(row, &self.places)
    }

    /// Subtracts each stratum's weighted mean, and returns the sum of squares that those had.
    #[inline(never)]
    fn centre(&self, values: &mut [f64], weights: &[f64], totals: &[f64]) -> f64 {
        let mut squares = 0.0;
        for (stratum, &total) in self.strata.iter().zip(totals).filter(|(_, total)| **total > 0.0) {
            let values = &mut values[stratum.clone()];
            let mean = dot(values, &weights[stratum.clone()]) / total;
            subtract(values, mean);
            squares += total * mean * mean;
        }
        squares
    }
}

#[derive(Clone, Debug)]
pub struct ModeratedFit {
    /// The row's mean, without weights.
    pub mean: f64,
    /// One for each tested column; NaN if it follows from those before it.
    pub estimates: Vec<f64>,
    /// The standard error of the last estimate, were the residual variance 1.
    pub unit_error: f64,
    /// The sum of squares that the tested columns explain, and their degrees of freedom.
    pub explained: f64,
    pub tested_degrees: f64,
    /// The same of the residuals. The sum is NaN if nothing is left to test with.
    pub squares: f64,
    pub degrees: f64,
}

impl ModeratedFit {
    pub fn is_testable(&self) -> bool {
        !self.squares.is_nan()
    }

    pub fn variance(&self) -> f64 {
        self.squares / self.degrees
    }

    /// Of the last tested column.
    pub fn estimate(&self) -> f64 {
        self.estimates.last().copied().unwrap_or(f64::NAN)
    }

    /// The F test of all tested columns, without moderation.
    pub fn joint_p(&self) -> LnP {
        f_upper(self.explained / self.tested_degrees / self.variance(), self.tested_degrees, self.degrees)
    }

    /// The partial correlation with the tested columns. It has a sign if there is only one.
    pub fn correlation(&self) -> f64 {
        let size = (self.explained / (self.explained + self.squares)).sqrt();
        if self.estimates.len() == 1 { size.copysign(self.estimate()) } else { size }
    }
}

/// The model's columns at right angles to each other and to the strata, under one set of weights.
#[derive(Clone)]
struct Basis {
    weights: Vec<f64>,
    /// The weight of each stratum.
    totals: Vec<f64>,
    axes: Vec<Direction>,
}

#[derive(Clone)]
struct Direction {
    values: Vec<f64>,
    /// Its weighted sum of squares, or 0 if it is redundant.
    squares: f64,
    /// The column's slope on each earlier axis.
    slopes: Vec<f64>,
}

impl Basis {
    fn unweighted(model: &Model) -> Self {
        let axis = |column: &Vec<f64>| Direction { values: column.clone(), squares: 0.0, slopes: Vec::new() };
        let axes = model.columns.iter().map(axis).collect();
        let mut basis = Self { weights: vec![1.0; model.places.len()], totals: Vec::new(), axes };
        basis.update(model);
        basis
    }

    /// Follows a change of the weights.
    #[inline(never)]
    fn update(&mut self, model: &Model) {
        self.totals.clear();
        self.totals.extend(model.strata.iter().map(|stratum| sum(&self.weights[stratum.clone()])));
        for (index, column) in model.columns.iter().enumerate() {
            let (earlier, rest) = self.axes.split_at_mut(index);
            let axis = &mut rest[0];
            axis.values.copy_from_slice(column);
            let mut lost = model.centre(&mut axis.values, &self.weights, &self.totals);
            axis.slopes.clear();
            for other in earlier {
                let slope = other.remove_from(&mut axis.values, &self.weights);
                axis.slopes.push(slope);
                lost += slope * slope * other.squares;
            }
            let squares = weighted_dot(&axis.values, &axis.values, &self.weights);
            axis.squares = if squares > REDUNDANT * lost { squares } else { 0.0 };
        }
    }

    /// Turns values, of which `count` have any weight, into their residuals.
    fn fit(&self, model: &Model, values: &mut [f64], count: usize, mean: f64) -> ModeratedFit {
        let (allowed_for, tested) = self.axes.split_at(model.first_tested);
        let mut lost = model.centre(values, &self.weights, &self.totals);
        for axis in allowed_for {
            let slope = axis.remove_from(values, &self.weights);
            lost += slope * slope * axis.squares;
        }
        let mut estimates: Vec<f64> = tested.iter().map(|axis| axis.remove_from(values, &self.weights)).collect();
        let explained: f64 = estimates.iter().zip(tested).map(|(slope, axis)| slope * slope * axis.squares).sum();
        let squares = weighted_dot(values, values, &self.weights);

        // From slopes on the axes to slopes on the columns.
        for (index, axis) in tested.iter().enumerate().rev() {
            for earlier in 0..index {
                estimates[earlier] -= estimates[index] * axis.slopes[model.first_tested + earlier];
            }
            if axis.squares == 0.0 {
                estimates[index] = f64::NAN;
            }
        }
        let rank = |axes: &[Direction]| axes.iter().filter(|axis| axis.squares > 0.0).count();
        let strata = self.totals.iter().filter(|&&total| total > 0.0).count();
        let degrees = count.saturating_sub(strata + rank(&self.axes));
        let is_testable = degrees > 0 && rank(tested) > 0 && explained + squares > ONLY_ROUNDING * lost;
        if !is_testable {
            estimates.fill(f64::NAN);
        }
        ModeratedFit {
            mean,
            estimates,
            unit_error: tested.last().map_or(f64::NAN, |axis| 1.0 / axis.squares.sqrt()),
            explained,
            tested_degrees: rank(tested) as f64,
            squares: if is_testable { squares } else { f64::NAN },
            degrees: degrees as f64,
        }
    }
}

impl Direction {
    /// Subtracts the values' part along this axis, and returns their slope on it.
    #[inline(never)]
    fn remove_from(&self, values: &mut [f64], weights: &[f64]) -> f64 {
        if self.squares == 0.0 {
            return 0.0;
        }
        let slope = weighted_dot(values, &self.values, weights) / self.squares;
        subtract_scaled(values, slope, &self.values);
        slope
    }
}

/// Fits one row after another, in the same memory.
pub struct Solver<'a> {
    model: &'a Model,
    unweighted: Basis,
    weighted: Basis,
    /// The latest row, with 0 for a missing value, and its residuals.
    values: Vec<f64>,
    residuals: Vec<f64>,
    missing: Vec<usize>,
    mean: f64,
}

impl<'a> Solver<'a> {
    pub fn new(model: &'a Model) -> Self {
        let unweighted = Basis::unweighted(model);
        let values = vec![0.0; model.places.len()];
        let (weighted, residuals) = (unweighted.clone(), values.clone());
        Self { model, unweighted, weighted, values, residuals, missing: Vec::new(), mean: f64::NAN }
    }

    /// Missing values are left out.
    #[inline(never)]
    pub fn fit<T: Copy + Into<f64>>(&mut self, row: &[T]) -> ModeratedFit {
        for (value, &place) in self.values.iter_mut().zip(&self.model.places) {
            *value = row[place].into();
        }
        self.missing.clear();
        self.mean = sum(&self.values) / self.values.len() as f64;
        if !self.mean.is_nan() {
            self.residuals.copy_from_slice(&self.values);
            return self.unweighted.fit(self.model, &mut self.residuals, self.values.len(), self.mean);
        }
        self.mean = Moments::of(&self.values).mean;
        self.missing.extend((0..self.values.len()).filter(|&at| self.values[at].is_nan()));
        self.missing.iter().for_each(|&at| self.values[at] = 0.0);
        self.weighted.weights.fill(1.0);
        self.fit_weighted()
    }

    /// Writes the latest row's fitted values, in the model's order.
    pub fn write_fitted(&self, fitted: &mut [f64]) {
        fitted.copy_from_slice(&self.values);
        subtract_scaled(fitted, 1.0, &self.residuals);
    }

    /// The latest row again, with weights in the model's order.
    pub fn refit(&mut self, weights: &[f64]) -> ModeratedFit {
        self.weighted.weights.copy_from_slice(weights);
        self.fit_weighted()
    }

    fn fit_weighted(&mut self) -> ModeratedFit {
        self.missing.iter().for_each(|&at| self.weighted.weights[at] = 0.0);
        self.weighted.update(self.model);
        self.residuals.copy_from_slice(&self.values);
        self.weighted.fit(self.model, &mut self.residuals, self.values.len() - self.missing.len(), self.mean)
    }
}
