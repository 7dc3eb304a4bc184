//! An attempt that could not start at once, and how long it may wait.

use super::signal::Signal;
use crate::platform::clock::{self, Instant};
use crate::platform::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Names an attempt within a limit. Waiters' ids rise in their order of arrival.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub(crate) u64);

impl Id {
    /// Each limit numbers the attempts that did not wait, from here. Waiters' ids never reach it.
    pub(crate) const FIRST_WITHOUT_WAIT: Self = Self(1 << 63);

    pub(crate) fn of_new_waiter() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// What limits an attempt's time in the queue, and decides its position.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    pub(crate) queue_timeout: Duration,
    /// The tightest deadline that may refuse the attempt.
    pub(crate) deadline: Option<Instant>,
    pub(crate) timeout: Duration,
    /// How long the call's remaining attempts would take if each timed out.
    pub(crate) time_of_attempts: Duration,
    /// The call can make an error of a refusal, and is not meant to go on for ever.
    pub(crate) can_be_refused: bool,
    /// The call would rather fail than wait for an adaptive limit that has closed.
    pub(crate) gives_up: bool,
    pub(crate) is_of_dependency: bool,
    pub(crate) is_background: bool,
}

pub(crate) struct Waiter {
    pub(crate) id: Id,
    pub(crate) signal: Arc<Signal>,
    pub(crate) since: Instant,
    pub(crate) patience: Patience,
}

impl Waiter {
    pub(crate) fn new(patience: Patience, now: Instant) -> Self {
        Self { id: Id::of_new_waiter(), signal: Arc::new(Signal::new()), since: now, patience }
    }

    pub(crate) fn waited(&self, now: Instant) -> Duration {
        now.saturating_duration_since(self.since)
    }

    /// How far off its deadline was when it began to wait.
    pub(crate) fn time_to_deadline(&self) -> Option<Duration> {
        self.patience.deadline.map(|deadline| deadline.saturating_duration_since(self.since))
    }

    /// From when on too little time is left for an attempt that usually needs `latency`.
    pub(crate) fn too_late_at(&self, latency: Duration) -> Option<Instant> {
        let time = self.time_to_deadline()?;
        // Other functions may share the limit, so the estimate is kept within bounds.
        let needed = latency.clamp(time / 20, time / 2).min(self.patience.timeout);
        Some(self.since + (time - needed))
    }

    pub(crate) fn queue_timeout_at(&self) -> Option<Instant> {
        clock::expiry(|| self.since, self.patience.queue_timeout)
    }
}

/// Why a waiter cannot start yet, and when it should ask again without a signal.
pub(crate) enum Delay {
    Pause {
        until: Instant,
        recheck_at: Option<Instant>,
    },
    Queue {
        recheck_at: Option<Instant>,
    },
    /// The rate is 0, and the waiter cannot be refused.
    Closed,
    /// It will not be served.
    TurnedAway,
    /// The same, because the service is silent. The next probe is due at this time.
    Silence {
        until: Instant,
    },
}
