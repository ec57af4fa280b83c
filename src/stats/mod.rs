//! Statistics on plain numbers. Nothing here knows about genes.

pub(crate) mod aggregation;
pub(crate) mod aracne;
pub(crate) mod basic;
pub(crate) mod binary;
pub(crate) mod cluster;
pub(crate) mod enrichment;
pub(crate) mod footprint;
pub(crate) mod groups;
pub(crate) mod held_out;
pub(crate) mod information;
pub(crate) mod linear;
pub(crate) mod moderated;
pub(crate) mod normal_scores;
pub(crate) mod nuisance;
pub(crate) mod pca;
pub(crate) mod regression;
pub(crate) mod roc;
pub(crate) mod survival;
pub(crate) mod tails;

#[cfg(test)]
pub(crate) mod tests;

pub use self::tails::LnP;
pub use crate::numeric::{random::Random, vector::Moments};
