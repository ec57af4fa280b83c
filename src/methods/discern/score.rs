//! The two regressions of each gene, and the score that compares them.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::conditions::{Conditions, Predictors};
use crate::{
    job::{Job, Shared, Task, Worker, block, block_count},
    numeric::{
        elastic_net::{ElasticNet, Penalty, Problem},
        vector::{row, submatrix},
    },
};

/// A largest change of 1e-4 leaves scores over 1% off.
pub const TOLERANCE: f32 = 1e-5;
const GENES_PER_TASK: usize = 192;
const SMALLEST_DENOMINATOR: f64 = 1e-6;

/// One gene's fit. Index 0 is the case and 1 the control.
#[derive(Clone, Serialize, Deserialize)]
pub struct TargetFit {
    /// `errors[s][t]` is the mean squared error in the samples of `s` with the weights of `t`.
    pub errors: [[f32; 2]; 2],
    /// (regulator, weight) in each condition.
    pub weights: [Vec<(u32, f32)>; 2],
    pub converged: bool,
}

impl TargetFit {
    pub fn d0(&self) -> f64 {
        f64::from(self.errors[0][1]) + f64::from(self.errors[1][0])
    }

    pub fn own_error(&self) -> f64 {
        f64::from(self.errors[0][0]) + f64::from(self.errors[1][1])
    }

    pub fn score(&self) -> f64 {
        self.d0() / self.own_error().max(SMALLEST_DENOMINATOR)
    }
}

/// Fits `genes`, whose standardised values in each condition are the rows of `targets`.
pub fn fit_genes(
    data: &Conditions,
    genes: &[usize],
    predictors: &[Predictors; 2],
    targets: &[Array2<f32>; 2],
    lambdas: [f32; 2],
    tolerance: f32,
) -> Vec<TargetFit> {
    let mut solver = ElasticNet::default();
    let mut fits = vec![TargetFit { errors: [[0.0; 2]; 2], weights: Default::default(), converged: true }; genes.len()];
    // One condition at a time, so that its correlations stay in the cache.
    for trained in 0..2 {
        let products = predictors[trained].correlate(&targets[trained]);
        for (at, fit) in fits.iter_mut().enumerate() {
            let (design, excluded) = (&predictors[trained].correlations, data.as_regulator(genes[at]));
            let problem = Problem { design, products: row(&products, at), excluded, unpenalised: 0 };
            solver.reset();
            fit.converged &= solver.solve(&problem, Penalty::lasso(lambdas[trained]), tolerance);
            fit.weights[trained] = solver.weights().to_vec();
            for tested in 0..2 {
                let target = row(&targets[tested], at);
                fit.errors[tested][trained] = predictors[tested].rows.mean_squared_error(target, solver.weights());
            }
        }
    }
    fits
}

#[derive(Serialize, Deserialize)]
pub struct ScoreGenes {
    data: Shared<Conditions>,
    lambdas: [f32; 2],
}

impl Task for ScoreGenes {
    type Output = Vec<TargetFit>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<TargetFit> {
        let data = worker.get(self.data);
        let predictors =
            worker.derived(self.data, |data| data.samples().map(|samples| Predictors::new(data, &samples)));
        let genes: Vec<usize> = block(index, data.values.nrows(), GENES_PER_TASK).collect();
        let targets = data.samples().map(|samples| submatrix(&data.values, &genes, &samples));
        fit_genes(&data, &genes, &predictors, &targets, self.lambdas, TOLERANCE)
    }
}

/// Fits every gene.
pub async fn fit_all(job: &Job, data: Shared<Conditions>, gene_count: usize, lambdas: [f32; 2]) -> Vec<TargetFit> {
    let tasks = block_count(gene_count, GENES_PER_TASK);
    job.stage("Fitting each gene's regulators", 1.0, &ScoreGenes { data, lambdas }, tasks)
        .await
        .into_iter()
        .flatten()
        .collect()
}
