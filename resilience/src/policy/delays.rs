use super::schedule::{Pace, Schedule};
use super::settings::Policy;
use core::time::Duration;

/// The waits of a [`Policy`], one for each retry. Made by [`Policy::delays`].
///
/// It reads no clock, so it applies `max_elapsed` to the sum of its own waits and leaves
/// `reset_after` to your calls of [`reset`](Self::reset).
///
/// ```
/// use resilience::{Backoff, Policy};
/// use std::time::Duration;
///
/// let second = Duration::from_secs(1);
/// let mut waits = Policy::new().backoff(Backoff::linear(second, 60 * second)).delays();
/// assert_eq!((waits.next(), waits.next()), (Some(second), Some(2 * second)));
/// waits.reset();
/// assert_eq!(waits.next(), Some(second));
/// ```
#[derive(Clone, Debug)]
pub struct Delays {
    policy: Policy,
    schedule: Schedule,
    waited: Duration,
}

impl Policy {
    /// The waits of this policy. A hand-written loop is better served by [`start`](Self::start).
    #[must_use]
    pub const fn delays(&self) -> Delays {
        Delays { policy: *self, schedule: Schedule::START, waited: Duration::ZERO }
    }
}

impl Delays {
    /// Starts again from the first wait, with every retry available.
    pub fn reset(&mut self) {
        *self = self.policy.delays();
    }
}

impl Iterator for Delays {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        if !self.schedule.has_retries_left(&self.policy) {
            return None;
        }
        let wait = self.schedule.next_wait(&self.policy, Pace::Ordinary);
        self.waited = self.waited.saturating_add(wait);
        let limit = self.policy.max_elapsed;
        let is_in_time = limit == Duration::MAX || self.waited < limit;
        (is_in_time && self.waited <= self.policy.max_total_delay).then_some(wait)
    }
}
