//! Figures, read back from their SVG.

mod edits;
mod every_view;
mod kinds;
pub mod svg;
