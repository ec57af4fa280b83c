//! How much two subsets of one universe share.

use crate::stats::tails::{LnP, hypergeometric_upper};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlap {
    /// Items in both the group and the set.
    pub hits: usize,
    pub group: usize,
    pub set: usize,
    pub universe: usize,
}

impl Overlap {
    pub fn expected(&self) -> f64 {
        self.group as f64 * self.set as f64 / self.universe as f64
    }

    /// Hits over those expected by chance; NaN if either subset is empty.
    pub fn fold(&self) -> f64 {
        self.hits as f64 / self.expected()
    }

    /// Fisher's exact test for more hits than expected.
    pub fn p(&self) -> LnP {
        hypergeometric_upper(self.hits, self.universe, self.set, self.group)
    }
}
