//! From settings to a job to a result with its recipe, and from results to what users see and keep.

mod command;
mod launch;
mod neutral;
mod outputs;
mod panel;
mod project;
mod recipe;
mod report;
mod session;

pub use launch::{Paused, Started};
pub use outputs::{File, archive, output_files, panel_files};
pub use panel::{Grid, NetworkFormat, Panel, Shown, export_network};
pub use project::{Keeping, Reopened};
pub use recipe::Recipe;
pub use session::{Run, Session, catalogue};
