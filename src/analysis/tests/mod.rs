//! Results, recipes, projects and reports.

mod projects;
mod recipes;
mod released;
mod report;
mod rerun;
mod results;
mod settings;
mod shards;
mod unchanging;
