//! The limits' part in a call.

use super::admission::{Admission, Blocked};
use super::concurrency::ConcurrencyLimit;
use super::queue::Patience;
use super::rate::Cost;
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::{Guard, Ticket};
use crate::call::outcome::{Outcome, Reaction};
use crate::error::Error;
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use std::time::Duration;

/// The limits of one call. They are one guard, since an attempt may hold a permit while it waits
/// for tokens.
#[derive(Clone, Copy)]
pub struct Limits<'a, const RATES: usize> {
    concurrency: Option<&'a ConcurrencyLimit>,
    rates: [Cost<'a>; RATES],
}

impl Limits<'_, 0> {
    pub const NONE: Self = Self { concurrency: None, rates: [] };
}

impl<'a, const RATES: usize> Limits<'a, RATES> {
    #[inline]
    pub fn concurrency(self, limit: &'a ConcurrencyLimit) -> Self {
        Self { concurrency: Some(limit), ..self }
    }

    #[inline]
    pub fn rate<const N: usize>(self, rates: [Cost<'a>; N]) -> Limits<'a, N> {
        Limits { concurrency: self.concurrency, rates }
    }

    /// Passes a server's hint on to the other callers of each rate limit. Says whether any are paused.
    #[inline]
    pub(crate) fn share_hint(self, outcome: &Outcome<'_>) -> bool {
        let (Some(hint), clock) = (outcome.hint, outcome.settings.clock()) else { return false };
        self.rates.map(|cost| cost.limit.heed_retry_after(hint, clock)).contains(&true)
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
            is_background: settings.is_background(),
        };
        admission.queue(&self.rates, settings.clock(), patience).map_err(|blocked| match blocked {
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
            log: log.or(self.rates.first().map(|cost| &cost.limit.refusals)),
        }
    }
}

impl<const RATES: usize> Guard for Limits<'_, RATES> {
    type Ticket = Admission;

    const CAN_WAIT: bool = true;

    #[inline(always)]
    fn queue(&self, ticket: &mut Admission, candidate: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        if !ticket.has_waited() && ticket.try_enter(self.concurrency, &self.rates, candidate) {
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
