//! Does a result agree with what is known?

pub mod roc;

use crate::contract::Catalogue;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_view(roc::INFO, roc::show);
}
