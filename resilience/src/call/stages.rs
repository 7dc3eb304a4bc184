//! The values that one step hands to the next.

use super::cut_off::CutOff;
use super::settings::Settings;
use crate::event::{Circuit, Failure, Retry};
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use std::time::Duration;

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
    pub(super) verdict: Verdict,
    pub(super) cut_off: Option<CutOff>,
    pub(super) ran_for: Option<Duration>,
    /// The reason that a guard has given against another attempt.
    pub(super) objection: Option<Reason>,
    /// Until an open breaker lets a probe through, if the call waits for that.
    pub(super) least_wait: Duration,
    /// Its retry costs no budget.
    pub(super) is_free: bool,
}

impl Failed {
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
