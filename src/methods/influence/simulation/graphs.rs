//! Random networks about as dense as the paper's, and damage to them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{methods::influence::topology::Topology, numeric::random::Random};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// Power-law degrees with a mean near 13; over a quarter of the genes have one neighbour.
    Leafy,
    /// Each gene joins six earlier ones, chosen by degree.
    Preferential,
}

const LINKS: usize = 6;

impl Kind {
    pub fn draw(self, nodes: usize, random: &mut Random) -> Topology {
        let ends = match self {
            Self::Leafy => leafy(nodes, random),
            Self::Preferential => preferential(nodes, random),
        };
        Topology::new(nodes, ends.as_chunks::<2>().0.iter().map(|&[a, b]| (a, b)))
    }
}

/// The configuration model, with the chance of degree k falling as `k^-1.1 exp(-k / 64)`.
fn leafy(nodes: usize, random: &mut Random) -> Vec<usize> {
    let mut total = 0.0;
    let mut add = |degree: f64| {
        total += libm::pow(degree, -1.1) * libm::exp(-degree / 64.0);
        total
    };
    let cumulative: Vec<f64> = (1..=(nodes / 8).min(500)).map(|degree| add(degree as f64)).collect();
    let mut ends = Vec::new();
    for node in 0..nodes {
        let drawn = random.between(0.0, total);
        ends.extend(std::iter::repeat_n(node, 1 + cumulative.partition_point(|&sum| sum < drawn)));
    }
    random.shuffle(&mut ends);
    ends
}

fn preferential(nodes: usize, random: &mut Random) -> Vec<usize> {
    let mut ends: Vec<usize> = (0..LINKS).flat_map(|node| [node, LINKS]).collect();
    for node in LINKS + 1..nodes {
        let mut targets = BTreeSet::new();
        while targets.len() < LINKS {
            targets.insert(ends[random.below(ends.len())]);
        }
        ends.extend(targets.into_iter().flat_map(|target| [target, node]));
    }
    ends
}

/// Adds this percentage of false edges or, if it is negative, deletes as many.
pub fn damage(topology: &Topology, percent: i32, random: &mut Random) -> Topology {
    let (nodes, mut edges) = (topology.node_count(), Vec::from_iter(topology.edges()));
    let count = edges.len() * percent.unsigned_abs() as usize / 100;
    let mut added = BTreeSet::new();
    if percent < 0 {
        random.shuffle(&mut edges);
        edges.truncate(edges.len() - count);
    }
    while percent > 0 && added.len() < count {
        let (a, b) = (random.below(nodes), random.below(nodes));
        if a < b && !topology.are_linked(a, b) {
            added.insert((a, b));
        }
    }
    Topology::new(nodes, edges.into_iter().chain(added))
}
