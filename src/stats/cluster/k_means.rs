//! Lloyd's k-means, from k-means++ seeds.

use ndarray::{Array2, Axis};

use crate::numeric::{
    product::Packed,
    random::Random,
    vector::{add_scaled, dot, row, row_mut},
};

const MAX_ROUNDS: usize = 100;

pub struct Partition {
    /// Each row's cluster.
    pub clusters: Vec<usize>,
    /// Clusters by columns.
    pub centres: Array2<f32>,
    /// The sum of squared distances to the centres. Of several starts, keep the smallest.
    pub inertia: f64,
}

/// Splits the rows, which must have no missing values, into at most `count` clusters.
pub fn k_means(values: &Array2<f32>, count: usize, random: &mut Random) -> Partition {
    let squares: Vec<f32> = squared_lengths(values);
    let mut centres = values.select(Axis(0), &seeds(values, &squares, count.max(1), random));
    let (packed, mut clusters, mut inertia) = (Packed::new(values.view()), Vec::new(), 0.0);
    for _ in 0..MAX_ROUNDS {
        let products = packed.dot_rows(centres.view(), -2.0);
        let mut nearest = vec![(f32::INFINITY, 0); values.nrows()];
        for (cluster, square) in squared_lengths(&centres).into_iter().enumerate() {
            for ((distance, nearest), product) in nearest.iter_mut().zip(row(&products, cluster)) {
                if square + product < *distance {
                    (*distance, *nearest) = (square + product, cluster);
                }
            }
        }
        inertia = nearest.iter().zip(&squares).map(|((distance, _), square)| f64::from(distance + square)).sum();
        if nearest.iter().map(|(_, cluster)| cluster).eq(&clusters) {
            break;
        }
        clusters = nearest.iter().map(|&(_, cluster)| cluster).collect();
        let mut sizes = vec![0.0; centres.nrows()];
        clusters.iter().for_each(|&cluster| sizes[cluster] += 1.0);
        (0..sizes.len()).filter(|&at| sizes[at] > 0.0).for_each(|at| row_mut(&mut centres, at).fill(0.0));
        for (index, &cluster) in clusters.iter().enumerate() {
            add_scaled(row_mut(&mut centres, cluster), 1.0 / sizes[cluster], row(values, index));
        }
    }
    Partition { clusters, centres, inertia }
}

fn squared_lengths(values: &Array2<f32>) -> Vec<f32> {
    (0..values.nrows()).map(|index| dot(row(values, index), row(values, index))).collect()
}

/// Each seed is drawn in proportion to its squared distance from those before it.
fn seeds(values: &Array2<f32>, squares: &[f32], count: usize, random: &mut Random) -> Vec<usize> {
    let (mut gaps, mut chosen) = (vec![f64::from(f32::MAX); values.nrows()], Vec::new());
    while chosen.len() < count {
        let mut left = random.uniform() * gaps.iter().sum::<f64>();
        let is_reached = |gap: &f64| {
            left -= gap;
            left < 0.0
        };
        let Some(seed) = gaps.iter().position(is_reached) else { break };
        chosen.push(seed);
        for (index, gap) in gaps.iter_mut().enumerate() {
            let square = squares[index] + squares[seed] - 2.0 * dot(row(values, index), row(values, seed));
            *gap = gap.min(square.max(0.0).into());
        }
    }
    chosen
}
