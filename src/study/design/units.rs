//! Whether two cohorts' values are in the same unit, so that their levels can be compared.

use std::collections::BTreeSet;

use super::{Design, Group};
use crate::{
    numeric::{
        rank::{ascending, median},
        vector::Moments,
    },
    study::{COHORT, Study, rounded},
};

/// Between tissues, a steady gene typically differs by under 0.5 in log2. Between log-CPM and log-FPKM it differs by
/// the logarithm of its length in kilobases, which is typically 1.5.
const LARGEST_STEADY_DIFFERENCE: f64 = 0.7;
const LEAST_GENES: usize = 100;

impl Design {
    /// Why the levels of a group and of everyone else cannot be compared, if they are of different cohorts and unlike.
    pub fn unlike_units(&self, study: &Study, group: &Group) -> Option<String> {
        let cohort = study.clinical.attribute(COHORT).ok()?;
        let mut others = self.samples();
        others.retain(|sample| group.samples.binary_search(sample).is_err());
        let sides = [&group.samples, &others];
        let [cohorts, other_cohorts] = sides.map(|side| BTreeSet::from_iter(side.iter().map(|&at| &cohort.values[at])));
        if !cohorts.is_disjoint(&other_cohorts) {
            return None;
        }
        let [is_counted, are_others_counted] =
            sides.map(|side| side.iter().any(|&sample| study.depth(sample).is_some()));
        if is_counted != are_others_counted {
            return Some("one cohort was given as counts and became log-CPM, and the other was not".into());
        }
        let genes = study.usable_genes(&[&group.samples, &others]);
        let moments = |&gene: &usize| sides.map(|side| Moments::of(&study.expression(gene, side)));
        let moments: Vec<[Moments; 2]> = genes.iter().map(moments).collect();
        let by_spread = ascending(&moments.iter().map(|[a, b]| a.sd + b.sd).collect::<Vec<_>>());
        let steadiest = by_spread[..genes.len() / 4].iter().map(|&gene| moments[gene]);
        let difference = median(&steadiest.map(|[a, b]| (a.mean - b.mean).abs()).collect::<Vec<_>>());
        (genes.len() >= LEAST_GENES && difference > LARGEST_STEADY_DIFFERENCE).then(|| {
            let fold = rounded(libm::exp2(difference));
            format!("even the steadiest genes typically differ {fold}-fold, as between log-CPM and log-FPKM or two platforms")
        })
    }
}
