//! Everyday statistics that several methods need.

use ndarray::Array2;

use super::tails::{LnP, student_two_sided};
use crate::numeric::{
    rank::{descending, mid_ranks},
    vector::{Moments, row_mut},
};

/// Pearson's correlation; NaN if either side is constant.
pub fn pearson<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> f64 {
    let (first, second) = (Moments::of(a), Moments::of(b));
    let sum: f64 = a.iter().zip(b).map(|(&a, &b)| (a.into() - first.mean) * (b.into() - second.mean)).sum();
    (sum / (a.len() as f64 * first.sd * second.sd)).clamp(-1.0, 1.0)
}

pub fn spearman<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> f64 {
    pearson(&mid_ranks(a), &mid_ranks(b))
}

/// The two-sided p-value of a correlation between `count` pairs.
pub fn correlation_p(correlation: f64, count: usize) -> LnP {
    let degrees = count as f64 - 2.0;
    student_two_sided(correlation * (degrees / (1.0 - correlation * correlation)).sqrt(), degrees)
}

/// Welch's t statistic for `first - second` with its two-sided p-value. Missing values are left out.
pub fn welch<T: Copy + Into<f64>>(first: &[T], second: &[T]) -> (f64, LnP) {
    let groups = [Moments::of(first), Moments::of(second)];
    let [a, b] = groups.map(|group| group.sd * group.sd / (group.count as f64 - 1.0));
    let t = (groups[0].mean - groups[1].mean) / (a + b).sqrt();
    let degrees = (a + b) * (a + b) / (a * a / (groups[0].count as f64 - 1.0) + b * b / (groups[1].count as f64 - 1.0));
    (t, student_two_sided(t, degrees))
}

/// The places of the `count` largest spreads, in rising order. Of equal ones, the first are taken.
pub fn most_variable<T: Copy + Into<f64>>(spreads: &[T], count: usize) -> Vec<usize> {
    let mut places = descending(spreads);
    places.truncate(count);
    places.sort_unstable();
    places
}

/// Gives each row mean 0 and variance 1 within each cohort of columns. Missing values stay missing.
pub fn standardise_within(rows: &mut Array2<f32>, cohorts: &[Vec<usize>]) {
    for index in 0..rows.nrows() {
        let values = row_mut(rows, index);
        for cohort in cohorts {
            let Moments { mean, sd, .. } = Moments::of(&pick(values, cohort));
            let scale = if sd > 0.0 { 1.0 / sd } else { 0.0 };
            cohort.iter().for_each(|&at| values[at] = ((f64::from(values[at]) - mean) * scale) as f32);
        }
    }
}

/// The values at these places.
pub fn pick<T: Copy>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| values[place]).collect()
}

/// The positions that share each label, in order of label. No labels means one group of `count`.
pub fn members(labels: &[usize], count: usize) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&at| labels.get(at));
    order.chunk_by(|&a, &b| labels.get(a) == labels.get(b)).map(<[usize]>::to_vec).collect()
}

/// A dot product that skips missing values.
pub fn sum_of_products(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).filter(|product| !product.is_nan()).sum()
}
