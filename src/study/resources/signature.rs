//! Weighted gene signatures.

use serde::{Deserialize, Serialize};

use crate::resource;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// Distinct genes with their weights, in order of name.
    pub genes: Vec<(String, f64)>,
    /// The fingerprint of each set of outcomes that the genes or the weights were chosen on.
    pub fitted_on: Vec<String>,
}
resource!(Signature, "signature");
