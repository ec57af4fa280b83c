//! Does it matter for the patient's outcome?

pub mod curves;
pub mod screen;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(screen::INFO, screen::run);
    catalogue.add_task::<screen::FitGenes>();
    catalogue.add_view(curves::INFO, curves::show);
}

/// With fewer events than this, tests are too rough to report.
const MIN_EVENTS: usize = 10;
