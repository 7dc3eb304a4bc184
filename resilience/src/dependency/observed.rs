//! Shows what a dependency's guards do in its status, its logs and its metrics.

use super::using::Using;
use crate::call::admission::{Candidate, Obstacle, Refusal};
use crate::call::guard::{Guard, Ticket};
use crate::call::outcome::{Change, Ending, Outcome, Reaction};
use crate::error::Error;
use crate::limits::adaptive::Finding;
use crate::observe;
use crate::platform::clock::{Instant, Now};
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};

pub struct Observed<'call, G> {
    pub(super) using: &'call Using,
    /// The call would rather fail than retry while the service is silent.
    pub(super) gives_up: bool,
    pub(super) guards: G,
}

impl<'call, G> Observed<'call, G> {
    /// The refusals of all the keys of a `Dependencies` share their warnings.
    #[cold]
    fn logged_as_own(&self, Refusal { error, objection, .. }: Refusal<'_>) -> Refusal<'call> {
        let family = &self.using.state().subject.family;
        let log = match error {
            Error::CircuitOpen { .. } => &family.refused_by_breaker,
            _ => &family.refused_by_limit,
        };
        Refusal { error, objection, log: Some(log) }
    }
}

impl<'call, G: Guard> Guard for Observed<'call, G> {
    type Ticket = Counted<'call, G::Ticket>;

    const CAN_WAIT: bool = true;

    fn has_room_to_spare(&self) -> bool {
        let is_healthy = self.using.state().concurrency.finding() == Finding::Healthy;
        is_healthy && !self.using.is_nested && self.guards.has_room_to_spare()
    }

    #[inline(always)]
    fn queue(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        ticket.using = Some(self.using);
        let refusal = match self.guards.queue(&mut ticket.inner, who) {
            Ok(()) => None,
            Err(Obstacle::Refusal(refusal)) => Some(self.logged_as_own(refusal)),
            Err(Obstacle::Wait(until)) => {
                if !matches!(ticket.shown_as, ShownAs::Waiting { .. }) {
                    ticket.show_as(ShownAs::Waiting { since: who.settings.now() });
                }
                return Err(Obstacle::Wait(until));
            }
        };
        let has_met_breaker =
            matches!(refusal, Some(Refusal { error: Error::CircuitOpen { .. }, .. }));
        if cfg!(feature = "metrics") && !who.is_optional && !has_met_breaker {
            let waited = match ticket.shown_as {
                ShownAs::Waiting { since } => who.settings.now().saturating_duration_since(since),
                _ => Default::default(),
            };
            observe::queue_left(&self.using.state().subject, waited);
        }
        refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    #[inline(always)]
    fn admit(&self, ticket: &mut Self::Ticket, who: &Candidate<'_>) -> Result<Change, Refusal<'_>> {
        let change = self
            .guards
            .admit(&mut ticket.inner, who)
            .map_err(|refusal| self.logged_as_own(refusal))?;
        ticket.show_as(if self.using.is_nested { ShownAs::Nothing } else { ShownAs::Running });
        Ok(change)
    }

    #[inline(always)]
    fn record(&self, ticket: &mut Self::Ticket, outcome: &Outcome<'_>) -> Reaction {
        let (state, mut reaction) =
            (self.using.state(), self.guards.record(&mut ticket.inner, outcome));
        observe::attempt_ended(&state.subject, outcome.ran_for.unwrap_or_default());
        // After a response, the end of the call brings the gauges up to date.
        if outcome.ending != Ending::Response
            || state.was_silent.load(Relaxed)
            || reaction.change.is_some()
        {
            reaction.change = reaction.change.or(state.news_of_silence());
            state.publish();
        }
        reaction
    }

    fn look_ahead(&self) -> Option<Objection> {
        let gives_up = self.gives_up && self.using.state().was_silent.load(Relaxed);
        Objection::strongest(
            self.guards.look_ahead(),
            gives_up.then_some(Objection::GiveUp(Reason::CircuitOpen)),
        )
    }
}

/// Counts its attempt in the dependency's status, whichever limits it has.
#[derive(Default)]
pub struct Counted<'call, K> {
    using: Option<&'call Using>,
    shown_as: ShownAs,
    inner: K,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ShownAs {
    #[default]
    Nothing,
    Waiting {
        since: Instant,
    },
    Running,
}

impl<K> Counted<'_, K> {
    #[inline]
    fn count(&self) -> Option<&AtomicUsize> {
        match self.shown_as {
            ShownAs::Nothing => None,
            ShownAs::Waiting { .. } => Some(&self.using?.state().waiting),
            ShownAs::Running => Some(&self.using?.state().in_flight),
        }
    }

    #[inline]
    fn show_as(&mut self, shown_as: ShownAs) {
        self.hide();
        self.shown_as = shown_as;
        self.count().map(|count| count.fetch_add(1, Relaxed));
        self.publish();
    }

    #[inline]
    fn hide(&mut self) {
        self.count().map(|count| count.fetch_sub(1, Relaxed));
        self.shown_as = ShownAs::Nothing;
    }

    #[inline]
    fn publish(&self) {
        self.using.inspect(|using| using.state().publish());
    }
}

impl<K: Ticket> Ticket for Counted<'_, K> {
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
        self.inner.around(poll)
    }

    #[inline]
    fn end(&mut self, now: &mut Now) {
        self.inner.end(now);
        self.hide();
    }

    fn opened(&mut self) {
        self.inner.opened();
        self.publish();
    }

    fn disregard(&mut self) {
        self.inner.disregard();
    }
}

impl<K> Drop for Counted<'_, K> {
    #[inline]
    fn drop(&mut self) {
        if self.shown_as != ShownAs::Nothing {
            self.hide();
            self.publish();
        }
    }
}
