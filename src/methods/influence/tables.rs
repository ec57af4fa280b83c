//! The tables, scores and modules that follow from the patients' models.

use std::collections::BTreeMap;

use ndarray::Array2;

use super::{
    consistency::InfluenceCounts,
    design::Model,
    fit::PatientFit,
    outcome::{Outcome, mean_over, most_changed},
};
use crate::{
    stats::tails::LnP,
    study::{Module, Modules, Scores, Study, Table},
};

/// The top genes become modules, each with its most changed neighbours.
const MODULE_COUNT: usize = 100;
const MODULE_NEIGHBOURS: usize = 50;

/// Adds the column that marks a table as one patient's.
pub fn of_sample(table: Table, sample: usize) -> Table {
    let rows = table.row_count();
    table.samples("sample", "The case", std::iter::repeat_n(sample, rows))
}

impl Outcome {
    /// The columns of `genes.tsv`.
    pub fn gene_table(&self, nodes: &[usize], shares: Vec<f64>, study: &Study) -> Table {
        let (tally, consistent) = (InfluenceCounts::new(&self.fits, self.genes.len()), self.consistent());
        let counts = nodes.iter().map(|node| consistent.iter().filter(|list| list.contains(node)).count());
        let mut table = Table::new("genes", "Genes by the share of patients in whom they are influential")
            .numbers("score", "Share of patients in whom the gene has influence of either order", shares)
            .counts(
                "consistent",
                "Cohorts in which its influence of one order shows in over half of the patients, beyond chance in the controls",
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
        if !self.adjusted_p.is_empty() {
            let least_p = |&node: &usize| {
                let tests = self
                    .adjusted_p
                    .iter()
                    .flat_map(|tests| [node, self.genes.len() + node].map(|column| tests.get(&column)));
                tests.flatten().copied().reduce(|a, b| if b < a { b } else { a }).unwrap_or(LnP::MISSING)
            };
            let help = "For a gene that recurs: whether its neighbours differ from the controls', corrected for all genes and cohorts";
            table = table.probabilities("adjusted_p", help, nodes.iter().map(least_p));
        }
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
        let of_patient = |(patient, fit): (usize, &PatientFit)| {
            fit.nodes(self.genes.len()).into_iter().map(move |node| (patient, node))
        };
        let rows: Vec<(usize, usize)> = self.fits.iter().enumerate().flat_map(of_patient).collect();
        let table = Table::new("influence", "Every patient's genes of influence")
            .samples("sample", "The case", rows.iter().map(|&(patient, _)| self.contrast.patients[patient].sample))
            .genes("gene", "Gene symbol", rows.iter().map(|&(_, node)| self.genes[node]));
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
