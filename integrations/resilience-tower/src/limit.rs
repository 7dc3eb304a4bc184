//! What the clones of a `ShedLayer` share: the adaptive limit, and how long a request may wait for it.

use resilience::{Dependency, DependencyConfig};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// A request waits for this share of a handler's usual time, so that a permit never idles.
const WAIT: f64 = 0.5;
/// Beside background work, an urgent request waits until most permits have come free twice. It goes first,
/// so it seldom needs that long, and is shed only if the urgent ones alone are too many.
const WAIT_BESIDE_BACKGROUND: f64 = 2.0;
/// Background work is there for so many urgent requests after its last one.
const BACKGROUND_MEMORY: u32 = 100;
const SHORTEST_WAIT: Duration = Duration::from_millis(4);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// With a wait this short, the limit holds a background request back only in an overload.
const LONGEST_BACKGROUND_WAIT: Duration = Duration::from_millis(50);
/// The usual time is that of the quicker requests, which have met no queue. So it is a moving mean over
/// about so many requests when it falls, and so many when it rises.
const MEMORY_FOR_FALL: u64 = 4;
const MEMORY_FOR_RISE: u64 = 64;

/// Of two threads that update a number at once, one's update may be lost, which these estimates can bear.
#[derive(Debug)]
pub(crate) struct Limit {
    pub(crate) dependency: Dependency,
    usual_microseconds: AtomicU64,
    until_background_is_forgotten: AtomicU32,
}

impl Limit {
    pub(crate) fn new() -> Self {
        let only_the_limit = DependencyConfig::new()
            .timeout(None)
            .deadline(None)
            .breaker(None)
            .budget(None)
            .share_retry_after(false);
        Self {
            dependency: Dependency::new("server", only_the_limit),
            usual_microseconds: 0.into(),
            until_background_is_forgotten: 0.into(),
        }
    }

    /// Counts a request, and gives its `queue_timeout`.
    pub(crate) fn arrive(&self, is_background: bool) -> Duration {
        let countdown = &self.until_background_is_forgotten;
        let (share, longest) = match (is_background, countdown.load(Relaxed)) {
            (true, _) => {
                countdown.store(BACKGROUND_MEMORY, Relaxed);
                (WAIT, LONGEST_BACKGROUND_WAIT)
            }
            (false, 0) => (WAIT, LONGEST_WAIT),
            (false, left) => {
                countdown.store(left - 1, Relaxed);
                (WAIT_BESIDE_BACKGROUND, LONGEST_WAIT)
            }
        };
        let usual = Duration::from_micros(self.usual_microseconds.load(Relaxed));
        usual.mul_f64(share).clamp(SHORTEST_WAIT, longest)
    }

    pub(crate) fn record(&self, elapsed: Duration) {
        let sample = elapsed.min(LONGEST_WAIT).as_micros() as u64;
        let usual = self.usual_microseconds.load(Relaxed);
        let memory = if sample < usual { MEMORY_FOR_FALL } else { MEMORY_FOR_RISE };
        self.usual_microseconds.store((usual * (memory - 1) + sample) / memory, Relaxed);
    }
}
