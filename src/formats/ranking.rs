//! Rankings made elsewhere.

use super::readers::Reader;

pub fn readers() -> Vec<Reader> {
    Vec::new()
}
