//! Tests of enrichment and of differences between distributions.

mod overlap;
mod ranks;
mod walk;

pub use overlap::Overlap;
pub use ranks::{Comparison, kolmogorov_smirnov_greater, signed_rank};
pub use walk::{Tally, Walk};
