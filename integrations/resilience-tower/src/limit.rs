//! What the clones of a `ShedLayer` share: the adaptive limit, and how long a request may wait for it.

use resilience::{Dependency, DependencyConfig};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// In an overload a request waits for this share of a handler's usual time, so that a permit never idles.
const WAIT: f64 = 0.5;
/// Until an urgent request has been refused, the queue may be one that chance has made and that will pass.
/// So an urgent request then waits for this many times the usual time.
const FIRST_WAIT: f64 = 6.0;
/// Beside background work, an urgent request waits until most permits have come free twice. It goes first,
/// so it seldom needs that long, and is shed only if the urgent ones alone are too many.
const WAIT_BESIDE_BACKGROUND: f64 = 2.0;
/// A refusal, or background work, is recent for so many urgent requests after the last one.
const RECENT_REQUESTS: u32 = 100;
const SHORTEST_WAIT: Duration = Duration::from_millis(4);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_FIRST_WAIT: Duration = Duration::from_secs(3);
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
    background: Recent,
    urgent_refusal: Recent,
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
            background: Recent::default(),
            urgent_refusal: Recent::default(),
        }
    }

    /// Counts a request, and gives its `queue_timeout`.
    pub(crate) fn arrive(&self, is_background: bool) -> Duration {
        let (share, longest) = if is_background {
            self.background.note();
            (WAIT, LONGEST_BACKGROUND_WAIT)
        } else {
            match (self.urgent_refusal.count_request(), self.background.count_request()) {
                (false, _) => (FIRST_WAIT, LONGEST_FIRST_WAIT),
                (true, true) => (WAIT_BESIDE_BACKGROUND, LONGEST_WAIT),
                (true, false) => (WAIT, LONGEST_WAIT),
            }
        };
        let usual = Duration::from_micros(self.usual_microseconds.load(Relaxed));
        usual.mul_f64(share).clamp(SHORTEST_WAIT, longest)
    }

    pub(crate) fn record_refusal(&self, is_background: bool) {
        if !is_background {
            self.urgent_refusal.note();
        }
    }

    pub(crate) fn record(&self, elapsed: Duration) {
        let sample = elapsed.min(LONGEST_WAIT).as_micros() as u64;
        let usual = self.usual_microseconds.load(Relaxed);
        let memory = if sample < usual { MEMORY_FOR_FALL } else { MEMORY_FOR_RISE };
        self.usual_microseconds.store((usual * (memory - 1) + sample) / memory, Relaxed);
    }
}

/// For how many more urgent requests something counts as recent.
#[derive(Debug, Default)]
struct Recent(AtomicU32);

impl Recent {
    fn note(&self) {
        self.0.store(RECENT_REQUESTS, Relaxed);
    }

    /// Says whether it is still recent for this request.
    fn count_request(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }
}
