//! Mixed networks and evidence tables.

use super::readers::Reader;

pub fn readers() -> Vec<Reader> {
    Vec::new()
}
