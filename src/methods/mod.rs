//! A folder for each paper.

pub mod corex;
pub mod discern;
pub mod idea;
pub mod influence;
pub mod sparrow;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    discern::register(catalogue);
    sparrow::register(catalogue);
    influence::register(catalogue);
    idea::register(catalogue);
    corex::register(catalogue);
}
