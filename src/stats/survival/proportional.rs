//! Grambsch and Therneau's check of proportional hazards: does a coefficient drift with time?

use ndarray::Array2;

use super::{
    Baseline, CoxFit, KaplanMeier, NoFit,
    cox::{combine, covariation, inner, multiply},
};
use crate::stats::{
    linear::Cholesky,
    tails::{LnP, chi_square_upper},
};

pub struct Proportionality {
    /// The score for each covariate's product with time.
    score: Vec<f64>,
    /// Lower triangles of the information, weighted by time to the powers 0, 1 and 2.
    information: [Array2<f64>; 3],
    /// For each event, its time and what it alone says of the first coefficient: its scaled Schoenfeld residual.
    pub residuals: Vec<(f64, f64)>,
}

impl Proportionality {
    /// `fit` is the model of all of the baseline's covariates. Time is measured by the Kaplan-Meier estimate.
    pub fn new(baseline: &Baseline, fit: &CoxFit) -> Result<Self, NoFit> {
        let (sets, curve) = (baseline.risk_sets(), KaplanMeier::new(&baseline.survival));
        let (columns, scales) = sets.standardised(&baseline.covariates)?;
        let hazards = sets.hazards(&combine(&columns, &multiply(&fit.coefficients(), &scales), sets.order.len()));
        let times: Vec<f64> = sets.events.iter().map(|&place| baseline.survival.times[sets.order[place]]).collect();
        let centre = times.iter().map(|&time| curve.before(time)).sum::<f64>() / times.len() as f64;
        let clock: Vec<f64> = times.iter().map(|&time| centre - curve.before(time)).collect();

        let means: Vec<Vec<f64>> = columns.iter().map(|column| sets.means(&hazards, column)).collect();
        let schoenfeld = |(column, means): (&Vec<f64>, &Vec<f64>)| -> Vec<f64> {
            sets.events.iter().zip(means).map(|(&place, mean)| column[place] - mean).collect()
        };
        let unscaled: Vec<Vec<f64>> = columns.iter().zip(&means).map(schoenfeld).collect();
        let information = [vec![1.0; clock.len()], clock.clone(), multiply(&clock, &clock)]
            .map(|weights| covariation(&columns, &sets.exposure(&hazards, &weights), &means, &weights));
        let covariance = Cholesky::new(&information[0]).map_err(NoFit::Redundant)?.inverse();
        let shifts = combine(&unscaled, &covariance.row(0).to_vec(), times.len());
        let scaled = shifts.iter().map(|shift| fit.estimates[0].log_hr + shift * times.len() as f64 / scales[0]);
        Ok(Self {
            score: unscaled.iter().map(|residuals| inner(residuals, &clock)).collect(),
            information,
            residuals: times.iter().copied().zip(scaled).collect(),
        })
    }

    /// The score test that none of these covariates drifts.
    pub fn p(&self, tested: &[usize]) -> LnP {
        // The model's own covariates come first, then the tested ones' products with time.
        let terms: Vec<(usize, usize)> =
            (0..self.score.len()).map(|at| (at, 0)).chain(tested.iter().map(|&at| (at, 1))).collect();
        let information = Array2::from_shape_fn((terms.len(), terms.len()), |(row, column)| {
            let ((a, a_power), (b, b_power)) = (terms[row], terms[column]);
            self.information[a_power + b_power][[a.max(b), a.min(b)]]
        });
        let score: Vec<f64> = terms.iter().map(|&(at, power)| self.score[at] * power as f64).collect();
        Cholesky::new(&information)
            .map_or(LnP::MISSING, |factor| chi_square_upper(inner(&score, &factor.solve(&score)), tested.len() as f64))
    }
}
