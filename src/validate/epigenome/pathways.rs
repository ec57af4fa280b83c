//! Does keeping only the top-ranked of the differentially accessible genes sharpen their pathway enrichment?

use serde::{Deserialize, Serialize};

use crate::{
    numeric::{random::Random, rank::ascending},
    stats::{
        enrichment::{Overlap, signed_rank},
        tails::{LEVEL, LnP, q_values},
    },
    study::Table,
    validate::enrichment::SetIndex,
};

/// A pathway needs this many of the unfiltered genes.
const MIN_HITS: usize = 5;
pub const RANDOM_FILTERS: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct Filtering {
    /// Genes before and after filtering.
    pub gene_counts: [usize; 2],
    pub mean_folds: [f64; 2],
    pub signed_rank_p: LnP,
    /// The mean fold after each random filter that keeps as many genes.
    pub random_folds: Vec<f64>,
    /// How many of those filters the signed-rank test would call at 5%.
    pub random_calls: usize,
}

impl Filtering {
    /// `genes` are rising positions in the universe, of which those before `top` pass the filter.
    pub fn new(index: &SetIndex, genes: &[u32], top: usize, seed: u64) -> Option<(Self, Table)> {
        let passed = &genes[..genes.partition_point(|&gene| (gene as usize) < top)];
        let all = index.overlaps(genes);
        let sets: Vec<usize> = (0..all.len()).filter(|&set| all[set].hits >= MIN_HITS).collect();
        if sets.is_empty() || passed.is_empty() {
            return None;
        }
        let overlaps = |genes: &[u32]| -> Vec<Overlap> {
            let all = index.overlaps(genes);
            sets.iter().map(|&set| all[set]).collect()
        };
        let (before, after) = (overlaps(genes), overlaps(passed));
        let mean_fold = |overlaps: &[Overlap]| overlaps.iter().map(Overlap::fold).sum::<f64>() / sets.len() as f64;
        let paired_test = |after: &[Overlap]| {
            signed_rank(
                &after.iter().zip(&before).map(|(after, before)| after.fold() - before.fold()).collect::<Vec<_>>(),
            )
            .p
        };
        let random = &mut Random::new(seed, "random filters", 0);
        let (mut random_folds, mut random_calls) = (Vec::new(), 0);
        for _ in 0..RANDOM_FILTERS {
            let drawn =
                overlaps(&random.subset(genes.len(), passed.len()).into_iter().map(|at| genes[at]).collect::<Vec<_>>());
            random_folds.push(mean_fold(&drawn));
            random_calls += usize::from(paired_test(&drawn).is_below(LEVEL));
        }
        let filtering = Self {
            gene_counts: [genes.len(), passed.len()],
            mean_folds: [mean_fold(&before), mean_fold(&after)],
            signed_rank_p: paired_test(&after),
            random_folds,
            random_calls,
        };
        let named = Table::new("pathways", "Pathways before and after filtering")
            .text("set", "The gene set", sets.iter().map(|&set| index.name(set)))
            .counts("size", "Its genes in the background", before.iter().map(|overlap| overlap.set));
        let table = with_columns(with_columns(named, "before", &before, index), "after", &after, index);
        Some((filtering, table.select(&ascending(&after.iter().map(|overlap| overlap.p().ln()).collect::<Vec<_>>()))))
    }

    /// How often a random filter raises the mean fold as much.
    pub fn control_p(&self) -> LnP {
        let reached = self.random_folds.iter().filter(|&&fold| fold >= self.mean_folds[1] - 1e-12).count();
        LnP::of_permutations(reached, self.random_folds.len())
    }
}

fn with_columns(table: Table, when: &str, overlaps: &[Overlap], index: &SetIndex) -> Table {
    // Pathways were kept for their hits, so those left out still count as tests.
    let mut p: Vec<LnP> = overlaps.iter().map(Overlap::p).collect();
    p.resize(index.sets.len(), LnP(0.0));
    let kept = |all: &[LnP]| all[..overlaps.len()].to_vec();
    table
        .counts(
            &format!("hits_{when}"),
            &format!("Its genes among those {when} filtering"),
            overlaps.iter().map(|one| one.hits),
        )
        .numbers(&format!("fold_{when}"), "Hits over those expected by chance", overlaps.iter().map(Overlap::fold))
        .probabilities(&format!("p_{when}"), "One-sided Fisher's exact test", kept(&p))
        .probabilities(&format!("q_{when}"), "False discovery rate over all sets", kept(&q_values(&p)))
}
