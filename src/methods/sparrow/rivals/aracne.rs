//! ARACNE: significant mutual information, less the edges that another regulator explains.

use serde::{Deserialize, Serialize};

use super::partition::{Halves, Partitioner};
use crate::{
    job::{Job, Shared, Task, Worker, block, block_count, wire::packed},
    methods::sparrow::data::Data,
    numeric::{random::Random, rank::sorted, vector::row},
    stats::{
        information::{Kernel, Pair, untied_ranks},
        pruning::is_direct,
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

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct LinkRegulators {
    data: Shared<Data>,
    estimator: Estimator,
    threshold: f64,
}

/// Genes by regulators, row after row: their information where it is significant, and 0 elsewhere.
#[derive(Serialize, Deserialize)]
pub struct Links(#[serde(with = "packed")] Vec<f32>);

impl LinkRegulators {
    /// One gene's row of [`Links`].
    fn links_of(&self, gene: usize, meter: &mut Meter, worker: &Worker) -> Vec<f32> {
        let regulators = worker.derived(self.data, |data| {
            let meter = Meter::new(Estimator::Partition, data.samples());
            data.regulators.iter().map(|&gene| meter.rank_gene(data, gene)).collect::<Vec<_>>()
        });
        let data = worker.get(self.data);
        let ranked = meter.rank_gene(&data, gene);
        let link = |(&regulator, other): (&usize, &Ranked)| {
            let information = meter.information(other, &ranked);
            if regulator != gene && information > self.threshold { information as f32 } else { 0.0 }
        };
        data.regulators.iter().zip(regulators.iter()).map(link).collect()
    }
}

impl Task for LinkRegulators {
    type Output = Links;

    fn run(&self, index: usize, worker: &Worker) -> Links {
        let data = worker.get(self.data);
        let mut meter = Meter::new(self.estimator, data.samples());
        let genes = &data.regulators[block(index, data.regulators.len(), GENES_PER_TASK)];
        Links(genes.iter().flat_map(|&gene| self.links_of(gene, &mut meter, worker)).collect())
    }
}

/// Prunes each target's links where they are found. In thousands of samples most pairs are significant, and too many
/// to gather.
#[derive(Serialize, Deserialize)]
pub struct LinkTargets {
    linker: LinkRegulators,
    among_regulators: Shared<Links>,
    tolerance: f32,
}

impl Task for LinkTargets {
    /// The regulator of each direct link.
    type Output = Vec<usize>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<usize> {
        let (data, among) = (worker.get(self.linker.data), worker.get(self.among_regulators));
        let of_regulator = |regulator: usize| &among.0[regulator * data.regulators.len()..][..data.regulators.len()];
        // The two directions of a link can differ by rounding, and the stronger one explains others away.
        let between = |one: usize, other: usize| of_regulator(one)[other].max(of_regulator(other)[one]);
        let (mut meter, mut direct) = (Meter::new(self.linker.estimator, data.samples()), Vec::new());
        for &gene in data.task_targets(index, GENES_PER_TASK) {
            let as_regulator = data.as_regulator(gene);
            let links = as_regulator.map_or_else(
                || self.linker.links_of(gene, &mut meter, worker),
                |as_regulator| of_regulator(as_regulator).to_vec(),
            );
            let strength =
                |rival: usize| as_regulator.map_or(links[rival], |as_regulator| between(as_regulator, rival));
            let mut rivals: Vec<(u32, f32)> =
                (0..).zip((0..links.len()).map(strength)).filter(|(_, strength)| *strength > 0.0).collect();
            rivals.sort_by(|a, b| b.1.total_cmp(&a.1));
            let stays = |&at: &usize| {
                links[at] > 0.0 && is_direct(links[at], &rivals, |rival| between(at, rival), self.tolerance)
            };
            direct.extend((0..links.len()).filter(stays));
        }
        direct
    }
}

/// The further bytes that a worker needs: the links among regulators, twice while it receives them.
pub fn memory(data: &Data) -> u64 {
    8 * (data.regulators.len() as u64).pow(2)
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
    let linker = LinkRegulators { data: shared, estimator, threshold };
    let (width, label) = (data.regulators.len(), "Measuring mutual information");
    let share = 0.98 * width as f64 / data.rows_in_use().len() as f64;
    let blocks = job.stage(label, share, &linker, block_count(width, GENES_PER_TASK)).await;
    let among_regulators = job.share(Links(blocks.into_iter().flat_map(|block| block.0).collect()));
    let task = LinkTargets { linker, among_regulators, tolerance };
    let direct = job.stage(label, 0.98 - share, &task, data.task_count(GENES_PER_TASK)).await;
    job.release(among_regulators);
    (data.count_edges(direct.into_iter().flatten()), threshold)
}
