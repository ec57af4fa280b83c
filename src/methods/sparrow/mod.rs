//! SPARROW (Logsdon et al. 2015).

use crate::contract::Catalogue;

pub fn register(_catalogue: &mut Catalogue) {}
