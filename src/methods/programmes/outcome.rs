//! Each programme in a Cox model.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    contract::{Declared, EndpointChoice, Form},
    numeric::vector::submatrix,
    stats::tails::{LnP, q_values},
    study::{Design, Study},
    validate::survival::{fit_scores, patients::Stratified},
};

/// The endpoint, unless the study has none and none is named.
pub struct AnyEndpoint(pub Option<EndpointChoice>);

impl Declared for AnyEndpoint {
    fn read(form: &mut Form) -> Option<Self> {
        let study = &form.scope.study;
        // Before a study is open, the command line must still learn of these settings.
        let is_wanted = !study.endpoints.is_empty() || study.samples.is_empty() || form.given("time").is_some();
        if is_wanted { EndpointChoice::read(form).map(Some).map(Self) } else { Some(Self(None)) }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outcome {
    /// Per standard deviation, with the ends of its 95% interval.
    pub hazard_ratio: f64,
    pub lower: f64,
    pub upper: f64,
    pub q: LnP,
}

/// `scores` has a row for each programme, and a column for each of the design's samples.
pub fn test(scores: &Array2<f32>, model: &Stratified, design: &Design, study: &Study) -> Result<Vec<Option<Outcome>>> {
    let patients = model.unadjusted(study, design.clone())?.for_cox(&model.covariates());
    let samples = design.samples();
    let columns: Vec<usize> =
        patients.samples.iter().map(|sample| samples.partition_point(|other| other < sample)).collect();
    let scores = patients.across_cohorts(submatrix(scores, &Vec::from_iter(0..scores.nrows()), &columns));
    let fits = fit_scores(&patients, scores);
    let q = q_values(&fits.iter().map(|fit| fit.map_or(LnP::MISSING, |fit| fit.p())).collect::<Vec<_>>());
    let outcome = |at: usize| {
        let [hazard_ratio, lower, upper] = fits[at]?.hazard_ratio();
        Some(Outcome { hazard_ratio, lower, upper, q: q[at] })
    };
    Ok((0..fits.len()).map(outcome).collect())
}
