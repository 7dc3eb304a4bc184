//! The values that one step hands to the next. Only the earlier step can make each, so a caller
//! cannot take the steps out of order.

use super::cut_off::CutOff;
use super::settings::Settings;
use crate::event::{Circuit, Failure, Retry};
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use std::time::Duration;

/// An attempt that has been let through. Dropping it gives back whatever the guards handed out.
pub struct Attempt<A> {
    /// The guards' tickets, and a stopwatch if the attempt is timed.
    pub(super) parts: A,
}

/// Why an attempt was not let through.
#[derive(Clone, Copy)]
pub enum Refusal {
    PastDeadline,
    CircuitOpen { retry_in: Duration },
}

impl Refusal {
    #[inline]
    pub(super) fn circuit_open(retry_in: Duration) -> Self {
        Self::CircuitOpen { retry_in }
    }

    #[inline]
    pub fn reason(self) -> Reason {
        match self {
            Self::PastDeadline => Reason::OutOfTime,
            Self::CircuitOpen { .. } => Reason::CircuitOpen,
        }
    }
}

/// A step's outcome, and the change that the step made to the breaker's state.
pub type WithChange<T> = (T, Option<Circuit>);

/// An attempt whose failure the guards have heard of.
pub struct Failed {
    pub(super) number: u32,
    pub(super) verdict: Verdict,
    pub(super) cut_off: Option<CutOff>,
    pub(super) ran_for: Option<Duration>,
    pub(super) circuit_open: bool,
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
