//! DISCERN and its rivals.

mod analysis;
mod rivals;
