//! Robust rank aggregation (Kolde et al. 2012).

use super::tails::{LnP, beta_lower};

/// How much better some ranks, given as shares of their lists, are than random ones. It is minus log10 of the least
/// likely order statistic, corrected for their number; without the usual cap, so that poor items are ordered too.
pub fn robust_score(mut shares: Vec<f64>) -> f64 {
    shares.sort_by(f64::total_cmp);
    let count = shares.len() as f64;
    let chances =
        (1..).map(f64::from).zip(shares).map(|(order, share)| beta_lower(share, order, count - order + 1.0).ln());
    LnP(chances.fold(0.0, f64::min) + libm::log(count)).minus_log10()
}
