//! Does a result agree with what is known?

mod edges;
pub mod roc;
mod running_sum;
mod sets;
mod universe;

pub use edges::{EdgeIndex, Linked};
pub use running_sum::RunningSum;
pub use sets::{Enriched, SMALLEST_SET, SetIndex};
pub use universe::Universe;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_view(roc::INFO, roc::show);
}
