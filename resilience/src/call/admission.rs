//! What a call and its guards tell each other before an attempt.

use super::failure::{AfterRefusal, Cause, NotAdmitted};
use super::kept::Timeline;
use super::settings::Settings;
use crate::context::enclosing::Enclosing;
use crate::error::Error;
use crate::observe::{Loudness, RefusalLog};
use crate::platform::clock::{self, Instant};
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use crate::policy::schedule::Schedule;
use crate::policy::settings::Retries;
use crate::policy::verdict::Verdict;

/// An attempt that asks to start.
pub struct Candidate<'a> {
    pub(crate) settings: &'a Settings<'a>,
    /// How many of the call's attempts have run.
    pub(crate) attempts: u32,
    /// The call can do without this attempt, so it is refused where another would wait.
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub(crate) is_optional: bool,
    pub(super) own_deadline: Option<Instant>,
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub(super) progress: (Schedule, Timeline),
}

impl Candidate<'_> {
    /// The call's own deadline, or an earlier enclosing one if the call can make an error of that.
    #[inline]
    pub(crate) fn deadline(&self) -> Option<Instant> {
        let (settings, own) = (self.settings, self.own_deadline);
        if settings.queue_can_refuse && settings.policy.retries != Retries::Forever {
            clock::earliest(own, Enclosing::current().deadline)
        } else {
            own
        }
    }
}

#[cfg(feature = "std")]
impl Candidate<'_> {
    pub(crate) fn has_retries_left(&self) -> bool {
        self.progress.0.has_retries_left(self.settings.policy)
    }

    /// Whether the call might make no further attempt, were this one refused.
    pub(crate) fn may_be_last(&self) -> bool {
        let (settings, (schedule, Timeline { started, mut waited })) =
            (self.settings, self.progress);
        let (policy, enclosing) = (settings.policy, Enclosing::current());
        let wait = schedule.longest_next_wait(policy).saturating_add(clock::TIMER_SLACK);
        let max_elapsed_at = started.and_then(|at| clock::expiry(|| at, policy.max_elapsed));
        let time_is_up = clock::earliest(max_elapsed_at, self.deadline());
        !self.has_retries_left()
            || (enclosing.single_layer && policy.retries != Retries::Forever)
            || waited.add(wait, policy).is_err()
            || time_is_up.is_some_and(|at| at.saturating_duration_since(settings.now()) / 2 <= wait)
    }
}

/// Why a guard does not let an attempt start now.
pub enum Obstacle<'a> {
    /// Ask again when the ticket is woken, and at this time at the latest.
    Wait(Option<Instant>),
    Refusal(Refusal<'a>),
}

#[cfg(feature = "std")]
impl Obstacle<'_> {
    /// Ends the borrow of a guard whose refusals are counted elsewhere.
    pub(crate) fn unlogged(self) -> Obstacle<'static> {
        match self {
            Self::Wait(until) => Obstacle::Wait(until),
            Self::Refusal(Refusal { error, objection, verdict, .. }) => {
                Refusal { error, objection, verdict, log: None }.into()
            }
        }
    }
}

pub struct Refusal<'a> {
    /// It stands in for the attempt's result.
    pub(crate) error: Error,
    /// Whether the call ends, or only uses up this attempt.
    pub(crate) objection: Objection,
    /// A call that goes on backs off as after this verdict.
    pub(crate) verdict: Verdict,
    /// Where to count the refusal, if so many may come that only some should be warnings.
    pub(crate) log: Option<&'a RefusalLog>,
}

impl Refusal<'_> {
    pub(crate) fn new(error: Error, objection: Objection) -> Self {
        Self { error, objection, verdict: Verdict::Retry, log: None }
    }

    pub(super) fn ending_call(reason: Reason, error: Error) -> Self {
        Self::new(error, Objection::GiveUp(reason))
    }

    /// Ends the borrow of the guard that refused.
    #[cold]
    pub(super) fn report(self, settings: &Settings<'_>) -> NotAdmitted {
        let next = match self.objection {
            Objection::Postpone(least_wait) => AfterRefusal::GoOn(least_wait, self.verdict),
            Objection::GiveUp(reason) => {
                let loudness = self.log.map_or(Loudness::Usual, |log| log.count(settings.clock()));
                AfterRefusal::GiveUp(Cause { reason, loudness })
            }
        };
        NotAdmitted::Refused(self.error, next)
    }
}

impl<'a> From<Refusal<'a>> for Obstacle<'a> {
    #[inline]
    fn from(refusal: Refusal<'a>) -> Self {
        Self::Refusal(refusal)
    }
}
