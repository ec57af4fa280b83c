//! The command line. Its commands and flags follow from the catalogue.

mod bundled;
mod commands;
mod driver;
mod flags;
mod folder;
mod inputs;
mod print;
mod rerun;

use std::process::ExitCode;

pub use bundled::bundle;
pub use driver::Driver;
pub use inputs::source;

use crate::analysis::Session;

pub fn main() -> ExitCode {
    let outcome = Session::new(bundle()).and_then(|session| {
        let matches = flags::command(&session)?.get_matches();
        commands::dispatch(session, &matches)
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", print::harmless(&error.0));
            ExitCode::FAILURE
        }
    }
}
