//! Model averaging over the optima that the restarts found.

use super::{EXACT_FIT, Optimum};

/// The distinct optima of one target, weighted by their evidence.
pub struct Posterior {
    optima: Vec<Optimum>,
    weights: Vec<f64>,
    /// The mean products of their residuals.
    overlaps: Vec<Vec<f64>>,
}

impl Posterior {
    /// Leaves out every optimum that `is_same` as an earlier one.
    pub(super) fn new(mut found: Vec<Optimum>, is_same: impl Fn(&Optimum, &Optimum) -> bool) -> Self {
        found.retain(|optimum| optimum.bound.is_finite());
        let is_new: Vec<bool> =
            (0..found.len()).map(|at| !found[..at].iter().any(|earlier| is_same(earlier, &found[at]))).collect();
        let optima: Vec<Optimum> =
            found.into_iter().zip(is_new).filter_map(|(optimum, new)| new.then_some(optimum)).collect();
        let best = optima.iter().map(|optimum| optimum.bound).fold(f64::NEG_INFINITY, f64::max);
        let evidence: Vec<f64> = optima.iter().map(|optimum| libm::exp(optimum.bound - best)).collect();
        let total: f64 = evidence.iter().sum();
        let overlap = |a: &Optimum, b: &Optimum| {
            a.residual.iter().zip(&b.residual).map(|(a, b)| a * b).sum::<f64>() / a.residual.len() as f64
        };
        let overlaps = optima.iter().map(|a| optima.iter().map(|b| overlap(a, b)).collect()).collect();
        Self { weights: evidence.iter().map(|part| part / total).collect(), optima, overlaps }
    }

    fn mean(&self, value: impl Fn(&Optimum) -> f64) -> f64 {
        self.optima.iter().zip(&self.weights).map(|(optimum, weight)| weight * value(optimum)).sum()
    }

    pub fn coefficient(&self, regulator: usize) -> f64 {
        self.mean(|optimum| optimum.terms[regulator].coefficient())
    }

    pub fn inclusion(&self, regulator: usize) -> f64 {
        self.mean(|optimum| optimum.terms[regulator].inclusion)
    }

    /// The share of the target's variance that is left unexplained.
    pub fn noise(&self) -> f64 {
        self.mean(|optimum| optimum.noise)
    }

    /// Whether the regulators reproduce the target, so that no Z means anything.
    pub fn is_exact_fit(&self) -> bool {
        self.optima.iter().any(|optimum| optimum.noise < EXACT_FIT)
    }

    fn mean_z(&self, regulator: usize) -> f64 {
        self.mean(|optimum| optimum.terms[regulator].effect / optimum.variance.sqrt())
    }

    /// The mean z, scaled back to unit variance by the correlations between the optima's partial residuals.
    pub fn z(&self, regulator: usize) -> f64 {
        // At an optimum, a regulator's product with the residual is its effect less its coefficient.
        let covariance = |k: usize, l: usize| {
            let [a, b] = [k, l].map(|at| self.optima[at].terms[regulator]);
            self.overlaps[k][l] + a.coefficient() * b.effect + b.coefficient() * a.effect
                - a.coefficient() * b.coefficient()
        };
        let count = self.optima.len();
        let scaled: Vec<f64> = (0..count).map(|k| self.weights[k] / covariance(k, k).sqrt()).collect();
        let pairs = (0..count).flat_map(|k| (0..count).map(move |l| (k, l)));
        self.mean_z(regulator) / pairs.map(|(k, l)| scaled[k] * scaled[l] * covariance(k, l)).sum::<f64>().sqrt()
    }

    /// The regulators whose Z exceeds the cutoff in size, with that Z.
    pub fn beyond(&self, cutoff: f64) -> Vec<(usize, f64)> {
        // Partial residuals of one target correlate positively, so the scaling cannot be smaller than this.
        let least_scale = self.weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
        let could_exceed = |regulator: &usize| self.mean_z(*regulator).abs() > cutoff * least_scale;
        let candidates = (0..self.optima.first().map_or(0, |optimum| optimum.terms.len())).filter(could_exceed);
        candidates.map(|regulator| (regulator, self.z(regulator))).filter(|(_, z)| z.abs() > cutoff).collect()
    }
}
