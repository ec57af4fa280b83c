//! EGO and FD (Goldenberg et al. 2011).

use crate::contract::Catalogue;

pub fn register(_catalogue: &mut Catalogue) {}
