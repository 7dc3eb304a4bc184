//! The values that one step hands to the next.

use super::cut_off::CutOff;
use super::settings::Settings;
use crate::event::{Circuit, Failure, Retry};
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use core::time::Duration;

/// An attempt, from before it is let through. Dropping it gives back whatever the guards handed out.
pub struct Attempt<A> {
    /// The guards' tickets, and a stopwatch if the attempt is timed.
    pub(super) parts: A,
}

/// A step's outcome, and the change that the step made to the breaker's state.
pub type WithChange<T> = (T, Option<Circuit>);

/// An attempt whose failure the guards have heard of.
pub struct Failed {
    pub(super) number: u32,
    /// How many attempts have started. Under `hedge`, this one may not be the last.
    pub(super) attempts: u32,
    pub(super) verdict: Verdict,
    pub(super) cut_off: Option<CutOff>,
    pub(super) ran_for: Option<Duration>,
    /// The reason that a guard has given against another attempt.
    pub(super) objection: Option<Reason>,
    /// Until an open breaker lets a probe through, if the call waits for that.
    pub(super) least_wait: Duration,
    /// Its retry costs no budget.
    pub(super) is_free: bool,
    /// What a `backoff` closure gave, if one was asked.
    pub(super) ceiling: Option<Option<Duration>>,
}

impl Failed {
    #[inline]
    pub(super) fn new(number: u32, verdict: Verdict) -> Self {
        Self {
            number,
            attempts: number,
            verdict,
            cut_off: None,
            ran_for: None,
            objection: None,
            least_wait: Duration::ZERO,
            is_free: false,
            ceiling: None,
        }
    }

    #[inline]
    pub fn set_ceiling(&mut self, ceiling: Option<Duration>) {
        self.ceiling = Some(ceiling);
    }

    #[inline]
    pub fn event(&self, settings: &Settings<'_>) -> Failure {
        Failure {
            name: settings.name,
            attempt: self.number,
            elapsed: self.ran_for.unwrap_or_default(),
        }
    }
}

/// A retry that has been decided on.
pub struct Scheduled {
    pub event: Retry,
    /// The event's delay, unless a test skips it.
    pub wait: Duration,
}
