//! A dependency's guards as one type, and their tickets as another.
//!
//! Each method only passes the step on. The compiler checks one short name far sooner than a nest of
//! tuples.

use super::budget::Budget;
use super::gate::{Gate, GateTicket};
use super::observer::{Counted, Observer};
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::{Guard, Ticket};
use crate::call::outcome::{Change, Outcome, Reaction};
use crate::call::settings::Settings;
use crate::guard::breaker::{Breaker, BreakerTicket};
use crate::limits::{Admission, Limits};
use crate::platform::clock::Now;
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use std::task::{Context, Poll};

/// The guards in the order in which an attempt meets them. `C` is what else is written beside the
/// dependency, such as a concurrency limit. That comes before the dependency's own limit, so that those
/// who wait for it hold no permit that others could use.
type InOrder<'call, 'step, C, const RATES: usize> = (
    (Option<Breaker<'step>>, Option<Gate<'call>>),
    ((C, Limits<'step, RATES>), (Budget<'call>, Observer<'call>)),
);

type TicketsInOrder<'call, K> =
    ((BreakerTicket, GateTicket<'call>), ((K, Admission), ((), Counted<'call>)));

pub struct Guards<'call, 'step, C, const RATES: usize>(pub(super) InOrder<'call, 'step, C, RATES>);

#[derive(Default)]
pub struct Tickets<'call, K>(TicketsInOrder<'call, K>);

impl<'call, C: Guard, const RATES: usize> Guard for Guards<'call, '_, C, RATES> {
    type Ticket = Tickets<'call, C::Ticket>;

    const CAN_WAIT: bool = true;

    fn count_call(&self) {
        self.0.count_call();
    }

    fn has_room_to_spare(&self) -> bool {
        self.0.has_room_to_spare()
    }

    #[inline(always)]
    fn queue(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        self.0.queue(&mut ticket.0, who)
    }

    fn note_wait(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) {
        self.0.note_wait(&mut ticket.0, who);
    }

    #[inline(always)]
    fn admit(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<Change, Refusal<'_>> {
        self.0.admit(&mut ticket.0, who)
    }

    #[inline(always)]
    fn record(&self, ticket: &mut Self::Ticket, outcome: &Outcome<'_>) -> Reaction {
        self.0.record(&mut ticket.0, outcome)
    }

    fn look_ahead(&self) -> Option<Objection> {
        self.0.look_ahead()
    }

    fn skips_retries(&self) -> bool {
        self.0.skips_retries()
    }

    fn pay_for_retry(&self, settings: &Settings<'_>) -> Result<(), Reason> {
        self.0.pay_for_retry(settings)
    }
}

// `enter` and `end` stay out of line, since they would otherwise be copied into every function.
impl<K: Ticket> Ticket for Tickets<'_, K> {
    fn has_waited(&self) -> bool {
        self.0.has_waited()
    }

    fn poll_woken(&self, context: &mut Context<'_>) -> Poll<()> {
        self.0.poll_woken(context)
    }

    fn begin(&mut self, now: &mut Now) {
        self.0.begin(now);
    }

    #[inline(never)]
    fn enter(&self) -> impl Sized {
        self.0.enter()
    }

    #[inline(never)]
    fn end(&mut self, now: &mut Now) {
        self.0.end(now);
    }

    fn opened(&mut self, now: &mut Now) {
        self.0.opened(now);
    }

    fn disregard(&mut self) {
        self.0.disregard();
    }
}
