//! Who is at risk at each event, and the sums over them from which Cox models and their tests are made.

use std::ops::Range;

use super::{Survival, cox::multiply};
use crate::{numeric::rank::descending, stats::basic::pick};

/// Patients by stratum, from the longest time to the shortest, so that each risk set extends the one before.
///
/// Sorting is done once: keep this for every model and test on the same outcomes.
pub struct RiskSets {
    /// The patient at each place.
    pub(super) order: Vec<usize>,
    pub(super) times: Vec<EventTime>,
    /// The place of each event.
    pub(super) events: Vec<usize>,
    /// For each event, the share of its tie that still counts as at risk.
    pub(super) shares: Vec<f64>,
}

/// A time with events. Its risk set is that of the time before, with the places `joined` and `failed`.
pub(super) struct EventTime {
    pub starts_stratum: bool,
    pub joined: Range<usize>,
    pub failed: Range<usize>,
}

/// The partial likelihood's parts at one linear predictor. Values of patients are by place.
pub(super) struct Hazards {
    pub risks: Vec<f64>,
    /// For each event, one over the total risk.
    pub jumps: Vec<f64>,
    /// Each patient's expected number of events.
    pub expected: Vec<f64>,
    pub log_likelihood: f64,
}

impl RiskSets {
    pub fn new(survival: &Survival) -> Self {
        Self::stratified(survival, &[])
    }

    /// Patients are compared only within their stratum. No strata means one for all.
    pub fn stratified(survival: &Survival, strata: &[usize]) -> Self {
        let stratum = |patient: &usize| strata.get(*patient).copied();
        let mut order = descending(&survival.times);
        order.sort_by_key(stratum);
        let (mut end, mut times) = (0, Vec::new());
        for members in order.chunk_by_mut(|a, b| stratum(a) == stratum(b)) {
            let (first, mut counted) = (end, end);
            for tied in members.chunk_by_mut(|&a, &b| survival.times[a] == survival.times[b]) {
                tied.sort_by_key(|&patient| survival.events[patient]);
                end += tied.len();
                let start = end - tied.iter().filter(|&&patient| survival.events[patient]).count();
                if start < end {
                    times.push(EventTime {
                        starts_stratum: counted == first,
                        joined: counted..start,
                        failed: start..end,
                    });
                    counted = end;
                }
            }
        }
        let efron = |time: &EventTime| {
            let count = time.failed.len();
            (0..count).map(move |earlier| 1.0 - earlier as f64 / count as f64)
        };
        let events = times.iter().flat_map(|time| time.failed.clone()).collect();
        Self { order, events, shares: times.iter().flat_map(efron).collect(), times }
    }

    /// Treats ties as Breslow did, in place of Efron.
    pub fn breslow(mut self) -> Self {
        self.shares.fill(1.0);
        self
    }

    /// Each patient's events less those expected from the linear predictor `risk`.
    pub fn martingale_residuals(&self, risk: &[f64]) -> Vec<f64> {
        let mut residuals = vec![0.0; risk.len()];
        for (&patient, residual) in self.order.iter().zip(self.residuals(&self.hazards(&pick(risk, &self.order)))) {
            residuals[patient] = residual;
        }
        residuals
    }

    /// The log partial likelihood of the linear predictor `risk`.
    pub fn log_likelihood(&self, risk: &[f64]) -> f64 {
        self.hazards(&pick(risk, &self.order)).log_likelihood
    }

    pub(super) fn residuals(&self, hazards: &Hazards) -> Vec<f64> {
        let mut residuals: Vec<f64> = hazards.expected.iter().map(|expected| -expected).collect();
        self.events.iter().for_each(|&place| residuals[place] += 1.0);
        residuals
    }

    /// For each event, the sum of `term` over the places at risk.
    fn sums(&self, term: impl Fn(usize) -> f64) -> Vec<f64> {
        let (mut sums, mut at_risk) = (Vec::with_capacity(self.events.len()), 0.0);
        for time in &self.times {
            at_risk = time.joined.clone().map(&term).sum::<f64>() + if time.starts_stratum { 0.0 } else { at_risk };
            let tied: f64 = time.failed.clone().map(&term).sum();
            sums.extend(self.shares[sums.len()..][..time.failed.len()].iter().map(|share| at_risk + share * tied));
            at_risk += tied;
        }
        sums
    }

    /// For each place, the sum of `terms` over the events at which it was at risk: the transpose of [`Self::sums`].
    fn accumulate(&self, terms: &[f64]) -> Vec<f64> {
        let (mut totals, mut earlier, mut end) = (vec![0.0; self.order.len()], 0.0, terms.len());
        for time in self.times.iter().rev() {
            let tied = end - time.failed.len()..end;
            let of_tied: f64 = tied.clone().map(|event| self.shares[event] * terms[event]).sum();
            totals[time.failed.clone()].fill(earlier + of_tied);
            earlier += terms[tied.clone()].iter().sum::<f64>();
            totals[time.joined.clone()].fill(earlier);
            (end, earlier) = (tied.start, if time.starts_stratum { 0.0 } else { earlier });
        }
        totals
    }

    pub(super) fn hazards(&self, predictor: &[f64]) -> Hazards {
        // Only differences count, and an uncentred predictor could overflow.
        let centre = predictor.iter().sum::<f64>() / predictor.len() as f64;
        let risks: Vec<f64> = predictor.iter().map(|&value| libm::exp(value - centre)).collect();
        let jumps: Vec<f64> = self.sums(|place| risks[place]).iter().map(|total| 1.0 / total).collect();
        let expected = multiply(&self.accumulate(&jumps), &risks);
        let chances = self.events.iter().zip(&jumps).map(|(&place, jump)| risks[place] * jump);
        Hazards { log_likelihood: log_of_product(chances), risks, jumps, expected }
    }

    /// Each patient's expected events, when each event counts with its weight.
    pub(super) fn exposure(&self, hazards: &Hazards, weights: &[f64]) -> Vec<f64> {
        multiply(&self.accumulate(&multiply(&hazards.jumps, weights)), &hazards.risks)
    }

    /// For each event, the risk-weighted mean of `values` among those at risk.
    pub(super) fn means(&self, hazards: &Hazards, values: &[f64]) -> Vec<f64> {
        multiply(&self.sums(|place| hazards.risks[place] * values[place]), &hazards.jumps)
    }
}

/// Takes a logarithm only when the product grows small, since logarithms are most of a likelihood's cost.
fn log_of_product(factors: impl Iterator<Item = f64>) -> f64 {
    let (log, product) = factors.fold((0.0, 1.0), |(log, product), factor| match product * factor {
        product if product < 1e-100 => (log + libm::log(product), 1.0),
        product => (log, product),
    });
    log + libm::log(product)
}
