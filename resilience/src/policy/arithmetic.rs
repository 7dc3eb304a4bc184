//! Saturating arithmetic on waits.
//!
//! The standard library inlines its own at each use, at up to 150 bytes each on a microcontroller.

use crate::platform::random;
use core::time::Duration;

#[inline(never)]
pub(super) fn sum(first: Duration, second: Duration) -> Duration {
    first.saturating_add(second)
}

#[inline(never)]
pub(super) fn times(wait: Duration, factor: u32) -> Duration {
    wait.saturating_mul(factor)
}

/// `fraction / 2^32` of `whole`, to the nearest nanosecond. It needs no float and no division.
#[inline(never)]
pub(super) fn part(whole: Duration, fraction: u32) -> Duration {
    const NANOS_PER_SECOND: u64 = 1_000_000_000;
    const HALF: u64 = 1 << 31;
    let seconds = u128::from(whole.as_secs()) * u128::from(fraction);
    let nanos = u64::from(seconds as u32) * NANOS_PER_SECOND
        + u64::from(whole.subsec_nanos()) * u64::from(fraction);
    sum(
        Duration::from_secs((seconds >> 32) as u64),
        Duration::new(0, ((nanos + HALF) >> 32) as u32),
    )
}

/// Draws uniformly from `low..=high`.
pub(super) fn between(low: Duration, high: Duration) -> Duration {
    sum(low, part(high.saturating_sub(low), random::fraction()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_exact_to_the_nanosecond_at_any_size() {
        let mut random = fastrand::Rng::with_seed(1);
        let drawn =
            (0..64).map(|bits| Duration::new(random.u64(..) >> bits, random.u32(..1_000_000_000)));
        let edges = [Duration::ZERO, Duration::from_nanos(1), Duration::MAX];
        for whole in Vec::from_iter(drawn.chain(edges)) {
            for fraction in [0, 1, 1 << 31, u32::MAX, random.u32(..)] {
                let exact = (whole.as_nanos() * u128::from(fraction) + (1 << 31)) >> 32;
                assert_eq!(part(whole, fraction).as_nanos(), exact, "{whole:?} {fraction}");
            }
        }
    }
}
