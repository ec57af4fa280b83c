#[path = "../common/mod.rs"]
mod common;

mod edits;
mod every_view;
mod kinds;
mod report;
mod svg;
