//! The everyday questions: what differs, what is active, and everything about one gene or patient.

mod activity;
mod clinical;
#[path = "../common/mod.rs"]
mod common;
mod differential;
mod pages;
mod resources;
