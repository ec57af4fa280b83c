//! The kernels, the job contract, DISCERN and the command line.

mod cli;
#[path = "../common/mod.rs"]
mod common;
mod discern;
mod layers;
mod numeric;
mod reproduce;
mod settings;
mod tails;
