//! Lesions that exclude or accompany each other, beyond what the tumours' burdens explain.

use super::{
    cohort::{Tumours, altered_count},
    report::Leader,
};
use crate::{
    numeric::rank::ascending,
    stats::{
        binary::success_counts,
        tails::{LnP, q_values},
    },
    study::{Study, Table},
};

/// A lesion's status and its chance in each sample of the study.
struct Modelled<'a> {
    name: &'a str,
    status: Vec<Option<bool>>,
    chances: Vec<f64>,
}

impl<'a> Modelled<'a> {
    fn new(leader: &'a Leader, tumours: &Tumours, study: &Study) -> Option<Self> {
        let known = tumours.status(&leader.lesion, study);
        let model = tumours.background.fit(&known)?;
        let (mut status, mut chances) = (vec![None; study.samples.len()], vec![0.0; study.samples.len()]);
        for (at, &sample) in tumours.samples.iter().enumerate() {
            (status[sample], chances[sample]) = (known[at], model.chances[at]);
        }
        Some(Self { name: &leader.name, status, chances })
    }
}

struct LesionPair<'a> {
    names: [&'a str; 2],
    together: usize,
    expected: f64,
    p: LnP,
}

impl<'a> LesionPair<'a> {
    /// Among the tumours with the rarer lesion, each has its own chance of the other, so the test is exact given those.
    fn new(first: &Modelled<'a>, second: &Modelled<'a>) -> Self {
        let is_first_rarer = altered_count(&first.status) <= altered_count(&second.status);
        let (rarer, other) = if is_first_rarer { (first, second) } else { (second, first) };
        let carriers =
            (0..rarer.status.len()).filter(|&at| rarer.status[at] == Some(true) && other.status[at].is_some());
        let together = carriers.clone().filter(|&at| other.status[at] == Some(true)).count();
        let chances = carriers.map(|at| other.chances[at]);
        let counts = success_counts(chances.clone());
        let (at_most, at_least): (f64, f64) = (counts[..=together].iter().sum(), counts[together..].iter().sum());
        let p = LnP::of((2.0 * at_most.min(at_least)).clamp(f64::MIN_POSITIVE, 1.0));
        Self { names: [first.name, second.name], together, expected: chances.sum(), p }
    }
}

/// Every pair of the leaders, each given with the tumours that its assay has measured.
pub fn table(leaders: &[(&Leader, &Tumours)], study: &Study) -> Table {
    let modelled: Vec<Modelled> =
        leaders.iter().filter_map(|(leader, tumours)| Modelled::new(leader, tumours, study)).collect();
    let mut pairs = Vec::new();
    for (at, first) in modelled.iter().enumerate() {
        pairs.extend(modelled[at + 1..].iter().map(|second| LesionPair::new(first, second)));
    }
    let p: Vec<LnP> = pairs.iter().map(|pair| pair.p).collect();
    let relation = |pair: &LesionPair| if (pair.together as f64) < pair.expected { "exclude" } else { "accompany" };
    Table::new("pairs", "Pairs of the leading lesions")
        .text("first", "A mutated gene, or a region", pairs.iter().map(|pair| pair.names[0]))
        .text("second", "Another", pairs.iter().map(|pair| pair.names[1]))
        .text("tend_to", "Whether they meet less or more often than expected", pairs.iter().map(relation))
        .counts("together", "Tumours with both", pairs.iter().map(|pair| pair.together))
        .numbers("expected", "Those expected from the tumours' burdens", pairs.iter().map(|pair| pair.expected))
        .probabilities("p", "Two-sided exact test, in which each tumour has its own chance", p.clone())
        .probabilities("q", "False discovery rate over these pairs", q_values(&p))
        .select(&ascending(&p.iter().map(|p| p.probability()).collect::<Vec<_>>()))
}
