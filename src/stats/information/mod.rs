//! Kernel mutual information between ranks, and the null distribution of its changes.

mod binned;
mod exact;
mod features;
mod kernel;
mod null;
mod pair;

pub use kernel::Kernel;
pub use null::{Anchor, Null, Tail};
pub use pair::{Pair, ranks, untied_ranks};
