//! A breaker's part in a call.

use super::circuit_breaker::CircuitBreaker;
use super::ticket::BreakerTicket;
use super::when_open::WhenOpen;
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::Guard;
use crate::call::outcome::{Change, Outcome, Reaction};
use crate::circuit_state::CircuitState;
use crate::error::Error;
use crate::platform::clock;
use crate::policy::decision::Objection;
use core::time::Duration;

/// A breaker as one call uses it.
#[derive(Clone, Copy)]
pub struct Breaker<'a> {
    breaker: &'a CircuitBreaker,
    when_open: WhenOpen,
}

impl<'a> Breaker<'a> {
    pub fn new(breaker: &'a CircuitBreaker) -> Self {
        Self { breaker, when_open: WhenOpen::GiveUp }
    }

    pub fn when_open(self, when_open: WhenOpen) -> Self {
        Self { when_open, ..self }
    }

    /// It takes no `Candidate`, which every successful attempt would then have to build.
    #[cold]
    #[inline(never)]
    fn refusal(self, name: &'static str, attempts: u32, retry_in: Duration) -> Refusal<'a> {
        Refusal {
            error: Error::CircuitOpen { name, attempts, retry_in },
            objection: self.when_open.objection(retry_in),
            log: Some(&self.breaker.refusals),
        }
    }
}

impl Guard for Breaker<'_> {
    type Ticket = BreakerTicket;

    fn has_room_to_spare(&self) -> bool {
        self.breaker.is_closed()
    }

    /// An attempt that would be refused neither waits for another guard nor takes anything from it.
    fn queue(&self, _: &mut BreakerTicket, candidate: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        if self.breaker.is_closed() {
            return Ok(());
        }
        let check = self.breaker.read(|circuit, limits| circuit.check(limits, clock::now()));
        check.map_err(|retry_in| {
            self.refusal(candidate.settings.name, candidate.attempts, retry_in).into()
        })
    }

    #[inline(always)]
    fn admit(
        &self,
        ticket: &mut BreakerTicket,
        candidate: &Candidate<'_>,
    ) -> Result<Change, Refusal<'_>> {
        let admitted = self.breaker.admit(ticket, candidate.settings);
        admitted
            .map_err(|retry_in| self.refusal(candidate.settings.name, candidate.attempts, retry_in))
    }

    #[inline(always)]
    fn record(&self, ticket: &mut BreakerTicket, outcome: &Outcome<'_>) -> Reaction {
        let change = self.breaker.record(ticket, outcome.health());
        // This holds even if the circuit is due for a probe at once.
        let has_opened = change == Some(CircuitState::Open);
        let objection = has_opened.then(|| self.when_open.objection(Duration::ZERO));
        Reaction { change, objection, ..Reaction::default() }
    }

    fn look_ahead(&self) -> Option<Objection> {
        if self.breaker.is_closed() {
            return None;
        }
        let retry_in =
            self.breaker.read(|circuit, limits| circuit.refuses_retry(limits, clock::now()))?;
        Some(self.when_open.objection(retry_in))
    }
}
