//! What the fuzz targets share. The part that needs the crate's private code is in its `src/fuzzing.rs`.

pub mod containers;

pub use oncowire::fuzzing::*;
