//! What a call can ask of a guard, which is state that many calls share to protect a service.
//!
//! Guards compose by type: `()` is no guard, and `(A, B)` asks `A` and then `B`.

use super::admission::{Candidate, Obstacle, Refusal};
use super::outcome::{Change, Outcome, Reaction};
use super::settings::Settings;
use crate::platform::clock::Now;
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use core::task::{Context, Poll};

/// The methods are in the order of `steps.rs`. A guard implements those that it takes part in.
///
/// A call borrows its guards anew for each step and never holds one, because a guard may live in a
/// `&mut self` that the body needs, or behind a lock. What must outlast a step goes into the ticket.
pub trait Guard {
    type Ticket: Ticket;

    /// Whether [`queue`](Self::queue) can make an attempt wait.
    const CAN_WAIT: bool = false;

    /// A call has started.
    #[inline]
    fn count_call(&self) {}

    /// Whether the service can be given an attempt that the call could do without.
    fn has_room_to_spare(&self) -> bool {
        true
    }

    /// Lets an attempt go on to `admit`, makes it wait, or refuses it. It is asked again after each
    /// wait, and only if one of the call's guards can wait.
    #[inline]
    fn queue(&self, _: &mut Self::Ticket, _: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        Ok(())
    }

    /// One of the call's guards has made the attempt wait.
    fn note_wait(&self, _: &mut Self::Ticket, _: &Candidate<'_>) {}

    /// The last word on an attempt, once it has nothing to wait for.
    #[inline]
    fn admit(&self, _: &mut Self::Ticket, _: &Candidate<'_>) -> Result<Change, Refusal<'_>> {
        Ok(None)
    }

    /// The attempt has been judged.
    #[inline]
    fn record(&self, _: &mut Self::Ticket, _: &Outcome<'_>) -> Reaction {
        Reaction::default()
    }

    /// What a further attempt would meet, so that the call does not wait in vain.
    fn look_ahead(&self) -> Option<Objection> {
        None
    }

    /// Whether the call should add up its next waits, and skip the retries between them.
    fn skips_retries(&self) -> bool {
        false
    }

    /// Nothing else stands in the way of a retry.
    fn pay_for_retry(&self, _: &Settings<'_>) -> Result<(), Reason> {
        Ok(())
    }
}

/// What one attempt holds from a guard. It starts empty, and dropping it at any stage must give back
/// whatever the guard has put into it.
pub trait Ticket: Default {
    /// Whether the guard has made the attempt wait.
    fn has_waited(&self) -> bool {
        false
    }

    /// Ready if the guard wants its waiting attempt to ask again.
    fn poll_woken(&self, _: &mut Context<'_>) -> Poll<()> {
        Poll::Pending
    }

    /// The body is about to run.
    #[inline]
    fn begin(&mut self, _: &mut Now) {}

    /// Shows the ticket to the calls inside the attempt, until the returned value is dropped. That
    /// lasts for one poll of the body.
    #[inline]
    fn enter(&self) -> impl Sized {}

    /// The body has ended. It may be told so more than once.
    #[inline]
    fn end(&mut self, _: &mut Now) {}

    /// The body has opened a stream, so the service has responded. The verdict comes much later.
    fn opened(&mut self, now: &mut Now) {
        self.end(now);
    }

    /// The call has no more use for the running attempt, so its drop says nothing about the service.
    fn disregard(&mut self) {}
}

impl Guard for () {
    type Ticket = ();
}

impl Ticket for () {}

/// A guard that may be left out at run time.
impl<G: Guard> Guard for Option<G> {
    type Ticket = G::Ticket;

    const CAN_WAIT: bool = G::CAN_WAIT;

    fn count_call(&self) {
        self.iter().for_each(G::count_call);
    }

    fn has_room_to_spare(&self) -> bool {
        self.as_ref().is_none_or(G::has_room_to_spare)
    }

    fn queue(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        let Some(guard) = self else { return Ok(()) };
        guard.queue(ticket, who)
    }

    fn note_wait(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) {
        self.iter().for_each(|guard| guard.note_wait(ticket, who));
    }

    fn admit(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<Change, Refusal<'_>> {
        let Some(guard) = self else { return Ok(None) };
        guard.admit(ticket, who)
    }

    fn record(&self, ticket: &mut Self::Ticket, outcome: &Outcome<'_>) -> Reaction {
        let Some(guard) = self else { return Reaction::default() };
        guard.record(ticket, outcome)
    }

    fn look_ahead(&self) -> Option<Objection> {
        self.as_ref()?.look_ahead()
    }

    fn skips_retries(&self) -> bool {
        self.as_ref().is_some_and(G::skips_retries)
    }

    fn pay_for_retry(&self, settings: &Settings<'_>) -> Result<(), Reason> {
        self.as_ref().map_or(Ok(()), |guard| guard.pay_for_retry(settings))
    }
}

impl<A: Guard, B: Guard> Guard for (A, B) {
    type Ticket = (A::Ticket, B::Ticket);

    const CAN_WAIT: bool = A::CAN_WAIT || B::CAN_WAIT;

    fn count_call(&self) {
        self.0.count_call();
        self.1.count_call();
    }

    fn has_room_to_spare(&self) -> bool {
        self.0.has_room_to_spare() && self.1.has_room_to_spare()
    }

    #[inline]
    fn queue(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        self.0.queue(&mut ticket.0, who)?;
        self.1.queue(&mut ticket.1, who)
    }

    fn note_wait(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) {
        self.0.note_wait(&mut ticket.0, who);
        self.1.note_wait(&mut ticket.1, who);
    }

    #[inline]
    fn admit(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<Change, Refusal<'_>> {
        Ok(self.0.admit(&mut ticket.0, who)?.or(self.1.admit(&mut ticket.1, who)?))
    }

    #[inline]
    fn record(&self, ticket: &mut Self::Ticket, outcome: &Outcome<'_>) -> Reaction {
        self.0.record(&mut ticket.0, outcome).and(self.1.record(&mut ticket.1, outcome))
    }

    fn look_ahead(&self) -> Option<Objection> {
        Objection::strongest(self.0.look_ahead(), self.1.look_ahead())
    }

    fn skips_retries(&self) -> bool {
        self.0.skips_retries() || self.1.skips_retries()
    }

    fn pay_for_retry(&self, settings: &Settings<'_>) -> Result<(), Reason> {
        self.0.pay_for_retry(settings)?;
        self.1.pay_for_retry(settings)
    }
}

impl<A: Ticket, B: Ticket> Ticket for (A, B) {
    fn has_waited(&self) -> bool {
        self.0.has_waited() || self.1.has_waited()
    }

    fn poll_woken(&self, context: &mut Context<'_>) -> Poll<()> {
        match self.0.poll_woken(context) {
            Poll::Pending => self.1.poll_woken(context),
            woken => woken,
        }
    }

    #[inline]
    fn begin(&mut self, now: &mut Now) {
        self.0.begin(now);
        self.1.begin(now);
    }

    #[inline]
    fn enter(&self) -> impl Sized {
        let outer = self.0.enter();
        // A tuple drops its first field first.
        (self.1.enter(), outer)
    }

    #[inline]
    fn end(&mut self, now: &mut Now) {
        self.0.end(now);
        self.1.end(now);
    }

    fn opened(&mut self, now: &mut Now) {
        self.0.opened(now);
        self.1.opened(now);
    }

    fn disregard(&mut self) {
        self.0.disregard();
        self.1.disregard();
    }
}
