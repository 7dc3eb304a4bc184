//! The tokens that a store has delivered to this process, and what the store has yet to be told.
//!
//! Tokens are ordered only for attempts that wait, and those that are left over go back. So a process
//! never saves up a burst of its own.

use crate::limits::queue::Signal;
use crate::platform::sync::Arc;
use std::time::Duration;

pub(super) struct Stock {
    pub(super) held: u64,
    /// The time since tokens were last delivered or taken.
    pub(super) unused_for: Duration,
    /// The wait that the store has named for the next waiter. It is zero until the store has been asked.
    pub(super) next_in: Duration,
    /// Tokens to give back, or below zero to take.
    pub(super) unreported_refund: i64,
    pub(super) unreported_pause: Duration,
    /// Raised whenever there may be something to tell the store.
    pub(super) news: Arc<Signal>,
    /// The limit has been dropped.
    pub(super) is_closed: bool,
}

impl Stock {
    pub(super) fn new(news: Arc<Signal>) -> Self {
        let (held, unused_for, next_in, unreported_refund, unreported_pause, is_closed) =
            Default::default();
        Self { held, unused_for, next_in, unreported_refund, unreported_pause, news, is_closed }
    }

    pub(super) fn holds(&self, cost: u32) -> bool {
        self.held >= cost.into()
    }

    pub(super) fn take(&mut self, cost: u32) {
        self.held -= u64::from(cost);
        self.unused_for = Duration::ZERO;
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.unused_for = self.unused_for.saturating_add(elapsed);
    }

    pub(super) fn settle(&mut self, paid: u32, used: u32) {
        let refund = i64::from(paid) - i64::from(used);
        self.unreported_refund = self.unreported_refund.saturating_add(refund);
    }

    pub(super) fn report_pause(&mut self, time: Duration) {
        self.unreported_pause = self.unreported_pause.max(time);
    }

    pub(super) fn give_back_all_but(&mut self, needed: u64) {
        let surplus = self.held.saturating_sub(needed);
        self.held -= surplus;
        self.unreported_refund = self.unreported_refund.saturating_add_unsigned(surplus);
    }
}
