//! A folder for each paper.

pub mod activity;
pub mod corex;
pub mod differential;
pub mod discern;
pub mod drivers;
pub mod findings;
pub mod idea;
pub mod influence;
pub mod programmes;
pub mod sparrow;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    differential::register(catalogue);
    activity::register(catalogue);
    discern::register(catalogue);
    sparrow::register(catalogue);
    influence::register(catalogue);
    idea::register(catalogue);
    corex::register(catalogue);
    drivers::register(catalogue);
    programmes::register(catalogue);
    findings::register(catalogue);
}
