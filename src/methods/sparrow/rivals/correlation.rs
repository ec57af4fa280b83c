//! The scores that need only correlations: Correlation1, Correlation2 and WGCNA's connectivities.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::wgcna::POWERS;
use crate::{
    job::{Job, Shared, Task, Worker, wire},
    methods::sparrow::data::Data,
    numeric::{product::Packed, vector::row},
    stats::tails::{LnP, critical_value, student_two_sided},
};

const TARGETS_PER_TASK: usize = 512;
const BINS: usize = 4096;

/// The size of each correlation between a task's targets (rows) and the regulators; 0 for a gene with itself.
fn sizes(shared: Shared<Data>, index: usize, worker: &Worker) -> Array2<f32> {
    let (data, regulators) =
        (worker.get(shared), worker.derived(shared, |data| Packed::new(data.regulator_values().view())));
    let targets = data.task_targets(index, TARGETS_PER_TASK);
    let mut sizes = regulators.dot_rows(data.rows(targets).view(), 1.0 / data.samples() as f32).mapv_into(f32::abs);
    for (at, itself) in targets.iter().enumerate().filter_map(|(at, &gene)| Some((at, data.as_regulator(gene)?))) {
        sizes[[at, itself]] = 0.0;
    }
    sizes
}

fn bin(size: f32) -> usize {
    ((size * BINS as f32) as usize).min(BINS - 1)
}

/// What one pass over all pairs yields.
#[derive(Serialize, Deserialize)]
pub struct Surveyed {
    /// Each regulator's number of significant correlations.
    #[serde(with = "wire::packed")]
    pub significant: Vec<f64>,
    /// WGCNA's powers by regulators.
    #[serde(with = "wire::matrix")]
    pub connectivities: Array2<f64>,
    histogram: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Survey {
    data: Shared<Data>,
    cutoff: f32,
}

impl Task for Survey {
    type Output = Surveyed;

    fn run(&self, index: usize, worker: &Worker) -> Surveyed {
        let sizes = sizes(self.data, index, worker);
        let mut surveyed = Surveyed::new(sizes.ncols());
        (0..sizes.nrows()).for_each(|target| surveyed.add_target(row(&sizes, target), self.cutoff));
        surveyed
    }
}

impl Surveyed {
    fn new(width: usize) -> Self {
        let connectivities = Array2::zeros((POWERS.len(), width));
        Self { significant: vec![0.0; width], connectivities, histogram: vec![0; BINS] }
    }

    #[inline(never)]
    fn add_target(&mut self, sizes: &[f32], cutoff: f32) {
        for (count, &size) in self.significant.iter_mut().zip(sizes) {
            *count += f64::from(size > cutoff);
            self.histogram[bin(size)] += 1;
        }
        let (mut raised, mut reached) = (vec![1.0; sizes.len()], 0);
        for (sums, power) in self.connectivities.rows_mut().into_iter().zip(POWERS) {
            for _ in std::mem::replace(&mut reached, power)..power {
                raised.iter_mut().zip(sizes).for_each(|(raised, &size)| *raised *= f64::from(size));
            }
            let sums = sums.into_slice().expect("matrices are row-major");
            sums.iter_mut().zip(&raised).for_each(|(sum, raised)| *sum += raised);
        }
    }
}

/// The size of correlation that is just significant.
pub fn cutoff(data: &Data) -> f64 {
    let degrees = data.samples() as f64 - 2.0;
    let t = critical_value(LnP::of(data.level), |t| student_two_sided(t, degrees));
    t / (t * t + degrees).sqrt()
}

pub async fn survey(job: &Job, weight: f64, shared: Shared<Data>, data: &Data) -> Surveyed {
    let (task, mut total) =
        (Survey { data: shared, cutoff: cutoff(data) as f32 }, Surveyed::new(data.regulators.len()));
    for part in job.stage("Correlating", weight, &task, data.task_count(TARGETS_PER_TASK)).await {
        total.significant.iter_mut().zip(part.significant).for_each(|(sum, count)| *sum += count);
        total.histogram.iter_mut().zip(part.histogram).for_each(|(sum, count)| *sum += count);
        total.connectivities += &part.connectivities;
    }
    total
}

#[derive(Serialize, Deserialize)]
pub struct Collect {
    data: Shared<Data>,
    lowest_bin: usize,
}

impl Task for Collect {
    /// (size, regulator)
    type Output = Vec<(f32, usize)>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let sizes = sizes(self.data, index, worker);
        let pairs = (0..sizes.nrows()).flat_map(|target| row(&sizes, target).iter().copied().zip(0..));
        pairs.filter(|&(size, _)| bin(size) >= self.lowest_bin).collect()
    }
}

/// Each regulator's number of pairs among the `count` most correlated.
pub async fn strongest(
    job: &Job,
    weight: f64,
    shared: Shared<Data>,
    data: &Data,
    surveyed: &Surveyed,
    count: usize,
) -> Vec<f64> {
    let mut above = 0;
    let is_enough = |&bin: &usize| {
        above += surveyed.histogram[bin];
        above >= count as u64
    };
    let task = Collect { data: shared, lowest_bin: (0..BINS).rev().find(is_enough).unwrap_or(0) };
    let mut pairs =
        job.stage("Collecting the strongest pairs", weight, &task, data.task_count(TARGETS_PER_TASK)).await.concat();
    pairs.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    data.count_edges(pairs.iter().take(count).map(|&(_, regulator)| regulator))
}
