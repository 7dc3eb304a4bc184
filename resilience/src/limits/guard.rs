//! The limits' part in a call.

use super::admission::{Admission, Blocked};
use super::concurrency::ConcurrencyLimit;
use super::queue::Patience;
use super::rate::{Cost, Costs, RateLimit};
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::{Guard, Ticket};
use crate::call::outcome::{Ending, Outcome, Reaction};
use crate::context::enclosing::Enclosing;
use crate::context::overrides::Overrides;
use crate::context::upward;
use crate::error::Error;
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use crate::policy::settings::Retries;
use crate::policy::verdict::Verdict;
use std::time::Duration;

/// The limits of one call. They are one guard, since an attempt may hold a permit while it waits
/// for tokens.
#[derive(Clone, Copy)]
pub struct Limits<'a, const RATES: usize> {
    concurrency: Option<&'a ConcurrencyLimit>,
    rates: [Cost<'a>; RATES],
    /// A dependency's own rate, which holds as well as those that are written beside it.
    pub(crate) further_rate: Option<&'a RateLimit>,
    /// The call would rather fail than wait for an adaptive limit that has closed.
    pub(crate) gives_up: bool,
}

impl Limits<'_, 0> {
    pub const NONE: Self =
        Self { concurrency: None, rates: [], further_rate: None, gives_up: false };
}

impl<'a, const RATES: usize> Limits<'a, RATES> {
    pub fn concurrency(self, limit: &'a ConcurrencyLimit) -> Self {
        Self { concurrency: Some(limit), ..self }
    }

    pub fn rate<const N: usize>(self, rates: [Cost<'a>; N]) -> Limits<'a, N> {
        let Self { concurrency, further_rate, gives_up, .. } = self;
        Limits { concurrency, rates, further_rate, gives_up }
    }

    fn costs(&self) -> impl Costs<'a> {
        self.rates.iter().copied().chain(self.further_rate.map(|limit| limit.cost(1)))
    }

    #[cold]
    fn wait(self, admission: &mut Admission, who: &Candidate<'_>) -> Result<(), Obstacle<'a>> {
        let (settings, attempts, name) = (who.settings, who.attempts, who.settings.name);
        let fails_over = settings.can_be_refused && Enclosing::current().has_alternative;
        let patience = Patience {
            queue_timeout: if fails_over { Duration::ZERO } else { settings.queue_timeout },
            deadline: who.deadline(),
            timeout: settings.timeout,
            time_of_attempts: time_of_attempts(who),
            can_be_refused: settings.can_be_refused && !settings.is_endless(),
            gives_up: self.gives_up,
            is_of_dependency: settings.subject.is_some(),
            is_background: settings.is_background(),
        };
        let passage = match who.is_optional {
            true => Err(Blocked::Refused { waited: Duration::ZERO }),
            false => admission.queue(self.costs(), settings, patience),
        };
        let (error, reason) = match passage {
            Ok(()) => return Ok(()),
            Err(Blocked::Until(recheck_at)) => return Err(Obstacle::Wait(recheck_at)),
            Err(Blocked::Refused { waited }) => (
                Error::Limited { name, attempts, waited, retry_in: admission.retry_in(settings) },
                Reason::Limited,
            ),
            Err(Blocked::Silence { probe_in }) => {
                (Error::CircuitOpen { name, attempts, retry_in: probe_in }, Reason::CircuitOpen)
            }
        };
        let log = self.concurrency.map(|limit| &limit.refusals);
        let log = log.or(self.costs().next().map(|cost| &cost.limit.refusals));
        Err(Refusal { error, objection: Objection::GiveUp(reason), log }.into())
    }
}

impl Outcome<'_> {
    /// How long the service has asked all its callers to wait.
    #[inline]
    pub(crate) fn hint(&self) -> Option<Duration> {
        let Verdict::After(hint) = self.verdict else { return None };
        let hint = hint.min(self.settings.policy.longest_shared_pause());
        (!upward::is_error_of_candidate()).then(|| Overrides::current().shorten(hint))
    }
}

/// About how long the call's remaining attempts and waits would take if each attempt timed out.
fn time_of_attempts(who: &Candidate<'_>) -> Duration {
    let (settings, policy) = (who.settings, who.settings.policy);
    let retries = match policy.retries {
        Retries::AtMost(retries) => retries.saturating_sub(who.retries_used),
        Retries::Forever => u32::MAX,
    };
    let longest_wait = policy
        .effective_backoff()
        .ceiling(who.retries_used.saturating_add(retries).saturating_sub(1));
    let retrying = settings.timeout.saturating_add(longest_wait).saturating_mul(retries);
    settings.timeout.saturating_add(retrying.min(policy.max_elapsed))
}

impl<const RATES: usize> Guard for Limits<'_, RATES> {
    type Ticket = Admission;

    const CAN_WAIT: bool = true;

    #[inline(always)]
    fn queue(&self, ticket: &mut Admission, who: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        if !ticket.is_complete
            && (ticket.has_waited() || !ticket.try_enter(self.concurrency, self.costs(), who))
        {
            self.wait(ticket, who)?;
        }
        (ticket.is_complete, ticket.covers_only_opening) = (true, self.further_rate.is_some());
        Ok(())
    }

    #[inline(always)]
    fn record(&self, ticket: &mut Admission, outcome: &Outcome<'_>) -> Reaction {
        if matches!(outcome.verdict, Verdict::Busy | Verdict::After(_) | Verdict::AfterUnshared(_))
        {
            self.costs()
                .for_each(|cost| cost.limit.forgive_debt(cost.tokens, outcome.settings.clock()));
        }
        if let Some(hint) = outcome.hint() {
            self.costs()
                .for_each(|cost| cost.limit.heed_retry_after(hint, outcome.settings.clock()));
        }
        // So a call to a service that hangs ends when it would have without the limit.
        let forfeits = if outcome.ending == Ending::TimedOut {
            ticket.attempts_waited_out(outcome.settings)
        } else {
            0
        };
        ticket.record(outcome.ending);
        Reaction { forfeits, ..Reaction::default() }
    }
}
