//! Drivers, and the programmes and findings that follow from them.

mod analysis;
mod files;
