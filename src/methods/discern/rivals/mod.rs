//! The scores that the paper compares DISCERN with.

use crate::contract::Catalogue;

pub fn register(_catalogue: &mut Catalogue) {}
