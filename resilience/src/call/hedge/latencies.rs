//! A percentile of one function's recent latencies.

use crate::platform::sync::{AtomicU64, Mutex, lock};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const KEPT: usize = 1000;
/// Finding the percentile takes a pass over all that are kept, so it is not done for every call.
const FIND_EVERY: u64 = 50;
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
    count: u64,
}

impl Latencies {
    /// `rank` is from 1 to 999.
    #[must_use]
    pub const fn new(rank: usize) -> Self {
        let recent = Mutex::new(Recent { ring: [0; KEPT], count: 0 });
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

    pub(super) fn record(&self, latency: Duration) {
        let mut recent = lock(&self.recent);
        let slot = (recent.count % KEPT as u64) as usize;
        // Rounded up, so that an attempt that takes just this long gets no copy.
        let rounded = latency.saturating_add(Duration::from_nanos(999)).as_micros();
        recent.ring[slot] = rounded.try_into().unwrap_or(Microseconds::MAX);
        recent.count += 1;
        if recent.count % FIND_EVERY == 0 {
            self.find(&recent);
        }
    }

    /// Enough are known when one of them can lie above the percentile.
    #[cold]
    fn find(&self, recent: &Recent) {
        let (mut sorted, known) = (recent.ring, recent.count.min(KEPT as u64) as usize);
        let at_or_below = (known * self.rank).div_ceil(1000);
        if at_or_below < known {
            let (_, found, _) = sorted[..known].select_nth_unstable(at_or_below - 1);
            self.percentile.store((*found).into(), Relaxed);
        }
    }
}
