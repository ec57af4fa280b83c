//! Training elastic-net Cox models as stages: lambda by cross-validation, then the fit.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    Result, error,
    job::{Job, Shared, Task, Worker, wire},
    numeric::{
        random::{Fold, Random},
        vector::geometric_grid,
    },
    stats::{
        basic::pick,
        survival::{Baseline, RiskModel, Training},
    },
};

/// The last penalty of the grid, as a share of the first.
const SMALLEST_SHARE: f64 = 0.01;

/// Every patient of the analysis.
#[derive(Serialize, Deserialize)]
pub struct AllPatients {
    /// Genes by patients, standardised within cohorts.
    #[serde(with = "wire::matrix")]
    pub expression: Array2<f32>,
    pub baseline: Baseline,
}

/// One way of making a model, and the groups of patients to make one from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Course {
    pub pool: Shared<AllPatients>,
    pub groups: Vec<Vec<usize>>,
    pub candidates: Vec<usize>,
    pub keep: usize,
    pub alpha: f64,
    pub folds: usize,
    pub penalties: usize,
    pub is_whole_path: bool,
    pub seed: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Learned {
    pub model: RiskModel,
    /// Each penalty that every fold reached, with the held-out deviance per event.
    pub curve: Vec<(f64, f64)>,
    pub chosen: usize,
}

impl Course {
    pub fn training<'a>(&'a self, pool: &'a AllPatients) -> Training<'a> {
        let AllPatients { expression, baseline } = pool;
        Training { predictors: expression, baseline, candidates: &self.candidates, keep: self.keep, alpha: self.alpha }
    }

    /// A model for each group.
    pub async fn learn(&self, job: &Job, pool: &AllPatients) -> Result<Vec<Learned>> {
        let grid = |group: &Vec<usize>| match self.training(pool).largest_lambda(group) {
            largest if largest > 0.0 => geometric_grid(largest, largest * SMALLEST_SHARE, self.penalties),
            _ => Vec::new(),
        };
        let mut plan = PenaltyGrids { course: self.clone(), grids: self.groups.iter().map(grid).collect() };
        let (validate, count) = (Validate { plan: plan.clone() }, self.groups.len());
        let deviances =
            job.divided(true).stage("Cross-validating the penalty", 0.9, &validate, count * self.folds).await;
        let mut learned = Vec::new();
        for ((folds, grid), group) in deviances.chunks(self.folds).zip(&mut plan.grids).zip(&self.groups) {
            let (reached, events) =
                (folds.iter().map(Vec::len).min().unwrap_or(0), pool.baseline.survival.select(group).event_count());
            let point = |at: usize| (grid[at], folds.iter().map(|fold| fold[at]).sum::<f64>() / events as f64);
            let curve: Vec<(f64, f64)> = (0..reached).map(point).collect();
            // The first penalty keeps no gene, and so would leave nothing to test.
            let deviances = curve.iter().map(|&(_, deviance)| deviance).enumerate().skip(1);
            let chosen = deviances.min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(step, _)| step);
            grid.truncate(chosen + 1);
            learned.push(Learned { model: RiskModel::default(), curve, chosen });
        }
        for (learned, model) in
            learned.iter_mut().zip(job.stage("Fitting the model", 0.1, &FitFold { plan }, count).await)
        {
            learned.model = model.ok_or_else(|| {
                error!("The penalised Cox model does not converge. Adjust for fewer covariates, or merge rare groups.")
            })?;
        }
        Ok(learned)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct PenaltyGrids {
    course: Course,
    /// Falling penalties for each group; none if its outcomes say nothing.
    grids: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Validate {
    plan: PenaltyGrids,
}

impl Task for Validate {
    type Output = Vec<f64>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<f64> {
        let PenaltyGrids { course, grids } = &self.plan;
        let (pool, group, fold) = (worker.get(course.pool), index / course.folds, index % course.folds);
        let patients = &course.groups[group];
        let Fold { training: fitted, held_out } =
            &Random::new(course.seed, "penalty folds", group).folds(patients.len(), course.folds)[fold];
        // The smallest penalties cost the most and overfit without fail. A fold gives up on them once it has lost
        // more than one unit of deviance for each of its events, far beyond what noise does.
        let margin = 10.0 + pool.baseline.survival.select(&pick(patients, held_out)).event_count() as f64;
        let (training, fitted, mut best) = (course.training(&pool), pick(patients, fitted), f64::INFINITY);
        let is_hopeful = |&deviance: &f64| {
            best = deviance.min(best);
            course.is_whole_path || deviance < best + margin
        };
        training.held_out_deviances(patients, &fitted, &grids[group]).take_while(is_hopeful).collect()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct FitFold {
    plan: PenaltyGrids,
}

impl Task for FitFold {
    type Output = Option<RiskModel>;

    fn run(&self, group: usize, worker: &Worker) -> Self::Output {
        let (PenaltyGrids { course, grids }, pool) = (&self.plan, worker.get(self.plan.course.pool));
        let (training, patients) = (course.training(&pool), &course.groups[group]);
        if grids[group].is_empty() {
            Some(training.covariates_alone(patients))
        } else {
            training.fit(patients, &grids[group])
        }
    }
}
