//! From settings to a job to a result with its recipe, and from results to what users see and keep.

mod added;
mod album;
mod digests;
mod export;
mod halves;
mod headings;
mod launch;
mod methods_section;
mod neutral;
mod outputs;
mod panel;
mod plan;
mod reading;
mod recipe;
mod report;
mod rerun;
mod run;
mod scope;
mod session;
mod show;
mod stored;
mod unsuited;

pub use album::{Album, EDITS_FILE, FigureFile, NamedEdits, Printable, Printing};
pub use digests::study_digests;
pub use launch::Started;
pub use outputs::{CONTENTS_FILE, File, archive, contents, listed_files, nested_files, output_files, panel_files};
pub use panel::{Grid, GridColumn, Panel, Shown};
pub use plan::{LeftOut, Order, Plan};
pub use reading::Reading;
pub use recipe::{FORMER_KEYS, Recipe};
pub use rerun::Rerun;
pub use run::Run;
pub use session::{Session, catalogue};
pub use stored::{Keeping, RESULT_FILE, Reopened, StoredResult};
