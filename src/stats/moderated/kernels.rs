//! The inner loops of the fits: two lanes of 64 bits, with sums in a fixed order.

use wide::f64x2;

type Block = [f64; 4];

#[inline(always)]
fn lanes(block: Block) -> [f64x2; 2] {
    bytemuck::cast(block)
}

#[inline(always)]
fn total(sums: [f64x2; 2]) -> f64 {
    let [a, b, c, d]: Block = bytemuck::cast(sums);
    (a + b) + (c + d)
}

#[inline]
pub fn sum(values: &[f64]) -> f64 {
    let (blocks, rest) = values.as_chunks();
    let (mut low, mut high) = (f64x2::ZERO, f64x2::ZERO);
    for &block in blocks {
        let [first, second] = lanes(block);
        low += first;
        high += second;
    }
    total([low, high]) + rest.iter().sum::<f64>()
}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (blocks, rest) = a.as_chunks();
    let (mut low, mut high) = (f64x2::ZERO, f64x2::ZERO);
    for (&a, &b) in blocks.iter().zip(b.as_chunks().0) {
        let (a, b) = (lanes(a), lanes(b));
        low += a[0] * b[0];
        high += a[1] * b[1];
    }
    let mut sum = total([low, high]);
    for at in a.len() - rest.len()..a.len() {
        sum += a[at] * b[at];
    }
    sum
}

#[inline]
pub fn weighted_dot(a: &[f64], b: &[f64], weights: &[f64]) -> f64 {
    let (blocks, rest) = a.as_chunks();
    let (mut low, mut high) = (f64x2::ZERO, f64x2::ZERO);
    for ((&a, &b), &weights) in blocks.iter().zip(b.as_chunks().0).zip(weights.as_chunks().0) {
        let (a, b, weights) = (lanes(a), lanes(b), lanes(weights));
        low += a[0] * b[0] * weights[0];
        high += a[1] * b[1] * weights[1];
    }
    let mut sum = total([low, high]);
    for at in a.len() - rest.len()..a.len() {
        sum += a[at] * b[at] * weights[at];
    }
    sum
}

#[inline]
pub fn subtract(values: &mut [f64], amount: f64) {
    for value in values {
        *value -= amount;
    }
}

/// `values -= factor * other`
#[inline]
pub fn subtract_scaled(values: &mut [f64], factor: f64, other: &[f64]) {
    for (value, other) in values.iter_mut().zip(other) {
        *value -= factor * other;
    }
}
