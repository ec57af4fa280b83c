//! EGO and FD, their rivals and their simulation.

mod analysis;
#[path = "../common/mod.rs"]
mod common;
mod rivals;
mod simulation;
mod solver;
mod studies;
