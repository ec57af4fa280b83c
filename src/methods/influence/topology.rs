//! Who neighbours whom, at one step and at exactly two.

use serde::{Deserialize, Serialize};

use crate::{
    Result, error, fail,
    job::wire::packed,
    numeric::simd::set_bits,
    study::{Network, Study},
};

/// Fewer connected genes than this leave nothing to choose between.
const MIN_GENES: usize = 10;

/// Lists of numbers, stored end to end.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lists {
    #[serde(with = "packed")]
    starts: Vec<u32>,
    #[serde(with = "packed")]
    items: Vec<u32>,
}

impl Lists {
    pub fn with_capacity(items: usize) -> Self {
        Self { starts: vec![0], items: Vec::with_capacity(items) }
    }

    /// Sorts (list, item) pairs into `count` lists, each in the order given.
    pub fn from_pairs(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(list, _)| starts[list as usize + 1] += 1);
        (0..count).for_each(|list| starts[list + 1] += starts[list]);
        let (mut next, mut items) = (starts.clone(), vec![0; starts[count] as usize]);
        pairs.for_each(|(list, item)| {
            items[next[list as usize] as usize] = item;
            next[list as usize] += 1;
        });
        Self { starts, items }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[u32] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}

/// An undirected graph. Its nodes stand for genes, and are counted from 0.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Topology {
    neighbours: Lists,
}

impl Topology {
    /// Loops and repeated edges are dropped.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let proper = edges.into_iter().filter(|(a, b)| a != b);
        let mut pairs: Vec<(u32, u32)> =
            proper.flat_map(|(a, b)| [(a as u32, b as u32), (b as u32, a as u32)]).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self { neighbours: Lists::from_pairs(nodes, pairs.iter().copied()) }
    }

    /// The network among the measured genes, without components of one or two, and the study's gene for each node.
    pub fn in_study(network: &Network, study: &Study, confidence: f32) -> Result<(Self, Vec<usize>)> {
        let whole = Self::new(study.genes.len(), network.edges_in(study, confidence));
        let is_kept = |&gene: &usize| {
            whole.degree(gene) > 1 || whole.neighbours(gene).iter().any(|&other| whole.degree(other as usize) > 1)
        };
        let genes: Vec<usize> = (0..whole.node_count()).filter(is_kept).collect();
        if genes.len() < MIN_GENES {
            if let Some(mismatch) = few_shared(network, study) {
                fail!("{mismatch}");
            }
            let problem = error!(
                "Only {} measured genes are connected in groups of three or more, and {MIN_GENES} are needed. Give a \
                 larger network, or lower its confidence cut.",
                genes.len()
            );
            return Err(problem.remedy("confidence", ""));
        }
        let node = |gene: usize| genes.binary_search(&gene).ok();
        Ok((Self::new(genes.len(), whole.edges().filter_map(|(a, b)| node(a).zip(node(b)))), genes))
    }

    pub fn node_count(&self) -> usize {
        self.neighbours.count()
    }

    pub fn edge_count(&self) -> usize {
        self.neighbours.item_count() / 2
    }

    /// In rising order.
    pub fn neighbours(&self, node: usize) -> &[u32] {
        self.neighbours.get(node)
    }

    pub fn degree(&self, node: usize) -> usize {
        self.neighbours(node).len()
    }

    pub fn are_linked(&self, a: usize, b: usize) -> bool {
        self.neighbours(a).binary_search(&(b as u32)).is_ok()
    }

    /// Each edge once, the smaller node first.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let both_ways = (0..self.node_count()).flat_map(|a| self.neighbours(a).iter().map(move |&b| (a, b as usize)));
        both_ways.filter(|(a, b)| a < b)
    }

    /// The edges among some nodes, as pairs of places in `nodes`.
    pub fn edges_among(&self, nodes: &[usize]) -> Vec<(u32, u32)> {
        let pairs = (0..nodes.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs.filter(|&(a, b)| self.are_linked(nodes[a], nodes[b])).map(|(a, b)| (a as u32, b as u32)).collect()
    }

    /// The nodes whose shortest path from `node` has exactly two steps, in rising order.
    pub fn second_neighbours(&self, node: usize) -> Vec<u32> {
        let mut words = vec![0_u64; self.node_count().div_ceil(64)];
        for &near in self.neighbours(node) {
            self.neighbours(near as usize).iter().for_each(|&far| words[far as usize / 64] |= 1 << (far % 64));
        }
        for &near in self.neighbours(node).iter().chain(&[node as u32]) {
            words[near as usize / 64] &= !(1 << (near % 64));
        }
        let mut found = Vec::with_capacity(words.iter().map(|word| word.count_ones() as usize).sum());
        for (first, word) in (0..).step_by(64).zip(words) {
            set_bits(word).for_each(|bit| found.push(first + bit as u32));
        }
        found
    }
}

/// Says so if network and matrix seem to name their genes differently.
pub fn few_shared(network: &Network, study: &Study) -> Option<String> {
    let unmatched: Vec<String> = network.genes.iter().filter(|gene| study.gene(gene).is_none()).cloned().collect();
    let shared = network.genes.len() - unmatched.len();
    let is_few = shared < MIN_GENES.min(network.genes.len()) || 5 * shared < network.genes.len().min(study.genes.len());
    let examples = |genes: &[String]| genes[..genes.len().min(3)].join(", ");
    is_few.then(|| {
        format!(
            "The network shares only {shared} of its {} genes with the matrix. The network has ids such as {}, and the \
             matrix such as {}. Give a network that uses the matrix's ids.",
            network.genes.len(),
            examples(&unmatched),
            examples(&study.genes),
        )
    })
}
