//! The statistics against R and against their definitions.

mod aggregation;
mod aracne;
mod binary;
mod clustering;
pub mod information;
mod regression;
mod survival;
mod tails;
