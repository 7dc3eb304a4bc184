//! One waiter's dealings with a rate limit.

use super::rate_limit::RateLimit;
use super::tokens::Tokens;
use crate::call::outcome::Ending;
use crate::limits::queue::{Delay, Id, Shared, Waiter};
use crate::platform::clock::Clock;
use crate::platform::sync::Arc;
use std::time::Duration;

/// Without a limit, it never delays. Dropping it leaves the queue.
pub(crate) struct Token {
    limit: Option<Arc<Shared<Tokens>>>,
    in_queue_as: Option<Id>,
}

impl Token {
    pub(crate) fn new(limit: Option<&RateLimit>) -> Self {
        Self { limit: limit.map(|limit| Arc::clone(limit.shared())), in_queue_as: None }
    }

    /// Waits in the queue if the limit is paused.
    pub(crate) fn pause(&mut self, waiter: &Waiter, clock: Clock) -> Option<Delay> {
        let delay = self.limit.as_ref()?.update(|tokens| tokens.heed_pause(waiter, clock.now()))?;
        self.in_queue_as = Some(waiter.id);
        Some(delay)
    }

    /// Takes a token, or waits in the queue.
    pub(crate) fn ask(
        &mut self,
        waiter: &Waiter,
        holds_permit: bool,
        clock: Clock,
    ) -> Option<Delay> {
        let delay =
            self.limit.as_ref()?.update(|tokens| tokens.ask(waiter, holds_permit, clock.now()));
        self.in_queue_as = delay.is_some().then_some(waiter.id);
        delay
    }

    pub(crate) fn leave(&mut self) {
        if let (Some(limit), Some(id)) = (&self.limit, self.in_queue_as.take()) {
            limit.update(|tokens| tokens.leave(id));
        }
    }

    pub(crate) fn usual_latency(&self) -> Duration {
        self.limit.as_ref().map_or(Duration::ZERO, |limit| limit.lock().queue.latency.enough())
    }

    pub(crate) fn record(&self, ending: Ending, ran_for: Duration) {
        if let Some(limit) = &self.limit {
            limit.lock().queue.latency.record(ending, ran_for);
        }
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.leave();
    }
}
