//! What becomes of an attempt that has found no permit: it waits, goes as a probe, or is refused.

use super::permits::Permits;
use crate::call::settings::OperationId;
use crate::limits::adaptive::{Caller, Finding};
use crate::limits::queue::{Delay, Waiter};
use crate::platform::clock::{self, Instant};
use std::time::Duration;

impl Permits {
    /// For a waiter that [`ask`](Self::ask) has left in the queue. Gives `None` if it may start as a probe.
    pub(super) fn delay(
        &mut self,
        waiter: &Waiter,
        caller: Caller,
        operation: OperationId,
        now: Instant,
    ) -> Option<Delay> {
        if self.queue.is_turned_away(waiter.id) {
            return Some(Delay::TurnedAway);
        }
        let Some(adaptive) =
            self.adaptive.as_mut().filter(|adaptive| self.taken < adaptive.bounds.max)
        else {
            return Some(Delay::Queue { recheck_at: None });
        };
        let probe = match &mut self.allowance {
            Some(allowance) if caller.is_held_to_allowance && self.taken < self.limit => {
                allowance.probe(waiter.since, now)
            }
            _ => adaptive.probe(operation, now),
        };
        let Err(probe_at) = probe else {
            self.serve(waiter.id);
            self.wake_next_prober();
            return None;
        };
        if waiter.patience.gives_up && self.finding() == Finding::Silent {
            return Some(Delay::Silence { until: probe_at });
        }
        let leaves_at = self.leaves_at(waiter);
        if leaves_at.is_some_and(|at| at <= now) {
            self.queue.turn_away(waiter);
            return Some(Delay::TurnedAway);
        }
        // The next waiter is on time for the probe. The others look less often the longer they have
        // waited, in case that one is not being polled.
        let is_next = self.queue.next() == Some(waiter.id);
        let slack = if is_next { Duration::ZERO } else { waiter.waited(now) / 2 };
        Some(Delay::Queue {
            recheck_at: clock::earliest(Some(probe_at.max(now + slack)), leaves_at),
        })
    }

    /// Until the limit has met a real queue, a call waits for as long as its attempts would have taken.
    fn leaves_at(&mut self, waiter: &Waiter) -> Option<Instant> {
        let (patience, adaptive) = (waiter.patience, self.adaptive.as_ref()?);
        match adaptive.finding() {
            Finding::Healthy => None,
            _ if patience.gives_up => Some(waiter.since),
            Finding::Queueing => None,
            _ if !patience.can_be_refused || clock::is_limit(patience.queue_timeout) => None,
            Finding::Silent | Finding::Recovering => {
                // A batch also waits for the service to work off its backlog, since refusing one of
                // its calls would only bring the next.
                let backlog_ends =
                    adaptive.backlog_ends().filter(|_| !self.queue.is_in_crowd(waiter));
                clock::expiry(
                    || waiter.since.max(backlog_ends.unwrap_or(waiter.since)),
                    patience.time_of_attempts,
                )
            }
        }
    }
}
