//! IDEA (Mani et al. 2008).

pub mod interactome;

use crate::contract::Catalogue;

pub fn register(_catalogue: &mut Catalogue) {}
