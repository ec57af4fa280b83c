//! How well a risk score orders patients.

use super::{KaplanMeier, RiskSets, Survival, cox::inner};
use crate::{
    numeric::rank::{descending, mid_ranks},
    stats::roc::area_under,
};

/// Harrell's c-index: of the pairs whose shorter time is an event, the share in which that patient has the higher
/// risk, ties counting half.
pub struct Concordance {
    pub index: f64,
    /// How each patient moves the index: the infinitesimal jackknife.
    influence: Vec<f64>,
}

impl Concordance {
    pub fn new(survival: &Survival, risk: &[f64]) -> Self {
        let (sets, count) = (RiskSets::new(survival), risk.len());
        let ranks: Vec<usize> = mid_ranks(risk).into_iter().map(|rank| rank as usize).collect();
        let patients = |places: &std::ops::Range<usize>| &sets.order[places.clone()];
        let (mut agreeing, mut pairs) = (vec![0.0; count], vec![0.0; count]);
        let mut outlasting = Ranks::new(count);
        for time in &sets.times {
            patients(&time.joined).iter().for_each(|&patient| outlasting.add(ranks[patient]));
            for &patient in patients(&time.failed) {
                (agreeing[patient], pairs[patient]) = (outlasting.below(ranks[patient]), outlasting.total);
            }
            patients(&time.failed).iter().for_each(|&patient| outlasting.add(ranks[patient]));
        }
        let total: f64 = pairs.iter().sum();
        let index = agreeing.iter().sum::<f64>() / total;

        let mut earlier = Ranks::new(count);
        let mut meet = |survivors: &[usize], earlier: &Ranks| {
            for &patient in survivors {
                agreeing[patient] += earlier.total - earlier.below(ranks[patient]);
                pairs[patient] += earlier.total;
            }
        };
        for time in sets.times.iter().rev() {
            meet(patients(&time.failed), &earlier);
            patients(&time.failed).iter().for_each(|&patient| earlier.add(ranks[patient]));
            meet(patients(&time.joined), &earlier);
        }
        Self {
            index,
            influence: agreeing.iter().zip(pairs).map(|(agreed, pairs)| (agreed - index * pairs) / total).collect(),
        }
    }

    pub fn se(&self) -> f64 {
        inner(&self.influence, &self.influence).sqrt()
    }

    /// This index less that of another score for the same patients.
    pub fn minus(&self, other: &Self) -> Self {
        let influence = self.influence.iter().zip(&other.influence).map(|(first, other)| first - other).collect();
        Self { index: self.index - other.index, influence }
    }
}

/// Counts of ranks from 1, in a Fenwick tree.
struct Ranks {
    tree: Vec<f64>,
    total: f64,
}

impl Ranks {
    fn new(highest: usize) -> Self {
        Self { tree: vec![0.0; highest + 1], total: 0.0 }
    }

    fn add(&mut self, mut rank: usize) {
        self.total += 1.0;
        while rank < self.tree.len() {
            self.tree[rank] += 1.0;
            rank += 1 << rank.trailing_zeros();
        }
    }

    /// Equal ranks count half.
    fn below(&self, rank: usize) -> f64 {
        let up_to = |rank: usize| -> f64 {
            std::iter::successors(Some(rank), |&at| (at > 0).then(|| at & (at - 1))).map(|at| self.tree[at]).sum()
        };
        (up_to(rank - 1) + up_to(rank)) / 2.0
    }
}

/// The ROC curve for an event by some time against none by then, with inverse weights for censoring (Uno et al. 2007).
pub struct TimeRoc {
    /// (false-positive rate, true-positive rate) from (0, 0).
    pub points: Vec<(f64, f64)>,
    pub auc: f64,
    pub cases: usize,
    pub controls: usize,
}

impl TimeRoc {
    /// There is no curve unless some patients had the event by `horizon` and some were followed beyond it.
    pub fn new(survival: &Survival, risk: &[f64], horizon: f64) -> Option<Self> {
        let Survival { times, events } = survival;
        let followed =
            KaplanMeier::new(&Survival { times: times.clone(), events: events.iter().map(|event| !event).collect() });
        let weight =
            |at: usize| if events[at] && times[at] <= horizon { 1.0 / followed.before(times[at]) } else { 0.0 };
        let (mut misses, mut hits, mut points) = (0.0, 0.0, vec![(0.0, 0.0)]);
        for tied in descending(risk).chunk_by(|&a, &b| risk[a] == risk[b]) {
            misses += tied.iter().filter(|&&at| times[at] > horizon).count() as f64;
            hits += tied.iter().map(|&at| weight(at)).sum::<f64>();
            points.push((misses, hits));
        }
        for (false_positives, true_positives) in &mut points {
            *false_positives /= misses;
            *true_positives /= hits;
        }
        let auc = area_under(&points);
        let cases = (0..risk.len()).filter(|&at| weight(at) > 0.0).count();
        (cases > 0 && misses > 0.0).then_some(Self { points, auc, cases, controls: misses as usize })
    }
}
