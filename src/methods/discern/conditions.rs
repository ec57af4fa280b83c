//! The data that DISCERN's workers hold.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::{
    Result, fail,
    job::wire,
    numeric::{
        fixed_point::{Correlations, Rows},
        random::Random,
        vector::{Moments, row_mut, submatrix},
    },
    study::{Design, Study},
};

const MIN_SAMPLES: usize = 15;
/// Below this spread within some samples, a standardised gene counts as constant there.
const CONSTANT_SD: f64 = 0.01;

pub fn check_sizes(design: &Design, study: &Study) -> Result<()> {
    if let Some(small) = design.groups.iter().find(|group| group.samples.len() < MIN_SAMPLES) {
        let (name, count, compared) = (&small.name, small.samples.len(), design.describe(study));
        fail!(
            "The group \"{name}\" has {count} samples, and DISCERN needs {MIN_SAMPLES} in each. Choose larger groups. {compared}"
        );
    }
    Ok(())
}

/// Two conditions side by side, each standardised on its own.
#[derive(Serialize, Deserialize)]
pub struct Conditions {
    /// Genes by samples: the cases, then the controls.
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
    pub case_count: usize,
    /// The rows that are regulators, in rising order.
    pub regulators: Vec<usize>,
    /// The columns among which labels may be shuffled.
    blocks: Vec<Vec<usize>>,
}

impl Conditions {
    /// From the standardised genes by samples of each condition.
    pub fn new(case: &Array2<f32>, control: &Array2<f32>, regulators: Vec<usize>) -> Self {
        let mut values = Array2::zeros((case.nrows(), case.ncols() + control.ncols()));
        let (mut left, mut right) = values.view_mut().split_at(Axis(1), case.ncols());
        left.assign(case);
        right.assign(control);
        let blocks = vec![(0..values.ncols()).collect()];
        Self { values, case_count: case.ncols(), regulators, blocks }
    }

    /// The design's two groups, in a study that it has adjusted.
    pub fn of_design(design: &Design, adjusted: &Study, genes: &[usize], regulators: Vec<usize>) -> Self {
        let [case, control] =
            [design.case(), design.control()].map(|group| adjusted.standardised(genes, &group.samples));
        Self { blocks: design.blocks(adjusted, &design.samples_by_group()), ..Self::new(&case, &control, regulators) }
    }

    /// The columns in a random order that the design allows.
    pub fn shuffled(&self, random: &mut Random) -> Vec<usize> {
        let mut columns: Vec<usize> = (0..self.values.ncols()).collect();
        random.shuffle_within(&mut columns, &self.blocks);
        columns
    }

    /// The columns of the cases and of the controls.
    pub fn samples(&self) -> [Vec<usize>; 2] {
        [(0..self.case_count).collect(), (self.case_count..self.values.ncols()).collect()]
    }

    /// A gene's own place among the regulators, where it must not predict itself.
    pub fn as_regulator(&self, gene: usize) -> Option<usize> {
        self.regulators.binary_search(&gene).ok()
    }

    /// Some genes in some samples, standardised there, with the moments that they had.
    pub fn restandardised(&self, genes: &[usize], samples: &[usize]) -> (Array2<f32>, Vec<Moments>) {
        let mut values = submatrix(&self.values, genes, samples);
        let standardise = |gene| {
            let values = row_mut(&mut values, gene);
            let mut moments = Moments::of(values);
            if moments.sd < CONSTANT_SD {
                moments.sd = 0.0;
            }
            moments.standardise(values);
            moments
        };
        let moments = (0..genes.len()).map(standardise).collect();
        (values, moments)
    }
}

/// The regulators in one group of samples, ready for regressions on them.
pub struct Predictors {
    pub moments: Vec<Moments>,
    pub correlations: Correlations,
    pub rows: Rows,
}

impl Predictors {
    pub fn new(data: &Conditions, samples: &[usize]) -> Self {
        let (values, moments) = data.restandardised(&data.regulators, samples);
        let rows = Rows::new(&values);
        Self { correlations: rows.correlations(), rows, moments }
    }

    /// The correlation of each standardised target with each regulator.
    pub fn correlate(&self, targets: &Array2<f32>) -> Array2<f32> {
        self.rows.correlate(&Rows::new(targets))
    }
}
