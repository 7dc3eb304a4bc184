//! What a call and its guards tell each other before an attempt.

use super::failure::{Answer, Cause, Failed};
use super::settings::Settings;
use crate::context::enclosing::Enclosing;
use crate::context::upward;
use crate::error::Error;
use crate::observe::{Loudness, RefusalLog};
use crate::platform::clock::{self, Instant};
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;

/// An attempt that asks to start.
pub struct Candidate<'a> {
    pub(crate) settings: &'a Settings<'a>,
    /// How many of the call's attempts have run.
    pub(crate) attempts: u32,
    /// The call can do without this attempt, so it is refused where another would wait.
    #[cfg(feature = "limits")]
    pub(crate) is_optional: bool,
    pub(super) own_deadline: Option<Instant>,
    #[cfg(feature = "limits")]
    pub(crate) retries_used: u32,
}

impl Candidate<'_> {
    /// The call's own deadline, or an earlier enclosing one if the call can make an error of that.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        let (settings, own) = (self.settings, self.own_deadline);
        if settings.queue_can_refuse && !settings.is_endless() {
            clock::earliest(own, Enclosing::current().deadline)
        } else {
            own
        }
    }
}

/// Why a guard does not let an attempt start now.
pub enum Obstacle<'a> {
    /// Ask again when the ticket is woken, and at this time at the latest.
    Wait(Option<Instant>),
    Refusal(Refusal<'a>),
}

pub struct Refusal<'a> {
    /// It stands in for the attempt's result.
    pub(crate) error: Error,
    /// Whether the call ends, or only uses up this attempt.
    pub(crate) objection: Objection,
    /// Where to count the refusal, if so many may come that only some should be warnings.
    pub(crate) log: Option<&'a RefusalLog>,
}

impl Refusal<'_> {
    pub(crate) fn ending_call(reason: Reason, error: Error) -> Self {
        Self { error, objection: Objection::GiveUp(reason), log: None }
    }

    /// Makes a failure of the attempt with this `number`, and so ends the borrow of the guard that refused.
    #[cold]
    pub(super) fn report(self, settings: &Settings<'_>, number: u32) -> Answer {
        let has_alternative = Enclosing::current().has_alternative;
        if matches!(
            self.error,
            Error::CircuitOpen { attempts: 0, .. } | Error::Limited { attempts: 0, .. }
        ) {
            upward::report_refusal();
        }
        let failed = match self.objection {
            Objection::Postpone(_) => Failed {
                objection: Some(self.objection),
                // Nothing was sent, so the retry adds no load.
                retry_is_free: true,
                was_refused: true,
                ..Failed::new(number, Verdict::Retry)
            },
            Objection::GiveUp(reason) => {
                let shared = settings.subject.and_then(|subject| subject.refusal_log(reason));
                let loudness = match shared.or(self.log) {
                    _ if has_alternative => Loudness::Quiet,
                    Some(log) => log.count(settings.clock()),
                    None => Loudness::Usual,
                };
                Failed {
                    ends_call: Some(Cause { reason, loudness }),
                    ..Failed::new(number, Verdict::Stop)
                }
            }
        };
        Answer::Refused(self.error, failed)
    }
}

impl<'a> From<Refusal<'a>> for Obstacle<'a> {
    fn from(refusal: Refusal<'a>) -> Self {
        Self::Refusal(refusal)
    }
}
