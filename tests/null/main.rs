//! The defaults find nothing where there is nothing to find. `benches/` does the same on the real cohorts.

#[path = "../common/mod.rs"]
mod common;

mod checks;
mod flaws;
mod lesions;
mod studies;
