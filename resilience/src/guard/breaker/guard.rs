//! A breaker's part in a call.

use super::circuit_breaker::CircuitBreaker;
use super::ticket::BreakerTicket;
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::Guard;
use crate::call::outcome::{Change, Outcome, Reaction};
use crate::circuit_state::CircuitState;
use crate::error::Error;
use crate::platform::clock;
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use core::time::Duration;

/// A breaker as one call uses it.
#[derive(Clone, Copy)]
pub struct Breaker<'a> {
    breaker: &'a CircuitBreaker,
    when_open: WhenOpen,
}

/// What a call does when its breaker is open.
#[derive(Clone, Copy)]
pub enum WhenOpen {
    GiveUp,
    Wait,
    Retry,
}

impl<'a> Breaker<'a> {
    #[inline]
    pub fn new(breaker: &'a CircuitBreaker) -> Self {
        Self { breaker, when_open: WhenOpen::GiveUp }
    }

    #[inline]
    pub fn when_open(self, when_open: WhenOpen) -> Self {
        Self { when_open, ..self }
    }

    /// The breaker refuses attempts for `retry_in` more.
    #[inline]
    fn objection(self, retry_in: Duration) -> Objection {
        match self.when_open {
            WhenOpen::GiveUp => Objection::GiveUp(Reason::CircuitOpen),
            WhenOpen::Wait => Objection::Postpone(retry_in),
            WhenOpen::Retry => Objection::Postpone(Duration::ZERO),
        }
    }

    #[inline]
    fn refusal(self, candidate: &Candidate<'_>, retry_in: Duration) -> Refusal<'a> {
        let (name, attempts) = (candidate.settings.name, candidate.attempts);
        Refusal {
            error: Error::CircuitOpen { name, attempts, retry_in },
            objection: self.objection(retry_in),
            log: Some(&self.breaker.refusals),
        }
    }

    #[inline]
    fn is_closed(self) -> bool {
        self.breaker.circuit().closed_generation().is_some()
    }
}

impl Guard for Breaker<'_> {
    type Ticket = BreakerTicket;

    #[inline]
    fn has_room_to_spare(&self) -> bool {
        self.is_closed()
    }

    /// An attempt that would be refused neither waits for another guard nor takes anything from it.
    #[inline(always)]
    fn queue(&self, _: &mut BreakerTicket, candidate: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        if self.is_closed() {
            return Ok(());
        }
        let check = self.breaker.read(|circuit, limits| circuit.check(limits, clock::now()));
        check.map_err(|retry_in| self.refusal(candidate, retry_in).into())
    }

    #[inline(always)]
    fn admit(
        &self,
        ticket: &mut BreakerTicket,
        candidate: &Candidate<'_>,
    ) -> Result<Change, Refusal<'_>> {
        let admitted = self.breaker.admit(ticket, candidate.settings);
        admitted.map_err(|retry_in| self.refusal(candidate, retry_in))
    }

    #[inline(always)]
    fn record(&self, ticket: &mut BreakerTicket, outcome: &Outcome<'_>) -> Reaction {
        let change = self.breaker.record(ticket, outcome.health());
        // This holds even if the circuit is due for a probe at once.
        let has_opened = change == Some(CircuitState::Open);
        let objection = has_opened.then(|| self.objection(Duration::ZERO));
        Reaction { change, objection, ..Reaction::default() }
    }

    fn look_ahead(&self) -> Option<Objection> {
        if self.is_closed() {
            return None;
        }
        let retry_in =
            self.breaker.read(|circuit, limits| circuit.refuses_retry(limits, clock::now()))?;
        Some(self.objection(retry_in))
    }
}
