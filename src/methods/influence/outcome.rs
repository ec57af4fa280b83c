//! All patients' models, and what they have in common.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    change::Contrast,
    consistency::{InfluenceCounts, name_some},
    design::{Matrix, Model},
    fit::PatientFit,
    topology::Topology,
};
use crate::{
    job::wire::packed,
    numeric::rank::descending,
    stats::tails::{LEVEL, LnP},
    study::Study,
};

const TWINS_NAMED: usize = 12;

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub model: Model,
    pub topology: Topology,
    /// The study's gene at each node, in rising order.
    pub genes: Vec<usize>,
    /// For each node, the first of those that the network cannot tell from it.
    pub groups: Vec<usize>,
    pub contrast: Contrast,
    /// Each node's mean change over all patients.
    #[serde(with = "packed")]
    pub changes: Vec<f32>,
    pub fits: Vec<PatientFit>,
    /// For each cohort, the test of each recurring column against chance in the controls; empty if none was made.
    #[serde(default)]
    pub adjusted_p: Vec<BTreeMap<usize, LnP>>,
}

/// Twins have the same first neighbours or, failing that, the same second neighbours.
pub fn twin_groups(matrix: &Matrix) -> Vec<usize> {
    let (mut groups, mut is_taken): (Vec<usize>, _) =
        ((0..matrix.node_count).collect(), vec![false; matrix.node_count]);
    for (column, &first) in matrix.twins.iter().enumerate() {
        let (node, first) = (column % matrix.node_count, first as usize % matrix.node_count);
        if node != first && !is_taken[node] && groups[first] == first {
            groups[node] = first;
            (is_taken[node], is_taken[first]) = (true, true);
        }
    }
    groups
}

pub fn mean_over(nodes: &[u32], changes: &[f32]) -> f64 {
    let known = || nodes.iter().map(|&node| f64::from(changes[node as usize])).filter(|change| !change.is_nan());
    known().sum::<f64>() / known().count() as f64
}

/// The nodes by falling size of change.
pub fn most_changed(nodes: &[u32], changes: &[f32]) -> Vec<usize> {
    let sizes: Vec<f32> = nodes.iter().map(|&node| changes[node as usize].abs().max(0.0)).collect();
    descending(&sizes).into_iter().map(|at| nodes[at] as usize).collect()
}

impl Outcome {
    pub fn name<'a>(&self, node: usize, study: &'a Study) -> &'a String {
        &study.genes[self.genes[node]]
    }

    /// Counts twins once, by keeping the first of each group.
    pub fn as_groups(&self, nodes: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        nodes.into_iter().map(|node| self.groups[node]).collect()
    }

    /// A patient's number of genes, twins counting once.
    pub fn size(&self, fit: &PatientFit) -> usize {
        self.as_groups(fit.nodes(self.genes.len())).len()
    }

    pub fn tally(&self, cohort: usize) -> InfluenceCounts {
        InfluenceCounts::new(
            self.contrast.members(cohort).into_iter().map(|patient| &self.fits[patient]),
            self.genes.len(),
        )
    }

    /// Each cohort's consistent nodes.
    pub fn consistent(&self) -> Vec<BTreeSet<usize>> {
        let consistent = |cohort: usize| match self.adjusted_p.get(cohort) {
            Some(tests) => {
                tests.iter().filter(|(_, p)| p.is_below(LEVEL)).map(|(column, _)| column % self.genes.len()).collect()
            }
            None => self.tally(cohort).recurring_nodes(),
        };
        (0..self.contrast.cohort_names.len()).map(consistent).collect()
    }

    /// The same, with twins counted once.
    pub fn consistent_groups(&self) -> Vec<BTreeSet<usize>> {
        self.consistent().into_iter().map(|nodes| self.as_groups(nodes)).collect()
    }

    /// The names of each of some nodes' twins.
    pub fn twin_names(&self, nodes: &[usize], study: &Study) -> Vec<String> {
        let mut members = BTreeMap::<usize, Vec<usize>>::new();
        self.groups.iter().enumerate().for_each(|(node, &group)| members.entry(group).or_default().push(node));
        let names = |&node: &usize| {
            let others = members[&self.groups[node]].iter().filter(|&&other| other != node);
            name_some(others.map(|&other| self.name(other, study)), TWINS_NAMED)
        };
        nodes.iter().map(names).collect()
    }

    /// All nodes by the share of patients in whom they have influence, then by its size.
    pub fn ranked(&self) -> RankedNodes {
        let (mut counts, mut totals) = (vec![0; self.genes.len()], vec![0.0; self.genes.len()]);
        for fit in &self.fits {
            fit.nodes(self.genes.len()).into_iter().for_each(|node| counts[node] += 1);
            fit.terms().for_each(|(column, influence)| totals[column % self.genes.len()] += f64::from(influence.abs()));
        }
        let mut nodes = descending(&totals);
        nodes.sort_by_key(|&node| std::cmp::Reverse(counts[node]));
        let shares = nodes.iter().map(|&node| f64::from(counts[node]) / self.fits.len() as f64).collect();
        let sizes = nodes.iter().map(|&node| totals[node]).collect();
        RankedNodes { nodes, shares, sizes }
    }
}

pub struct RankedNodes {
    pub nodes: Vec<usize>,
    /// The share of patients in whom each has influence.
    pub shares: Vec<f64>,
    /// The size of its influence, summed over the patients.
    pub sizes: Vec<f64>,
}
