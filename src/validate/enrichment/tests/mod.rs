//! Enrichment: its statistics and its views.

mod statistics;
mod views;

use std::path::PathBuf;

/// A file of `tests/data/enrich`.
pub fn stored(name: &str) -> PathBuf {
    PathBuf::from("tests/data/enrich").join(name)
}
