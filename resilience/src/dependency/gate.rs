//! The part in a call of what a dependency knows about the call's operation.

use super::trouble::{Held, Report, Rules, Serial, Sign, Trouble};
use super::using::Using;
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::{Guard, Ticket};
use crate::call::outcome::{Change, Ending, Outcome, Reaction};
use crate::call::settings::OperationId;
use crate::circuit_state::CircuitState;
use crate::error::Error;
use crate::platform::clock::{self, Clock, Instant, Now};
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

#[derive(Clone, Copy)]
pub struct Gate<'call> {
    pub(super) using: &'call Using,
    pub(super) rules: Rules,
    /// The call would rather fail than wait or retry while its operation is in trouble.
    pub(super) gives_up: bool,
}

#[derive(Default)]
pub struct GateTicket<'call> {
    /// Set once the operation may have a record of the attempt.
    owner: Option<(&'call Using, OperationId)>,
    /// Boxed, so that only an attempt that is held pays for it.
    held: Option<Box<Held>>,
    has_passed: bool,
    serial: Option<Serial>,
    sent: Option<Instant>,
}

impl<'call> Gate<'call> {
    fn heeds(self, trouble: Option<Trouble>) -> bool {
        trouble.is_some_and(|trouble| {
            if trouble == Trouble::Down { self.rules.breaker } else { self.rules.quota }
        })
    }

    #[cold]
    fn refuse_in_trouble(self, who: &Candidate<'_>) -> Result<(), Refusal<'static>> {
        let (operations, settings) = (&self.using.state().operations, who.settings);
        let operation = settings.operation_id();
        if !self.heeds(operations.trouble(operation, settings.clock())) {
            return Ok(());
        }
        operations.probe(operation, settings.clock()).map_err(|retry_in| {
            let error =
                Error::CircuitOpen { name: settings.name, attempts: who.attempts, retry_in };
            Refusal::ending_call(Reason::CircuitOpen, error)
        })
    }

    /// A hold refuses nobody: a retry that cannot wait any longer is sent.
    #[cold]
    fn hold(
        self,
        ticket: &mut GateTicket<'call>,
        who: &Candidate<'_>,
    ) -> Result<(), Obstacle<'static>> {
        let (operations, settings, now) =
            (&self.using.state().operations, who.settings, who.settings.now());
        let (operation, is_new) = (settings.operation_id(), ticket.held.is_none());
        let held = ticket.held.get_or_insert_with(|| Box::new(Held::new(who.attempts, now)));
        ticket.owner = Some((self.using, operation));
        let Err(recheck_at) = operations.ask(operation, held, is_new, settings.clock()) else {
            return Ok(());
        };
        // Half of the time is kept for the attempt itself.
        let half =
            who.deadline().map(|deadline| deadline.saturating_duration_since(held.since) / 2);
        let longest = settings
            .policy
            .longest_shared_pause()
            .min(settings.queue_timeout)
            .min(clock::FAR_FUTURE);
        let until = held.since + half.map_or(longest, |half| half.min(longest));
        if now < until {
            return Err(Obstacle::Wait(Some(recheck_at.min(until))));
        }
        operations.leave(operation, held);
        Ok(())
    }

    #[cold]
    fn report(self, ticket: &mut GateTicket<'call>, outcome: &Outcome<'_>) -> Reaction {
        let (using, settings) = (self.using, outcome.settings);
        let was_throttled = using.was_throttled.swap(outcome.ending == Ending::Busy, Relaxed);
        let sign = match outcome.ending {
            Ending::Busy => Sign::Throttled(outcome.hint().unwrap_or_default()),
            _ if outcome.is_excused() => Sign::Nothing,
            Ending::Response => Sign::Success { was_throttled },
            Ending::Error => Sign::Failure,
            Ending::TimedOut | Ending::Abandoned | Ending::Unexplained => Sign::Nothing,
        };
        let (sent, callers) =
            (ticket.sent.unwrap_or_else(|| settings.now()), using.state().calls.load(Relaxed));
        let report = Report { sign, serial: ticket.serial.take(), sent, callers };
        let (is_news, trouble) = using.state().operations.record(
            settings.operation_id(),
            &report,
            self.rules.quota,
            settings.clock(),
        );

        let is_down = trouble == Some(Trouble::Down);
        using.has_met_outage.store(is_down && sign != Sign::Nothing, Relaxed);
        let state = if is_down { CircuitState::Open } else { CircuitState::Closed };
        // Each operation's outage is news, whatever the log has said of others.
        let change = (is_news && self.rules.breaker)
            .then_some(state)
            .inspect(|_| using.subject().forget_outage());
        let gives_up = self.gives_up && self.heeds(trouble);
        Reaction {
            change,
            objection: gives_up.then_some(Objection::GiveUp(Reason::CircuitOpen)),
            ..Reaction::default()
        }
    }
}

impl<'call> Guard for Gate<'call> {
    type Ticket = GateTicket<'call>;

    const CAN_WAIT: bool = true;

    fn has_room_to_spare(&self) -> bool {
        self.using.state().operations.worst() == Default::default()
    }

    #[inline(always)]
    fn queue(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        if self.using.state().operations.is_watching() && !ticket.has_passed {
            if self.gives_up {
                self.refuse_in_trouble(who)?;
            } else if self.using.was_throttled.load(Relaxed) {
                self.hold(ticket, who)?;
            }
            ticket.has_passed = true;
        }
        Ok(())
    }

    #[inline(always)]
    fn admit(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<Change, Refusal<'_>> {
        let state = self.using.state();
        if state.operations.is_watching() {
            let operation = who.settings.operation_id();
            ticket.owner = Some((self.using, operation));
            ticket.serial =
                state.operations.send(operation, who.attempts == 0, state.calls.load(Relaxed));
        }
        Ok(None)
    }

    #[inline(always)]
    fn record(&self, ticket: &mut Self::Ticket, outcome: &Outcome<'_>) -> Reaction {
        if outcome.ending == Ending::Response && !self.using.state().operations.is_watching() {
            return Reaction::default();
        }
        self.report(ticket, outcome)
    }
}

impl Ticket for GateTicket<'_> {
    fn has_waited(&self) -> bool {
        self.held.is_some()
    }

    fn poll_woken(&self, context: &mut Context<'_>) -> Poll<()> {
        self.held.as_ref().map_or(Poll::Pending, |held| held.signal.poll(context))
    }

    #[inline]
    fn begin(&mut self, now: &mut Now) {
        self.sent = Some(now.read());
    }
}

impl GateTicket<'_> {
    #[cold]
    fn abandon(&mut self, using: &Using, operation: OperationId) {
        let operations = &using.state().operations;
        if let Some(held) = self.held.as_ref().filter(|_| !self.has_passed) {
            operations.leave(operation, held);
        }
        if let serial @ Some(_) = self.serial {
            let report = Report { sign: Sign::Nothing, serial, sent: clock::now(), callers: 0 };
            operations.record(operation, &report, false, Clock::Timer);
        }
    }
}

impl Drop for GateTicket<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((using, operation)) = self.owner {
            self.abandon(using, operation);
        }
    }
}
