//! The job contract.
//!
//! A job is an `async` function that awaits stages. A stage is a list of independent [`Task`]s whose outputs come
//! back in task order. A host drives it through [`Running`] and gives the tasks to any number of [`Worker`]s, so
//! results depend on the recipe alone.

mod coordinator;
mod journal;
mod running;
mod shard;
mod task;
pub mod wire;
mod worker;

pub use coordinator::{Job, Parcel, Stage};
pub use journal::Journal;
pub use running::{Progress, Running, Step};
pub use shard::Shard;
pub use task::{Runner, Task, Tasks, block, block_count};
pub use worker::{Shared, Worker};
