//! Does chromatin agree with a ranking?

use crate::contract::Catalogue;

pub fn register(_catalogue: &mut Catalogue) {}
