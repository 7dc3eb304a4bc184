//! Notices that the service has stopped responding, so that there is no delay to measure.
//!
//! A timeout alone may be one tenant's or one replica's. It tells of the service only if no attempt
//! that was sent later has had a response either.

use super::sample::Sample;
use crate::call::outcome::Ending;
use crate::call::settings::OperationId;
use crate::limits::tuning::{OPERATIONS, UNANSWERED};
use crate::platform::clock::Instant;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Silence {
    /// When the latest attempt that has had a response was sent.
    heard_from: Option<Instant>,
    /// The operation of each later attempt that has ended without one.
    silent: Vec<OperationId>,
    /// The other operations that have been given a try since.
    tried: Vec<OperationId>,
    pub(super) is_total: bool,
    /// How long the error took that made it total. It looked like a timeout that an HTTP client has set.
    guessed_timeout: Option<Duration>,
}

impl Silence {
    #[inline]
    pub(super) fn hear(&mut self, sent: Instant) {
        if self.heard_from.is_none_or(|latest| latest <= sent) {
            (self.heard_from, self.is_total) = (Some(sent), false);
            self.silent.clear();
            self.tried.clear();
        }
    }

    /// Says whether this attempt makes the silence total.
    pub(super) fn miss(&mut self, sample: &Sample) -> bool {
        if self.is_total || self.heard_from.is_some_and(|latest| sample.sent < latest) {
            return false;
        }
        self.silent.push(sample.caller.operation);
        self.is_total = self.silent.len() >= UNANSWERED;
        if self.is_total {
            self.guessed_timeout = (sample.ending == Ending::Error).then_some(sample.latency);
        }
        self.is_total
    }

    /// A response that takes longer than those errors shows that they were no timeouts.
    #[inline]
    pub(super) fn is_disproved_by(&self, response: &Sample) -> bool {
        self.guessed_timeout.is_some_and(|timeout| response.latency > timeout)
    }

    pub(super) fn was_silent(&self, operation: OperationId) -> bool {
        self.silent.contains(&operation)
    }

    /// True once for each operation, since the silence of others says nothing about it.
    pub(super) fn is_untried(&mut self, operation: OperationId) -> bool {
        let is_untried = self.tried.len() < OPERATIONS
            && !self.was_silent(operation)
            && !self.tried.contains(&operation);
        self.tried.extend(is_untried.then_some(operation));
        is_untried
    }
}
