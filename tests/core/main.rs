//! The kernels, the job contract, DISCERN and the command line.

mod cli;
#[path = "../common/mod.rs"]
mod common;
mod discern;
mod folders;
mod layers;
mod numeric;
mod recipes;
mod released;
mod reproduce;
mod results;
mod settings;
mod small;
mod tails;
mod unchanging;
