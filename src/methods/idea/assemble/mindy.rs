//! MINDy (Wang et al. 2006): genes at whose high or low levels a factor and its target depend on each other more.

use std::{cell::OnceCell, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker, block},
    methods::idea::{
        changes::draw,
        ranked::{Measure, Ranked, pairs_per_task},
    },
    numeric::random::Random,
    stats::{
        information::{Anchor, Kernel, Null, Pair, Tail, ranks},
        tails::{LEVEL, LnP},
    },
};

/// The share of the samples taken at each end of a modulator's range.
pub const END_SHARE: f64 = 0.35;
/// A modulator that depends on the factor at this level is not tested with it.
pub const INDEPENDENCE_LEVEL: f64 = 0.01;

/// Genes are the study's.
pub struct Triple {
    pub modulator: usize,
    pub factor: usize,
    pub target: usize,
    /// The information where the modulator is high, less that where it is low.
    pub change: f32,
    pub p: LnP,
}

/// Tests each modulator, a row of `ranked`, with each of its pairs, which are factors and their targets in order of
/// factor. Gives the number of triples tested, and those that pass Bonferroni's bound at 0.05.
pub async fn find(
    job: &Job,
    ranked: Arc<Ranked>,
    modulators: Vec<u32>,
    independence: Tail,
    seed: u64,
) -> (u64, Vec<Triple>) {
    let (data, whole) = (job.share(ranked.clone()), job.share(Kernel::new(ranked.samples())));
    let end = job.share(Kernel::new((END_SHARE * ranked.samples() as f64).round() as usize));
    let measure = Measure { data, kernel: whole, removed: Vec::new() };
    let information = measure.all(&job.portion(0.02), "Measuring every edge", &ranked).await;
    let split = SplitAtRandom { data, end, anchors: Anchor::spread(&information), seed };
    let null = Null::join(job.stage("Drawing the null", 0.18, &split, split.anchors.len()).await);

    let (information, blocks) = (job.share(information), ranked.block_count(0));
    let dependent_above = independence.critical_value(INDEPENDENCE_LEVEL);
    let task = TestModulator { data, whole, end, information, null, modulators, dependent_above };
    let outputs = job.divided(true).stage("Testing modulators", 0.8, &task, task.modulators.len() * blocks).await;
    let tested: u64 = outputs.iter().map(|&(tested, _)| u64::from(tested)).sum();
    let mut triples = Vec::new();
    for (index, (_, candidates)) in outputs.into_iter().enumerate() {
        for (pair, change, p) in candidates.into_iter().filter(|(_, _, p)| p.is_below(LEVEL / tested as f64)) {
            let [factor, target] = ranked.pairs[pair].map(|row| ranked.genes[row as usize]);
            triples.push(Triple {
                modulator: ranked.genes[task.modulators[index / blocks] as usize],
                factor,
                target,
                change,
                p,
            });
        }
    }
    (tested, triples)
}

/// The null at one anchor: the difference between two random sets of samples that do not overlap.
#[derive(Serialize, Deserialize)]
pub struct SplitAtRandom {
    data: Shared<Ranked>,
    end: Shared<Kernel>,
    anchors: Vec<Anchor>,
    seed: u64,
}

impl Task for SplitAtRandom {
    type Output = Null;

    fn run(&self, index: usize, worker: &Worker) -> Null {
        let (data, kernel, anchor) = (worker.get(self.data), worker.get(self.end), &self.anchors[index]);
        let (mut random, mut pair) = (Random::new(self.seed, "mindy null", index), Pair::default());
        let (mut order, size) = (Vec::from_iter(0..data.samples() as u32), kernel.samples());
        let (mut part, mut changes) = (Pair::default(), Vec::new());
        for &edge in &anchor.pairs {
            let [first, second] = data.rows_of(edge);
            pair.set(first, second);
            for _ in 0..anchor.draws_per_pair() {
                draw(&mut order, 2 * size, &mut random);
                let mut within = |start: usize| {
                    let others = order[..start].iter().chain(&order[start + size..]);
                    part.set_without(&pair, others.copied()).information(&kernel)
                };
                changes.push(within(0) - within(size));
            }
        }
        Null::at(anchor, &changes)
    }
}

/// One modulator with one block of pairs.
#[derive(Serialize, Deserialize)]
pub struct TestModulator {
    data: Shared<Ranked>,
    whole: Shared<Kernel>,
    end: Shared<Kernel>,
    information: Shared<Vec<f32>>,
    null: Null,
    modulators: Vec<u32>,
    dependent_above: f64,
}

impl Task for TestModulator {
    /// The number of triples tested, and the pair, change and p-value of those that would pass were they the only ones.
    type Output = (u32, Vec<(usize, f32, LnP)>);

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let (data, whole, end) = (worker.get(self.data), worker.get(self.whole), worker.get(self.end));
        let (information, modulator) = (worker.get(self.information), self.modulators[index / data.block_count(0)]);
        let ends = [0..end.samples(), data.samples() - end.samples()..data.samples()].map(|levels| {
            Vec::from_iter(
                (0..data.samples()).filter(|&sample| levels.contains(&(data.row(modulator)[sample] as usize))),
            )
        });
        let cache = vec![OnceCell::new(); data.genes.len()];
        let ranks_at_ends = |row: u32| -> &[Vec<u32>; 2] {
            let within = |samples: &Vec<usize>| ranks(&Vec::from_iter(samples.iter().map(|&at| data.row(row)[at])));
            cache[row as usize].get_or_init(|| ends.each_ref().map(within))
        };

        let numbers =
            Vec::from_iter(block(index % data.block_count(0), data.pairs.len(), pairs_per_task(data.samples())));
        let (mut pair, mut tested, mut candidates) = (Pair::default(), 0, Vec::new());
        for numbers in numbers.chunk_by(|&a, &b| data.pairs[a][0] == data.pairs[b][0]) {
            let factor = data.pairs[numbers[0]][0];
            if pair.set(data.row(modulator), data.row(factor)).information(&whole) > self.dependent_above {
                continue;
            }
            for &number in numbers.iter().filter(|&&number| data.pairs[number][1] != modulator) {
                let [first, second] = data.pairs[number].map(ranks_at_ends);
                let [low, high] = [0, 1].map(|at| pair.set(&first[at], &second[at]).information(&end));
                let change = (high - low) as f32;
                candidates.extend(self.null.tail_p(information[number], change).map(|p| (number, change, p)));
                tested += 1;
            }
        }
        candidates.retain(|(_, _, p)| p.is_below(LEVEL / f64::from(tested)));
        (tested, candidates)
    }
}
