//! Random numbers for jitter. They are quick, and need not be unguessable.

use super::generator;
use core::time::Duration;
use rand::RngExt;

/// Draws uniformly from `low..=high`.
#[inline]
pub(crate) fn between(low: Duration, high: Duration) -> Duration {
    generator::with(|generator| match u64::try_from(high.as_nanos()) {
        // Drawing an integer takes a fraction of the work of drawing a `Duration`.
        Ok(high) => Duration::from_nanos(generator.random_range(low.as_nanos() as u64..=high)),
        Err(_) => generator.random_range(low..=high),
    })
}

/// `share` is from 0 to 1.
#[cfg(feature = "limits")]
pub(crate) fn chance(share: f64) -> bool {
    generator::with(|generator| generator.random_bool(share))
}

/// Makes this device's jitter differ from that of others with the same firmware. Needs the
/// `embassy-time-05` feature.
///
/// Call it once at the start, with the chip's unique ID or a number from its random generator.
/// Until then, the only seed is the time of the first retry, which devices that were switched on
/// together may share. With the `std` feature the system supplies a seed, and this does nothing.
#[cfg(feature = "embassy-time-05")]
pub fn seed_jitter(seed: u64) {
    generator::seed(seed);
}
