//! Leaving out genes that are barely expressed or barely vary.

use super::Scale;
use crate::numeric::vector::Moments;

#[derive(Clone, Copy, Debug, Default)]
pub struct GeneFilter {
    /// A value, in the file's own units, that a gene must reach in `least_share` of the samples.
    pub least_value: Option<f64>,
    pub least_share: f64,
    /// The least mean and coefficient of variation, both on the linear scale.
    pub least_mean: Option<f64>,
    pub least_variation: Option<f64>,
    /// Whether one of those two is enough.
    pub is_either_enough: bool,
}

impl GeneFilter {
    /// Why the gene is left out, if it is. Log values are taken to be to base 2.
    pub fn objection(&self, gene: &[f32], scale: Scale) -> Option<&'static str> {
        if gene.iter().all(|value| value.is_nan()) {
            return Some("No values");
        }
        if let Some(least) = self.least_value {
            let reached = gene.iter().filter(|&&value| value >= least as f32).count();
            if reached == 0 || (reached as f64) < self.least_share * gene.len() as f64 - 1e-9 {
                return Some("Low expression");
            }
        }
        self.least_mean.or(self.least_variation)?;
        let linear = |&value: &f32| if scale == Scale::Log { libm::exp2(value.into()) } else { value.into() };
        let moments = Moments::of(&gene.iter().map(linear).collect::<Vec<f64>>());
        let is_high = self.least_mean.map(|least| moments.mean >= least);
        let varies = self.least_variation.map(|least| moments.sample_sd() >= least * moments.mean && moments.sd > 0.0);
        match (is_high, varies) {
            (Some(true), _) | (_, Some(true)) if self.is_either_enough => None,
            (Some(false), _) => Some("Low mean"),
            (_, Some(false)) => Some("Little variation"),
            _ => None,
        }
    }
}
