//! Projects and results as files. `docs/reproducibility.md` describes the formats.
//!
//! Stored files must open in every later version: add fields with `#[serde(default)]`, here and in whatever studies,
//! findings and resources hold, or raise the format and migrate.

mod parts;
mod project;
mod result;
mod version_1;

pub use project::{Keeping, Reopened};
pub use result::{RESULT_FILE, StoredResult};

use crate::{Error, ErrorKind, error};

fn damaged(what: &str) -> Error {
    error!("The {what} is damaged or cut short. Open another copy of it.").of_kind(ErrorKind::Damaged)
}

fn too_new(what: &str, format: u32, known: u32) -> Error {
    error!(
        "The {what} was saved by a newer Oncowire (format {format}; this one reads up to {known}). Open it with that version."
    )
}
