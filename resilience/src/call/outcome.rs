//! What a call and its guards tell each other after an attempt.

use super::cut_off::CutOff;
use super::settings::Settings;
use crate::circuit_state::CircuitState;
use crate::context::enclosing::Enclosing;
use crate::platform::clock;
use crate::policy::decision::Objection;
use crate::policy::verdict::Verdict;
use core::time::Duration;

/// How an attempt went.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    pub(crate) settings: &'a Settings<'a>,
    pub(crate) ending: Ending,
    /// `Stop` for a success.
    pub(crate) verdict: Verdict,
    /// Known if the settings report it.
    #[cfg_attr(not(feature = "limits"), expect(dead_code))]
    pub(crate) ran_for: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    /// A success, or a failure that is the service's proper response, such as "not found".
    Response,
    /// The service's fault, but no sign of overload.
    Error,
    /// The service asked for less.
    Busy,
    TimedOut,
    /// A deadline cut it off, or its caller dropped it.
    Abandoned,
    /// It failed with an error that the predicate does not know, which says nothing about the service.
    Unexplained,
}

/// What an attempt says about the service.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Health {
    Good,
    Bad,
    Unknown,
}

impl<'a> Outcome<'a> {
    pub(crate) fn response(settings: &'a Settings<'a>, ran_for: Option<Duration>) -> Self {
        Self { settings, ending: Ending::Response, verdict: Verdict::Stop, ran_for }
    }

    /// It counts neither for nor against the service, however it ended, and its retry is free.
    pub(crate) fn is_excused(&self) -> bool {
        self.verdict.is_uncounted()
            || (self.settings.heeds_hints && matches!(self.verdict, Verdict::After(_)))
    }

    pub(crate) fn health(&self) -> Health {
        match self.ending {
            _ if self.is_excused() => Health::Unknown,
            Ending::Response => Health::Good,
            Ending::Error | Ending::Busy | Ending::TimedOut => Health::Bad,
            // The caller's lack of time says nothing about the service.
            Ending::Abandoned => Health::Unknown,
            Ending::Unexplained => Health::Unknown,
        }
    }
}

impl Ending {
    pub(super) fn of_failure(cut_off: Option<CutOff>, verdict: Verdict) -> Self {
        // The attempt may have passed a scope's deadline on, and failed for that alone. If that
        // counted against the service, a stranger's header could shut out every other caller.
        let is_out_of_time =
            || Enclosing::of_scopes().time_left().is_some_and(|left| left < clock::TIMER_SLACK);
        match (cut_off, verdict) {
            (Some(CutOff::Deadline | CutOff::Cancelled), _) => Self::Abandoned,
            (Some(CutOff::Timeout), _) => Self::TimedOut,
            (Some(CutOff::Injected), _) => Self::Error,
            (None, Verdict::Unrecognized) => Self::Unexplained,
            (None, verdict) if !verdict.blames_service() => Self::Response,
            (None, _) if is_out_of_time() => Self::Abandoned,
            (None, Verdict::Busy | Verdict::After(_)) => Self::Busy,
            (None, _) => Self::Error,
        }
    }
}

/// The new state of a circuit, if a step changed it.
pub type Change = Option<CircuitState>;

/// What a guard makes of an outcome.
#[derive(Clone, Copy, Default)]
pub struct Reaction {
    pub(crate) change: Change,
    /// What stands in the way of a retry now.
    pub(crate) objection: Option<Objection>,
    /// How many of its retries the call has used up by waiting.
    pub(crate) forfeits: u32,
}

impl Reaction {
    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            change: self.change.or(other.change),
            objection: Objection::strongest(self.objection, other.objection),
            forfeits: self.forfeits.max(other.forfeits),
        }
    }
}
