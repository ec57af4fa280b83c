//! Which factors each input feeds, and how much: the weights alpha.
//!
//! An input's factors are visited by falling number of hits. Each gets the share of its hits that no earlier one had.

use std::{array::from_fn, collections::BinaryHeap, ops::Range};

use fearless_simd::{f32x8, f32x16, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    STATES,
    hits::{Contest, HitFinder, PAIRS, Set, SortedInputs, label_sets},
    inputs::Inputs,
    marginals::{Quadratics, Sums, Weights},
    posterior::{Posterior, Summary},
};
use crate::{
    job::wire::packed,
    numeric::{
        random::Random,
        simd::{LANES, Line, widest},
    },
};

/// Inputs are summed this many at a time.
pub const PANEL: usize = LANES;
/// A factor's number takes this many bits of a sort key.
const FACTOR_BITS: u32 = 10;
pub const MAX_FACTORS: usize = 1000;
/// Of more inputs than this, a random sample gets faint links, with the weight that all would have had together.
const MOST_FAINT_LINKS: usize = 500;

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

    /// Gives an idle factor another chance: its strongest link is raised to 0.99, and other inputs get faint ones.
    pub fn revived(&self, input_count: usize, random: &mut Random) -> Self {
        let strongest = self.alphas.iter().copied().fold(0.01, f32::max).min(0.99);
        let power = libm::logf(0.99) / libm::logf(strongest);
        let (faint, mut alphas) = (random.subset(input_count, MOST_FAINT_LINKS), vec![0.0; input_count]);
        let largest = 0.001 * input_count as f32 / faint.len() as f32;
        faint.into_iter().for_each(|input| alphas[input] = largest * random.uniform() as f32);
        self.iter().for_each(|(input, alpha)| alphas[input] += libm::powf(alpha, power));
        let (inputs, alphas) = (0..).zip(alphas).filter(|&(_, alpha)| alpha > 0.0).unzip();
        Self { inputs, alphas }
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

/// Sixteen factors' sums for one input: for each of their lighter states, that of x and that of x squared.
type LighterSums = [[[f32; LANES]; 2]; 2];

/// One state of sixteen factors.
#[derive(Clone, Copy)]
struct StateLanes<S: Simd> {
    /// As in [`Summary::spread`].
    spread: [f32x16<S>; 3],
    weights: Weights<f32x16<S>>,
}

impl Factors {
    pub fn new(posteriors: &[Posterior]) -> Self {
        let mut numbers: Vec<usize> = (0..posteriors.len()).filter(|&factor| !posteriors[factor].is_flat()).collect();
        if 2 * numbers.len() <= posteriors.len() {
            numbers = (0..posteriors.len()).collect();
        }
        let summaries: Vec<Summary> = numbers.iter().map(|&factor| Summary::new(posteriors[factor].clone())).collect();
        let members = |shares: &[f32]| (0..).zip(shares.iter().copied()).filter(|&(_, share)| share > 0.0).collect();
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
        let (count, batches) = (self.summaries.len(), self.labels.len());
        let (mut finder, mut found) = (HitFinder::new(), Found::default());
        let (mut panel, mut hits) = (vec![Line::ZERO; inputs.samples], vec![Set::default(); batches * count]);
        let mut sums = vec![[LighterSums::default(); PANEL]; count.div_ceil(LANES)];
        for first in range.clone().step_by(PANEL) {
            let in_panel = first..range.end.min(first + PANEL);
            for (lane, input) in in_panel.clone().enumerate() {
                let values = inputs.eights(input).as_flattened();
                panel.iter_mut().zip(values).for_each(|(line, &x)| line.as_mut_array()[lane] = x);
            }
            for (factor, members) in self.members.iter().enumerate() {
                sum_panel(&panel, members, &mut sums[factor / LANES], factor % LANES);
            }
            let contests = widest!(simd => self.contests(simd, inputs, in_panel.clone(), &sums));
            for (input, contests) in in_panel.zip(contests) {
                let batches = sorted.0[input].iter().zip(&self.labels).zip(hits.chunks_mut(count));
                let observed =
                    batches.map(|((sorted, labels), hits)| finder.find(sorted, &contests, labels, hits)).collect();
                widest!(simd => share_out(simd, input, &hits, observed, &mut found));
            }
        }
        found.factors.iter_mut().for_each(|factor| *factor = self.numbers[*factor as usize] as u32);
        found
    }

    /// For each input of a panel, the contests of each sixteen factors.
    #[inline(always)]
    fn contests<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs,
        panel: Range<usize>,
        sums: &[[LighterSums; PANEL]],
    ) -> Vec<Vec<Contest>> {
        let states = self.summaries[0].posterior.states;
        let pairs = &PAIRS[..states * (states - 1) / 2];
        let mut contests = vec![vec![Contest::default(); sums.len() * pairs.len()]; panel.len()];
        for (group, (summaries, sums)) in self.summaries.chunks(LANES).zip(sums).enumerate() {
            let complete = state_lanes(simd, summaries, &[]);
            for ((input, [one, other]), contests) in panel.clone().zip(sums).zip(&mut contests) {
                let (gaps, profile, with_gaps) = (&inputs.gaps[input], &inputs.profiles[input], &mut None);
                let lanes =
                    if gaps.is_empty() { &complete } else { with_gaps.insert(state_lanes(simd, summaries, gaps)) };
                let zero = f32x16::splat(simd, 0.0);
                let mut marginals = [Quadratics { constant: zero, linear: zero, square: zero }; STATES];
                for (marginals, StateLanes { spread: [of_one, of_other, of_total], weights }) in
                    marginals.iter_mut().zip(lanes)
                {
                    let mut totals = [*of_total * profile.sum, *of_total * profile.squares];
                    for (power, total) in totals.iter_mut().enumerate() {
                        let [one, other] =
                            [f32x16::load_array(simd, one[power]), f32x16::load_array(simd, other[power])];
                        *total += *of_one * one + *of_other * other;
                    }
                    *marginals =
                        Quadratics::estimate(inputs, input, Sums { first: totals[0], second: totals[1] }, weights);
                }
                for (contest, &[first, second]) in contests[group * pairs.len()..].iter_mut().zip(pairs) {
                    *contest = Contest::new(simd, &marginals[first], &marginals[second]);
                }
            }
        }
        contests
    }
}

/// Up to sixteen factors side by side, without the samples in `gaps`.
#[inline(always)]
fn state_lanes<S: Simd>(simd: S, summaries: &[Summary], gaps: &[u32]) -> [StateLanes<S>; STATES] {
    // Lanes that are left over repeat the last factor.
    let summaries: [&Summary; LANES] = from_fn(|lane| &summaries[lane.min(summaries.len() - 1)]);
    let power_sums = summaries.map(|summary| summary.power_sums_without(gaps));
    let observed = (summaries[0].posterior.samples - gaps.len()) as f32;
    from_fn(
        #[inline(always)]
        |state| {
            let spread = from_fn(|term| f32x16::from_fn(simd, |lane| summaries[lane].spread[term].as_array()[state]));
            let powers = from_fn(|power| f32x16::from_fn(simd, |lane| power_sums[lane][power].as_array()[state]));
            StateLanes { spread, weights: Weights::new(powers, observed) }
        },
    )
}

/// Sums a panel's inputs over the members of a factor's lighter states, and writes that to the factor's `lane`.
#[inline(never)]
fn sum_panel(panel: &[Line], members: &[Vec<(u32, f32)>; 2], sums: &mut [LighterSums; PANEL], lane: usize) {
    for (state, members) in members.iter().enumerate() {
        let [firsts, seconds] = widest!(simd => sum_members(simd, panel, members));
        for (input, sums) in sums.iter_mut().enumerate() {
            (sums[state][0][lane], sums[state][1][lane]) = (firsts[input], seconds[input]);
        }
    }
}

/// The weighted sums of x and of x squared.
#[inline(always)]
fn sum_members<S: Simd>(simd: S, panel: &[Line], members: &[(u32, f32)]) -> [[f32; LANES]; 2] {
    let mut sums = [[0.0; LANES]; 2];
    // With all sixteen lanes at once, narrow processors would run out of registers.
    if S::f32s::LEN < 8 {
        sum_lanes::<S, f32x8<S>>(simd, panel, members, 0, &mut sums);
        sum_lanes::<S, f32x8<S>>(simd, panel, members, 8, &mut sums);
    } else {
        sum_lanes::<S, f32x16<S>>(simd, panel, members, 0, &mut sums);
    }
    sums
}

#[inline(always)]
fn sum_lanes<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    panel: &[Line],
    members: &[(u32, f32)],
    start: usize,
    [firsts, seconds]: &mut [[f32; LANES]; 2],
) {
    let (mut first, mut second) = (V::splat(simd, 0.0), V::splat(simd, 0.0));
    for &(sample, share) in members {
        let x = V::from_slice(simd, &panel[sample as usize].as_array()[start..][..V::LEN]);
        let weighted = x * share;
        first += weighted;
        second += weighted * x;
    }
    first.store_slice(&mut firsts[start..][..V::LEN]);
    second.store_slice(&mut seconds[start..][..V::LEN]);
}

/// `hits` holds every factor's set for one batch after another; `open` has each batch's observed samples.
#[inline(always)]
fn share_out<S: Simd>(simd: S, input: usize, hits: &[Set], mut open: Vec<Set>, found: &mut Found) {
    let factor_count = hits.len() / open.len();
    let (mut keys, mut left) = (Vec::from_iter(0..factor_count as u32), 0);
    for (batch, open) in hits.chunks(factor_count).zip(&open) {
        left += open.count();
        for (key, set) in keys.iter_mut().zip(batch) {
            *key += set.count() << FACTOR_BITS;
        }
    }
    // A heap, because all samples are usually covered after a few factors.
    let mut queue = BinaryHeap::from(keys);
    while let Some(key) = queue.pop().filter(|_| left > 0) {
        let (factor, mut fresh) = (key % (1 << FACTOR_BITS), left);
        for (open, batch) in open.iter_mut().zip(hits.chunks(factor_count)) {
            open.remove_all(simd, &batch[factor as usize]);
            fresh -= open.count();
        }
        left -= fresh;
        if fresh > 0 || factor_count == 1 {
            found.factors.push(factor);
            found.links.push(input, if factor_count == 1 { 1.0 } else { fresh as f32 / (key >> FACTOR_BITS) as f32 });
        }
    }
}
