//! What the standard library supplies.

pub(crate) mod ambient;
#[cfg(all(feature = "limits", feature = "metrics"))]
pub(crate) mod background;
pub(crate) mod generator;
pub(crate) mod os_error;
pub(crate) mod sync;
pub(crate) mod thread;

pub(crate) fn power(base: f64, exponent: u32) -> f64 {
    base.powi(exponent.try_into().unwrap_or(i32::MAX))
}
