//! Bytes to a study and its resources, and results to bytes.

pub mod bundle;
pub mod cells;
pub mod corex;
pub mod doses;
pub mod epigenome;
pub mod examples;
pub mod export;
pub mod gene_names;
pub mod import;
pub mod interactome;
mod packing;
mod priors;
pub mod ranking;
pub mod readers;
pub mod rows;
pub mod signature;
pub mod source;
