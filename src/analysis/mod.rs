//! From settings to a job to a result with its recipe, and from results to what users see and keep.

mod added;
pub(crate) mod album;
pub(crate) mod digests;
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

#[cfg(test)]
mod tests;

pub use outputs::{File, output_files};
pub use panel::{Grid, GridColumn, Panel, ShownView};
pub use recipe::Recipe;
pub use run::Run;
pub use session::Session;

pub use crate::{
    formats::source::Source,
    intake::{
        Bundle,
        examples::{Example, example},
    },
};

pub(crate) use album::{Album, EDITS_FILE, NamedEdits, Printable, Printing};
pub(crate) use launch::Started;
pub(crate) use outputs::{CONTENTS_FILE, archive, contents, listed_files, nested_files, panel_files};
pub(crate) use plan::{Order, Plan, Skipped};
pub(crate) use reading::Reading;
pub(crate) use recipe::FORMER_KEYS;
pub(crate) use rerun::Rerun;
pub(crate) use session::catalogue;
pub(crate) use stored::{Keeping, RESULT_FILE, Reopened, StoredResult};
