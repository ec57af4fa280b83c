//! EGO and FD, their rivals and their simulation.

mod analysis;
mod rivals;
mod simulation;
mod solver;
mod studies;
