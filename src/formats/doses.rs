//! Dose-response tables.

use super::readers::Reader;

pub fn readers() -> Vec<Reader> {
    Vec::new()
}

/// The files that the simulated study comes with.
pub fn simulated_files(_: &crate::study::simulated::Simulated) -> Vec<super::source::Source> {
    Vec::new()
}
