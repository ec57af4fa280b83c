//! What ARACNE needs here: either estimate of information, and its threshold from random rankings.

use serde::{Deserialize, Serialize};

use super::partition::{Halves, Partitioner};
use crate::{
    job::{Job, Shared, Task, Worker},
    methods::sparrow::data::Data,
    numeric::{random::Random, rank::sorted, vector::row},
    stats::{
        aracne,
        information::{Kernel, Pair, untied_ranks},
        regression::Line,
    },
};

/// So many random rankings make 200,028 pairs.
const NULL_GENES: usize = 633;
const NULL_TAIL: usize = 200;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Estimate {
    Partition,
    Kernel,
}

/// One gene, as either estimate takes it.
struct RankedGene {
    ranks: Vec<u32>,
    halves: Halves,
}

struct Meter {
    partitioner: Partitioner,
    kernel: Option<(Kernel, Pair)>,
}

impl Meter {
    fn new(estimate: Estimate, samples: usize) -> Self {
        let kernel = (estimate == Estimate::Kernel).then(|| (Kernel::new(samples), Pair::default()));
        Self { partitioner: Partitioner::new(samples), kernel }
    }

    fn rank(&self, values: &[f32], random: &mut Random) -> RankedGene {
        let ranks = untied_ranks(values, random);
        let halves = self.partitioner.halves(&ranks);
        RankedGene { ranks, halves }
    }

    fn rank_gene(&self, data: &Data, gene: usize) -> RankedGene {
        self.rank(row(&data.values, gene), &mut Random::new(data.seed, "aracne ties", gene))
    }

    fn information(&mut self, a: &RankedGene, b: &RankedGene) -> f64 {
        match &mut self.kernel {
            Some((kernel, pair)) => pair.set(&a.ranks, &b.ranks).information(kernel),
            None => self.partitioner.information(&a.halves, &b.halves),
        }
    }
}

/// The information that unrelated genes exceed with probability `level`, extrapolated from the tail of random pairs.
pub fn threshold(estimate: Estimate, samples: usize, level: f64, seed: u64) -> f64 {
    let (mut meter, random) = (Meter::new(estimate, samples), &mut Random::new(seed, "aracne null", 0));
    let genes: Vec<RankedGene> = (0..NULL_GENES).map(|_| meter.rank(&vec![0.0; samples], random)).collect();
    let pairs = (0..NULL_GENES).flat_map(|a| (0..a).map(move |b| (a, b)));
    let null = sorted(&pairs.map(|(a, b)| meter.information(&genes[a], &genes[b])).collect::<Vec<_>>());
    let log_shares: Vec<f64> = (1..=NULL_TAIL).rev().map(|rank| libm::log(rank as f64 / null.len() as f64)).collect();
    Line::fit(&log_shares, &null[null.len() - NULL_TAIL..]).at(libm::log(level))
}

#[derive(Serialize, Deserialize)]
pub struct FindThreshold {
    data: Shared<Data>,
    estimate: Estimate,
}

impl Task for FindThreshold {
    type Output = f64;

    fn run(&self, _: usize, worker: &Worker) -> f64 {
        let data = worker.get(self.data);
        threshold(self.estimate, data.samples(), data.level, data.seed)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct AboveThreshold {
    data: Shared<Data>,
    estimate: Estimate,
    threshold: f64,
}

impl aracne::Estimator for AboveThreshold {
    fn significant(&self, regulators: &[usize], genes: &[usize], worker: &Worker) -> Vec<Vec<f32>> {
        let ranked_regulators = worker.derived(self.data, |data| {
            let meter = Meter::new(Estimate::Partition, data.samples());
            data.regulators.iter().map(|&gene| meter.rank_gene(data, gene)).collect::<Vec<_>>()
        });
        let data = worker.get(self.data);
        let mut meter = Meter::new(self.estimate, data.samples());
        let links_of = |&gene: &usize| {
            let ranked = meter.rank_gene(&data, gene);
            let link = |(&regulator, other): (&usize, &RankedGene)| {
                let information = meter.information(other, &ranked);
                if regulator != gene && information > self.threshold { information as f32 } else { 0.0 }
            };
            regulators.iter().zip(ranked_regulators.iter()).map(link).collect()
        };
        genes.iter().map(links_of).collect()
    }
}

/// Each regulator's number of direct edges, and the threshold that they passed.
pub async fn scores(
    job: &Job,
    shared: Shared<Data>,
    data: &Data,
    estimate: Estimate,
    tolerance: f32,
) -> (Vec<f64>, f64) {
    let threshold = job.stage("Drawing unrelated pairs", 0.02, &FindThreshold { data: shared, estimate }, 1).await[0];
    let estimator = AboveThreshold { data: shared, estimate, threshold };
    let pruned = aracne::find_links(&job.portion(0.98), estimator, &data.regulators, &data.targets, tolerance).await;
    (data.count_edges(pruned.direct.iter().map(|link| link.regulator)), threshold)
}
