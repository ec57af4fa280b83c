//! The command line. Its commands and flags follow from the catalogue.

mod bundled;
mod commands;
mod driver;
mod figures;
mod flags;
mod folder;
mod inputs;
mod print;
mod rerun;
mod words;

#[cfg(test)]
pub(crate) mod tests;

use std::process::ExitCode;

pub use bundled::bundle;
pub use driver::Driver;
pub use inputs::source;
pub use words::describe;

use crate::{analysis::Session, numeric::simd};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    if let Some(bits) = std::env::var("ONCOWIRE_VECTOR_BITS").ok().and_then(|bits| bits.parse().ok()) {
        simd::limit_width(bits);
    }
    let outcome = Session::new(bundle()).and_then(|session| {
        let matches = flags::command(&session)?.get_matches();
        commands::dispatch(session, &matches)
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            print::aside(&format!("error: {}", describe(&error)));
            ExitCode::FAILURE
        }
    }
}
