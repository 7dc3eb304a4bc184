//! What stands in for the standard library: statics behind a critical section, and no allocator.

pub(crate) mod ambient;
pub(crate) mod generator;
pub(crate) mod sync;

/// By squaring, since `core` has no `powi`.
pub(crate) fn power(base: f64, exponent: u32) -> f64 {
    let factor = |bit: u32| if exponent >> bit & 1 == 1 { base } else { 1.0 };
    (0..u32::BITS).rev().fold(1.0, |power, bit| power * power * factor(bit))
}
