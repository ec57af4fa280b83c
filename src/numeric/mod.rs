//! Kernels that give the same bits on every platform: no fused multiply-add, and sums in a fixed order.

pub mod elastic_net;
pub mod fixed_point;
pub mod integer_product;
pub mod product;
pub mod random;
pub mod rank;
pub mod simd;
pub mod vector;
mod working_set;

#[cfg(test)]
mod tests;
