//! The paper's other ways to group genes.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker, wire},
    methods::corex::model::MOST_MEMBERS,
    numeric::{
        random::Random,
        rank::sorted,
        vector::{add_scaled, dot, row, row_mut, standardise_rows},
    },
    stats::{
        cluster::{Dendrogram, Distance, k_means},
        pca::principal_components,
    },
    study::Module,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Rival {
    KMeans,
    Hierarchical,
    Components,
}

pub const RIVALS: [Rival; 3] = [Rival::KMeans, Rival::Hierarchical, Rival::Components];
/// Hierarchical clustering holds a distance for every two genes.
pub const MAX_GENES: usize = 15_000;
const K_MEANS_STARTS: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Groups {
    /// Each group's genes with their weights, the weightiest first.
    pub members: Vec<Vec<(usize, f32)>>,
    /// Groups by samples.
    #[serde(with = "wire::matrix")]
    pub scores: Array2<f32>,
}

/// Genes by samples with mean 0 and variance 1, and nothing missing.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct StandardRows {
    #[serde(with = "wire::matrix")]
    rows: Array2<f32>,
}

impl StandardRows {
    pub fn new(mut values: Array2<f32>) -> Self {
        standardise_rows(&mut values);
        Self { rows: values }
    }

    /// Each component's genes are those whose loading passes one threshold, set to give groups of `mean_size`.
    pub fn components(&self, count: usize, mean_size: f64) -> Groups {
        let found = principal_components(self.rows.view(), count);
        let sizes = sorted(&found.loadings.iter().map(|loading| -loading.abs()).collect::<Vec<_>>());
        let kept = ((mean_size * found.shares.len() as f64) as usize).min(sizes.len());
        let threshold = kept.checked_sub(1).map_or(f32::INFINITY, |last| -sizes[last] as f32);
        let members = |at: usize| {
            by_weight(
                row(&found.loadings, at)
                    .iter()
                    .map(|loading| loading.abs())
                    .enumerate()
                    .filter(|(_, size)| *size >= threshold),
            )
        };
        Groups { members: (0..found.shares.len()).map(members).collect(), scores: found.scores }
    }

    /// A cluster's score is the mean of its genes, each signed to agree with those before it. A gene's weight is the
    /// size of its correlation with that score.
    fn scored(&self, mut clusters: Vec<Vec<usize>>) -> Groups {
        clusters.retain(|genes| !genes.is_empty());
        clusters.sort_by_key(|genes| std::cmp::Reverse(genes.len()));
        let mut scores = Array2::zeros((clusters.len(), self.rows.ncols()));
        let mut members = Vec::new();
        for (at, genes) in clusters.iter().enumerate() {
            let score = row_mut(&mut scores, at);
            for values in genes.iter().map(|&gene| row(&self.rows, gene)) {
                let sign = if dot(score, values) < 0.0 { -1.0 } else { 1.0 };
                add_scaled(score, sign / genes.len() as f32, values);
            }
            let length = (dot(score, score) * score.len() as f32).sqrt().max(f32::MIN_POSITIVE);
            members.push(by_weight(genes.iter().map(|&gene| (gene, dot(score, row(&self.rows, gene)).abs() / length))));
        }
        Groups { members, scores }
    }

    fn k_means(&self, count: usize, seed: u64) -> Groups {
        let starts =
            (0..K_MEANS_STARTS).map(|start| k_means(&self.rows, count, &mut Random::new(seed, "k-means", start)));
        let best = starts.min_by(|a, b| a.inertia.total_cmp(&b.inertia)).expect("there are starts");
        let mut clusters = vec![Vec::new(); best.centres.len_of(Axis(0))];
        best.clusters.iter().enumerate().for_each(|(gene, &cluster)| clusters[cluster].push(gene));
        self.scored(clusters)
    }
}

fn by_weight(members: impl Iterator<Item = (usize, f32)>) -> Vec<(usize, f32)> {
    let mut members: Vec<_> = members.collect();
    members.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    members
}

impl Rival {
    pub fn name(self) -> &'static str {
        ["k-means", "Hierarchical clustering", "Principal components"][self as usize]
    }

    /// Its groups under names such as K1, H1 and PC1, each cut to as many genes as a CorEx factor may have.
    pub fn modules(self, groups: &Groups, genes: &[String]) -> Vec<Module> {
        let module = |(members, number): (&Vec<(usize, f32)>, usize)| {
            let named =
                members.iter().take(MOST_MEMBERS).map(|&(gene, weight)| (genes[gene].clone(), f64::from(weight)));
            let (genes, weights) = named.unzip();
            Module { name: format!("{}{number}", ["K", "H", "PC"][self as usize]), genes, weights, edges: Vec::new() }
        };
        groups.members.iter().zip(1..).map(module).collect()
    }
}

/// The bytes that a worker needs to find `count` groups among genes by samples.
pub fn memory((genes, samples): (usize, usize), count: usize) -> u64 {
    4 * genes as u64 * (genes + 4 * samples + 3 * count) as u64
}

/// `count` groups by each of [`RIVALS`].
pub async fn find_groups(job: &Job, values: StandardRows, count: usize, mean_size: f64, seed: u64) -> Vec<Groups> {
    let task = FindGroups { values: job.share(values), count, mean_size, seed };
    let groups = job.stage("Grouping genes by the rivals", 1.0, &task, RIVALS.len()).await;
    job.release(task.values);
    groups
}

#[derive(Serialize, Deserialize)]
pub struct FindGroups {
    values: Shared<StandardRows>,
    count: usize,
    mean_size: f64,
    seed: u64,
}

impl Task for FindGroups {
    type Output = Groups;

    fn run(&self, index: usize, worker: &Worker) -> Groups {
        let values = worker.get(self.values);
        match RIVALS[index] {
            Rival::KMeans => values.k_means(self.count, self.seed),
            Rival::Hierarchical => {
                values.scored(Dendrogram::of_rows(values.rows.view(), Distance::AbsoluteCorrelation).cut(self.count))
            }
            Rival::Components => values.components(self.count, self.mean_size),
        }
    }
}
