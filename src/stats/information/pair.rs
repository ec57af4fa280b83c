//! Two variables as ranks, in all samples or in some.

use std::ops::Range;

use super::{Kernel, exact::Quad};
use crate::numeric::{random::Random, rank::ascending};

/// Each value's rank from 0. Ties go by position.
pub fn ranks<T: Copy + Into<f64>>(values: &[T]) -> Vec<u32> {
    invert(&ascending(values))
}

/// Ranks for real data. Ties are broken at random: by position, any two variables with many zeros would look dependent.
/// A missing value takes a random rank, and so depends on nothing.
pub fn untied_ranks(values: &[f32], random: &mut Random) -> Vec<u32> {
    let present: Vec<f32> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let order = random.permutation(values.len());
    let fill = |&at: &usize| if values[at].is_nan() { present[random.below(present.len())] } else { values[at] };
    let shuffled: Vec<f32> = order.iter().map(fill).collect();
    invert(&ascending(&shuffled).into_iter().map(|at| order[at]).collect::<Vec<_>>())
}

fn invert(order: &[usize]) -> Vec<u32> {
    let mut ranks = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&sample, rank)| ranks[sample] = rank);
    ranks
}

/// Two ranked variables, with room to work in. Keep one for many pairs.
#[derive(Default)]
pub struct Pair {
    /// The second variable's ranks, in the order of the first's.
    partners: Vec<u32>,
    new_ranks: Vec<u32>,
    room: Vec<Quad>,
}

impl Pair {
    pub fn set(&mut self, first: &[u32], second: &[u32]) -> &mut Self {
        self.partners.resize(first.len(), 0);
        let partners = &mut self.partners[..];
        first.iter().zip(second).for_each(|(&first, &second)| partners[first as usize] = second);
        self
    }

    pub fn information(&mut self, kernel: &Kernel) -> f64 {
        kernel.information(&self.partners, &mut self.room)
    }

    /// The information, exact enough to measure how far chance moves it.
    pub fn information_for_null(&mut self, kernel: &Kernel) -> f64 {
        kernel.information_for_null(&self.partners, &mut self.room)
    }

    /// The information, unless it is `dull`. Where most values are, this is quicker than testing each afterwards.
    pub fn information_outside(&mut self, kernel: &Kernel, dull: Range<f64>) -> Option<f64> {
        kernel.information_outside(&self.partners, &mut self.room, dull)
    }

    /// Makes this pair `whole`, ranked afresh without the samples in which its first variable has the `removed` ranks.
    pub fn set_without(&mut self, whole: &Self, removed: impl IntoIterator<Item = u32>) -> &mut Self {
        self.new_ranks.clear();
        self.new_ranks.resize(whole.partners.len(), 1);
        removed.into_iter().for_each(|rank| self.new_ranks[whole.partners[rank as usize] as usize] = 0);
        self.partners.resize(whole.partners.len(), 0);
        let count = rank_kept(&whole.partners, &mut self.new_ranks, &mut self.partners);
        self.partners.truncate(count);
        self
    }
}

/// `marks` has 1 at each rank of the second variable that is kept. Gives how many those are.
#[inline(never)]
fn rank_kept(partners: &[u32], marks: &mut [u32], kept: &mut [u32]) -> usize {
    // Each mark keeps its lowest bit, under the new rank.
    let mut below = 0_u32;
    for mark in marks.iter_mut() {
        (*mark, below) = (below | *mark, below.wrapping_add(*mark << 1));
    }
    // Writing every rank and stepping past the kept ones avoids a branch that cannot be predicted.
    let mut count = 0;
    for &partner in partners {
        let mark = marks[partner as usize];
        kept[count] = mark >> 1;
        count += mark as usize & 1;
    }
    count
}
