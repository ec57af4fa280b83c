//! The data that IDEA's workers hold, and the information of its pairs.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker, block, block_count, wire},
    numeric::{
        random::Random,
        rank::sorted,
        vector::{row, row_mut},
    },
    stats::information::{Kernel, Pair, untied_ranks},
    study::{Design, GeneList, MAX_MISSING_SHARE, Study},
};

/// Ranks say little about a gene with more than this share of one value.
const MAX_TIED_SHARE: f64 = 0.8;

pub fn can_be_ranked(values: &[f32]) -> bool {
    let present = sorted(&values.iter().copied().filter(|value| !value.is_nan()).collect::<Vec<_>>());
    let tied = present.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(0);
    (values.len() - present.len()) as f64 <= MAX_MISSING_SHARE * values.len() as f64
        && tied as f64 <= MAX_TIED_SHARE * present.len() as f64
}

/// The genes whose ranks say something in a design's samples, before it has `adjusted` them and after.
pub fn rankable_genes(design: &Design, study: &Study, adjusted: &Study) -> Vec<usize> {
    let (samples, mut genes) = (design.samples(), Vec::from_iter(0..study.genes.len()));
    design.keep_expressed(study, &mut genes);
    let is_adjusted = !design.adjusted_for().is_empty();
    let ranks = |study: &Study, gene: usize| can_be_ranked(&study.expression(gene, &samples));
    genes.retain(|&gene| ranks(study, gene) && (!is_adjusted || ranks(adjusted, gene)));
    genes
}

/// How many pairs of this many samples make a task.
pub fn pairs_per_task(samples: usize) -> usize {
    (2_000_000 / samples).max(1)
}

#[derive(Serialize, Deserialize)]
pub struct Ranked {
    /// The study's genes that have a row, in rising order.
    pub genes: Vec<usize>,
    #[serde(with = "wire::matrix")]
    pub ranks: Array2<u32>,
    /// Pairs of rows.
    #[serde(with = "wire::packed")]
    pub pairs: Vec<[u32; 2]>,
}

impl Ranked {
    /// Ranks the genes of `pairs` and the `others`, all given as genes of the study, in some of its samples.
    pub fn new(study: &Study, samples: &[usize], pairs: &[[u32; 2]], others: &[usize], seed: u64) -> Self {
        let mut is_used = vec![false; study.genes.len()];
        pairs.iter().flatten().for_each(|&gene| is_used[gene as usize] = true);
        others.iter().for_each(|&gene| is_used[gene] = true);
        let genes: Vec<usize> = (0..is_used.len()).filter(|&gene| is_used[gene]).collect();
        let mut ranks = Array2::zeros((genes.len(), samples.len()));
        for (at, &gene) in genes.iter().enumerate() {
            let random = &mut Random::new(seed, "idea ties", gene);
            row_mut(&mut ranks, at).copy_from_slice(&untied_ranks(&study.expression(gene, samples), random));
        }
        let row_of = |gene: u32| genes.partition_point(|&listed| listed < gene as usize) as u32;
        let pairs = pairs.iter().map(|pair| pair.map(row_of)).collect();
        Self { genes, ranks, pairs }
    }

    pub fn samples(&self) -> usize {
        self.ranks.ncols()
    }

    pub fn row(&self, index: u32) -> &[u32] {
        row(&self.ranks, index as usize)
    }

    pub fn rows_of(&self, pair: usize) -> [&[u32]; 2] {
        self.pairs[pair].map(|index| self.row(index))
    }

    /// The rows of the genes that are in a list.
    pub fn rows_among(&self, list: &GeneList, study: &Study) -> Vec<u32> {
        (0..).zip(&self.genes).filter(|(_, gene)| list.contains(&study.genes[**gene])).map(|(row, _)| row).collect()
    }

    pub fn block_count(&self) -> usize {
        block_count(self.pairs.len(), pairs_per_task(self.samples()))
    }

    /// Calls `visit` with the number of each pair of one block, and the pair without the `removed` samples.
    pub fn visit_block(&self, index: usize, removed: &[usize], mut visit: impl FnMut(usize, &mut Pair)) {
        let (mut whole, mut rest) = (Pair::default(), Pair::default());
        for number in block(index, self.pairs.len(), pairs_per_task(self.samples())) {
            let [first, second] = self.rows_of(number);
            whole.set(first, second);
            visit(number, rest.set_without(&whole, removed.iter().map(|&sample| first[sample])));
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Measure {
    pub data: Shared<Ranked>,
    pub kernel: Shared<Kernel>,
    pub removed: Vec<usize>,
}

impl Measure {
    /// The information of every pair.
    pub async fn all(&self, job: &Job, label: &str, ranked: &Ranked) -> Vec<f32> {
        job.stage(label, 1.0, self, ranked.block_count()).await.concat()
    }
}

impl Task for Measure {
    type Output = Vec<f32>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<f32> {
        let (kernel, mut values) = (worker.get(self.kernel), Vec::new());
        worker
            .get(self.data)
            .visit_block(index, &self.removed, |_, pair| values.push(pair.information(&kernel) as f32));
        values
    }
}
