//! The checks that apply to any method's output.

pub mod consensus;
pub mod drug;
pub mod enrichment;
pub mod epigenome;
pub mod explore;
pub mod marks;
pub mod recurrence;
pub mod survival;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    recurrence::register(catalogue);
    consensus::register(catalogue);
    drug::register(catalogue);
    explore::register_first(catalogue);
    survival::register(catalogue);
    explore::register(catalogue);
    enrichment::register(catalogue);
    epigenome::register(catalogue);
    marks::register(catalogue);
}
