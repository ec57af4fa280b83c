//! Linear models with an intercept and a few predictors.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    numeric::{
        rank::{median, quantile, sorted},
        vector::Moments,
    },
    stats::{
        basic::pearson,
        linear::Cholesky,
        tails::{LEVEL, LnP, critical_value, student_two_sided},
    },
};

/// Huber's constant, which costs 5% of efficiency on normal data.
const HUBER: f64 = 1.345;
/// The stopping rule of MASS's `rlm`, whose results these then equal.
const TOLERANCE: f64 = 1e-4;
const MAX_ROUNDS: usize = 20;

/// The least-squares line of y on x.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub intercept: f64,
    pub slope: f64,
    pub r_squared: f64,
}

impl Line {
    pub fn fit(x: &[f64], y: &[f64]) -> Self {
        let (across, up, correlation) = (Moments::of(x), Moments::of(y), pearson(x, y));
        let slope = if up.sd == 0.0 { 0.0 } else { correlation * up.sd / across.sd };
        Self { intercept: up.mean - slope * across.mean, slope, r_squared: correlation * correlation }
    }

    pub fn at(&self, x: f64) -> f64 {
        self.intercept + self.slope * x
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Coefficient {
    pub estimate: f64,
    pub se: f64,
    pub degrees: f64,
}

impl Coefficient {
    pub fn p(&self) -> LnP {
        student_two_sided(self.estimate / self.se, self.degrees)
    }

    /// The ends of the 95% interval.
    pub fn interval(&self) -> [f64; 2] {
        let reach = self.se * critical_value(LnP::of(LEVEL), |t| student_two_sided(t, self.degrees));
        [self.estimate - reach, self.estimate + reach]
    }
}

/// A column of ones, then the centred predictors.
struct Predictors<'a> {
    columns: Vec<Vec<f64>>,
    response: &'a [f64],
}

impl<'a> Predictors<'a> {
    fn new(predictors: &[&[f64]], response: &'a [f64]) -> Option<Self> {
        let centred = |values: &&[f64]| {
            let mean = Moments::of(values).mean;
            values.iter().map(|value| value - mean).collect()
        };
        let columns: Vec<Vec<f64>> =
            [vec![1.0; response.len()]].into_iter().chain(predictors.iter().map(centred)).collect();
        (response.len() > columns.len() && Moments::of(response).sd > 0.0).then_some(Self { columns, response })
    }

    /// The factor of the weighted cross-products, the estimates and the residuals.
    fn solve(&self, weights: &[f64]) -> Option<(Cholesky, Vec<f64>, Vec<f64>)> {
        let product = |a: &[f64], b: &[f64]| a.iter().zip(b).zip(weights).map(|((a, b), weight)| a * b * weight).sum();
        let size = self.columns.len();
        let products = Array2::from_shape_fn((size, size), |(a, b)| product(&self.columns[a], &self.columns[b]));
        let factor = Cholesky::new(&products).ok()?;
        let estimates =
            factor.solve(&self.columns.iter().map(|regressor| product(regressor, self.response)).collect::<Vec<_>>());
        let fitted =
            |at: usize| self.columns.iter().zip(&estimates).map(|(regressor, by)| regressor[at] * by).sum::<f64>();
        let residuals = self.response.iter().enumerate().map(|(at, value)| value - fitted(at)).collect();
        Some((factor, estimates, residuals))
    }

    fn coefficients(&self, factor: &Cholesky, estimates: &[f64], squares: f64) -> Vec<Coefficient> {
        let (inverse, degrees) = (factor.inverse(), (self.response.len() - self.columns.len()) as f64);
        let se = |at: usize| (squares / degrees * inverse[[at, at]]).sqrt();
        (0..estimates.len()).map(|at| Coefficient { estimate: estimates[at], se: se(at), degrees }).collect()
    }
}

fn squares(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(|value| value * value).sum()
}

/// The level at the predictors' means, then each one's slope. `None` if there are too few values, or if the response
/// is constant or a predictor redundant.
pub fn least_squares(predictors: &[&[f64]], response: &[f64]) -> Option<Vec<Coefficient>> {
    let design = Predictors::new(predictors, response)?;
    let (factor, estimates, residuals) = design.solve(&design.columns[0])?;
    Some(design.coefficients(&factor, &estimates, squares(residuals)))
}

/// Like [`least_squares`], with less weight on outliers. Also `None` if half of the responses are one value: the fit
/// would pass through those, call all others outliers, and claim no error at all.
pub fn huber(predictors: &[&[f64]], response: &[f64]) -> Option<Vec<Coefficient>> {
    let design = Predictors::new(predictors, response)?;
    let HuberFit { factor, estimates, residuals, limit } = fit_huber(&design)?;
    let inside = Moments::of(&residuals.iter().map(|residual| f64::from(residual.abs() <= limit)).collect::<Vec<_>>());
    let spread = inside.sample_sd() / inside.mean;
    let inflation = (1.0 + estimates.len() as f64 * spread * spread / response.len() as f64) / inside.mean;
    Some(design.coefficients(
        &factor,
        &estimates,
        squares(residuals.iter().map(|residual| inflation * residual.clamp(-limit, limit))),
    ))
}

/// Huber's score test of the first predictor: least squares on the clamped residuals of a fit without it. The errors
/// that [`huber`] gives are too small in few samples, since its fit passes close to most of them.
pub fn huber_test(predictors: &[&[f64]], response: &[f64]) -> Option<LnP> {
    let HuberFit { residuals, limit, .. } = fit_huber(&Predictors::new(&predictors[1..], response)?)?;
    let clamped: Vec<f64> = residuals.iter().map(|residual| residual.clamp(-limit, limit)).collect();
    Some(least_squares(predictors, &clamped)?[1].p())
}

struct HuberFit {
    /// Of the unweighted cross-products.
    factor: Cholesky,
    estimates: Vec<f64>,
    residuals: Vec<f64>,
    /// Larger residuals have less weight.
    limit: f64,
}

fn fit_huber(design: &Predictors) -> Option<HuberFit> {
    let response = design.response;
    if sorted(response).chunk_by(|a, b| a == b).any(|tied| 2 * tied.len() >= response.len()) {
        return None;
    }
    let (factor, mut estimates, mut residuals) = design.solve(&design.columns[0])?;
    let mut limit = 0.0;
    for _ in 0..MAX_ROUNDS {
        limit = HUBER * median(&residuals.iter().map(|residual| residual.abs()).collect::<Vec<_>>()) / 0.6745;
        if limit == 0.0 {
            return None;
        }
        let weights: Vec<f64> = residuals.iter().map(|residual| (limit / residual.abs()).min(1.0)).collect();
        let before = residuals;
        (_, estimates, residuals) = design.solve(&weights)?;
        if squares(before.iter().zip(&residuals).map(|(a, b)| a - b)) <= TOLERANCE * TOLERANCE * squares(before) {
            break;
        }
    }
    Some(HuberFit { factor, estimates, residuals, limit })
}

/// Clamps the values to their quantiles at `share` and `1 - share`. None may be missing.
pub fn winsorise(values: &mut [f64], share: f64) {
    let order = sorted(values);
    let [low, high] = [share, 1.0 - share].map(|share| quantile(&order, share));
    values.iter_mut().for_each(|value| *value = value.max(low).min(high));
}
