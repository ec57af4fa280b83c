//! Oncowire finds the genes and modules that drive a cancer from expression data.
//!
//! | To | Use |
//! |---|---|
//! | Open files, and keep and show results | [`analysis::Session`] |
//! | Run an analysis on threads | [`cli::Driver`] |
//! | Read a result | [`study::Findings`], [`analysis::output_files`] |
//! | Repeat one | [`analysis::Recipe`] |
//! | Do statistics on plain numbers | [`stats`] |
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

pub mod analysis;
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
pub mod contract;
mod error;
pub mod figures;
pub mod formats;
pub mod intake;
pub mod job;
pub mod methods;
pub mod numeric;
pub mod stats;
pub mod study;
pub mod validate;
#[cfg(target_arch = "wasm32")]
mod web;

pub use error::{Error, ErrorKind, Remedy, Result};
