//! Which factors each input feeds, and how much: the weights alpha.
//!
//! An input's factors are visited by falling number of hits. Each gets the share of its hits that no earlier one had.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wide::f32x4;

use super::{
    STATES,
    hits::{Contest, HitFinder, Set, SortedInputs, label_sets},
    inputs::Inputs,
    marginals::Quadratics,
    posterior::{Posterior, Summary},
};
use crate::{job::wire::packed, numeric::random::Random};

/// Inputs are summed this many at a time.
pub const PANEL: usize = 16;
/// A factor's number takes this many bits of a sort key.
const FACTOR_BITS: u32 = 10;
pub const MAX_FACTORS: usize = 1000;

/// Inputs with their weights.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Links {
    #[serde(with = "packed")]
    pub inputs: Vec<u32>,
    #[serde(with = "packed")]
    pub alphas: Vec<f32>,
}

impl Links {
    pub fn push(&mut self, input: usize, alpha: f32) {
        self.inputs.push(input as u32);
        self.alphas.push(alpha);
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> {
        self.inputs.iter().map(|&input| input as usize).zip(self.alphas.iter().copied())
    }

    /// Gives an idle factor another chance: its strongest link is raised to 0.99, and every input gets a faint one.
    pub fn revived(&self, input_count: usize, random: &mut Random) -> Self {
        let strongest = self.alphas.iter().copied().fold(0.01, f32::max).min(0.99);
        let power = libm::logf(0.99) / libm::logf(strongest);
        let mut alphas: Vec<f32> = (0..input_count).map(|_| 0.001 * random.uniform() as f32).collect();
        self.iter().for_each(|(input, alpha)| alphas[input] += libm::powf(alpha, power));
        Self { inputs: (0..input_count as u32).collect(), alphas }
    }
}

/// The links of some inputs, each with its factor.
#[derive(Default, Serialize, Deserialize)]
pub struct Found {
    #[serde(with = "packed")]
    factors: Vec<u32>,
    links: Links,
}

/// Each factor's links.
pub fn by_factor(found: &[Found], factor_count: usize) -> Vec<Links> {
    let mut links = vec![Links::default(); factor_count];
    for (&factor, (input, alpha)) in found.iter().flat_map(|found| found.factors.iter().zip(found.links.iter())) {
        links[factor as usize].push(input, alpha);
    }
    links
}

/// The factors' posteriors, laid out for a pass over the inputs.
///
/// Flat factors are left out. They put all samples in one state, which any input then "predicts" in two thirds of
/// them, so they would take most weight away from the real factors. But once half are flat there is little to find,
/// and they stay in: the few others would have every input to themselves, and fit noise.
pub struct Factors {
    numbers: Vec<usize>,
    summaries: Vec<Summary>,
    /// For each factor's lighter states, the samples that have any probability of it.
    members: Vec<[Vec<(u32, f32)>; 2]>,
    /// For each batch, each factor's samples by state.
    labels: Vec<Vec<[Set; STATES]>>,
}

/// For a factor's lighter states, each input's sums of x and of x squared.
type PanelSums = [[[f32; PANEL]; 2]; 2];

impl Factors {
    pub fn new(posteriors: &[Posterior]) -> Self {
        let mut numbers: Vec<usize> = (0..posteriors.len()).filter(|&factor| !posteriors[factor].is_flat()).collect();
        if 2 * numbers.len() <= posteriors.len() {
            numbers = (0..posteriors.len()).collect();
        }
        let summaries: Vec<Summary> = numbers.iter().map(|&factor| Summary::new(posteriors[factor].clone())).collect();
        let members = |shares: &[f32]| (0..).zip(shares.iter().copied()).filter(|pair| pair.1 > 0.0).collect();
        let sets: Vec<_> = summaries.iter().map(|summary| label_sets(&summary.posterior.labels())).collect();
        Self {
            members: summaries
                .iter()
                .map(|factor| factor.lighter.map(|state| members(factor.posterior.of_state(state))))
                .collect(),
            labels: (0..sets[0].len()).map(|batch| sets.iter().map(|of_factor| of_factor[batch]).collect()).collect(),
            summaries,
            numbers,
        }
    }

    pub fn find_links(&self, inputs: &Inputs, sorted: &SortedInputs, range: Range<usize>) -> Found {
        let mut finder = HitFinder::new(self.summaries[0].posterior.states);
        let (mut found, mut panel) = (Found::default(), vec![[0.0; PANEL]; inputs.samples]);
        let (mut sums, mut marginals, mut contests, mut hits) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for first in range.clone().step_by(PANEL) {
            let in_panel = first..range.end.min(first + PANEL);
            for (lane, input) in in_panel.clone().enumerate() {
                panel.iter_mut().zip(inputs.fours(input).as_flattened()).for_each(|(row, &x)| row[lane] = x);
            }
            sums.clear();
            sums.extend(self.members.iter().map(|[one, other]| [sum_panel(&panel, one), sum_panel(&panel, other)]));
            for (lane, input) in in_panel.enumerate() {
                self.estimate(inputs, input, &sums, lane, &mut marginals);
                contests.clear();
                contests.extend(marginals.iter().map(Contest::new));
                hits.clear();
                let batches = sorted.0[input].iter().zip(&self.labels);
                let observed =
                    batches.map(|(sorted, labels)| finder.find(sorted, &contests, labels, &mut hits)).collect();
                share_out(input, &hits, observed, &mut found);
            }
        }
        found.factors.iter_mut().for_each(|factor| *factor = self.numbers[*factor as usize] as u32);
        found
    }

    #[inline(never)]
    fn estimate(
        &self,
        inputs: &Inputs,
        input: usize,
        sums: &[PanelSums],
        lane: usize,
        marginals: &mut Vec<Quadratics>,
    ) {
        let profile = &inputs.profiles[input];
        marginals.clear();
        for (summary, [one, other]) in self.summaries.iter().zip(sums) {
            let sums = summary.complete_sums([one[0][lane], other[0][lane]], [one[1][lane], other[1][lane]], profile);
            marginals.push(Quadratics::estimate(inputs, input, sums, &summary.weights(inputs, input)));
        }
    }
}

#[inline(never)]
fn sum_panel(panel: &[[f32; PANEL]], members: &[(u32, f32)]) -> [[f32; PANEL]; 2] {
    let mut sums = [[f32x4::ZERO; PANEL / 4]; 2];
    for &(sample, share) in members {
        let (values, share): ([f32x4; PANEL / 4], _) = (bytemuck::cast(panel[sample as usize]), f32x4::splat(share));
        for (at, x) in values.into_iter().enumerate() {
            let weighted = x * share;
            sums[0][at] += weighted;
            sums[1][at] += weighted * x;
        }
    }
    bytemuck::cast(sums)
}

/// `hits` holds every factor's set for one batch after another; `open` has each batch's observed samples.
#[inline(never)]
fn share_out(input: usize, hits: &[Set], mut open: Vec<Set>, found: &mut Found) {
    let factor_count = hits.len() / open.len();
    let mut keys: Vec<u32> = (0..factor_count as u32).collect();
    for batch in hits.chunks(factor_count) {
        keys.iter_mut().zip(batch).for_each(|(key, set)| *key += set.count() << FACTOR_BITS);
    }
    let count = |sets: &[Set]| sets.iter().map(|set| set.count()).sum::<u32>();
    // A heap, because all samples are usually covered after a few factors.
    let (mut queue, mut left) = (std::collections::BinaryHeap::from(keys), count(&open));
    while let Some(key) = queue.pop().filter(|_| left > 0) {
        let factor = key % (1 << FACTOR_BITS);
        for (open, batch) in open.iter_mut().zip(hits.chunks(factor_count)) {
            *open = open.without(batch[factor as usize]);
        }
        let fresh = left - count(&open);
        left -= fresh;
        if fresh > 0 || factor_count == 1 {
            found.factors.push(factor);
            found.links.push(input, if factor_count == 1 { 1.0 } else { fresh as f32 / (key >> FACTOR_BITS) as f32 });
        }
    }
}
