//! Statistics on plain numbers. Nothing here knows about genes.

pub mod aggregation;
pub mod basic;
pub mod binary;
pub mod cluster;
pub mod enrichment;
pub mod footprint;
pub mod groups;
pub mod information;
pub mod linear;
pub mod moderated;
pub mod normal_scores;
pub mod nuisance;
pub mod pca;
pub mod pruning;
pub mod regression;
pub mod roc;
pub mod survival;
pub mod tails;
