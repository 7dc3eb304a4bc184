//! What becomes of a waiter if the callers turn out to be a crowd.

use super::waiter::Waiter;
use crate::platform::clock::{self, Instant};
use std::time::Duration;

/// A dependency's call that nothing else bounds waits this long in a crowd, so that memory stays bounded.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// The callers are counted this often in the time that one of them can wait.
const COUNTS_PER_WAIT: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Terms {
    /// Newer waiters may overtake it.
    pub(super) is_hurried: bool,
    /// How often to count the callers.
    pub(super) period: Duration,
    /// From this time on it is turned away.
    pub(super) expendable_from: Option<Instant>,
    /// How much of the limit it takes: its tokens, or one permit.
    pub(super) cost: u32,
}

impl Terms {
    /// Behind a limit whose number is written.
    pub(crate) fn written(waiter: &Waiter) -> Self {
        let (time, patience) = (waiter.time_to_deadline(), waiter.patience);
        let is_unbounded = time.is_none() && !clock::is_limit(patience.queue_timeout);
        let is_expendable = is_unbounded && patience.is_of_dependency;
        Self {
            is_hurried: time.is_some(),
            period: time.unwrap_or(LONGEST_WAIT) / COUNTS_PER_WAIT,
            expendable_from: is_expendable.then(|| waiter.since + LONGEST_WAIT),
            cost: 1,
        }
    }

    pub(crate) fn costing(self, cost: u32) -> Self {
        Self { cost, ..self }
    }

    /// Behind an adaptive limit that has closed, and aims for this `latency` at the service.
    pub(crate) fn in_overload(waiter: &Waiter, latency: Duration) -> Self {
        let (time, patience) = (waiter.time_to_deadline(), waiter.patience);
        let is_hurried = time.is_some() || patience.can_be_refused;
        let period = latency / COUNTS_PER_WAIT;
        // A long deadline asks for a longer wait, and a `queue_timeout` says exactly how long.
        let wait = period.max(time.unwrap_or_default() / COUNTS_PER_WAIT);
        let is_expendable = is_hurried && !clock::is_limit(patience.queue_timeout);
        Self {
            is_hurried,
            period,
            expendable_from: is_expendable.then(|| waiter.since + wait),
            cost: 1,
        }
    }
}
