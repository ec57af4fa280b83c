//! Regresses one drug's summaries on a gene.

use serde::{Deserialize, Serialize};

use super::curves::Summary;
use crate::{
    numeric::vector::row,
    stats::{
        basic::pick,
        regression::{Coefficient, huber, huber_test, least_squares, winsorise},
        tails::LnP,
    },
    study::Study,
};

pub const MIN_SAMPLES: usize = 10;
/// With the gene and the intercept, covariates must leave this many degrees of freedom.
const MIN_DEGREES: usize = 5;

/// One summary in each sample.
#[derive(Serialize, Deserialize)]
pub struct Response {
    /// NaN where missing.
    pub values: Vec<f64>,
    pub is_censored: Vec<bool>,
    /// The share of the curves at the commonest single value, before any correction.
    pub tied_share: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Responses {
    /// One for each patient.
    pub samples: Vec<usize>,
    /// In the order of [`Summary::ALL`].
    pub summaries: Vec<Response>,
    pub covariates: Vec<Vec<f64>>,
    /// The share that winsorising clamps at each end.
    pub clamped: f64,
}

/// A gene against a summary, in the samples that have both.
pub struct Association {
    /// Places among the samples.
    pub places: Vec<usize>,
    pub expression: Vec<f64>,
    pub response: Vec<f64>,
    /// By least squares and by Huber regression: the level at the mean expression, and the slope.
    pub fits: [Option<[Coefficient; 2]>; 2],
    huber_p: LnP,
}

impl Response {
    /// Huber regression takes a tied majority for the truth, and correcting for batches only blurs such ties.
    pub fn suits_huber(&self) -> bool {
        self.tied_share < 0.5
    }
}

impl Responses {
    pub fn associate(&self, study: &Study, gene: usize, summary: Summary, is_adjusted: bool) -> Association {
        let (summarised, expression) =
            (&self.summaries[summary as usize], pick(row(&study.values, gene), &self.samples));
        let places: Vec<usize> =
            (0..self.samples.len()).filter(|&at| !summarised.values[at].is_nan() && !expression[at].is_nan()).collect();
        let mut expression: Vec<f64> = places.iter().map(|&at| expression[at].into()).collect();
        let mut response = pick(&summarised.values, &places);
        winsorise(&mut expression, self.clamped);
        winsorise(&mut response, self.clamped);
        let covariates = self.covariates.iter().filter(|_| is_adjusted).map(|values| pick(values, &places));
        let covariates: Vec<Vec<f64>> =
            covariates.filter(|values| values.iter().any(|value| *value != values[0])).collect();
        let predictors: Vec<&[f64]> = [&expression].into_iter().chain(&covariates).map(Vec::as_slice).collect();
        let is_enough = places.len() >= MIN_SAMPLES.max(predictors.len() + 1 + MIN_DEGREES);
        let fits = [(least_squares as fn(&[&[f64]], &[f64]) -> _, true), (huber, summarised.suits_huber())].map(
            |(fit, suits)| {
                (is_enough && suits).then(|| fit(&predictors, &response)).flatten().map(|all| [all[0], all[1]])
            },
        );
        let huber_p = fits[1].and_then(|_| huber_test(&predictors, &response)).unwrap_or(LnP::MISSING);
        Association { places, expression, response, fits, huber_p }
    }
}

impl Association {
    pub fn slope(&self, method: usize) -> Option<Coefficient> {
        self.fits[method].map(|fit| fit[1])
    }

    pub fn p(&self, method: usize) -> LnP {
        [self.slope(0).map_or(LnP::MISSING, |slope| slope.p()), self.huber_p][method]
    }
}
