//! Bytes to a study and its resources, and results to bytes.

pub mod bundle;
pub mod examples;
pub mod export;
pub mod import;
pub mod readers;
pub mod source;
