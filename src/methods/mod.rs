//! A folder for each paper.

pub mod discern;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    discern::register(catalogue);
}
