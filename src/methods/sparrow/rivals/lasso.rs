//! LASSO1 and LASSO2: each gene's lasso at the penalty with the least cross-validated error, and at the largest
//! within one standard error of that.
//!
//! The grid is glmnet's. Rather than solve all of it, the search strides down until the error has turned, then
//! halves its stride around the lowest point.

use std::collections::BTreeMap;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker},
    methods::sparrow::data::Data,
    numeric::{
        elastic_net::{ElasticNet, Penalty, Problem},
        fixed_point::{Correlations, Rows},
        random::{Fold, Random},
        vector::{Moments, geometric_grid, row, standardise_rows, submatrix},
    },
    stats::held_out::{like_training, squared_error},
};

pub const FOLDS: usize = 10;
const GRID: usize = 100;
const STRIDE: usize = 8;
/// The error has turned once it is this much above its least, or else two strides after it.
const CLEAR_RISE: f64 = 1.02;
/// About what glmnet stops at.
const FOLD_TOLERANCE: f32 = 3e-4;
const FINAL_TOLERANCE: f32 = 1e-5;
const TARGETS_PER_TASK: usize = 8;

/// (regulator, weight)
pub type Weights = Vec<(u32, f32)>;

/// Some rows in one fold, standardised over its training samples.
struct Standardised {
    training: Rows,
    held_out: Array2<f32>,
    moments: Vec<Moments>,
}

impl Standardised {
    fn new(values: &Array2<f32>, fold: &Fold) -> Self {
        let rows: Vec<usize> = (0..values.nrows()).collect();
        let mut training = submatrix(values, &rows, &fold.training);
        let moments = standardise_rows(&mut training);
        Self {
            training: Rows::new(&training),
            held_out: like_training(values, &rows, &fold.held_out, &moments),
            moments,
        }
    }
}

/// The regulators in one fold.
struct Predictors {
    fold: Fold,
    values: Standardised,
    correlations: Correlations,
}

pub struct Lasso {
    /// In every fold and, last, in all samples.
    folds: Vec<Predictors>,
}

/// Some targets in one fold.
struct Targets {
    products: Array2<f32>,
    held_out: Array2<f32>,
    moments: Vec<Moments>,
}

impl Lasso {
    /// From standardised rows.
    pub fn new(regulators: &Array2<f32>, mut folds: Vec<Fold>) -> Self {
        let in_fold = |fold: Fold| {
            let values = Standardised::new(regulators, &fold);
            Predictors { fold, correlations: values.training.correlations(), values }
        };
        folds.push(Fold { training: (0..regulators.ncols()).collect(), held_out: Vec::new() });
        Self { folds: folds.into_iter().map(in_fold).collect() }
    }

    /// Both fits of each standardised target. `excluded` names a regulator to leave out for each.
    pub fn fit(&self, targets: &Array2<f32>, excluded: &[Option<usize>]) -> Vec<[Weights; 2]> {
        let in_fold = |predictors: &Predictors| {
            let Standardised { training, held_out, moments } = Standardised::new(targets, &predictors.fold);
            Targets { products: predictors.values.training.correlate(&training), held_out, moments }
        };
        let responses: Vec<Targets> = self.folds.iter().map(in_fold).collect();
        let fit = |(target, &excluded): (usize, &Option<usize>)| {
            let products = row(&responses[responses.len() - 1].products, target);
            let others = products.iter().enumerate().filter(|&(regulator, _)| Some(regulator) != excluded);
            let largest = f64::from(others.fold(1e-6, |largest, (_, product)| product.abs().max(largest)));
            let grid =
                geometric_grid(largest, largest * if targets.ncols() < products.len() { 1e-2 } else { 1e-4 }, GRID);
            let (solver, points) = (ElasticNet::default(), BTreeMap::new());
            let mut path =
                ErrorCurve { folds: &self.folds, responses: &responses, target, excluded, grid, solver, points };
            path.choose().map(|step| path.refit(step))
        };
        excluded.iter().enumerate().map(fit).collect()
    }
}

struct Validated {
    error: f64,
    standard_error: f64,
    /// In each fold.
    weights: Vec<Weights>,
}

/// One target's cross-validated error, at the steps of the grid that were asked for so far.
struct ErrorCurve<'a> {
    folds: &'a [Predictors],
    responses: &'a [Targets],
    target: usize,
    excluded: Option<usize>,
    grid: Vec<f64>,
    solver: ElasticNet,
    points: BTreeMap<usize, Validated>,
}

impl ErrorCurve<'_> {
    fn choose(&mut self) -> [usize; 2] {
        let mut best = 0;
        for step in (0..GRID).step_by(STRIDE).chain([GRID - 1]) {
            if self.error(step) < self.error(best) {
                best = step;
            } else if self.error(step) > CLEAR_RISE * self.error(best) || step >= best + 2 * STRIDE {
                break;
            }
        }
        for stride in [STRIDE / 2, STRIDE / 4, STRIDE / 8] {
            let sides = [best.saturating_sub(stride), (best + stride).min(GRID - 1)];
            best = sides.into_iter().find(|&side| self.error(side) < self.error(best)).unwrap_or(best);
        }
        let limit = self.error(best) + self.points[&best].standard_error;
        let mut within = self.points.iter().find(|(_, point)| point.error <= limit).map_or(best, |(&step, _)| step);
        let mut beyond = self.points.range(..within).next_back().map_or(0, |(&step, _)| step);
        while within > beyond + 1 {
            let middle = (within + beyond) / 2;
            if self.error(middle) <= limit {
                within = middle;
            } else {
                beyond = middle;
            }
        }
        [best, within]
    }

    fn solve(&mut self, fold: usize, step: usize, guess: &[(u32, f32)], tolerance: f32) -> Weights {
        let Targets { products, moments, .. } = &self.responses[fold];
        let (design, products) = (&self.folds[fold].correlations, row(products, self.target));
        let lambda = self.grid[step] / moments[self.target].sd.max(1e-6);
        self.solver.start_from(guess);
        let problem = Problem { design, products, excluded: self.excluded, unpenalised: 0 };
        self.solver.solve(&problem, Penalty::lasso(lambda as f32), tolerance);
        let mut weights = self.solver.weights().to_vec();
        weights.sort_unstable_by_key(|&(regulator, _)| regulator);
        weights
    }

    /// Between two solved steps, the line that joins their solutions: the path is nearly straight there.
    fn guess(&self, fold: usize, step: usize) -> Weights {
        let Some((&before, sparser)) = self.points.range(..step).next_back() else { return Vec::new() };
        let Some((&after, denser)) = self.points.range(step..).next() else { return sparser.weights[fold].clone() };
        let share = ((self.grid[before] - self.grid[step]) / (self.grid[before] - self.grid[after])) as f32;
        let parts = [(sparser, 1.0 - share), (denser, share)].into_iter();
        let mut weights: Weights = parts
            .flat_map(|(point, part)| {
                point.weights[fold].iter().map(move |&(regulator, weight)| (regulator, weight * part))
            })
            .collect();
        weights.sort_by_key(|&(regulator, _)| regulator);
        let summed = |same: &[(u32, f32)]| {
            let (regulator, _) = same[0];
            (regulator, same.iter().map(|&(_, weight)| weight).sum())
        };
        weights.chunk_by(|(a, _), (b, _)| a == b).map(summed).collect()
    }

    fn error(&mut self, step: usize) -> f64 {
        if !self.points.contains_key(&step) {
            let point = self.validate(step);
            self.points.insert(step, point);
        }
        self.points[&step].error
    }

    fn validate(&mut self, step: usize) -> Validated {
        let folds = self.folds.len() - 1;
        let weights: Vec<Weights> =
            (0..folds).map(|fold| self.solve(fold, step, &self.guess(fold, step), FOLD_TOLERANCE)).collect();
        let samples = self.folds[folds].fold.training.len() as f64;
        let share_and_error = |((fold, responses), weights): ((&Predictors, &Targets), &Weights)| {
            let held_out = row(&responses.held_out, self.target);
            let squares = squared_error(held_out, &fold.values.held_out, weights);
            let (count, sd) = (held_out.len() as f64, responses.moments[self.target].sd);
            (count / samples, f64::from(squares) * sd * sd / count)
        };
        let errors: Vec<(f64, f64)> =
            self.folds.iter().zip(self.responses).zip(&weights).map(share_and_error).collect();
        let error = errors.iter().map(|(share, of_fold)| share * of_fold).sum();
        let variance: f64 = errors.iter().map(|(share, of_fold)| share * (of_fold - error) * (of_fold - error)).sum();
        Validated { error, standard_error: (variance / (folds - 1) as f64).sqrt(), weights }
    }

    fn refit(&mut self, step: usize) -> Weights {
        // The grid starts where the first regulator is about to enter, and rounding must not let it in.
        if step == 0 {
            return Vec::new();
        }
        self.solve(self.folds.len() - 1, step, &self.points[&step].weights[0].clone(), FINAL_TOLERANCE)
    }
}

#[derive(Serialize, Deserialize)]
pub struct FitLassos {
    data: Shared<Data>,
}

impl Task for FitLassos {
    type Output = Vec<[Weights; 2]>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let lasso = worker.derived(self.data, |data| {
            Lasso::new(
                &data.regulator_values(),
                Random::new(data.seed, "sparrow folds", 0).folds(data.samples(), FOLDS),
            )
        });
        let data = worker.get(self.data);
        let targets = data.task_targets(index, TARGETS_PER_TASK);
        lasso.fit(&data.rows(targets), &targets.iter().map(|&gene| data.as_regulator(gene)).collect::<Vec<_>>())
    }
}

/// The bytes that a worker needs, with SPARROW's own beside them.
pub fn memory(data: &Data) -> u64 {
    data.memory(2 * (FOLDS as u64 + 1) + 4, FOLDS as u64 + 3)
}

pub async fn fit_all(job: &Job, weight: f64, shared: Shared<Data>, data: &Data) -> Vec<[Weights; 2]> {
    let blocks = job
        .divided(true)
        .stage("Cross-validating lassos", weight, &FitLassos { data: shared }, data.task_count(TARGETS_PER_TASK))
        .await;
    blocks.into_iter().flatten().collect()
}
