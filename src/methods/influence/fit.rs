//! From a patient's paths to the one model that is reported.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    design::{LANES, Matrix},
    path::{Criterion, Path},
    solve,
};
use crate::{
    contract::field,
    fail,
    job::{
        Job, Shared, Task, Worker,
        wire::{self, packed},
    },
    numeric::random::Random,
    settings,
};

/// How the mixing value is chosen among the best models of each path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    BestBic,
    MostGenes,
}

settings! {
    #[derive(Clone, Serialize, Deserialize)]
    pub struct Selection {
        /// The elastic net's mixing values to try for each patient; 1 is the lasso. A single value is quicker.
        mixing: Vec<f64> = field::numbers("Mixing values", 0.01..=1.0)
            .default("0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1")
            .and_then(|mut values, _| {
                values.sort_by(|a, b| b.total_cmp(a));
                values.dedup();
                if values.len() > 20 {
                    fail!("There are {} values. Give at most 20.", values.len());
                }
                Ok(values)
            })
            .advanced(),
        /// How each patient's mixing value is chosen.
        mixing_rule: Rule = field::choice("Mixing rule", &[
            ("bic", "Best BIC", Rule::BestBic),
            ("most", "Most genes, as in the paper", Rule::MostGenes),
        ]).advanced(),
        /// The error in the BIC. Without rescaling, shrinkage leaves many real patients with no gene at all.
        bic: Criterion = field::choice("BIC", &[
            ("rescaled", "Variance from the rescaled fit", Criterion::Rescaled),
            ("profile", "Variance from the shrunken fit", Criterion::Profile),
            ("fixed", "Variance of the changes", Criterion::Fixed),
        ]).advanced(),
    }
}

/// One patient's model.
#[derive(Clone, Serialize, Deserialize)]
pub struct PatientFit {
    /// The columns with influence, in rising order.
    #[serde(with = "packed")]
    pub columns: Vec<u32>,
    /// The elastic net's coefficients times `factor`.
    #[serde(with = "packed")]
    pub influences: Vec<f32>,
    pub factor: f64,
    pub mixing: f64,
    pub lambda: f64,
    pub explained: f64,
    pub is_cut_off: bool,
    pub converged: bool,
}

impl PatientFit {
    /// Paths come by falling mixing value, and the first of equals is taken.
    pub fn choose(paths: &[Path], rule: Rule, matrix: &Matrix) -> Self {
        let cost = |path: &Path| match rule {
            Rule::BestBic => path.points[path.best()].bic,
            Rule::MostGenes => -(path.points[path.best()].size as f64),
        };
        let path = paths.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there is a mixing value");
        let point = &path.points[path.best()];
        let influence =
            |(column, weight): (u32, f32)| (column, weight * matrix.unit(column as usize) * point.factor as f32);
        let (columns, influences) = share_among_twins(&point.weights, &matrix.twins).into_iter().map(influence).unzip();
        Self {
            columns,
            influences,
            factor: point.factor,
            mixing: path.mixing,
            lambda: f64::from(point.l1) / path.mixing,
            explained: point.explained,
            is_cut_off: path.is_cut_off(),
            converged: point.converged,
        }
    }

    /// (column, influence)
    pub fn terms(&self) -> impl Iterator<Item = (usize, f32)> {
        self.columns.iter().map(|&column| column as usize).zip(self.influences.iter().copied())
    }

    pub fn influence(&self, column: usize) -> f32 {
        self.columns.binary_search(&(column as u32)).map_or(0.0, |at| self.influences[at])
    }

    /// A node's first- and second-order influence.
    pub fn orders(&self, node: usize, node_count: usize) -> [f32; 2] {
        [self.influence(node), self.influence(node_count + node)]
    }

    /// The nodes with influence of either order, in rising order.
    pub fn nodes(&self, node_count: usize) -> Vec<usize> {
        let nodes: BTreeSet<usize> = self.terms().map(|(column, _)| column % node_count).collect();
        nodes.into_iter().collect()
    }
}

/// The lasso may split a weight among equal columns in any way. Equal shares are as optimal, and favour no name.
fn share_among_twins(weights: &[(u32, f32)], twins: &[u32]) -> Vec<(u32, f32)> {
    let mut groups = BTreeMap::<u32, (f32, f32)>::new();
    for &(column, weight) in weights {
        let (sum, _) = groups.entry(twins[column as usize]).or_default();
        *sum += weight;
    }
    let members: Vec<(u32, &u32)> = (0..).zip(twins).filter(|(_, first)| groups.contains_key(first)).collect();
    for &(_, &first) in &members {
        let (_, count) = groups.entry(first).or_default();
        *count += 1.0;
    }
    let share = |(sum, count): (f32, f32)| sum / count;
    members.into_iter().map(|(column, first)| (column, share(groups[first]))).collect()
}

impl Selection {
    /// For a methods section.
    pub fn describe(&self) -> String {
        let Self { mixing, mixing_rule, bic } = self;
        let error = match bic {
            Criterion::Rescaled => "the residual variance after rescaling the coefficients by one least-squares factor",
            Criterion::Profile => "the residual variance",
            Criterion::Fixed => "the variance of the changes",
        };
        let rule = if *mixing_rule == Rule::BestBic { "the best BIC" } else { "the most genes" };
        let mixing = match &mixing[..] {
            [only] => format!("The mixing value was {only}"),
            all => format!(
                "Of the mixing values {}, that with {rule} was kept",
                all.iter().rev().map(f64::to_string).collect::<Vec<_>>().join(", ")
            ),
        };
        format!("The penalty was chosen by BIC with {error}. {mixing}.")
    }

    pub fn paths(&self, matrix: &Matrix, changes: &[Vec<f32>]) -> Vec<Vec<Path>> {
        solve::paths(matrix, changes, &self.mixing, self.bic)
    }
}

/// Each patient's change at each node.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Changes {
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
}

/// Fits some patients, eight to a task.
#[derive(Serialize, Deserialize)]
pub struct FitPatients {
    pub matrix: Shared<Matrix>,
    pub changes: Shared<Changes>,
    pub selection: Selection,
    /// (patient, shuffle): the patient's changes are dealt to the nodes by that shuffle, if there is one.
    pub patients: Vec<(usize, Option<usize>)>,
    pub seed: u64,
}

impl Task for FitPatients {
    type Output = Vec<PatientFit>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<PatientFit> {
        let (matrix, all) = (worker.get(self.matrix), worker.get(self.changes));
        let changes_of = |&(patient, shuffle): &(usize, Option<usize>)| {
            let mut changes = all.values.row(patient).to_vec();
            if let Some(shuffle) = shuffle {
                Random::new(self.seed, "gene labels", shuffle).shuffle(&mut changes);
            }
            changes
        };
        let changes: Vec<Vec<f32>> = self.patients.iter().skip(index * LANES).take(LANES).map(changes_of).collect();
        let paths = self.selection.paths(&matrix, &changes);
        paths.iter().map(|paths| PatientFit::choose(paths, self.selection.mixing_rule, &matrix)).collect()
    }
}

impl FitPatients {
    pub async fn all(&self, job: &Job, label: &str, weight: f64) -> Vec<PatientFit> {
        job.stage(label, weight, self, self.patients.len().div_ceil(LANES)).await.concat()
    }
}
