//! One mixing value's path of penalties, and the BIC along it.

use serde::{Deserialize, Serialize};

use super::{design::Matrix, screen::Screen};
use crate::numeric::elastic_net::{ElasticNet, Penalty, Problem};

const STEPS: usize = 50;
/// The last penalty as a share of the first.
const DEPTH: f64 = 0.001;
/// Unless its BIC is still falling, a path ends beyond a twentieth of the genes, within these limits. In a small
/// network, denser models are slow to fit and are not chosen.
const USUAL_SIZES: (usize, usize) = (60, 300);
/// No model has more coefficients than this, or than half the genes.
const MAX_SIZE: usize = 2000;
/// The optimality conditions hold to about this share of the penalty.
pub const TOLERANCE: f32 = 1e-4;

/// What the BIC takes for a model's error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Criterion {
    /// `d ln(RSS / d)` after all coefficients are multiplied by the one factor that fits best. The penalty shrinks
    /// real effects so much that without this the empty model often wins.
    Rescaled,
    /// `d ln(RSS / d)`
    Profile,
    /// `RSS / var(z)`
    Fixed,
}

/// What a path needs to know of one patient's changes.
pub struct Response {
    pub squares: f64,
    pub variance: f64,
    /// The smallest lasso penalty at which no column enters.
    pub largest_product: f32,
}

/// The solution at one penalty.
#[derive(Clone, Default)]
pub struct Point {
    pub l1: f32,
    /// (column, weight)
    pub weights: Vec<(u32, f32)>,
    /// The number of distinct columns with a weight.
    pub size: usize,
    /// The factor by which the criterion multiplied the weights.
    pub factor: f64,
    /// The share of the squared changes that is explained.
    pub explained: f64,
    /// Relative to the empty model.
    pub bic: f64,
    pub converged: bool,
}

pub struct Path {
    pub mixing: f64,
    /// The first is the empty model.
    pub points: Vec<Point>,
    /// How many points are known to be optimal over all columns, and not only over the screen.
    pub verified: usize,
    criterion: Criterion,
    usual_size: usize,
    max_size: usize,
}

impl Path {
    pub fn new(mixing: f64, criterion: Criterion, response: &Response, matrix: &Matrix) -> Self {
        let empty = Point { l1: response.largest_product, factor: 1.0, converged: true, ..Point::default() };
        let (smallest, largest) = USUAL_SIZES;
        let usual_size = (matrix.node_count / 20).clamp(smallest, largest);
        let max_size = MAX_SIZE.min(matrix.node_count / 2);
        Self { mixing, points: vec![empty], verified: 1, criterion, usual_size, max_size }
    }

    /// The step with the lowest BIC; the first, if several tie.
    pub fn best(&self) -> usize {
        let allowed = (0..self.points.len()).filter(|&step| self.points[step].size <= self.max_size);
        allowed.min_by(|&a, &b| self.points[a].bic.total_cmp(&self.points[b].bic)).unwrap_or(0)
    }

    /// Whether the path met a limit before the BIC had turned.
    pub fn is_cut_off(&self) -> bool {
        let best = self.best();
        best > 0 && self.points.get(best + 1).is_none_or(|next| next.bic < self.points[best].bic)
    }

    pub fn is_finished(&self) -> bool {
        let (step, last) = (self.points.len() - 1, &self.points[self.points.len() - 1]);
        step + 1 == STEPS
            || last.l1 == 0.0
            || last.size > self.max_size
            || (last.size > self.usual_size && self.best() < step)
    }

    pub fn unverified(&self) -> &[Point] {
        &self.points[self.verified..]
    }

    /// Solves the rest of the path within the screen, starting from the first point that was not verified.
    pub fn extend(&mut self, solver: &mut ElasticNet, screen: &Screen, matrix: &Matrix, response: &Response) {
        let guess = self.points.get(self.verified).map_or(&[][..], |point| &point.weights);
        let place = |column| screen.columns.binary_search(&column).expect("screens only grow") as u32;
        solver.start_from(&guess.iter().map(|&(column, weight)| (place(column), weight)).collect::<Vec<_>>());
        self.points.truncate(self.verified);
        let problem = Problem { design: screen, products: &screen.products, excluded: None, unpenalised: 0 };
        while !self.is_finished() {
            let l1 =
                f64::from(response.largest_product) * libm::pow(DEPTH, self.points.len() as f64 / (STEPS - 1) as f64);
            let penalty = Penalty { l1: l1 as f32, l2: (l1 * (1.0 - self.mixing) / self.mixing) as f32 };
            let converged = solver.solve(&problem, penalty, TOLERANCE * penalty.l1 / (matrix.curvature + penalty.l2));
            self.points.push(Point { l1: penalty.l1, converged, ..self.judge(solver, screen, matrix, response) });
        }
    }

    fn judge(&self, solver: &ElasticNet, screen: &Screen, matrix: &Matrix, response: &Response) -> Point {
        // With fitted values f, these are z.f and f.f.
        let (mut agreement, mut fitted) = (0.0, 0.0);
        for &(place, weight) in solver.weights() {
            let [product, gradient] = [&screen.products, solver.gradient()].map(|all| f64::from(all[place as usize]));
            agreement += f64::from(weight) * product;
            fitted += f64::from(weight) * (product - gradient);
        }
        let weights: Vec<(u32, f32)> =
            solver.weights().iter().map(|&(place, weight)| (screen.columns[place as usize], weight)).collect();
        let size =
            count_distinct(weights.iter().map(|&(column, _)| matrix.twins[column as usize]), matrix.column_count());
        let factor = if self.criterion == Criterion::Rescaled && fitted > 0.0 { agreement / fitted } else { 1.0 };
        // Single precision cannot tell smaller errors apart.
        let explained = (factor * (2.0 * agreement - factor * fitted) / response.squares).min(1.0 - 1e-5);
        let genes = matrix.node_count as f64;
        let error = match self.criterion {
            Criterion::Rescaled | Criterion::Profile => genes * libm::log1p(-explained),
            Criterion::Fixed => -explained * response.squares / response.variance.max(1e-5 * response.squares / genes),
        };
        Point { weights, size, factor, explained, bic: error + size as f64 * libm::log(genes), ..Point::default() }
    }
}

fn count_distinct(values: impl Iterator<Item = u32>, limit: usize) -> usize {
    let mut words = vec![0_u64; limit.div_ceil(64)];
    values.for_each(|value| words[value as usize / 64] |= 1 << (value % 64));
    words.iter().map(|word| word.count_ones() as usize).sum()
}
