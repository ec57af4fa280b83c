//! How far information changes by chance, as a function of the information before the change.
//!
//! Bonferroni levels lie beyond any affordable sample, so the tails are modelled as exponential. A normal curve would
//! call far too many losses.

use serde::{Deserialize, Serialize};

use crate::{
    numeric::rank::{ascending, quantile, sorted},
    stats::tails::LnP,
};

const PAIRS_PER_ANCHOR: usize = 50;
/// The share of the draws that each modelled tail takes.
const TAIL_SHARE: f64 = 0.02;
/// The middle of the distribution is kept as quantiles, one tail's share apart.
const QUANTILES: usize = 49;

/// The top of a distribution: exponential beyond a threshold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tail {
    threshold: f64,
    scale: f64,
}

impl Tail {
    pub fn fit(draws: &[f64]) -> Self {
        let draws = sorted(draws);
        let (body, tail) = draws.split_at(draws.len() - (TAIL_SHARE * draws.len() as f64).ceil() as usize);
        let threshold = body[body.len() - 1];
        let excess = tail.iter().map(|draw| draw - threshold).sum::<f64>() / tail.len() as f64;
        // Perfectly dependent variables never change, and rounding must not then count as a change.
        Self { threshold, scale: excess.max(1e-6) }
    }

    /// The chance of at least this value, if it lies in the tail.
    pub fn p(self, value: f64) -> Option<LnP> {
        (value > self.threshold).then(|| LnP(libm::log(TAIL_SHARE) - (value - self.threshold) / self.scale))
    }

    /// The value that is passed with this small probability.
    pub fn critical_value(self, level: f64) -> f64 {
        self.threshold + self.scale * libm::log(TAIL_SHARE / level)
    }
}

/// Pairs of like information, whose random changes are pooled.
#[derive(Serialize, Deserialize)]
pub struct Anchor {
    /// The mean root of their information.
    position: f64,
    pub pairs: Vec<usize>,
}

impl Anchor {
    pub const MOST: usize = 32;
    /// About how many changes are drawn for one anchor.
    pub const DRAWS: usize = 10_000;

    pub fn draws_per_pair(&self) -> usize {
        Self::DRAWS.div_ceil(self.pairs.len())
    }

    /// Evenly spaced in the root of the information, each with its nearest pairs.
    pub fn spread(information: &[f32]) -> Vec<Self> {
        let order = ascending(information);
        let roots: Vec<f64> = order.iter().map(|&pair| f64::from(information[pair]).sqrt()).collect();
        // In a small network, fifty pairs would differ too much to be pooled.
        let size = (roots.len() / PAIRS_PER_ANCHOR).clamp(1, PAIRS_PER_ANCHOR);
        let (mut start, mut anchors) = (0, Vec::<Self>::new());
        for step in 0..Self::MOST {
            let aim = roots[0] + (roots[roots.len() - 1] - roots[0]) * step as f64 / (Self::MOST - 1) as f64;
            while start + size < roots.len() && roots[start + size] - aim < aim - roots[start] {
                start += 1;
            }
            let position = roots[start..][..size].iter().sum::<f64>() / size as f64;
            if anchors.last().is_none_or(|last| last.position < position) {
                anchors.push(Self { position, pairs: order[start..][..size].to_vec() });
            }
        }
        anchors
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Pool {
    position: f64,
    /// For falls, then for rises.
    tails: [Tail; 2],
    spreads: [f64; 2],
    quantiles: Vec<f64>,
}

/// The distribution of chance changes at any information, interpolated between anchors.
#[derive(Clone, Serialize, Deserialize)]
pub struct Null {
    pools: Vec<Pool>,
}

impl Null {
    /// The null at one anchor, from changes drawn for its pairs.
    pub fn at(anchor: &Anchor, changes: &[f64]) -> Self {
        let rises = sorted(changes);
        let falls: Vec<f64> = rises.iter().rev().map(|change| -change).collect();
        let spread = |side: &[f64]| {
            let positive = &side[side.partition_point(|&change| change <= 0.0)..];
            (positive.iter().map(|change| change * change).sum::<f64>() / positive.len().max(1) as f64).sqrt()
        };
        let quantiles = (1..=QUANTILES).map(|step| quantile(&rises, step as f64 * TAIL_SHARE)).collect();
        let (tails, spreads) = ([Tail::fit(&falls), Tail::fit(&rises)], [spread(&falls), spread(&rises)]);
        Self { pools: vec![Pool { position: anchor.position, tails, spreads, quantiles }] }
    }

    /// Joins the nulls of [`Anchor::spread`], in that order.
    pub fn join(parts: Vec<Self>) -> Self {
        Self { pools: parts.into_iter().flat_map(|part| part.pools).collect() }
    }

    /// The tail of the falls, or of the rises, for a pair of this information.
    fn tail(&self, information: f32, is_rise: bool) -> Tail {
        let (between, side) = (self.between(information), usize::from(is_rise));
        Tail { threshold: between(&|pool| pool.tails[side].threshold), scale: between(&|pool| pool.tails[side].scale) }
    }

    /// The two-sided p-value of a change that lies in the modelled tail on the side of its sign.
    pub fn tail_p(&self, information: f32, change: f32) -> Option<LnP> {
        let one_sided = self.tail(information, change > 0.0).p(change.abs().into())?;
        Some(LnP(one_sided.ln() + std::f64::consts::LN_2))
    }

    /// The changes that do not reach this two-sided level.
    pub fn dull_changes(&self, information: f32, level: f64) -> [f64; 2] {
        let [fall, rise] = [false, true].map(|is_rise| self.tail(information, is_rise).critical_value(level / 2.0));
        [-fall.max(0.0), rise.max(0.0)]
    }

    /// The two-sided p-value of any change. Short of the tails it is rounded up to a multiple of 0.04.
    pub fn p(&self, information: f32, change: f32) -> LnP {
        self.tail_p(information, change).unwrap_or_else(|| {
            let (between, sign) = (self.between(information), f64::from(change.signum()));
            let is_beyond = |&step: &usize| sign * between(&|pool| pool.quantiles[step]) >= change.abs().into();
            LnP::of((2.0 * TAIL_SHARE * (1 + (0..QUANTILES).filter(is_beyond).count()) as f64).min(1.0))
        })
    }

    /// The change in units of the root mean square of chance changes of its sign. It is not normally distributed.
    pub fn z(&self, information: f32, change: f32) -> f64 {
        f64::from(change) / self.between(information)(&|pool| pool.spreads[usize::from(change > 0.0)]).max(1e-6)
    }

    /// Interpolates any property of the pools; constant past the ends.
    fn between(&self, information: f32) -> impl Fn(&dyn Fn(&Pool) -> f64) -> f64 {
        let position = f64::from(information).sqrt();
        let above = self.pools.partition_point(|pool| pool.position < position);
        let (low, high) = (&self.pools[above.saturating_sub(1)], &self.pools[above.min(self.pools.len() - 1)]);
        let gap = high.position - low.position;
        let share = if gap > 0.0 { (position - low.position) / gap } else { 0.0 };
        move |property| property(low) + share * (property(high) - property(low))
    }
}
