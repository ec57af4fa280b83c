//! The checks that apply to any method's output.

pub mod enrichment;
pub mod survival;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    survival::register(catalogue);
    enrichment::register(catalogue);
}
