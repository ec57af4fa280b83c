//! The everyday questions: what differs, what is active, and everything about one gene or patient.

#[path = "../common/mod.rs"]
mod common;
mod resources;
