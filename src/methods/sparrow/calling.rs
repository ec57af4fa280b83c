//! Which edges are called. The fit's own choices inflate Z, so the error rate is measured on shuffled targets.

use super::{
    data::Data,
    edges::{FitTargets, Pass, Wiring},
};
use crate::{job::Job, numeric::rank::sorted};

pub const FALSE_SHARE: f64 = 0.05;
/// Enough targets are shuffled for about this many of their edges to pass. With fewer, the cutoff would hang on luck.
const STEADY_COUNT: f64 = 6.0;
/// At most this many targets are shuffled for each real one, or this many in all if that is more.
const MOST_ROUNDS: usize = 4;
const MOST_IN_A_SMALL_STUDY: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum EdgeRule {
    Shuffled,
    Nominal,
}

/// The edges of shuffled targets, all of which are false.
pub struct Chance {
    /// Their sizes of Z, rising.
    sizes: Vec<f64>,
    /// Real targets for each shuffled one.
    weight: f64,
    pub rule: EdgeRule,
    /// The least size of Z that is called, beyond what the nominal cutoff asks.
    pub cutoff: f64,
}

fn sizes_of<'a>(wirings: impl IntoIterator<Item = &'a Wiring>) -> Vec<f64> {
    let edges = wirings.into_iter().flat_map(Wiring::edges);
    sorted(&edges.map(|(_, edge)| edge.z.abs()).collect::<Vec<_>>())
}

impl Chance {
    /// `task` made the real wiring and the first shuffled one. The fewer the edges, the more targets must be shuffled to
    /// vouch for them, so this may shuffle more.
    pub async fn measure(
        job: &Job,
        task: &FitTargets,
        data: &Data,
        real: &Wiring,
        shuffled: Wiring,
        rule: EdgeRule,
    ) -> Self {
        let (targets, mut shuffled) = (data.targets.len(), vec![shuffled]);
        let first = Self::new(real, &shuffled, rule);
        let called = real.edges().filter(|(_, edge)| edge.z.abs() >= first.cutoff).count();
        let enough = STEADY_COUNT / FALSE_SHARE * targets as f64 / called.max(1) as f64;
        let wanted = (enough as usize).min((MOST_ROUNDS * targets).max(MOST_IN_A_SMALL_STUDY));
        if first.cutoff == 0.0 || wanted <= shuffled[0].targets.len() {
            return first;
        }
        let Pass { route, seed, .. } = task.passes[0];
        let pass = |round: usize| Pass::new(route, seed + round as u64).with_shuffled(wanted);
        let more = FitTargets { passes: (1..=wanted.div_ceil(targets)).map(pass).collect(), ..*task };
        shuffled.extend(more.all(job, "Shuffling more genes", 0.0, data).await);
        Self::new(real, &shuffled, rule)
    }

    fn new(real: &Wiring, shuffled: &[Wiring], rule: EdgeRule) -> Self {
        let weight =
            real.targets.len() as f64 / shuffled.iter().map(|wiring| wiring.targets.len()).sum::<usize>() as f64;
        let mut chance = Self { sizes: sizes_of(shuffled), weight, rule, cutoff: 0.0 };
        let (sizes, rates) = chance.rates(real);
        if rule == EdgeRule::Shuffled && rates.first().is_some_and(|&rate| rate >= FALSE_SHARE) {
            chance.cutoff =
                sizes.get(rates.partition_point(|&rate| rate >= FALSE_SHARE)).copied().unwrap_or(f64::INFINITY);
        }
        chance
    }

    fn reaching(&self, size: f64) -> usize {
        self.sizes.len() - self.sizes.partition_point(|&other| other < size)
    }

    /// The rising sizes of the real edges, with the false discovery rate of each. One false edge more is counted than
    /// was seen, so that a few lucky edges cannot pass.
    fn rates(&self, real: &Wiring) -> (Vec<f64>, Vec<f64>) {
        let (sizes, mut least) = (sizes_of([real]), 1.0_f64);
        let rate = |(below, &size): (usize, &f64)| {
            least = least.min((1 + self.reaching(size)) as f64 * self.weight / (sizes.len() - below) as f64);
            least
        };
        let rates = sizes.iter().enumerate().map(rate).collect();
        (sizes, rates)
    }

    /// How many edges the real targets would get if they were shuffled.
    pub fn expected_edges(&self) -> f64 {
        self.reaching(self.cutoff) as f64 * self.weight
    }

    /// The edges that are called, each with its false discovery rate.
    pub fn call(&self, wiring: Wiring, data: &Data) -> Wiring {
        let (sizes, rates) = self.rates(&wiring);
        wiring.retain(data, |edge| {
            edge.q = Some(rates[sizes.partition_point(|&size| size < edge.z.abs())]);
            edge.z.abs() >= self.cutoff
        })
    }

    /// What a methods section adds to the nominal cutoff.
    pub fn describe(&self) -> String {
        match self.rule {
            EdgeRule::Nominal => String::new(),
            EdgeRule::Shuffled if self.cutoff == 0.0 || self.cutoff.is_infinite() => {
                format!(" and a false discovery rate below {FALSE_SHARE} by shuffled targets")
            }
            EdgeRule::Shuffled => {
                format!(
                    " and |Z| of {:.2} or more, for a false discovery rate below {FALSE_SHARE} by shuffled targets",
                    self.cutoff
                )
            }
        }
    }
}
