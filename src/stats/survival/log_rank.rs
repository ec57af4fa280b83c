//! The log-rank test.

use ndarray::Array2;

use super::{Arm, RiskSets, cox::inner};
use crate::stats::{
    linear::Cholesky,
    tails::{LnP, chi_square_upper},
};

impl RiskSets {
    /// Tests whether the arms differ. Patients in no arm are left out. Missing if the arms never meet at an event.
    pub fn log_rank<'a>(&self, arms: impl IntoIterator<Item = &'a Arm>) -> LnP {
        let (mut arm_of, mut count) = (vec![None; self.order.len()], 0);
        for arm in arms {
            arm.patients.iter().for_each(|&patient| arm_of[patient] = Some(count));
            count += 1;
        }
        let arms_at = |places: &std::ops::Range<usize>| places.clone().filter_map(|place| arm_of[self.order[place]]);
        let (mut at_risk, mut excess) = (vec![0.0; count], vec![0.0; count]);
        let mut covariance = Array2::<f64>::zeros((count, count));
        for time in &self.times {
            if time.starts_stratum {
                at_risk.fill(0.0);
            }
            arms_at(&time.joined).chain(arms_at(&time.failed)).for_each(|arm| at_risk[arm] += 1.0);
            let events = arms_at(&time.failed).count() as f64;
            if events == 0.0 {
                continue;
            }
            arms_at(&time.failed).for_each(|arm| excess[arm] += 1.0);
            let total: f64 = at_risk.iter().sum();
            let spread = events * (total - events) / (total - 1.0).max(1.0);
            for arm in 0..count {
                let share = at_risk[arm] / total;
                excess[arm] -= events * share;
                for other in 0..=arm {
                    covariance[[arm, other]] += spread * share * (f64::from(arm == other) - at_risk[other] / total);
                }
            }
        }
        chi_square(&excess, &covariance)
    }
}

/// The test of `excess` against zero, leaving out the arms that follow from the others. The last always does.
fn chi_square(excess: &[f64], covariance: &Array2<f64>) -> LnP {
    let mut kept: Vec<usize> = (0..excess.len().saturating_sub(1)).collect();
    while !kept.is_empty() {
        let block = Array2::from_shape_fn((kept.len(), kept.len()), |(a, b)| covariance[[kept[a], kept[b]]]);
        match Cholesky::new(&block) {
            Ok(factor) => {
                let excess = super::pick(excess, &kept);
                return chi_square_upper(inner(&excess, &factor.solve(&excess)), kept.len() as f64);
            }
            Err(redundant) => kept.remove(redundant),
        };
    }
    LnP::MISSING
}
