//! Oncowire finds the genes and modules that drive a cancer from expression data.
//!
//! | To | Use |
//! |---|---|
//! | Open files, and keep and show results | [`analysis::Session`] |
//! | Run an analysis on threads | [`cli::Driver`] |
//! | Read a result | [`study::Findings`], [`analysis::output_files`] |
//! | Repeat one | [`analysis::Recipe`] |
//!
//! Analyses, views and settings have the names that `oncowire --help` gives them.
//!
//! ```
//! use oncowire::{analysis::{Session, output_files}, cli, contract::Values};
//!
//! let (mut session, driver) = (Session::new(cli::bundle())?, cli::Driver::quiet(2)?);
//! let files = ["expression.tsv.gz", "clinical.tsv"];
//! session.open(&files.map(|name| cli::source(&format!("data/examples/bladder-gse3167/{name}"))), &Values::new())?;
//!
//! let settings = [("lambda", "0.5,0.5"), ("shuffles", "0")].map(|(key, value)| (key.into(), value.into()));
//! let run = driver.run(&session, "discern", &settings.into())?;
//! println!("The most rewired gene is {}", run.findings.rankings[0].genes[0]);
//!
//! // The recipe gives the same tables again.
//! driver.verify(&mut session, &run.recipe)?;
//!
//! let index = session.keep(None, run)?;
//! assert!(output_files(&session, index, &Values::new())?.iter().any(|file| file.name == "report.html"));
//! # Ok::<(), oncowire::Error>(())
//! ```

#![warn(missing_docs)]
// A native build holds both hosts, so it alone can tell what nothing uses.
#![cfg_attr(target_arch = "wasm32", allow(dead_code, unused_imports))]

// The helpers in `tests/common` call the crate by its name.
#[cfg(test)]
extern crate self as oncowire;

pub mod analysis;
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
pub mod contract;
mod error;
mod figures;
mod formats;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod intake;
mod job;
mod methods;
mod numeric;
pub mod stats;
pub mod study;
#[cfg(test)]
mod testing;
mod validate;
mod web;

pub use error::{Error, ErrorKind, Remedy, Result};

use self::{
    contract::settings,
    error::{error, fail},
    study::resource,
};
