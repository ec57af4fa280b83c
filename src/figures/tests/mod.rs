//! Figures, read back from their SVG.

mod edits;
mod every_view;
mod kinds;
pub mod svg;

use super::Look;

impl Look {
    pub fn of_width(width_mm: f64) -> Self {
        Self { width_mm: Some(width_mm), ..Self::default() }
    }
}
