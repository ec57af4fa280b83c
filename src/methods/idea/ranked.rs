//! The data that IDEA's workers hold, and the information of its pairs.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker, block, block_count, wire},
    numeric::{
        random::Random,
        vector::{row, row_mut},
    },
    stats::information::{Kernel, Pair, untied_ranks},
    study::{Design, GeneList, MAX_MISSING_SHARE, Study},
};

/// A task that ranks every gene afresh takes at least this many pairs for each gene.
const PAIRS_PER_RANKING: usize = 6;
/// Ranks say little about a gene with more than this share of one value.
const MAX_TIED_SHARE: f64 = 0.8;

pub fn can_be_ranked(values: &[f32]) -> bool {
    let mut present: Vec<f32> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    if present.is_empty() {
        return values.is_empty();
    }
    // A value that most samples have is the median.
    let middle = present.len() / 2;
    let (_, &mut median, _) = present.select_nth_unstable_by(middle, f32::total_cmp);
    let tied = present.iter().filter(|&&value| value == median).count();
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

    /// A task that removes samples ranks every gene afresh, so it takes enough pairs to make that worth while.
    fn block_size(&self, removed: usize) -> usize {
        let least = if removed == 0 { 1 } else { PAIRS_PER_RANKING * self.genes.len() };
        pairs_per_task(self.samples()).max(least)
    }

    /// The number of tasks that cover all pairs, when this many samples are removed.
    pub fn block_count(&self, removed: usize) -> usize {
        block_count(self.pairs.len(), self.block_size(removed))
    }

    /// Calls `visit` with the number of each pair of one block, and the pair without the `removed` samples.
    pub fn visit_block(&self, index: usize, removed: &[usize], mut visit: impl FnMut(usize, &mut Pair)) {
        let fresh = (!removed.is_empty()).then(|| self.ranks_without(removed));
        let (ranks, mut pair) = (fresh.as_ref().unwrap_or(&self.ranks), Pair::default());
        for number in block(index, self.pairs.len(), self.block_size(removed.len())) {
            let [first, second] = self.pairs[number].map(|gene| row(ranks, gene as usize));
            visit(number, pair.set(first, second));
        }
    }

    fn ranks_without(&self, removed: &[usize]) -> Array2<u32> {
        let mut is_kept = vec![true; self.samples()];
        removed.iter().for_each(|&sample| is_kept[sample] = false);
        let kept: Vec<usize> = (0..self.samples()).filter(|&sample| is_kept[sample]).collect();
        let (mut fresh, mut kept_below) = (Array2::zeros((self.genes.len(), kept.len())), vec![0; self.samples()]);
        for gene in 0..self.genes.len() {
            rank_among(row(&self.ranks, gene), &kept, &mut kept_below, row_mut(&mut fresh, gene));
        }
        fresh
    }
}

/// Writes the ranks of the `kept` samples among themselves to `fresh`. `kept_below` is room for a count at each rank.
#[inline(never)]
fn rank_among(ranks: &[u32], kept: &[usize], kept_below: &mut [u32], fresh: &mut [u32]) {
    kept_below.fill(0);
    kept.iter().for_each(|&sample| kept_below[ranks[sample] as usize] = 1);
    let mut total = 0;
    for count in kept_below.iter_mut() {
        total += std::mem::replace(count, total);
    }
    fresh.iter_mut().zip(kept).for_each(|(rank, &sample)| *rank = kept_below[ranks[sample] as usize]);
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
        job.stage(label, 1.0, self, ranked.block_count(self.removed.len())).await.concat()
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
