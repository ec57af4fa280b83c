//! The paper's synthetic data: two Gaussian graphical models that differ in one block.

use ndarray::Array2;

use crate::{
    methods::discern::conditions::Conditions,
    numeric::{random::Random, vector::standardise_rows},
    stats::basic::sum_of_products,
};

pub const VARIABLES: usize = 100;

pub struct SyntheticPair {
    pub conditions: Conditions,
    /// The first this many variables are perturbed.
    pub perturbed: usize,
}

pub fn draw_pair(random: &mut Random) -> SyntheticPair {
    draw_pair_of(VARIABLES, random)
}

pub fn draw_pair_of(variables: usize, random: &mut Random) -> SyntheticPair {
    let (sizes, perturbed) = ([100 + random.below(11), 16 + random.below(11)], 5 + random.below(11));
    let (noise, shared) = (random.between(0.5, 5.0), Block::draw((variables - perturbed) / 2, random));
    let [case, control] = sizes.map(|samples| {
        let planted = Block::draw(perturbed, random);
        let mut values = Array2::zeros((variables, samples));
        for mut sample in values.columns_mut() {
            let mut drawn: Vec<f64> = (0..variables).map(|_| random.normal()).collect();
            planted.solve(&mut drawn[..perturbed]);
            shared.solve(&mut drawn[perturbed..][..shared.rows.len()]);
            sample.iter_mut().zip(drawn).for_each(|(value, drawn)| *value = (drawn + noise * random.normal()) as f32);
        }
        standardise_rows(&mut values);
        values
    });
    SyntheticPair { conditions: Conditions::new(&case, &control, (0..variables).collect()), perturbed }
}

/// The LU factors of a matrix U with entries uniform on (-1, 1). The block's precision matrix is U'U.
struct Block {
    rows: Vec<Vec<f64>>,
}

impl Block {
    /// The row exchanges are not kept: they would only reorder independent standard normal values.
    fn draw(size: usize, random: &mut Random) -> Self {
        let mut rows: Vec<Vec<f64>> =
            (0..size).map(|_| (0..size).map(|_| random.between(-1.0, 1.0)).collect()).collect();
        for step in 0..size {
            let largest = (step..size).max_by(|&a, &b| rows[a][step].abs().total_cmp(&rows[b][step].abs()));
            rows.swap(step, largest.unwrap_or(step));
            let (above, below) = rows.split_at_mut(step + 1);
            let pivot = &above[step];
            if pivot[step].abs() < 1e-12 {
                return Self::draw(size, random);
            }
            for row in below {
                row[step] /= pivot[step];
                (step + 1..size).for_each(|column| row[column] -= row[step] * pivot[column]);
            }
        }
        Self { rows }
    }

    /// Turns standard normal values into a sample of the block.
    fn solve(&self, values: &mut [f64]) {
        for (at, row) in self.rows.iter().enumerate() {
            values[at] -= sum_of_products(&row[..at], &values[..at]);
        }
        for (at, row) in self.rows.iter().enumerate().rev() {
            values[at] = (values[at] - sum_of_products(&row[at + 1..], &values[at + 1..])) / row[at];
        }
    }
}
