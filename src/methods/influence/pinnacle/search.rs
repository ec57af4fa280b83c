//! The greedy search, on real and on reassigned expression profiles.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::score::Scorer;
use crate::{
    contract::field,
    job::{Job, Shared, Task, Worker, wire},
    methods::influence::topology::Topology,
    numeric::{
        random::Random,
        vector::{add_scaled, row},
    },
    settings,
};

const STARTS_PER_TASK: usize = 200;
const MODULES_PER_TASK: usize = 16;

settings! {
    #[derive(Clone, Copy, Serialize, Deserialize)]
    pub struct Limits {
        /// A gene joins only if it raises the score by more than this share.
        improvement: f64 = field::number("Least improvement", 0.0..=1.0).default(0.05).advanced(),
        /// Genes lie within this many steps of the one at which the search starts.
        radius: usize = field::count("Radius", 1..=2).default(2).advanced(),
        /// The search stops at this many genes.
        max_genes: usize = field::count("Largest module", 2..=100).default(20).advanced(),
        /// Genes with more neighbours than this are skipped.
        max_degree: usize = field::count("Largest degree", 1..=100_000).default(200).advanced(),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Profiles {
    pub topology: Topology,
    /// Nodes by samples, standardised, the cases first.
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
    pub cases: usize,
    /// The columns among which classes may be shuffled.
    pub blocks: Vec<Vec<usize>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Subnetwork {
    /// In the order in which they joined.
    pub nodes: Vec<usize>,
    pub score: f64,
}

impl Profiles {
    fn scorer(&self) -> Scorer {
        Scorer::new(self.values.ncols(), self.cases)
    }

    /// Grows a subnetwork from `start`. Node `n` has the profile of row `rows[n]`.
    pub fn grow(&self, start: usize, rows: &[usize], limits: Limits, scorer: &mut Scorer) -> Subnetwork {
        let (topology, profile) = (&self.topology, |node: usize| row(&self.values, rows[node]));
        let mut is_open = vec![false; topology.node_count()];
        let far = if limits.radius > 1 { topology.second_neighbours(start) } else { Vec::new() };
        for &node in topology.neighbours(start).iter().chain(&far) {
            is_open[node as usize] = topology.degree(node as usize) <= limits.max_degree;
        }
        let (mut sum, mut candidates) = (vec![0.0; self.values.ncols()], Vec::new());
        let mut found = Subnetwork { nodes: vec![start], score: scorer.score(&sum, profile(start)) };
        while found.nodes.len() < limits.max_genes {
            let newest = found.nodes[found.nodes.len() - 1];
            add_scaled(&mut sum, 1.0, profile(newest));
            let neighbours = topology.neighbours(newest).iter().map(|&node| node as usize);
            candidates.extend(neighbours.filter(|&node| std::mem::take(&mut is_open[node])));
            let scored = candidates.iter().enumerate().map(|(at, &node)| (at, scorer.score(&sum, profile(node))));
            match scored
                .reduce(|(best, highest), (at, score)| if score > highest { (at, score) } else { (best, highest) })
            {
                Some((at, score)) if score > found.score * (1.0 + limits.improvement) => {
                    found.nodes.push(candidates.remove(at));
                    found.score = score;
                }
                _ => break,
            }
        }
        found
    }
}

#[derive(Serialize, Deserialize)]
pub struct Search {
    pub profiles: Shared<Profiles>,
    pub limits: Limits,
    /// The starts of each round.
    pub starts: Starts,
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Starts {
    /// One round on the real profiles.
    Real(Vec<usize>),
    /// These starts in each of so many rounds of reassigned profiles.
    Each(Vec<usize>, usize),
    /// A new sample of these starts in each of so many rounds.
    Sampled(Vec<usize>, usize),
    /// These starts on the real profiles, in each of so many rounds of shuffled classes.
    Relabelled(Vec<usize>, usize),
}

/// Enough for the share of random scores near 5% to be known to a twentieth of itself in 100 rounds.
pub const SAMPLED_STARTS: usize = 100;

impl Starts {
    /// The number of rounds, and of tasks in each.
    fn shape(&self) -> (usize, usize) {
        match self {
            Self::Real(starts) => (1, starts.len().div_ceil(STARTS_PER_TASK)),
            Self::Each(starts, rounds) | Self::Relabelled(starts, rounds) => {
                (*rounds, starts.len().div_ceil(STARTS_PER_TASK))
            }
            Self::Sampled(_, rounds) => (*rounds, 1),
        }
    }
}

impl Task for Search {
    type Output = Vec<Subnetwork>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Subnetwork> {
        let (profiles, (_, parts)) = (worker.get(self.profiles), self.starts.shape());
        let (nodes, mut random) =
            (profiles.topology.node_count(), Random::new(self.seed, "reassigned profiles", index / parts));
        let rows = if matches!(self.starts, Starts::Real(_) | Starts::Relabelled(..)) {
            (0..nodes).collect()
        } else {
            random.permutation(nodes)
        };
        let starts: Vec<usize> = match &self.starts {
            Starts::Real(all) | Starts::Each(all, _) | Starts::Relabelled(all, _) => {
                all.iter().copied().skip(index % parts * STARTS_PER_TASK).take(STARTS_PER_TASK).collect()
            }
            Starts::Sampled(all, _) => random.subset(all.len(), SAMPLED_STARTS).into_iter().map(|at| all[at]).collect(),
        };
        let mut scorer = profiles.scorer();
        if matches!(self.starts, Starts::Relabelled(..)) {
            scorer.shuffle_classes(&profiles.blocks, &mut random);
        }
        starts.into_iter().map(|start| profiles.grow(start, &rows, self.limits, &mut scorer)).collect()
    }
}

impl Search {
    /// Round by round, a subnetwork for each start.
    pub async fn all(&self, job: &Job, label: &str, weight: f64) -> Vec<Subnetwork> {
        let (rounds, parts) = self.starts.shape();
        job.stage(label, weight, self, rounds * parts).await.concat()
    }
}

/// The test that keeps a module's genes and shuffles the classes.
#[derive(Serialize, Deserialize)]
pub struct ShuffleLabels {
    pub profiles: Shared<Profiles>,
    pub modules: Vec<Subnetwork>,
    pub shuffles: usize,
    pub seed: u64,
}

impl Task for ShuffleLabels {
    type Output = Vec<bool>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<bool> {
        let profiles = worker.get(self.profiles);
        let passes = |module: &Subnetwork| {
            let mut activity = vec![0.0; profiles.values.ncols()];
            module.nodes.iter().for_each(|&node| add_scaled(&mut activity, 1.0, row(&profiles.values, node)));
            profiles.scorer().beats_shuffles(
                &activity,
                self.shuffles,
                &mut Random::new(self.seed, "class labels", module.nodes[0]),
            )
        };
        self.modules.iter().skip(index * MODULES_PER_TASK).take(MODULES_PER_TASK).map(passes).collect()
    }
}

impl ShuffleLabels {
    pub async fn all(&self, job: &Job, weight: f64) -> Vec<bool> {
        job.divided(true)
            .stage("Shuffling classes", weight, self, self.modules.len().div_ceil(MODULES_PER_TASK))
            .await
            .concat()
    }
}
