//! What a layer learns from.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::mixture::Quadrature;
use crate::{
    job::wire,
    numeric::{
        random::Random,
        vector::{row, row_mut},
    },
};

/// How an input is distributed within one state of a factor.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Family {
    /// For standardised genes. No variance is estimated below the floor.
    Gaussian { variance_floor: f32 },
    /// For the states of lower factors, coded -1, 0 and 1.
    Discrete,
}

/// One input's observed values, summed up.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Profile {
    pub count: f32,
    pub sum: f32,
    pub squares: f32,
    pub mean: f32,
    /// The second and the fourth central moment.
    pub central: [f32; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Inputs {
    pub family: Family,
    pub shrinks: bool,
    pub samples: usize,
    /// Inputs by samples, with zeros where values are missing and up to a multiple of eight.
    #[serde(with = "wire::matrix")]
    values: Array2<f32>,
    /// Each input's missing samples, rising.
    pub gaps: Vec<Vec<u32>>,
    pub profiles: Vec<Profile>,
    pub quadratures: Vec<Quadrature>,
}

impl Inputs {
    /// From inputs by samples, with NaN for missing values.
    pub fn new(given: &Array2<f32>, family: Family, shrinks: bool) -> Self {
        let (count, samples) = given.dim();
        let (mut values, mut gaps) = (Array2::zeros((count, samples.next_multiple_of(8))), vec![Vec::new(); count]);
        for (input, gaps) in gaps.iter_mut().enumerate() {
            for ((sample, &value), kept) in (0..).zip(row(given, input)).zip(row_mut(&mut values, input)) {
                if value.is_nan() { gaps.push(sample) } else { *kept = value }
            }
        }
        let profiles = (0..count).map(|input| Profile::of(row(given, input))).collect();
        let quadratures = Quadrature::of_each((0..count).map(|input| row(given, input)));
        Self { family, shrinks, samples, values, gaps, profiles, quadratures }
    }

    pub fn count(&self) -> usize {
        self.gaps.len()
    }

    /// An input's values, eight samples at a time.
    pub fn eights(&self, input: usize) -> &[[f32; 8]] {
        row(&self.values, input).as_chunks().0
    }

    /// An input's values, with NaN where they are missing.
    pub fn values(&self, input: usize) -> Vec<f32> {
        let mut values = row(&self.values, input)[..self.samples].to_vec();
        self.gaps[input].iter().for_each(|&sample| values[sample as usize] = f32::NAN);
        values
    }

    /// Each input permuted on its own, so that no dependence is left.
    pub fn shuffled(&self, strata: &[Vec<usize>], random: &mut Random) -> Self {
        let mut values = Array2::zeros((self.count(), self.samples));
        for input in 0..self.count() {
            let shuffled = row_mut(&mut values, input);
            shuffled.copy_from_slice(&self.values(input));
            random.shuffle_within(shuffled, strata);
        }
        Self::new(&values, self.family, self.shrinks)
    }
}

impl Profile {
    fn of(values: &[f32]) -> Self {
        let observed = || values.iter().filter(|value| !value.is_nan()).map(|&value| f64::from(value));
        let (count, sum) = (observed().count() as f64, observed().sum::<f64>());
        let mean = sum / count.max(1.0);
        let squares = || observed().map(|value| (value - mean) * (value - mean));
        let [second, fourth]: [f64; 2] = [squares().sum(), squares().map(|square| square * square).sum()];
        Self {
            count: count as f32,
            sum: sum as f32,
            squares: (second + sum * mean) as f32,
            mean: mean as f32,
            central: [second, fourth].map(|total| (total / count.max(1.0)) as f32),
        }
    }
}
