//! One row for each gene.

use ndarray::Array2;

use super::{keep_genes, scale::one_nan};
use crate::{
    numeric::vector::{Moments, row, row_mut},
    stats::basic::pearson,
};

/// As in the DISCERN paper.
const LEAST_CORRELATION: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    HighestMean,
    Mean,
    Sum,
    /// The mean of the row with the highest mean and those that correlate with it.
    Correlated,
}

/// Joins neighbouring rows of the same gene, and returns the genes that had several.
pub fn collapse(genes: &mut Vec<String>, values: &mut Array2<f32>, rule: Repeats) -> Vec<String> {
    let (mut is_first, mut start) = (vec![false; genes.len()], 0);
    for run in genes.chunk_by(|a, b| a == b) {
        if run.len() > 1 {
            let joined = join((start..start + run.len()).map(|index| row(values, index)).collect(), rule);
            row_mut(values, start).copy_from_slice(&joined);
        }
        is_first[start] = true;
        start += run.len();
    }
    let mut repeated = keep_genes(genes, values, &is_first);
    repeated.dedup();
    repeated
}

fn join(mut rows: Vec<&[f32]>, rule: Repeats) -> Vec<f32> {
    // A row that is mostly missing must not win on its few values.
    let merit = |row: &[f32]| {
        Some(Moments::of(row)).map(|moments| (2 * moments.count > row.len(), moments.count > 0, moments.mean))
    };
    let (mut best, mut best_merit) = (rows[0], merit(rows[0]));
    for &row in &rows[1..] {
        let merit = merit(row);
        if merit > best_merit {
            (best, best_merit) = (row, merit);
        }
    }
    match rule {
        Repeats::HighestMean => return best.to_vec(),
        Repeats::Correlated => {
            rows.retain(|row| std::ptr::eq(*row, best) || correlation(row, best) > LEAST_CORRELATION)
        }
        Repeats::Mean | Repeats::Sum => {}
    }
    let joined = |sample: usize| {
        let present = rows.iter().map(|row| f64::from(row[sample])).filter(|value| !value.is_nan());
        let (count, sum) = present.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
        one_nan(if rule == Repeats::Sum && count > 0.0 { sum.min(f32::MAX.into()) } else { sum / count })
    };
    (0..best.len()).map(joined).collect()
}

fn correlation(a: &[f32], b: &[f32]) -> f64 {
    let (a, b): (Vec<f32>, Vec<f32>) = a.iter().zip(b).filter(|(a, b)| !a.is_nan() && !b.is_nan()).unzip();
    if a.len() < 3 { 0.0 } else { pearson(&a, &b) }
}
