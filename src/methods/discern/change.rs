//! Whether a regulator that only one group's fit has was really gained or lost.
//!
//! The lasso picks other regulators in any two groups, so a weight of zero shows nothing by itself.

use crate::{
    contract::{Colour, Scope},
    numeric::vector::row,
    stats::{
        basic::spearman,
        tails::{LEVEL, LnP, normal_two_sided, q_values},
    },
};

/// Fisher's z of a rank correlation has this variance over n - 3 (Fieller, Hartley and Pearson 1957).
const RANK_VARIANCE: f64 = 1.06;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Gained,
    Kept,
    Lost,
    Unclear,
}

impl Change {
    pub fn name(self) -> &'static str {
        ["gained", "kept", "lost", "unclear"][self as usize]
    }

    pub fn colour(self) -> Colour {
        [
            Colour::CONTRAST,
            Colour::INK.towards(Colour::MUTED, 0.6),
            Colour::MAIN,
            Colour::MUTED.towards(Colour::FAINT, 0.6),
        ][self as usize]
    }
}

/// A gene with the regulators that have a weight in either group.
pub struct Judged<'a> {
    pub gene: usize,
    pub q: Option<LnP>,
    pub regulators: &'a [usize],
    pub weights: &'a [[f32; 2]],
    /// How many regulators these were chosen from.
    pub candidates: usize,
}

impl Judged<'_> {
    /// A change needs a gene that is called, and a correlation that differs at a false discovery rate of 0.05 among
    /// all candidates. If genes were not tested, the choice of the gene is paid for too.
    pub fn changes(&self, scope: &Scope) -> Vec<Change> {
        let (correlations, p): (Vec<[f64; 2]>, Vec<LnP>) = self.compare(scope).into_iter().unzip();
        let genes = if self.q.is_some() { 1 } else { scope.findings.rankings[0].genes.len() };
        let level = LEVEL * p.len() as f64 / (self.candidates as f64 * genes as f64);
        let (q, is_called) = (q_values(&p), self.q.is_none_or(|q| q.is_below(LEVEL)));
        let change = |(at, weights): (usize, &[f32; 2])| {
            let (fitted_in, [in_case, in_control]) = (usize::from(weights[0] == 0.0), correlations[at]);
            let excess =
                f64::from(weights[fitted_in].signum()) * [in_case - in_control, in_control - in_case][fitted_in];
            if !weights.contains(&0.0) {
                Change::Kept
            } else if is_called && q[at].is_below(level) && excess > 0.0 {
                [Change::Gained, Change::Lost][fitted_in]
            } else {
                Change::Unclear
            }
        };
        self.weights.iter().enumerate().map(change).collect()
    }

    /// Each regulator's rank correlation with the gene in both groups, and the test that they are equal.
    fn compare(&self, scope: &Scope) -> Vec<([f64; 2], LnP)> {
        let Some(design) = &scope.findings.design else { return vec![([0.0; 2], LnP::MISSING); self.regulators.len()] };
        let genes = [&[self.gene], self.regulators].concat();
        let [case, control] = [design.case(), design.control()]
            .map(|group| scope.findings.expression(&scope.study, &genes, &group.samples));
        let test = |regulator: usize| {
            let [(in_case, case_variance), (in_control, control_variance)] = [&case, &control].map(|values| {
                let pairs = row(values, 0).iter().zip(row(values, regulator));
                let (x, y): (Vec<f32>, Vec<f32>) = pairs.filter(|(x, y)| !x.is_nan() && !y.is_nan()).unzip();
                (spearman(&x, &y).clamp(-0.9999, 0.9999), RANK_VARIANCE / (x.len() as f64 - 3.0))
            });
            let z = (libm::atanh(in_case) - libm::atanh(in_control)) / (case_variance + control_variance).sqrt();
            ([in_case, in_control], if z.is_nan() { LnP::of(1.0) } else { normal_two_sided(z) })
        };
        (1..genes.len()).map(test).collect()
    }
}
