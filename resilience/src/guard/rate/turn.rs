//! One waiter's dealings with a rate limit.

use super::rate_limit::RateLimit;
use super::turns::{Delay, Turns};
use crate::guard::protocol::Ending;
use crate::guard::queue::{Id, Shared, Waiter};
use crate::platform::clock::Clock;
use crate::platform::sync::Arc;
use std::time::Duration;

/// Without a limit, it never delays. Dropping it leaves the line.
pub(crate) struct Turn {
    limit: Option<Arc<Shared<Turns>>>,
    in_line_as: Option<Id>,
}

impl Turn {
    pub(crate) fn new(limit: Option<&RateLimit>) -> Self {
        Self { limit: limit.map(|limit| Arc::clone(limit.shared())), in_line_as: None }
    }

    /// Waits in line if the limit is paused.
    pub(crate) fn pause(&mut self, waiter: &Waiter, clock: Clock) -> Option<Delay> {
        let delay = self.limit.as_ref()?.update(|turns| turns.heed_pause(waiter, clock.now()))?;
        self.in_line_as = Some(waiter.id);
        Some(delay)
    }

    /// Takes a turn, or waits in line.
    pub(crate) fn ask(
        &mut self,
        waiter: &Waiter,
        holds_place: bool,
        clock: Clock,
    ) -> Option<Delay> {
        let delay =
            self.limit.as_ref()?.update(|turns| turns.ask(waiter, holds_place, clock.now()));
        self.in_line_as = delay.is_some().then_some(waiter.id);
        delay
    }

    pub(crate) fn leave(&mut self) {
        if let (Some(limit), Some(id)) = (&self.limit, self.in_line_as.take()) {
            limit.update(|turns| turns.leave(id));
        }
    }

    pub(crate) fn usual_latency(&self) -> Duration {
        self.limit.as_ref().map_or(Duration::ZERO, |limit| limit.lock().line.latency.enough())
    }

    pub(crate) fn record(&self, ending: Ending, ran_for: Duration) {
        if let Some(limit) = &self.limit {
            limit.lock().line.latency.record(ending, ran_for);
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.leave();
    }
}
