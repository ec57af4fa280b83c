//! Two variables as ranks, in all samples or in some.

use wide::f32x4;

use super::Kernel;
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
///
/// ```
/// use oncowire::stats::information::{Kernel, Pair};
///
/// let ranks: Vec<u32> = (0..100).collect();
/// let information = Pair::default().set(&ranks, &ranks).information(&Kernel::new(100));
/// assert!((information - 0.703223).abs() < 1e-6);
/// ```
#[derive(Default)]
pub struct Pair {
    /// The second variable's ranks, in the order of the first's.
    partners: Vec<u32>,
    kept: Vec<u32>,
    is_kept: Vec<u32>,
    new_ranks: Vec<u32>,
    room: Vec<f32x4>,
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

    /// The information, with fresh ranks, without the samples in which the first variable has the `removed` ranks.
    pub fn information_without(&mut self, kernel: &Kernel, removed: impl IntoIterator<Item = u32>) -> f64 {
        self.is_kept.clear();
        self.is_kept.resize(self.partners.len(), 1);
        removed.into_iter().for_each(|rank| self.is_kept[self.partners[rank as usize] as usize] = 0);
        let count = self.rank_kept();
        kernel.information(&self.kept[..count], &mut self.room)
    }

    #[inline(never)]
    fn rank_kept(&mut self) -> usize {
        let length = self.partners.len();
        self.new_ranks.resize(length, 0);
        self.kept.resize(length, 0);
        let (new_ranks, is_kept, kept) = (&mut self.new_ranks[..], &self.is_kept[..length], &mut self.kept[..]);
        let mut below = 0_u32;
        for (rank, &is_kept) in new_ranks.iter_mut().zip(is_kept) {
            (*rank, below) = (below, below.wrapping_add(is_kept));
        }
        // Writing every rank and stepping past the kept ones avoids a branch that cannot be predicted.
        let mut count = 0;
        for &partner in &self.partners {
            kept[count] = new_ranks[partner as usize];
            count += is_kept[partner as usize] as usize;
        }
        count
    }
}
