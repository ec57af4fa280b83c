//! Whether a gene's mutation shows in expression: in that of all genes, and in its own.

use ndarray::{Array2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use super::cohort::Tumours;
use crate::{
    job::{Job, Shared, Task, Worker, block, block_count, wire},
    numeric::{product::dot_rows, vector::standardise_rows},
    stats::{
        binary::Background,
        normal_scores::normal_scores,
        pca::principal_components,
        tails::{LnP, normal_two_sided},
    },
    study::{Design, Kept, Study},
};

pub const VARIABLE_GENES: usize = 5000;
const MOST_COMPONENTS: usize = 30;
const TUMOURS_PER_COMPONENT: usize = 8;
const GENES_PER_TASK: usize = 128;

/// The first principal components of the most variable genes, as rows with variance 1.
pub fn components(study: &Study, design: &Design, tumours: &Tumours, genes: &[usize]) -> Array2<f32> {
    let variable = study.most_variable(genes, &tumours.samples, VARIABLE_GENES);
    let mut values = design.values(study, &variable, &tumours.samples, Kept::Nothing);
    normal_scores(&mut values);
    let count = (tumours.samples.len() / TUMOURS_PER_COMPONENT).min(MOST_COMPONENTS).min(variable.len() / 2);
    let mut scores = principal_components(values.view(), count).scores;
    standardise_rows(&mut scores);
    scores
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ExpressionTests {
    /// Of the gene's own expression, beyond what the components explain. Above 0 it is higher where mutated.
    pub cis_z: f64,
    pub footprint: LnP,
}

impl ExpressionTests {
    pub fn cis(&self) -> LnP {
        if self.cis_z.is_nan() { LnP::MISSING } else { normal_two_sided(self.cis_z) }
    }
}

#[derive(Serialize, Deserialize)]
struct Candidates {
    background: Background,
    #[serde(with = "wire::matrix")]
    components: Array2<f32>,
    /// Candidates by tumours.
    #[serde(with = "wire::matrix")]
    expression: Array2<f32>,
    status: Vec<Vec<Option<bool>>>,
}

#[derive(Serialize, Deserialize)]
pub struct TestGenes(Shared<Candidates>);

impl Task for TestGenes {
    type Output = Vec<ExpressionTests>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let Self(shared) = self;
        let Candidates { background, components, expression, status } = &*worker.get(*shared);
        let genes = block(index, status.len(), GENES_PER_TASK);
        let mut unexplained = expression.slice_axis(Axis(0), genes.clone().into()).to_owned();
        normal_scores(&mut unexplained);
        if components.nrows() > 0 {
            let slopes = dot_rows(unexplained.view(), components.view()) / components.ncols() as f32;
            unexplained -= &dot_rows(slopes.view(), components.t());
        }
        // One odd tumour can have a component to itself, and would make a driver of every gene that it has mutated.
        let mut components = components.clone();
        normal_scores(&mut components);
        normal_scores(&mut unexplained);

        let test = |(at, gene): (usize, usize)| {
            let rows = [components.view(), unexplained.row(at).insert_axis(Axis(0))];
            let features = concatenate(Axis(0), &rows).expect("both have a value for each tumour");
            let tests = background.fit(&status[gene]).map(|model| model.stepwise(&features));
            tests.map_or(ExpressionTests { cis_z: f64::NAN, footprint: LnP::MISSING }, |tests| ExpressionTests {
                cis_z: tests.last_z,
                footprint: tests.together,
            })
        };
        genes.enumerate().map(test).collect()
    }
}

/// `expression` and `status` have a row for each candidate.
pub async fn test_genes(
    job: &Job,
    tumours: &Tumours,
    components: &Array2<f32>,
    expression: Array2<f32>,
    status: &[Vec<Option<bool>>],
) -> Vec<ExpressionTests> {
    let (background, components) = (tumours.background.clone(), components.clone());
    let task = TestGenes(job.share(Candidates { background, components, expression, status: status.to_vec() }));
    job.stage("Testing mutations against expression", 1.0, &task, block_count(status.len(), GENES_PER_TASK))
        .await
        .concat()
}

/// How far each tumour lies towards the other mutated tumours, among the components. Its own status plays no part in
/// its score, so a gene without a footprint shows none.
pub fn scores(components: &Array2<f32>, status: &[Option<bool>]) -> Vec<f32> {
    let mut scores = vec![0.0; status.len()];
    for component in components.rows() {
        let (mut sums, mut counts) = ([0.0f32; 2], [0.0f32; 2]);
        for (value, known) in component.iter().zip(status) {
            if let Some(is_mutated) = *known {
                sums[usize::from(is_mutated)] += value;
                counts[usize::from(is_mutated)] += 1.0;
            }
        }
        for ((score, value), known) in scores.iter_mut().zip(component).zip(status) {
            let mean_of_others = |is_mutated: bool| {
                let (group, itself) = (usize::from(is_mutated), f32::from(*known == Some(is_mutated)));
                (sums[group] - itself * value) / (counts[group] - itself)
            };
            *score += value * (mean_of_others(true) - mean_of_others(false));
        }
    }
    scores
}
