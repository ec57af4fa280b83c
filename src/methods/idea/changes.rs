//! How each edge's information changes when a phenotype is removed, and which changes are more than chance.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    outcome::{Chance, Differential, Outcome, Phenotype},
    ranked::{Measure, Ranked},
    score::{Call, Level},
    tested::Tested,
};
use crate::{
    job::{Job, Shared, Task, Worker, wire::packed},
    numeric::random::Random,
    stats::information::{Anchor, Kernel, Null, Pair},
    study::{Design, Group, Study},
};

/// The phenotypes of one study, tested in two steps: first their own edges, then random phenotypes of their sizes.
pub struct Trial {
    pub outcome: Outcome,
    job: Job,
    ranked: Arc<Ranked>,
    data: Shared<Ranked>,
    /// For each size of phenotype, the kernel of the remaining samples and the null.
    sizes: BTreeMap<usize, (Shared<Kernel>, Null)>,
    seed: u64,
    random_count: usize,
}

impl Trial {
    /// `contrasts` pairs each phenotype with the samples that its differential expression is measured against.
    /// The design has adjusted the study.
    pub async fn start(
        job: &Job,
        study: &Study,
        design: &Design,
        tested: Tested,
        contrasts: Vec<(Group, Group)>,
        random_count: usize,
        seed: u64,
    ) -> Self {
        // Ranks for each gene, and for each edge its two ends and a `Caller`'s entries; all twice while they arrive.
        let taking_part = design.samples();
        let cells = tested.genes().count() as u64 * taking_part.len() as u64;
        job.needs_memory(2 * (4 * cells + 28 * tested.edges.len() as u64));
        let ranked = Arc::new(Ranked::new(study, &taking_part, &tested.edges, &[], seed));
        let (data, samples, edges) = (job.share(ranked.clone()), ranked.samples(), tested.edges.len());
        let distinct: std::collections::BTreeSet<usize> =
            contrasts.iter().map(|(group, _)| group.samples.len()).collect();
        // Costs are in passes over all edges.
        let null_cost = (Anchor::MOST * Anchor::DRAWS) as f64 / edges as f64;
        let cost = (1 + contrasts.len()) as f64 + distinct.len() as f64 * (null_cost + random_count as f64);
        let job = job.portion(1.0 / cost);

        let whole = Measure { data, kernel: job.share(Kernel::new(samples)), removed: Vec::new() };
        let information = whole.all(&job, "Measuring every edge", &ranked).await;
        let mut sizes = BTreeMap::new();
        for size in distinct {
            let kernel = job.share(Kernel::new(samples - size));
            let task =
                RemoveAtRandom { data, whole: whole.kernel, kernel, anchors: Anchor::spread(&information), seed };
            let parts = job.stage("Drawing the null", null_cost, &task, task.anchors.len()).await;
            sizes.insert(size, (kernel, Null::join(parts)));
        }
        let mut phenotypes = Vec::new();
        for (group, control) in contrasts {
            let (kernel, null) = sizes[&group.samples.len()].clone();
            let removed =
                group.samples.iter().map(|sample| taking_part.partition_point(|other| other < sample)).collect();
            let task = Measure { data, kernel, removed };
            let without = task.all(&job, &format!("Removing {}", group.name), &ranked).await;
            let calls = (0..edges).filter_map(|edge| call(&null, &information, edge, without[edge])).collect();
            let differential = Differential::new(study, &group, control);
            let (chance, scores) = Default::default();
            phenotypes.push(Phenotype { group, without, null, calls, differential, chance, scores });
        }
        let outcome = Outcome { tested, information, phenotypes, level: Level::Strict };
        Self { outcome, job, ranked, data, sizes, seed, random_count }
    }

    pub async fn finish(self) -> Outcome {
        let Self { mut outcome, job, ranked, data, sizes, seed, random_count } = self;
        for (size, (kernel, null)) in sizes {
            let (job, blocks) = (job.divided(true), ranked.block_count(size));
            let task = CallRandom { data, kernel, caller: job.share(Caller::new(null, &outcome.information)), seed };
            let calls = job.stage("Trying random phenotypes", random_count as f64, &task, random_count * blocks).await;
            job.release(task.caller);
            let chance = calls.chunks(blocks).map(|calls| Chance::new(&outcome.tested, &calls.concat()));
            let chance: Vec<Chance> = chance.collect();
            let of_size = outcome.phenotypes.iter_mut().filter(|phenotype| phenotype.group.samples.len() == size);
            of_size.for_each(|phenotype| phenotype.chance = chance.clone());
        }
        outcome
    }
}

/// `without` is the edge's information once the phenotype is removed.
fn call(null: &Null, information: &[f32], edge: usize, without: f32) -> Option<Call> {
    let (change, threshold) = (information[edge] - without, Level::Sensitive.threshold(information.len()));
    let p = null.tail_p(information[edge], change).filter(|p| p.is_below(threshold))?;
    Some(Call { edge: edge as u32, is_gain: change > 0.0, p })
}

/// The null at one anchor.
#[derive(Serialize, Deserialize)]
pub struct RemoveAtRandom {
    data: Shared<Ranked>,
    whole: Shared<Kernel>,
    kernel: Shared<Kernel>,
    anchors: Vec<Anchor>,
    seed: u64,
}

impl Task for RemoveAtRandom {
    type Output = Null;

    fn run(&self, index: usize, worker: &Worker) -> Null {
        let (data, kernel, anchor) = (worker.get(self.data), worker.get(self.kernel), &self.anchors[index]);
        let (mut random, mut pair) = (Random::new(self.seed, "idea null", index), Pair::default());
        let mut order: Vec<u32> = (0..data.samples() as u32).collect();
        let (mut rest, mut changes) = (Pair::default(), Vec::new());
        for &edge in &anchor.pairs {
            let [first, second] = data.rows_of(edge);
            let whole = pair.set(first, second).information_for_null(&worker.get(self.whole));
            for _ in 0..anchor.draws_per_pair() {
                let removed = draw(&mut order, data.samples() - kernel.samples(), &mut random);
                changes.push(whole - rest.set_without(&pair, removed.iter().copied()).information_for_null(&kernel));
            }
        }
        Null::at(anchor, &changes)
    }
}

/// `count` random items, found by shuffling in place. If they are the majority, it is quicker to draw the others.
pub fn draw<'a>(items: &'a mut [u32], count: usize, random: &mut Random) -> &'a [u32] {
    let drawn = count.min(items.len() - count);
    for at in 0..drawn {
        items.swap(at, at + random.below(items.len() - at));
    }
    if drawn == count { &items[..count] } else { &items[drawn..] }
}

#[derive(Serialize, Deserialize)]
struct Caller {
    null: Null,
    #[serde(with = "packed")]
    information: Vec<f32>,
    /// For each edge, the range of information without the phenotype in which it is not called.
    #[serde(with = "packed")]
    dull: Vec<[f64; 2]>,
}

impl Caller {
    fn new(null: Null, information: &[f32]) -> Self {
        let level = Level::Sensitive.threshold(information.len());
        let dull = |&whole: &f32| {
            let [fall, rise] = null.dull_changes(whole, level);
            [f64::from(whole) - rise, f64::from(whole) - fall]
        };
        Self { dull: information.iter().map(dull).collect(), information: information.to_vec(), null }
    }
}

/// The calls of one random phenotype in one block of edges.
#[derive(Serialize, Deserialize)]
pub struct CallRandom {
    data: Shared<Ranked>,
    kernel: Shared<Kernel>,
    caller: Shared<Caller>,
    seed: u64,
}

impl Task for CallRandom {
    type Output = Vec<Call>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Call> {
        let (data, kernel) = (worker.get(self.data), worker.get(self.kernel));
        let size = data.samples() - kernel.samples();
        let blocks = data.block_count(size);
        let removed = Random::new(self.seed, "idea random phenotype", index / blocks).subset(data.samples(), size);
        let (Caller { null, information, dull }, mut calls) = (&*worker.get(self.caller), Vec::new());
        data.visit_block(index % blocks, &removed, |edge, pair| {
            let without = pair.information_outside(&kernel, dull[edge][0]..dull[edge][1]);
            calls.extend(without.and_then(|without| call(null, information, edge, without as f32)));
        });
        calls
    }
}
