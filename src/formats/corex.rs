//! Fitted CorEx models, and ontologies.

use super::readers::Reader;

pub fn readers() -> Vec<Reader> {
    Vec::new()
}
