//! Random numbers for jitter. They are quick, and need not be unguessable.

use super::generator;

/// A uniform share of 2^32.
pub(crate) fn fraction() -> u32 {
    generator::with(|generator| generator.u32(..))
}

/// `share` is from 0 to 1.
#[cfg(feature = "fault-injection")]
pub(crate) fn chance(share: f64) -> bool {
    generator::with(|generator| generator.f64() < share)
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
