//! Measures a call or an attempt, and reads the clock only if something needs the answer.

use crate::{Policy, timer};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub enum Clock {
    Timer,
    /// For `blocking` calls, whose sleeps do not move a paused timer.
    System,
}

impl Clock {
    #[inline]
    fn now(self) -> Instant {
        match self {
            Self::Timer => timer::now(),
            Self::System => Instant::now(),
        }
    }
}

pub struct Stopwatch(Option<(Clock, Instant)>);

impl Stopwatch {
    #[inline]
    pub fn start(clock: Clock) -> Self {
        Self(Some((clock, clock.now())))
    }

    #[inline]
    pub fn for_call(clock: Clock, policy: &Policy, deadline: Duration) -> Self {
        let limited = is_limit(policy.max_elapsed) || is_limit(deadline);
        if limited { Self::start(clock) } else { Self(None) }
    }

    #[inline]
    pub fn for_attempt(clock: Clock, policy: &Policy) -> Self {
        if is_limit(policy.reset_after) { Self::start(clock) } else { Self(None) }
    }

    #[inline]
    pub fn elapsed(&self) -> Option<Duration> {
        self.0.map(|(clock, started)| clock.now().saturating_duration_since(started))
    }

    /// When the stopwatch will read `limit`.
    #[inline]
    pub fn expiry(&self, limit: Duration) -> Option<Instant> {
        self.0.and_then(|(_, started)| timer::expiry(|| started, limit))
    }

    /// Counts a wait that was skipped.
    #[cfg(feature = "test-util")]
    pub(crate) fn advance(&mut self, skipped: Duration) {
        if let Some((_, started)) = &mut self.0 {
            *started = started.checked_sub(skipped).unwrap_or(*started);
        }
    }
}

#[inline]
fn is_limit(duration: Duration) -> bool {
    duration.as_secs() != u64::MAX
}
