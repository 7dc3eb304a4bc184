//! What the clones of a `ShedLayer` share: the adaptive limit, and how long its queue may be.

use resilience::{Dependency, DependencyConfig};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// A request waits for about a handler's usual time, within these bounds. By then most permits have come
/// free once, so an urgent request is shed only if the urgent ones alone are too many.
const SHORTEST_WAIT: Duration = Duration::from_millis(5);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// With a wait this short, the limit holds a background request back only in an overload.
const LONGEST_BACKGROUND_WAIT: Duration = Duration::from_millis(50);
/// The usual time is a moving mean over about so many requests.
const MEMORY: u64 = 16;

#[derive(Debug)]
pub(crate) struct Limit {
    pub(crate) dependency: Dependency,
    usual_microseconds: AtomicU64,
}

impl Limit {
    pub(crate) fn new() -> Self {
        let only_the_limit = DependencyConfig::new()
            .timeout(None)
            .deadline(None)
            .breaker(None)
            .budget(None)
            .share_retry_after(false);
        Self { dependency: Dependency::new("server", only_the_limit), usual_microseconds: 0.into() }
    }

    pub(crate) fn patience(&self, is_background: bool) -> Duration {
        let longest = if is_background { LONGEST_BACKGROUND_WAIT } else { LONGEST_WAIT };
        Duration::from_micros(self.usual_microseconds.load(Relaxed)).clamp(SHORTEST_WAIT, longest)
    }

    /// Of two threads at once, one's sample may be lost, which a mean can bear.
    pub(crate) fn record(&self, elapsed: Duration) {
        let sample = elapsed.min(LONGEST_WAIT).as_micros() as u64;
        let usual = self.usual_microseconds.load(Relaxed);
        self.usual_microseconds.store((usual * (MEMORY - 1) + sample) / MEMORY, Relaxed);
    }
}
