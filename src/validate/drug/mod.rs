//! Does a gene go with the response to a drug?

use crate::contract::Catalogue;

pub fn register(_catalogue: &mut Catalogue) {}
