//! The running sum of preranked GSEA (Subramanian et al. 2005), and its null.

use serde::{Deserialize, Serialize};

use crate::{numeric::random::Random, stats::tails::LnP};

/// Scores that differ by less than this are the same score, rounded differently.
const ROUNDING: f64 = 1e-12;

/// One item of the list, with the bounds of its block of tied items.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Item {
    weight: f64,
    start: f32,
    end: f32,
}

/// A list in order of falling score. A set is given by its members' rising positions, and must be neither empty nor
/// the whole list.
///
/// Tied items are passed in one step. Their order is often the alphabet's, which would bunch gene families together.
#[derive(Serialize, Deserialize)]
pub struct Walk {
    steps: Vec<Item>,
}

/// How the enrichment scores of random sets compare with that of a real one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub draws: usize,
    /// Draws whose score has the real one's sign, and the sum of those scores' sizes.
    pub same_sign: usize,
    pub size_sum: f64,
    /// Those of them that are at least as far from zero.
    pub extreme: usize,
}

impl Tally {
    /// Two-sided: among the draws of the same sign, as in the original. Missing if there were none.
    pub fn p(&self) -> LnP {
        if self.same_sign == 0 { LnP::MISSING } else { LnP::of_permutations(self.extreme, self.same_sign) }
    }

    /// The score over the mean size of the draws of its sign.
    pub fn normalise(&self, score: f64) -> f64 {
        score / (self.size_sum / self.same_sign as f64)
    }

    pub fn add(&mut self, other: &Self) {
        self.draws += other.draws;
        self.same_sign += other.same_sign;
        self.size_sum += other.size_sum;
        self.extreme += other.extreme;
    }

    fn count(&mut self, real: f64, drawn: f64) {
        let is_alike = (drawn >= 0.0) == (real >= 0.0);
        self.draws += 1;
        self.same_sign += usize::from(is_alike);
        self.size_sum += if is_alike { drawn.abs() } else { 0.0 };
        self.extreme += usize::from(is_alike & (drawn.abs() >= real.abs() - ROUNDING));
    }
}

impl Walk {
    /// From falling scores. Members count by the size of their score if `is_weighted`, and otherwise alike.
    pub fn new(scores: &[f64], is_weighted: bool) -> Self {
        let largest = scores.iter().map(|score| score.abs()).filter(|size| size.is_finite()).fold(0.0, f64::max);
        let mut steps = Vec::with_capacity(scores.len());
        for tied in scores.chunk_by(|a, b| a == b) {
            let share = if is_weighted && largest > 0.0 { (tied[0].abs() / largest).min(1.0) } else { 1.0 };
            // The floor makes a set whose scores are all zero count its members alike.
            let (weight, end) = (share.max(1e-100), steps.len() + tied.len());
            steps.resize(end, Item { weight, start: steps.len() as f32, end: end as f32 });
        }
        Self { steps }
    }

    /// Gives `visit` each member's step with the sum before its block, and after it. Within a block only the first
    /// `before` and the last `after` are exact, but they are the lowest and the highest, so extremes are right.
    #[inline]
    fn walk(&self, members: &[u32], total: f64, mut visit: impl FnMut(Item, f64, f64)) {
        let (rise, fall) = (1.0 / total, 1.0 / (self.steps.len() - members.len()) as f64);
        let mut gained = 0.0;
        for &member in members {
            let step = self.steps[member as usize];
            let before = gained - f64::from(step.start) * fall;
            gained += step.weight * rise + fall;
            visit(step, before, gained - f64::from(step.end) * fall);
        }
    }

    fn total(&self, members: &[u32]) -> f64 {
        members.iter().map(|&member| self.steps[member as usize].weight).sum()
    }

    /// The enrichment score: the running sum's furthest point from zero.
    pub fn score(&self, members: &[u32]) -> f64 {
        self.extreme(members, self.total(members))
    }

    #[inline(never)]
    fn extreme(&self, members: &[u32], total: f64) -> f64 {
        let (mut low, mut high) = (0.0, 0.0);
        self.walk(members, total, |_, before, after| {
            low = if before < low { before } else { low };
            high = if after > high { after } else { high };
        });
        if high >= -low - ROUNDING { high } else { low }
    }

    /// The corners of the running sum, as (items passed, sum).
    pub fn path(&self, members: &[u32]) -> Vec<(f64, f64)> {
        let (mut path, mut block) = (vec![(0.0, 0.0)], None);
        self.walk(members, self.total(members), |step, before, after| {
            if block.replace(step.start) == Some(step.start) {
                path.pop();
            } else {
                path.push((step.start.into(), before));
            }
            path.push((step.end.into(), after));
        });
        path.push((self.steps.len() as f64, 0.0));
        path
    }

    /// The members before the peak or, for a negative score, after the trough.
    pub fn leading_edge<'a>(&self, members: &'a [u32]) -> &'a [u32] {
        let score = self.score(members);
        let peak = self.path(members).into_iter().find(|&(_, height)| height == score).map_or(0.0, |(place, _)| place);
        let (before, after) = members.split_at(members.partition_point(|&member| f64::from(member) < peak));
        if score >= 0.0 { before } else { after }
    }

    /// Compares each (size, score), given in order of size, with `draws` random sets of that size.
    ///
    /// One random set grows through all the sizes, so the cost follows the distinct sizes and not the number of sets.
    pub fn tally(&self, real: &[(usize, f64)], draws: usize, random: &mut Random) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); real.len()];
        let sizes: Vec<&[(usize, f64)]> = real.chunk_by(|&(a, _), &(b, _)| a == b).collect();
        let (mut pool, mut members): (Vec<u32>, Vec<u32>) = ((0..self.steps.len() as u32).collect(), Vec::new());
        for _ in 0..draws {
            members.clear();
            let (mut total, mut tallies) = (0.0, tallies.iter_mut());
            for alike in &sizes {
                let (size, _) = alike[0];
                let added = members.len()..size;
                for at in added.clone() {
                    pool.swap(at, at + random.below(self.steps.len() - at));
                }
                total += self.total(&pool[added.clone()]);
                merge(&mut members, &pool[added]);
                let drawn = self.extreme(&members, total);
                alike.iter().zip(&mut tallies).for_each(|((_, score), tally)| tally.count(*score, drawn));
            }
        }
        tallies
    }
}

fn merge(rising: &mut Vec<u32>, added: &[u32]) {
    if added.len() > 16 {
        rising.extend(added);
        rising.sort_unstable();
    } else {
        for &item in added {
            rising.insert(rising.partition_point(|&other| other < item), item);
        }
    }
}
