//! Clustering of a matrix's rows.

mod k_means;
mod linkage;

pub use k_means::k_means;
pub use linkage::{Dendrogram, Distance};
