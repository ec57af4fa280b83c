//! The univariate linear model of Badia-i-Mompel et al. (Bioinform Adv 2:vbac016, 2022): in each column of a matrix, the
//! t statistic of the slope of the values on a set of weights. Rows outside the set have the weight 0.

use ndarray::Array2;

use crate::numeric::vector::{Moments, row};

/// What every set shares: the mean and the spread of each column, over the rows that take part.
pub struct Background<'a> {
    matrix: &'a Array2<f32>,
    row_count: f64,
    /// What a set is taken against: the mean, or the median.
    levels: Vec<f64>,
    /// Sums of squared deviations.
    squares: Vec<f64>,
}

impl<'a> Background<'a> {
    /// A missing value takes its row's mean.
    pub fn new(matrix: &'a Array2<f32>, rows: &[usize]) -> Self {
        let (mut sums, mut squares) = (vec![0.0; matrix.ncols()], vec![0.0; matrix.ncols()]);
        let mut filled = Vec::new();
        for &index in rows {
            add_moments(&mut sums, &mut squares, complete(row(matrix, index), &mut filled));
        }
        let row_count = rows.len() as f64;
        let means: Vec<f64> = sums.iter().map(|sum| sum / row_count).collect();
        for (squares, mean) in squares.iter_mut().zip(&means) {
            *squares -= row_count * mean * mean;
        }
        Self { matrix, row_count, levels: means, squares }
    }

    /// Takes the sets against each column's median, which no single row can move.
    pub fn around_medians(mut self, rows: &[usize]) -> Self {
        for (level, column) in self.levels.iter_mut().zip(self.matrix.columns()) {
            let mut known: Vec<f32> = rows.iter().map(|&index| column[index]).filter(|value| !value.is_nan()).collect();
            if !known.is_empty() {
                let middle = known.len() / 2;
                let (_, median, _) = known.select_nth_unstable_by(middle, f32::total_cmp);
                *level = f64::from(*median);
            }
        }
        self
    }

    /// The t statistic in each column, for these (row, weight). The rows must be among those that take part.
    pub fn t_statistics(&self, weights: &[(usize, f64)]) -> Vec<f32> {
        let mut products = vec![0.0; self.levels.len()];
        let (mut sum, mut squares) = (0.0, 0.0);
        let mut filled = Vec::new();
        for &(index, weight) in weights {
            add_weighted(&mut products, weight, complete(row(self.matrix, index), &mut filled));
            sum += weight;
            squares += weight * weight;
        }
        let weight_squares = squares - sum * sum / self.row_count;
        let t = |column: usize| {
            let r = (products[column] - sum * self.levels[column]) / (weight_squares * self.squares[column]).sqrt();
            let t = (r * ((self.row_count - 2.0) / (1.0 - r * r)).sqrt()) as f32;
            if t.is_finite() { t } else { f32::NAN }
        };
        (0..products.len()).map(t).collect()
    }
}

/// The values or, if any is missing, a copy in `filled` in which those take the mean.
pub fn complete<'a>(values: &'a [f32], filled: &'a mut Vec<f32>) -> &'a [f32] {
    // Without an early exit, this is compiled to vector instructions.
    if !values.iter().fold(false, |has_gap, value| has_gap | value.is_nan()) {
        return values;
    }
    let mean = Moments::of(values).mean as f32;
    filled.clear();
    filled.extend(values.iter().map(|&value| if value.is_nan() { mean } else { value }));
    filled
}

// Browsers switch to optimised code only between calls, so the inner loops are functions of their own.
#[inline(never)]
fn add_moments(sums: &mut [f64], squares: &mut [f64], values: &[f32]) {
    for ((sum, squares), &value) in sums.iter_mut().zip(squares).zip(values) {
        let value = f64::from(value);
        *sum += value;
        *squares += value * value;
    }
}

#[inline(never)]
fn add_weighted(sums: &mut [f64], weight: f64, values: &[f32]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += weight * f64::from(value);
    }
}
