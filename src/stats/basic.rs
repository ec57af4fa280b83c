//! Everyday tests that several methods need.

use super::tails::{LnP, student_two_sided};
use crate::numeric::{rank::mid_ranks, vector::Moments};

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
