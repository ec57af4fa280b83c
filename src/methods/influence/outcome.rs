//! All patients' models, and the tables, scores and modules that follow from them.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    change::Contrast,
    consistency::{Tally, name_some},
    design::{Matrix, Model},
    fit::Fit,
    topology::Topology,
};
use crate::{
    job::wire::packed,
    numeric::rank::descending,
    study::{Module, Modules, Scores, Study, Table},
};

/// The top genes become modules, each with its most changed neighbours.
const MODULE_COUNT: usize = 100;
const MODULE_NEIGHBOURS: usize = 50;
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
    pub fits: Vec<Fit>,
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

/// Adds the column that marks a table as one patient's.
pub fn of_sample(table: Table, sample: usize) -> Table {
    let rows = table.row_count();
    table.samples("sample", "The case", std::iter::repeat_n(sample, rows))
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
    pub fn size(&self, fit: &Fit) -> usize {
        self.as_groups(fit.nodes(self.genes.len())).len()
    }

    pub fn tally(&self, cohort: usize) -> Tally {
        Tally::new(self.contrast.members(cohort).into_iter().map(|patient| &self.fits[patient]), self.genes.len())
    }

    /// Each cohort's consistent nodes.
    pub fn consistent(&self) -> Vec<BTreeSet<usize>> {
        (0..self.contrast.cohort_names.len()).map(|cohort| self.tally(cohort).consistent()).collect()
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

    /// All nodes by the share of patients in whom they have influence, then by its size; and those shares.
    pub fn ranked(&self) -> (Vec<usize>, Vec<f64>) {
        let mut totals = vec![(0, 0.0); self.genes.len()];
        for fit in &self.fits {
            fit.nodes(self.genes.len()).into_iter().for_each(|node| totals[node].0 += 1);
            fit.terms()
                .for_each(|(column, influence)| totals[column % self.genes.len()].1 += f64::from(influence.abs()));
        }
        let mut nodes = descending(&totals.iter().map(|total| total.1).collect::<Vec<_>>());
        nodes.sort_by_key(|&node| std::cmp::Reverse(totals[node].0));
        let shares = nodes.iter().map(|&node| f64::from(totals[node].0) / self.fits.len() as f64).collect();
        (nodes, shares)
    }

    /// The columns of `genes.tsv`.
    pub fn gene_table(&self, nodes: &[usize], shares: Vec<f64>, study: &Study) -> Table {
        let (tally, consistent) = (Tally::new(&self.fits, self.genes.len()), self.consistent());
        let counts = nodes.iter().map(|node| consistent.iter().filter(|list| list.contains(node)).count());
        let mut table = Table::new("genes", "Genes by the share of patients in whom they are influential")
            .numbers("score", "Share of patients in whom the gene has influence of either order", shares)
            .counts(
                "consistent",
                "Cohorts in which its influence of one order shows in over half of the patients",
                counts,
            );
        for (order, name) in ["first", "second"].into_iter().enumerate().take(self.model.orders()) {
            let columns = || nodes.iter().map(move |node| order * self.genes.len() + node);
            let (share, mean) =
                (format!("Share of patients with influence on {name} neighbours"), "Its mean in those patients");
            table = table
                .numbers(&format!("share_{name}"), &share, columns().map(|column| tally.share(column)))
                .numbers(&format!("mean_{name}"), mean, columns().map(|column| tally.mean(column)));
        }
        table = self.add_surroundings(table, nodes, &self.changes, study);
        match &self.contrast.patients[..] {
            // The means over patients are then one patient's own values.
            [only] => of_sample(table, only.sample),
            _ => table,
        }
    }

    /// Adds each node's degree, its own change, its neighbours' change and its twins.
    pub fn add_surroundings(&self, table: Table, nodes: &[usize], changes: &[f32], study: &Study) -> Table {
        let near = nodes.iter().map(|&node| mean_over(self.topology.neighbours(node), changes));
        let mut table = table
            .counts("degree", "Number of first neighbours", nodes.iter().map(|&node| self.topology.degree(node)))
            .numbers(
                "own_change",
                "The gene's own change, which plays no part in its influence",
                nodes.iter().map(|&node| changes[node]),
            )
            .numbers("first_change", "Mean change of its first neighbours", near);
        if self.model == Model::Ego {
            let far = nodes.iter().map(|&node| self.topology.second_neighbours(node));
            let (counts, means): (Vec<_>, Vec<_>) = far.map(|far| (far.len(), mean_over(&far, changes))).unzip();
            table = table.counts("second_degree", "Number of second neighbours", counts).numbers(
                "second_change",
                "Mean change of its second neighbours",
                means,
            );
        }
        table.text(
            "twins",
            "Genes that the network cannot tell from this one; they share their influence",
            self.twin_names(nodes, study),
        )
    }

    /// A row for each patient and influential gene.
    pub fn influence_table(&self) -> Table {
        let of_patient =
            |(patient, fit): (usize, &Fit)| fit.nodes(self.genes.len()).into_iter().map(move |node| (patient, node));
        let rows: Vec<(usize, usize)> = self.fits.iter().enumerate().flat_map(of_patient).collect();
        let table = Table::new("influence", "Every patient's genes of influence")
            .samples("sample", "The case", rows.iter().map(|row| self.contrast.patients[row.0].sample))
            .genes("gene", "Gene symbol", rows.iter().map(|row| self.genes[row.1]));
        self.add_influences(table, &rows)
    }

    /// Adds the influence of each order for some (patient, node) pairs.
    pub fn add_influences(&self, table: Table, rows: &[(usize, usize)]) -> Table {
        ["first", "second"].into_iter().enumerate().take(self.model.orders()).fold(table, |table, (order, name)| {
            let influences =
                rows.iter().map(|&(patient, node)| self.fits[patient].orders(node, self.genes.len())[order]);
            table.numbers(name, &format!("Influence on {name} neighbours; positive raises them"), influences)
        })
    }

    pub fn patient_table(&self) -> Table {
        let (patients, fits) = (&self.contrast.patients, || self.fits.iter());
        Table::new("patients", "Each patient's model")
            .samples("sample", "The case", patients.iter().map(|patient| patient.sample))
            .text("cohort", "Its cohort", patients.iter().map(|patient| &self.contrast.cohort_names[patient.cohort]))
            .counts("genes", "Genes of influence; twins count once", fits().map(|fit| self.size(fit)))
            .numbers("explained", "Share of the squared changes that they explain", fits().map(|fit| fit.explained))
            .numbers("mixing", "The elastic net's mixing value; 1 is the lasso", fits().map(|fit| fit.mixing))
            .numbers("lambda", "Its penalty", fits().map(|fit| fit.lambda))
            .numbers("factor", "Influence is the elastic net's coefficient times this", fits().map(|fit| fit.factor))
            .selects("sample")
    }

    /// The sum of both orders, for each of `nodes`, which must be all that have influence in someone.
    pub fn scores(&self, nodes: &[usize], study: &Study) -> Scores {
        let rows: BTreeMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let mut patients: Vec<usize> = (0..self.fits.len()).collect();
        patients.sort_by_key(|&patient| self.contrast.patients[patient].sample);
        let mut values = Array2::zeros((nodes.len(), patients.len()));
        for (at, &patient) in patients.iter().enumerate() {
            self.fits[patient]
                .terms()
                .for_each(|(column, influence)| values[[rows[&(column % self.genes.len())], at]] += influence);
        }
        Scores {
            subject: "gene".into(),
            name: "influence".into(),
            labels: nodes.iter().map(|&node| self.name(node, study).clone()).collect(),
            samples: patients.iter().map(|&patient| self.contrast.patients[patient].sample).collect(),
            values,
        }
    }

    pub fn modules(&self, nodes: &[usize], study: &Study) -> Modules {
        let module = |&node: &usize| {
            let neighbours = most_changed(self.topology.neighbours(node), &self.changes);
            let members: Vec<usize> =
                [node].into_iter().chain(neighbours.into_iter().take(MODULE_NEIGHBOURS)).collect();
            Module {
                name: self.name(node, study).clone(),
                genes: members.iter().map(|&member| self.name(member, study).clone()).collect(),
                weights: members.iter().map(|&member| self.changes[member].into()).collect(),
                edges: self.topology.edges_among(&members),
            }
        };
        Modules {
            name: format!("{} genes with their neighbours", self.model.name()),
            universe: study.gene_names(&self.genes),
            modules: nodes.iter().take(MODULE_COUNT).map(module).collect(),
        }
    }
}
