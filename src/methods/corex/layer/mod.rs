//! One layer of factors, learned from genes or from the states of the layer below.
//!
//! An iteration has two halves. Input by input, [`structure`] decides which factors each input feeds. Factor by factor,
//! [`evidence`] turns those links into new posteriors. Nothing of size samples x inputs x factors is ever held.

pub mod describe;
pub mod evidence;
pub mod hits;
pub mod inputs;
pub mod lanes;
pub mod marginals;
pub mod mixture;
pub mod posterior;
pub mod structure;
pub mod training;

/// The most states that a factor has. A factor with two leaves one of them empty.
pub const STATES: usize = 3;
