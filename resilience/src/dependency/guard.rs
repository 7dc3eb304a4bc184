//! A dependency's part in a call: its breaker, budget and limits as one guard.

use super::gate::{Gate, GateTicket};
use super::health::Rules;
use super::using::Using;
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::{Guard, Ticket};
use crate::call::outcome::{Change, Ending, Outcome, Reaction};
use crate::call::settings::Settings;
use crate::error::Error;
use crate::guard::breaker::{Breaker, BreakerTicket, CircuitBreaker, WhenOpen};
use crate::limits::concurrency::ConcurrencyLimit;
use crate::limits::rate::Cost;
use crate::limits::{Admission, Limits};
use crate::observe;
use crate::platform::clock::Now;
use crate::policy::decision::Objection;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};

/// `'call` is the whole call, and `'step` the borrow of any guards written beside the dependency.
pub struct DependencyGuard<'call, 'step, const RATES: usize> {
    using: &'call Using,
    /// A breaker with numbers, which is left out while it could not refuse.
    breaker: Option<&'step CircuitBreaker>,
    rules: Rules,
    when_open: Option<WhenOpen>,
    limits: Limits<'step, RATES>,
}

impl<'call: 'step, 'step> DependencyGuard<'call, 'step, 1> {
    #[inline(always)]
    pub fn new(using: &'call Using) -> Self {
        let (state, config) = (using.state(), using.config());
        let (rules, when_open) = (using.rules(), config.when_open);
        let limits = Limits::NONE.concurrency(&state.concurrency).rate([state.rate.cost(1)]);
        // The enclosing attempt has passed the breaker for a nested call, and reports to it.
        let breaker = Some(&state.breaker)
            .filter(|breaker| !using.is_nested && (!rules.breaker || !breaker.is_closed()));
        Self { using, breaker, rules, when_open, limits }
    }
}

impl<'call: 'step, 'step, const RATES: usize> DependencyGuard<'call, 'step, RATES> {
    // Each of these is an option written beside the dependency, which wins over its own.

    #[inline]
    pub fn breaker(self, breaker: &'step CircuitBreaker) -> Self {
        Self { breaker: Some(breaker), rules: Rules { breaker: false, ..self.rules }, ..self }
    }

    #[inline]
    pub fn when_open(self, when_open: WhenOpen) -> Self {
        Self { when_open: Some(when_open), ..self }
    }

    #[inline]
    pub fn concurrency(self, limit: &'step ConcurrencyLimit) -> Self {
        Self { limits: self.limits.concurrency(limit), ..self }
    }

    #[inline]
    pub fn rate<const N: usize>(self, rates: [Cost<'step>; N]) -> DependencyGuard<'call, 'step, N> {
        let Self { using, breaker, rules, when_open, limits } = self;
        DependencyGuard { using, breaker, rules, when_open, limits: limits.rate(rates) }
    }

    /// In the order in which they are asked.
    #[inline(always)]
    fn before_limits(&self) -> (Option<Breaker<'step>>, Option<Gate<'call>>) {
        let Self { using, breaker, rules, when_open, .. } = *self;
        let or = |default| when_open.unwrap_or(default);
        let gate = Gate { using, rules, when_open: or(WhenOpen::Retry) };
        let breaker = breaker.map(|breaker| Breaker::new(breaker).when_open(or(WhenOpen::GiveUp)));
        (breaker, (!using.is_nested).then_some(gate))
    }

    /// The refusals of all the keys of a `Dependencies` share their warnings.
    #[cold]
    fn logged_as_own(&self, refusal: Refusal<'_>) -> Refusal<'call> {
        let Refusal { error, objection, verdict, .. } = refusal;
        let family = &self.using.state().subject.family;
        let log = match error {
            Error::CircuitOpen { .. } => &family.refused_by_breaker,
            _ => &family.refused_by_limit,
        };
        Refusal { error, objection, verdict, log: Some(log) }
    }

    #[inline]
    fn leave_queue(&self, ticket: &DependencyTicket<'call>, settings: &Settings<'_>) {
        if cfg!(feature = "metrics") {
            let waited = ticket.inner.1.waited(settings.clock());
            observe::queue_left(&self.using.state().subject, waited);
        }
    }
}

impl<'call: 'step, 'step, const RATES: usize> Guard for DependencyGuard<'call, 'step, RATES> {
    type Ticket = DependencyTicket<'call>;

    const CAN_WAIT: bool = true;

    fn has_room_to_spare(&self) -> bool {
        !self.using.is_nested && self.before_limits().has_room_to_spare()
    }

    #[inline(always)]
    fn queue(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        ticket.using = Some(self.using);
        let (guards, (for_guards, for_limits)) = (self.before_limits(), &mut ticket.inner);
        let mut passage = guards.queue(for_guards, who);
        if passage.is_ok() {
            self.using.budget().settle(who)?;
            passage = self.limits.queue(for_limits, who);
            if !matches!(passage, Err(Obstacle::Wait(_))) && !who.is_optional {
                self.leave_queue(ticket, who.settings);
            }
        } else {
            // An attempt that is held must not keep a permit from the probe.
            *for_limits = Admission::default();
        }
        passage.map_err(|obstacle| match obstacle {
            Obstacle::Refusal(refusal) => self.logged_as_own(refusal).into(),
            Obstacle::Wait(until) => {
                ticket.enter(Stage::Waiting);
                Obstacle::Wait(until)
            }
        })
    }

    #[inline(always)]
    fn admit(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<Change, Refusal<'_>> {
        let guards = self.before_limits();
        let admitted = guards.admit(&mut ticket.inner.0, who);
        let change = admitted.map_err(|refusal| self.logged_as_own(refusal))?;
        ticket.enter(if self.using.is_nested { Stage::Uncounted } else { Stage::Running });
        Ok(change)
    }

    #[inline(always)]
    fn record(&self, ticket: &mut Self::Ticket, outcome: &Outcome<'_>) -> Reaction {
        let (state, (breaker, gate)) = (self.using.state(), self.before_limits());
        let ((for_breaker, for_gate), for_limits) = &mut ticket.inner;
        // A `Retry-After` that pauses the callers does not also count as a failure.
        let pauses_all = self.limits.share_hint(outcome);
        let outcome = Outcome { is_excused: outcome.is_excused || pauses_all, ..*outcome };
        let of_gate = gate.record(for_gate, &outcome);
        let is_heeded = pauses_all || (self.rules.quota && outcome.hint.is_some());
        let outcome =
            Outcome { is_excused: outcome.is_excused || is_heeded, hint: None, ..outcome };
        let reaction = breaker.record(for_breaker, &outcome).and(of_gate);
        self.limits.record(for_limits, &outcome);
        self.using.budget().record(&outcome);
        observe::attempt_ended(&state.subject, outcome.ran_for.unwrap_or_default());
        // After a response, the end of the call does this.
        if outcome.ending != Ending::Response || reaction.change.is_some() {
            state.publish();
        }
        Reaction { retry_is_free: is_heeded, ..reaction }
    }

    fn look_ahead(&self) -> Option<Objection> {
        self.before_limits().look_ahead()
    }
}

#[derive(Default)]
pub struct DependencyTicket<'call> {
    using: Option<&'call Using>,
    stage: Stage,
    inner: ((BreakerTicket, GateTicket<'call>), Admission),
}

/// How the attempt shows in the dependency's status, whichever limits it has.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Uncounted,
    Waiting,
    Running,
}

impl DependencyTicket<'_> {
    #[inline]
    fn count(&self) -> Option<&AtomicUsize> {
        match self.stage {
            Stage::Uncounted => None,
            Stage::Waiting => Some(&self.using?.state().waiting),
            Stage::Running => Some(&self.using?.state().in_flight),
        }
    }

    #[inline]
    fn enter(&mut self, stage: Stage) {
        self.leave();
        self.stage = stage;
        self.count().map(|count| count.fetch_add(1, Relaxed));
        self.publish();
    }

    #[inline]
    fn leave(&mut self) {
        self.count().map(|count| count.fetch_sub(1, Relaxed));
        self.stage = Stage::Uncounted;
    }

    #[inline]
    fn publish(&self) {
        self.using.inspect(|using| using.state().publish());
    }
}

impl Ticket for DependencyTicket<'_> {
    #[inline]
    fn has_waited(&self) -> bool {
        self.inner.has_waited()
    }

    fn poll_woken(&self, context: &mut Context<'_>) -> Poll<()> {
        self.inner.poll_woken(context)
    }

    #[inline]
    fn begin(&mut self, now: &mut Now) {
        self.inner.begin(now);
    }

    #[inline]
    fn around<R>(&self, poll: impl FnOnce() -> R) -> R {
        match self.using {
            Some(using) => using.around(|| self.inner.around(poll)),
            None => poll(),
        }
    }

    #[inline]
    fn end(&mut self, now: &mut Now) {
        self.inner.end(now);
        self.leave();
    }

    fn opened(&mut self) {
        self.inner.opened();
        self.publish();
    }

    fn disregard(&mut self) {
        self.inner.disregard();
    }
}

impl Drop for DependencyTicket<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.stage != Stage::Uncounted {
            self.leave();
            self.publish();
        }
    }
}
