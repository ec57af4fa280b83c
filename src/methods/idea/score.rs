//! From called edges to gene scores.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::tested::Tested;
use crate::{
    numeric::rank::ranks_in_order,
    stats::tails::{LEVEL, LnP, hypergeometric_upper},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Level {
    Strict,
    Sensitive,
}

impl Level {
    pub const ALL: [Self; 2] = [Self::Strict, Self::Sensitive];
    pub const CHOICES: &[(&str, &str, Self)] = &[
        ("strict", "Strict (0.05 over all edges)", Self::Strict),
        ("sensitive", "Sensitive (0.001)", Self::Sensitive),
    ];

    pub fn name(self) -> &'static str {
        let (name, ..) = Self::CHOICES[self as usize];
        name
    }

    pub fn other(self) -> Self {
        Self::ALL[1 - self as usize]
    }

    /// The two-sided p-value below which one of this many edges is called.
    pub fn threshold(self, edges: usize) -> f64 {
        let strict = LEVEL / edges as f64;
        if self == Self::Strict { strict } else { strict.max(0.001) }
    }
}

/// An edge that is called at the sensitive level at least.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Call {
    pub edge: u32,
    pub is_gain: bool,
    pub p: LnP,
}

impl Call {
    pub fn name(self) -> &'static str {
        if self.is_gain { "gain" } else { "loss" }
    }
}

pub fn called<'a>(calls: &'a [Call], tested: &Tested, level: Level) -> impl Iterator<Item = &'a Call> + use<'a> {
    let threshold = level.threshold(tested.edges.len());
    calls.iter().filter(move |call| call.p.is_below(threshold))
}

/// Both arrays are indexed by route (direct, modulated) and then by change (loss, gain).
#[derive(Clone, Copy, Default)]
pub struct GeneScore {
    pub parts: [[f64; 2]; 2],
    pub counts: [[u32; 2]; 2],
}

impl GeneScore {
    pub fn total(&self) -> f64 {
        self.parts.iter().flatten().sum()
    }

    pub fn part(&self, is_gain: bool) -> f64 {
        self.parts.iter().map(|route| route[usize::from(is_gain)]).sum()
    }

    pub fn called(&self) -> u32 {
        self.counts.iter().flatten().sum()
    }
}

/// The genes that have a called edge; all others score 0.
#[derive(Default)]
pub struct GeneScores {
    by_gene: BTreeMap<usize, GeneScore>,
}

impl GeneScores {
    pub fn new(tested: &Tested, calls: &[Call], level: Level) -> Self {
        let (mut scores, mut totals) = (Self::default(), [0; 2]);
        for call in called(calls, tested, level) {
            let change = usize::from(call.is_gain);
            totals[change] += 1;
            let direct = tested.edges[call.edge as usize].map(|gene| (gene, 0));
            for (gene, route) in direct.into_iter().chain(tested.modulators_of(call.edge).map(|gene| (gene, 1))) {
                scores.by_gene.entry(gene as usize).or_default().counts[route][change] += 1;
            }
        }
        for (&gene, score) in &mut scores.by_gene {
            score.parts = [0, 1].map(|route| {
                let (counts, degree) = (score.counts[route], tested.degrees[gene][route] as usize);
                let tail =
                    |at: usize| hypergeometric_upper(counts[at] as usize, tested.edges.len(), totals[at], degree);
                [0, 1].map(|change| 0.0 - tail(change).ln())
            });
        }
        scores
    }

    /// The mean of the scores, zeros included, and the sum of the counts.
    pub fn mean(all: &[&Self]) -> Self {
        let mut mean = Self::default();
        for (&gene, score) in all.iter().flat_map(|scores| &scores.by_gene) {
            let sum = mean.by_gene.entry(gene).or_default();
            for (route, change) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                sum.parts[route][change] += score.parts[route][change] / all.len() as f64;
                sum.counts[route][change] += score.counts[route][change];
            }
        }
        mean
    }

    pub fn of(&self, gene: usize) -> GeneScore {
        self.by_gene.get(&gene).copied().unwrap_or_default()
    }

    pub fn top(&self) -> f64 {
        self.by_gene.values().map(GeneScore::total).fold(0.0, f64::max)
    }

    /// The genes that score above 0: by score, then by called edges, then by name.
    pub fn ranked(&self) -> Vec<usize> {
        let mut scored: Vec<_> = self.by_gene.iter().filter(|(_, score)| score.total() > 0.0).collect();
        scored.sort_by(|(_, a), (_, b)| b.total().total_cmp(&a.total()).then(b.called().cmp(&a.called())));
        scored.into_iter().map(|(&gene, _)| gene).collect()
    }

    /// Each of `count` genes' rank; NaN for those that score 0.
    pub fn ranks(&self, count: usize) -> Vec<f64> {
        ranks_of(&self.ranked(), count, |gene| (self.of(gene).total(), self.of(gene).called()))
    }
}

/// Each of `count` genes' rank from 1, or NaN if it is not in `order`. Genes with equal keys are tied.
pub fn ranks_of<Key: PartialEq>(order: &[usize], count: usize, key: impl Fn(usize) -> Key) -> Vec<f64> {
    let keys: Vec<Key> = order.iter().map(|&gene| key(gene)).collect();
    let mut ranks = vec![f64::NAN; count];
    order.iter().zip(ranks_in_order(&keys)).for_each(|(&gene, rank)| ranks[gene] = rank);
    ranks
}
