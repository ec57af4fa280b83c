//! Oncowire finds the genes and modules that drive a cancer from expression data.
//!
//! Start at [`analysis::Session`]. Each module imports only from those listed before it in
//! `docs/architecture.md`.

pub mod analysis;
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
pub mod contract;
mod error;
pub mod figures;
pub mod formats;
pub mod job;
pub mod methods;
pub mod numeric;
pub mod stats;
pub mod study;
pub mod validate;
#[cfg(target_arch = "wasm32")]
mod web;

pub use error::{Error, Result};
