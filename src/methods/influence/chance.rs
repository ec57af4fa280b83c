//! Whether a gene recurs only because all cases are measured against the same few controls.
//!
//! The error of the controls' mean is in every patient's changes, and so looks consistent. A recurring gene must
//! therefore also pass a test of its neighbours, cases against controls, by Westfall and Young's largest statistic.

use std::{collections::BTreeMap, sync::Arc};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    cohorts::{Cohort, Setup},
    design::{LANES, Matrix},
    outcome::Outcome,
};
use crate::{
    job::{Job, Shared, Task, Worker, block, block_count, wire},
    numeric::{
        random::Random,
        rank::median,
        vector::{Moments, add_scaled, row, row_mut},
    },
    stats::tails::LnP,
    study::{Kept, Study},
};

const SHUFFLES_PER_COHORT: usize = 200;

/// A cohort's samples, in a form that does not depend on which are the controls.
#[derive(Serialize, Deserialize)]
struct Profiles {
    /// Samples by nodes, centred. In a paired design, each row is a case less its control.
    #[serde(with = "wire::matrix")]
    rows: Array2<f32>,
    /// 1 for each row of the smaller group, and otherwise 0. Empty in a paired design.
    labels: Vec<f32>,
    blocks: Vec<Vec<usize>>,
}

impl Profiles {
    fn new(cohort: &Cohort, setup: &Setup, study: &Study) -> Self {
        let (design, cases) = (&setup.design, cohort.cases.len());
        let own_control =
            |case: &usize| design.control().samples.iter().find(|&&at| study.patients[at] == study.patients[*case]);
        let controls: Vec<usize> = if design.is_paired {
            cohort.cases.iter().filter_map(own_control).copied().collect()
        } else {
            cohort.controls.clone()
        };
        let samples = [&cohort.cases[..], &controls].concat();
        let kept = if design.is_paired { Kept::Groups } else { Kept::Nothing };
        let mut values = design.values(study, &setup.genes, &samples, kept);

        // As in the changes that were fitted, the median spread keeps quiet genes from counting much.
        let moments: Vec<Moments> = (0..values.nrows()).map(|node| Moments::of(row(&values, node))).collect();
        let floor = median(&moments.iter().map(|gene| gene.sd.max(0.0)).collect::<Vec<_>>());
        for (node, gene) in moments.into_iter().enumerate() {
            Moments { sd: gene.sd + floor, ..gene }.standardise(row_mut(&mut values, node));
        }
        if design.is_paired {
            let rows = Array2::from_shape_fn((cases, values.nrows()), |(case, node)| {
                values[[node, case]] - values[[node, cases + case]]
            });
            return Self { rows, labels: Vec::new(), blocks: Vec::new() };
        }
        let labels = (0..samples.len()).map(|at| f32::from((at < cases) == (cases < controls.len()))).collect();
        Self { rows: values.t().as_standard_layout().into_owned(), labels, blocks: design.blocks(study, &samples) }
    }

    /// The difference between the groups at each node, up to a factor, with their real labels or with shuffled ones.
    fn difference(&self, random: Option<Random>) -> Vec<f32> {
        let is_paired = self.labels.is_empty();
        let mut weights = if is_paired { vec![1.0; self.rows.nrows()] } else { self.labels.clone() };
        match random {
            Some(mut random) if is_paired => weights.fill_with(|| [1.0, -1.0][random.below(2)]),
            Some(mut random) => random.shuffle_within(&mut weights, &self.blocks),
            None => {}
        }
        let mut sums = vec![0.0; self.rows.ncols()];
        for (sample, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            add_scaled(&mut sums, weight, row(&self.rows, sample));
        }
        sums
    }
}

/// The squared products of some columns with up to eight vectors.
fn squared_products(matrix: &Matrix, columns: impl Iterator<Item = usize>, vectors: &[Vec<f32>]) -> Vec<[f32; LANES]> {
    let side_by_side = |node: usize| std::array::from_fn(|lane| vectors.get(lane).map_or(0.0, |vector| vector[node]));
    let products = matrix.products(columns, &(0..matrix.node_count).map(side_by_side).collect::<Vec<_>>());
    products.into_iter().map(|lanes| lanes.map(|product| product * product)).collect()
}

/// Each column's sum of squares over eight samples.
#[derive(Serialize, Deserialize)]
pub struct SumSquares {
    matrix: Shared<Matrix>,
    profiles: Shared<Profiles>,
}

#[derive(Serialize, Deserialize)]
pub struct Squares(#[serde(with = "wire::packed")] Vec<f32>);

impl Task for SumSquares {
    type Output = Squares;

    fn run(&self, index: usize, worker: &Worker) -> Squares {
        let (matrix, profiles) = (worker.get(self.matrix), worker.get(self.profiles));
        let samples: Vec<Vec<f32>> =
            block(index, profiles.rows.nrows(), LANES).map(|at| row(&profiles.rows, at).to_vec()).collect();
        Squares(
            squared_products(&matrix, 0..matrix.column_count(), &samples)
                .iter()
                .map(|lanes| lanes.iter().sum())
                .collect(),
        )
    }
}

/// The largest statistic of any column, under each of eight shuffles.
#[derive(Serialize, Deserialize)]
pub struct ShuffleControls {
    matrix: Shared<Matrix>,
    profiles: Shared<Profiles>,
    totals: Shared<Squares>,
    seed: u64,
}

impl Task for ShuffleControls {
    type Output = [f32; LANES];

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let (matrix, profiles, totals) = (worker.get(self.matrix), worker.get(self.profiles), worker.get(self.totals));
        let shuffle =
            |lane: usize| profiles.difference(Some(Random::new(self.seed, "cases and controls", index * LANES + lane)));
        let products =
            squared_products(&matrix, 0..matrix.column_count(), &(0..LANES).map(shuffle).collect::<Vec<_>>());
        let Squares(totals) = &*totals;
        // An empty column gives NaN, which `max` passes over.
        std::array::from_fn(|lane| {
            products.iter().zip(totals).map(|(lanes, total)| lanes[lane] / total).fold(0.0, f32::max)
        })
    }
}

/// The design matrix, here and in the workers.
pub struct Network<'a> {
    pub matrix: &'a Matrix,
    pub shared: Shared<Matrix>,
}

impl Network<'_> {
    /// For each cohort, each recurring column's p-value, corrected for all columns and cohorts.
    pub async fn test(
        &self,
        job: &Job,
        outcome: &Outcome,
        setup: &Setup,
        study: &Study,
        seed: u64,
    ) -> Vec<BTreeMap<usize, LnP>> {
        let (cohorts, mut tests) = (setup.cohorts.len(), Vec::new());
        for (index, cohort) in setup.cohorts.iter().enumerate() {
            let recurring = outcome.tally(index).recurring();
            if recurring.is_empty() {
                tests.push(BTreeMap::new());
                continue;
            }
            let (job, profiles) = (job.portion(0.5 / cohorts as f64), Arc::new(Profiles::new(cohort, setup, study)));
            let task = SumSquares { matrix: self.shared, profiles: job.share(profiles.clone()) };
            let mut totals = vec![0.0; self.matrix.column_count()];
            for Squares(part) in job
                .stage("Measuring each gene's neighbours", 1.0, &task, block_count(profiles.rows.nrows(), LANES))
                .await
            {
                add_scaled(&mut totals, 1.0, &part);
            }
            let observed = squared_products(self.matrix, recurring.iter().copied(), &[profiles.difference(None)]);
            let observed: Vec<f32> =
                recurring.iter().zip(observed).map(|(&column, lanes)| lanes[0] / totals[column]).collect();

            let task = ShuffleControls {
                matrix: self.shared,
                profiles: task.profiles,
                totals: job.share(Squares(totals)),
                seed,
            };
            let tasks = block_count(SHUFFLES_PER_COHORT * cohorts.min(5), LANES);
            let largest = job.stage("Shuffling cases and controls", 1.0, &task, tasks).await.concat();
            job.release(task.profiles);
            let p = |statistic: f32| {
                // A shuffle that repeats the real labels must count, however it is rounded.
                let below = largest.iter().filter(|&&shuffled| shuffled < 0.9999 * statistic).count();
                LnP::of(
                    (LnP::of_permutations(largest.len() - below, largest.len()).probability() * cohorts as f64)
                        .min(1.0),
                )
            };
            tests.push(recurring.into_iter().zip(observed.into_iter().map(p)).collect());
        }
        tests
    }
}
