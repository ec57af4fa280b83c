//! Are a group's genes more linked to each other than their degrees would explain?

use super::Universe;
use crate::{
    stats::tails::{LnP, poisson_upper},
    study::Network,
};

/// A network cut down to a universe. Build it once and test any number of groups.
pub struct EdgeIndex {
    neighbours: Vec<Vec<u32>>,
    edge_count: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Linked {
    pub observed: usize,
    /// In a random network where each gene keeps its number of edges.
    pub expected: f64,
    /// The Poisson tail.
    pub p: LnP,
}

impl Linked {
    pub fn fold(&self) -> f64 {
        self.observed as f64 / self.expected
    }
}

impl EdgeIndex {
    pub fn new(network: &Network, universe: &Universe) -> Self {
        let positions: Vec<Option<u32>> = network.genes.iter().map(|gene| universe.position(gene)).collect();
        let mut index = Self { neighbours: vec![Vec::new(); universe.genes.len()], edge_count: 0 };
        for (a, b) in network.edges.iter().filter_map(|&(a, b)| positions[a as usize].zip(positions[b as usize])) {
            index.neighbours[a as usize].push(b);
            index.neighbours[b as usize].push(a);
            index.edge_count += 1;
        }
        index
    }

    /// The network's edges among the universe's genes.
    pub fn edge_count(&self) -> usize {
        self.edge_count
    }

    /// Tests a group, given as rising positions in the universe.
    pub fn test(&self, group: &[u32]) -> Linked {
        let neighbourhoods = || group.iter().map(|&gene| &self.neighbours[gene as usize]);
        let observed =
            neighbourhoods().flatten().filter(|neighbour| group.binary_search(neighbour).is_ok()).count() / 2;
        let mut degrees: Vec<usize> = neighbourhoods().map(Vec::len).filter(|&degree| degree > 0).collect();
        degrees.sort_unstable();
        let classes: Vec<(f64, f64)> =
            degrees.chunk_by(|a, b| a == b).map(|alike| (alike[0] as f64, alike.len() as f64)).collect();
        let chance = |a: f64, b: f64| (a * b / (2.0 * self.edge_count as f64)).min(1.0);
        let mut expected = 0.0;
        for (at, &(degree, count)) in classes.iter().enumerate() {
            let with_lower: f64 = classes[..at].iter().map(|&(other, others)| others * chance(degree, other)).sum();
            expected += count * (with_lower + (count - 1.0) / 2.0 * chance(degree, degree));
        }
        Linked { observed, expected, p: poisson_upper(observed, expected) }
    }
}
