//! CorEx (Pepke and Ver Steeg 2017).

use crate::contract::Catalogue;

pub fn register(_catalogue: &mut Catalogue) {}
