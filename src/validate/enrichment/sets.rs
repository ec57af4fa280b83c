//! Fisher's test of a group of genes against a whole collection of gene sets.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{Allowance, Universe};
use crate::{
    contract::{Axis, Chart, Colour, Layer, Mark},
    stats::{
        enrichment::Overlap,
        tails::{LEVEL, LnP, q_values},
    },
    study::{GeneSet, GeneSets, Table},
};

/// Smaller sets can hardly reach significance, and only add to the number of tests.
pub const SMALLEST_SET: usize = 5;

/// A collection cut down to a universe. Build it once and test any number of groups.
pub struct SetIndex<'a> {
    pub universe: Universe<'a>,
    /// The sets that are tested.
    pub sets: Vec<IndexedSet<'a>>,
    sets_of_gene: Vec<Vec<u32>>,
}

pub struct IndexedSet<'a> {
    pub set: &'a GeneSet,
    /// Rising positions in the universe.
    pub members: Vec<u32>,
}

/// One set's share in a group.
#[derive(Clone, Copy, Debug)]
pub struct Enriched {
    /// An index into [`SetIndex::sets`].
    pub set: usize,
    pub overlap: Overlap,
    pub p: LnP,
    /// Adjusted over all tested sets, with or without a hit.
    pub q: LnP,
}

impl<'a> SetIndex<'a> {
    /// Keeps the sets with at least [`SMALLEST_SET`] genes in the universe.
    pub fn new(collection: &'a GeneSets, universe: &'a [String]) -> Self {
        Self::with_sizes(collection, universe, SMALLEST_SET..=usize::MAX)
    }

    pub fn with_sizes(collection: &'a GeneSets, universe: &'a [String], sizes: RangeInclusive<usize>) -> Self {
        let mut sets_of_gene = vec![Vec::new(); universe.len()];
        let universe = Universe::new(universe);
        let positions: Vec<Option<u32>> = collection.genes.iter().map(|gene| universe.position(gene)).collect();
        let mut sets = Vec::new();
        for set in &collection.sets {
            let present = set.members.iter().filter_map(|&member| positions[member as usize]);
            let size = present.clone().count();
            if sizes.contains(&size) {
                present.for_each(|gene| sets_of_gene[gene as usize].push(sets.len() as u32));
                sets.push(IndexedSet { set, members: Vec::with_capacity(size) });
            }
        }
        for (gene, containing) in (0..).zip(&sets_of_gene) {
            containing.iter().for_each(|&set| sets[set as usize].members.push(gene));
        }
        Self { universe, sets, sets_of_gene }
    }

    /// Each set's overlap with a group, given as distinct positions in the universe.
    pub fn overlaps(&self, group: &[u32]) -> Vec<Overlap> {
        let universe = self.universe.genes.len();
        let empty = |set: &IndexedSet| Overlap { hits: 0, group: group.len(), set: set.members.len(), universe };
        let mut overlaps: Vec<Overlap> = self.sets.iter().map(empty).collect();
        for &set in group.iter().flat_map(|&gene| &self.sets_of_gene[gene as usize]) {
            overlaps[set as usize].hits += 1;
        }
        overlaps
    }

    /// The sets that share a gene with the group, from the smallest p-value up.
    pub fn test(&self, group: &[u32]) -> Vec<Enriched> {
        self.adjusted(self.fisher_tests(group))
    }

    /// The same for the top of a ranking, which is the universe, allowing for each set's correlation. That is slow, so
    /// a set that has no chance and is not among the first `listed` counts as p = 1 without it.
    pub fn test_top(&self, group: &[u32], allowance: &Allowance, listed: usize) -> Vec<Enriched> {
        let mut rows = self.fisher_tests(group);
        for (place, row) in rows.iter_mut().enumerate() {
            let is_in_play = place < listed || row.p.is_below(LEVEL);
            row.p = if is_in_play { row.p.max(allowance.p(&self.sets[row.set].members, true)) } else { LnP::of(1.0) };
        }
        rows.sort_by(|a, b| a.p.ln().total_cmp(&b.p.ln()));
        self.adjusted(rows)
    }

    fn fisher_tests(&self, group: &[u32]) -> Vec<Enriched> {
        let mut known = HashMap::new();
        let mut rows = Vec::new();
        for (set, overlap) in self.overlaps(group).into_iter().enumerate().filter(|(_, overlap)| overlap.hits > 0) {
            let p = *known.entry((overlap.hits, overlap.set)).or_insert_with(|| overlap.p());
            rows.push(Enriched { set, overlap, p, q: LnP::MISSING });
        }
        rows.sort_by(|a, b| a.p.ln().total_cmp(&b.p.ln()));
        rows
    }

    fn adjusted(&self, mut rows: Vec<Enriched>) -> Vec<Enriched> {
        // The sets left out have p = 1, so they only add to the number of tests.
        let more_tests = libm::log(self.sets.len() as f64 / rows.len() as f64);
        let q = q_values(&rows.iter().map(|row| row.p).collect::<Vec<_>>());
        rows.iter_mut().zip(q).for_each(|(row, q)| row.q = LnP((q.ln() + more_tests).min(0.0)));
        rows
    }

    pub fn name(&self, set: usize) -> &'a str {
        &self.sets[set].set.name
    }

    /// Some of the rows that [`Self::test`] gave for this group.
    pub fn table(&self, name: &str, title: &str, group: &[u32], rows: &[Enriched]) -> Table {
        let mut is_chosen = vec![false; self.universe.genes.len()];
        group.iter().for_each(|&gene| is_chosen[gene as usize] = true);
        let shared = |row: &Enriched| {
            let shared: Vec<u32> =
                self.sets[row.set].members.iter().copied().filter(|&at| is_chosen[at as usize]).collect();
            self.universe.list(shared.into_iter())
        };
        Table::new(name, title)
            .text("set", "The gene set", rows.iter().map(|row| self.name(row.set)))
            .counts("hits", "Its genes in the group", rows.iter().map(|row| row.overlap.hits))
            .counts("size", "Its genes in the background", rows.iter().map(|row| row.overlap.set))
            .numbers("fold", "Hits over those expected by chance", rows.iter().map(|row| row.overlap.fold()))
            .probabilities(
                "p",
                "One-sided Fisher's exact test; in a ranking, allowing for correlated genes",
                rows.iter().map(|row| row.p),
            )
            .probabilities("q", "False discovery rate over all tested sets", rows.iter().map(|row| row.q))
            .text("genes", "The hits", rows.iter().map(shared))
    }
}

/// A bar for each of the first few (name, q-value), with the usual threshold.
pub fn evidence_bars<'a>(tests: impl Iterator<Item = (&'a str, LnP)>) -> Chart {
    const BARS: usize = 15;
    let tests: Vec<_> = tests.filter(|(_, q)| !q.is_missing()).take(BARS).collect();
    let bars = |is_called: bool, colour| {
        let rows = (0..).map(f64::from).zip(&tests).filter(|(_, (_, q))| q.is_below(LEVEL) == is_called);
        let corners = rows.flat_map(|(row, (_, q))| [(0.0, row - 0.35), (q.minus_log10(), row + 0.35)]);
        Layer::new(Mark::Boxes, colour, corners)
    };
    let threshold = LnP::of(LEVEL).minus_log10();
    Chart::new(Axis::new("−log10 q"), Axis::new("").categories(tests.iter().map(|&(name, _)| name)))
        .layer(bars(true, Colour::MAIN))
        .layer(bars(false, Colour::MUTED))
        .layer(Layer::new(Mark::VerticalRule, Colour::CONTRAST, [(threshold, 0.0)]).named("q = 0.05"))
}
