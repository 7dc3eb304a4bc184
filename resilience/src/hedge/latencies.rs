//! A percentile of one function's recent latencies.

use crate::platform::clock::Nanoseconds;
use crate::platform::sync::{AtomicU64, Mutex, lock};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const KEPT: usize = 1000;
/// Finding the percentile takes a pass over all that are kept. So it is checked only this often, and
/// found anew only if it has moved.
const CHECK_EVERY: usize = 50;
const UNKNOWN: u64 = u64::MAX;

type Microseconds = u32;

pub struct Latencies {
    /// The percentile in thousandths: 950 for `p95`.
    rank: usize,
    /// In microseconds.
    percentile: AtomicU64,
    recent: Mutex<Recent>,
}

struct Recent {
    ring: [Microseconds; KEPT],
    next_slot: usize,
    is_full: bool,
    /// The percentile as it was last found, and how many in the ring are below and above it now.
    found: Microseconds,
    below: usize,
    above: usize,
}

impl Latencies {
    /// `rank` is from 1 to 999.
    #[must_use]
    pub const fn new(rank: usize) -> Self {
        let recent = Mutex::new(Recent {
            ring: [0; KEPT],
            next_slot: 0,
            is_full: false,
            found: 0,
            below: 0,
            above: 0,
        });
        Self { rank, percentile: AtomicU64::new(UNKNOWN), recent }
    }

    /// `Duration::MAX` until enough latencies are known.
    #[inline]
    pub fn percentile(&self) -> Duration {
        match self.percentile.load(Relaxed) {
            UNKNOWN => Duration::MAX,
            time => Duration::from_micros(time),
        }
    }

    pub(super) fn record(&self, latency: Nanoseconds) {
        // Rounded up, so that an attempt that takes just this long gets no copy.
        let latency = (latency.saturating_add(999) / 1000).try_into().unwrap_or(Microseconds::MAX);
        let recent = &mut *lock(&self.recent);
        let oldest = std::mem::replace(&mut recent.ring[recent.next_slot], latency);
        if recent.is_full {
            let found = recent.found;
            recent.below =
                recent.below + usize::from(latency < found) - usize::from(oldest < found);
            recent.above =
                recent.above + usize::from(latency > found) - usize::from(oldest > found);
        }
        recent.next_slot += 1;
        if recent.next_slot % CHECK_EVERY == 0 {
            self.check(recent);
        }
    }

    #[cold]
    fn check(&self, recent: &mut Recent) {
        let known = if recent.is_full { KEPT } else { recent.next_slot };
        let wanted_above = known - (known * self.rank).div_ceil(1000);
        // Chance alone moves the count further than this.
        let slack = wanted_above / 10;
        let still_holds = recent.is_full
            && recent.above <= wanted_above + slack
            && KEPT - recent.below > wanted_above - slack;
        (recent.is_full, recent.next_slot) = (known == KEPT, recent.next_slot % KEPT);
        // Enough are known when one of them can lie above the percentile.
        if wanted_above == 0 || still_holds {
            return;
        }
        let mut ring = recent.ring;
        let (lower, &mut found, higher) =
            ring[..known].select_nth_unstable(known - wanted_above - 1);
        let count_others =
            |side: &[Microseconds]| side.iter().filter(|time| **time != found).count();
        (recent.found, recent.below, recent.above) =
            (found, count_others(lower), count_others(higher));
        self.percentile.store(found.into(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_percentile_stays_within_a_tenth_of_its_tail_as_latency_drifts() {
        for (rank, tail) in [(500, 500), (950, 50), (999, 1)] {
            let (latencies, mut random) = (Latencies::new(rank), fastrand::Rng::with_seed(7));
            let mut all = Vec::new();
            for call in 1..=6000_u64 {
                let latency = random.u64(1..10_000 + 5 * call.abs_diff(3000));
                latencies.record(latency * 1000);
                all.push(Duration::from_micros(latency));
                if all.len() >= KEPT && all.len() % CHECK_EVERY == 0 {
                    let slower =
                        all.iter().rev().take(KEPT).filter(|time| **time > latencies.percentile());
                    assert!(slower.count().abs_diff(tail) <= tail / 10 + 1, "{rank} after {call}");
                }
            }
        }
    }
}
