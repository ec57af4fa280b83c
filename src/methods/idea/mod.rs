//! IDEA (Mani et al. 2008).

use crate::contract::Catalogue;

pub fn register(_catalogue: &mut Catalogue) {}
