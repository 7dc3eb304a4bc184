//! The limits' part in a call.

use super::admission::{Admission, Blocked};
use super::concurrency::ConcurrencyLimit;
use super::queue::Patience;
use super::rate::RateLimit;
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::{Guard, Ticket};
use crate::call::outcome::{Outcome, Reaction};
use crate::error::Error;
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use std::time::Duration;

/// The limits of one call. They are one guard, since an attempt may hold a permit from one while it
/// waits for the other.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    concurrency: Option<&'a ConcurrencyLimit>,
    rate: Option<&'a RateLimit>,
}

impl<'a> Limits<'a> {
    pub const NONE: Self = Self { concurrency: None, rate: None };

    #[inline]
    pub fn concurrency(self, limit: &'a ConcurrencyLimit) -> Self {
        Self { concurrency: Some(limit), ..self }
    }

    #[inline]
    pub fn rate(self, limit: &'a RateLimit) -> Self {
        Self { rate: Some(limit), ..self }
    }

    /// Passes a server's hint on to the other callers of the rate limit. Says whether they are paused.
    #[inline]
    pub(crate) fn share_hint(self, outcome: &Outcome<'_>) -> bool {
        let (Some(hint), Some(limit)) = (outcome.hint, self.rate) else { return false };
        limit.heed_retry_after(hint, outcome.settings.clock())
    }

    #[cold]
    fn wait(
        self,
        admission: &mut Admission,
        candidate: &Candidate<'_>,
    ) -> Result<(), Obstacle<'a>> {
        if candidate.is_optional {
            return Err(self.refusal(candidate, Duration::ZERO).into());
        }
        let settings = candidate.settings;
        let patience = Patience {
            queue_timeout: settings.queue_timeout,
            deadline: candidate.deadline(),
            timeout: settings.timeout,
            is_retry: candidate.attempts > 0,
        };
        admission.queue(self.rate, settings.clock(), patience).map_err(|blocked| match blocked {
            Blocked::Until(recheck_at) => Obstacle::Wait(recheck_at),
            Blocked::Refused { waited } => self.refusal(candidate, waited).into(),
        })
    }

    fn refusal(self, candidate: &Candidate<'_>, waited: Duration) -> Refusal<'a> {
        let (name, attempts) = (candidate.settings.name, candidate.attempts);
        let log = self.concurrency.map(|limit| &limit.refusals);
        Refusal {
            verdict: Verdict::Retry,
            error: Error::Limited { name, attempts, waited },
            objection: Objection::GiveUp(Reason::Limited),
            log: log.or(self.rate.map(|limit| &limit.refusals)),
        }
    }
}

impl Guard for Limits<'_> {
    type Ticket = Admission;

    const CAN_WAIT: bool = true;

    #[inline(always)]
    fn queue(&self, ticket: &mut Admission, candidate: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        if !ticket.has_waited() && ticket.try_enter(self.concurrency, self.rate, candidate) {
            return Ok(());
        }
        self.wait(ticket, candidate)
    }

    #[inline(always)]
    fn record(&self, ticket: &mut Admission, outcome: &Outcome<'_>) -> Reaction {
        self.share_hint(outcome);
        ticket.record(outcome.ending);
        Reaction::default()
    }
}
