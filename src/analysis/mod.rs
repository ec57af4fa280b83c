//! From settings to a job to a result with its recipe, and from results to what users see and keep.

mod outputs;
mod panel;
mod recipe;
mod report;
mod session;

pub use outputs::{File, output_files, panel_files};
pub use panel::{Grid, NetworkFormat, Panel, Shown, export_network};
pub use recipe::Recipe;
pub use session::{Run, Session, Started, catalogue};
