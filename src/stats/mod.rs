//! Statistics on plain numbers. Nothing here knows about genes.

pub mod basic;
pub mod linear;
pub mod roc;
pub mod survival;
pub mod tails;
