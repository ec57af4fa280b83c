//! ARACNE: significant mutual information, less the edges that another regulator explains.

use serde::{Deserialize, Serialize};

use super::partition::{Halves, Partitioner};
use crate::{
    job::{Job, Shared, Task, Worker, block, block_count, wire::packed},
    methods::sparrow::data::Data,
    numeric::{random::Random, rank::sorted, vector::row},
    stats::{
        information::{Kernel, Pair, untied_ranks},
        pruning::{Link, direct_links},
        regression::Line,
    },
};

/// So many random rankings make 200,028 pairs.
const NULL_GENES: usize = 633;
const NULL_TAIL: usize = 200;
const GENES_PER_TASK: usize = 32;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Estimator {
    Partition,
    Kernel,
}

/// One gene, as either estimator takes it.
struct Ranked(Vec<u32>, Halves);

struct Meter {
    partitioner: Partitioner,
    kernel: Option<(Kernel, Pair)>,
}

impl Meter {
    fn new(estimator: Estimator, samples: usize) -> Self {
        let kernel = (estimator == Estimator::Kernel).then(|| (Kernel::new(samples), Pair::default()));
        Self { partitioner: Partitioner::new(samples), kernel }
    }

    fn rank(&self, values: &[f32], random: &mut Random) -> Ranked {
        let ranks = untied_ranks(values, random);
        let halves = self.partitioner.halves(&ranks);
        Ranked(ranks, halves)
    }

    fn rank_gene(&self, data: &Data, gene: usize) -> Ranked {
        self.rank(row(&data.values, gene), &mut Random::new(data.seed, "aracne ties", gene))
    }

    fn information(&mut self, a: &Ranked, b: &Ranked) -> f64 {
        match &mut self.kernel {
            Some((kernel, pair)) => pair.set(&a.0, &b.0).information(kernel),
            None => self.partitioner.information(&a.1, &b.1),
        }
    }
}

/// The information that unrelated genes exceed with probability `level`, extrapolated from the tail of random pairs.
pub fn threshold(estimator: Estimator, samples: usize, level: f64, seed: u64) -> f64 {
    let (mut meter, random) = (Meter::new(estimator, samples), &mut Random::new(seed, "aracne null", 0));
    let genes: Vec<Ranked> = (0..NULL_GENES).map(|_| meter.rank(&vec![0.0; samples], random)).collect();
    let pairs = (0..NULL_GENES).flat_map(|a| (0..a).map(move |b| (a, b)));
    let null = sorted(&pairs.map(|(a, b)| meter.information(&genes[a], &genes[b])).collect::<Vec<_>>());
    let log_shares: Vec<f64> = (1..=NULL_TAIL).rev().map(|rank| libm::log(rank as f64 / null.len() as f64)).collect();
    Line::fit(&log_shares, &null[null.len() - NULL_TAIL..]).at(libm::log(level))
}

#[derive(Serialize, Deserialize)]
pub struct FindThreshold(Shared<Data>, Estimator);

impl Task for FindThreshold {
    type Output = f64;

    fn run(&self, _: usize, worker: &Worker) -> f64 {
        let data = worker.get(self.0);
        threshold(self.1, data.samples(), data.level, data.seed)
    }
}

#[derive(Serialize, Deserialize)]
pub struct FindLinks {
    data: Shared<Data>,
    estimator: Estimator,
    genes: Vec<usize>,
    threshold: f64,
}

/// Regulator's row, gene's row and the bits of their information: there can be millions.
#[derive(Serialize, Deserialize)]
pub struct Found(#[serde(with = "packed")] Vec<[u32; 3]>);

impl Task for FindLinks {
    type Output = Found;

    fn run(&self, index: usize, worker: &Worker) -> Found {
        let regulators = worker.derived(self.data, |data| {
            let meter = Meter::new(Estimator::Partition, data.samples());
            data.regulators.iter().map(|&gene| meter.rank_gene(data, gene)).collect::<Vec<_>>()
        });
        let data = worker.get(self.data);
        let (mut meter, mut links) = (Meter::new(self.estimator, data.samples()), Vec::new());
        for &gene in &self.genes[block(index, self.genes.len(), GENES_PER_TASK)] {
            let own = meter.rank_gene(&data, gene);
            for (&regulator, other) in data.regulators.iter().zip(regulators.iter()).filter(|pair| *pair.0 != gene) {
                let information = meter.information(other, &own);
                if information > self.threshold {
                    links.push([regulator as u32, gene as u32, (information as f32).to_bits()]);
                }
            }
        }
        Found(links)
    }
}

/// Each regulator's number of direct edges, and the threshold that they passed.
pub async fn scores(
    job: &Job,
    shared: Shared<Data>,
    data: &Data,
    estimator: Estimator,
    tolerance: f32,
) -> (Vec<f64>, f64) {
    let threshold = job.stage("Drawing unrelated pairs", 0.02, &FindThreshold(shared, estimator), 1).await[0];
    // Pruning needs the links among regulators, even if they are not targets.
    let task = FindLinks { data: shared, estimator, genes: data.rows_in_use(), threshold };
    let found =
        job.stage("Measuring mutual information", 0.98, &task, block_count(task.genes.len(), GENES_PER_TASK)).await;
    let link = |[regulator, gene, bits]: [u32; 3]| Link { regulator, gene, information: f32::from_bits(bits) };
    let links: Vec<Link> = found.into_iter().flat_map(|found| found.0).map(link).collect();
    let direct = links.iter().zip(direct_links(&links, tolerance)).filter_map(|(link, stays)| stays.then_some(link));
    let counted = direct.filter(|link| data.targets.binary_search(&(link.gene as usize)).is_ok());
    (data.count_edges(counted.filter_map(|link| data.as_regulator(link.regulator as usize))), threshold)
}
