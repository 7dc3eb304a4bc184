//! What a call can ask of a guard.

use super::circuit_state::CircuitState;
use crate::platform::clock::Instant;
use crate::policy::reason::Reason;
use core::time::Duration;

/// One method for each step in `call/steps.rs` that involves guards. A guard implements those that
/// it takes part in.
pub trait Guard: 'static {
    /// What an attempt holds from this guard while it runs. Dropping it must undo the admission.
    type Ticket: Default + 'static;

    /// A call has started.
    #[inline]
    fn count(&self) {}

    /// Lets an attempt through, and fills in its ticket. The name is the call's, and the
    /// instant is the time now, if the call knows it.
    #[inline]
    fn admit(
        &self,
        _: &mut Self::Ticket,
        _: &'static str,
        _: Option<Instant>,
    ) -> Result<Change, Refusal> {
        Ok(None)
    }

    /// The attempt has ended: at this instant, if the call knows it.
    #[inline]
    fn record(&self, _: &mut Self::Ticket, _: Health, _: Option<Instant>) -> Change {
        None
    }

    /// How much longer an open circuit would refuse another attempt, if it would.
    #[inline]
    fn look_ahead(&self) -> Option<Duration> {
        None
    }

    /// Nothing else stands in the way of a retry.
    #[inline]
    fn pay_for_retry(&self) -> Result<(), Reason> {
        Ok(())
    }
}

/// The new state of a circuit, if this step changed it.
pub type Change = Option<CircuitState>;

/// Why an attempt was not let through.
#[derive(Clone, Copy)]
pub enum Refusal {
    Cancelled,
    PastDeadline,
    CircuitOpen { retry_in: Duration },
    Limited { waited: Duration },
}

impl Refusal {
    #[inline]
    pub fn reason(self) -> Reason {
        match self {
            Self::Cancelled => Reason::Stopped,
            Self::PastDeadline => Reason::OutOfTime,
            Self::CircuitOpen { .. } => Reason::CircuitOpen,
            Self::Limited { .. } => Reason::Limited,
        }
    }
}

/// How an attempt ended, as far as the guards care.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// A success, or a failure that is the service's answer.
    Answer,
    /// The service's fault, but no sign of overload.
    Error,
    /// The service asked for less.
    Busy,
    TimedOut,
    /// A deadline cut it off, or its caller dropped it.
    Abandoned,
}

/// What an attempt says about the service.
#[derive(Clone, Copy, PartialEq)]
pub enum Health {
    Good,
    Bad,
    Unknown,
}

impl Ending {
    #[inline]
    pub(crate) fn health(self) -> Health {
        match self {
            Self::Answer => Health::Good,
            Self::Error | Self::Busy | Self::TimedOut => Health::Bad,
            // The caller's lack of time says nothing about the service.
            Self::Abandoned => Health::Unknown,
        }
    }
}
