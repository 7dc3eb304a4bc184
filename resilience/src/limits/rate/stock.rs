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
    /// The cost that the store has put off, and the wait that it has named for it.
    pub(super) put_off: Option<(u32, Duration)>,
    /// Tokens to give back, or below zero to take.
    pub(super) unreported_refund: i64,
    pub(super) unreported_pause: Duration,
    /// Raised whenever there may be something to tell the store.
    pub(super) news: Arc<Signal>,
    /// The limit has been dropped.
    pub(super) is_closed: bool,
    /// Runs once the limit has been dropped.
    pub(super) on_drop: Option<Box<dyn FnOnce() + Send>>,
    /// The store has stopped working at some time.
    pub(super) has_failed: bool,
}

impl Stock {
    pub(super) fn new(news: Arc<Signal>) -> Self {
        Self {
            held: 0,
            unused_for: Duration::ZERO,
            put_off: None,
            unreported_refund: 0,
            unreported_pause: Duration::ZERO,
            news,
            is_closed: false,
            on_drop: None,
            has_failed: false,
        }
    }

    pub(super) fn holds(&self, cost: u32) -> bool {
        self.held >= cost.into()
    }

    /// Zero until the store has been asked about this cost, since a smaller one may be due at once.
    pub(super) fn due_in(&self, cost: u32) -> Duration {
        let missing = u64::from(cost).saturating_sub(self.held);
        let named = self.put_off.filter(|(put_off, _)| u64::from(*put_off) == missing);
        named.map_or(Duration::ZERO, |(_, wait)| wait)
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
