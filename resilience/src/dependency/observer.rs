//! Shows a dependency's attempts in its status, its logs and its metrics. It is the last of its guards.

use super::using::Using;
use crate::call::admission::{Candidate, Refusal};
use crate::call::guard::{Guard, Ticket};
use crate::call::outcome::{Change, Ending, Outcome, Reaction};
use crate::limits::adaptive::Finding;
use crate::observe;
use crate::platform::clock::{Instant, Now};
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Observer<'call> {
    pub(super) using: &'call Using,
    /// The call would rather fail than retry while the service is silent.
    pub(super) gives_up: bool,
}

impl<'call> Guard for Observer<'call> {
    type Ticket = Counted<'call>;

    fn has_room_to_spare(&self) -> bool {
        !self.using.is_nested && self.using.state().concurrency.finding() == Finding::Healthy
    }

    fn note_wait(&self, ticket: &mut Counted<'call>, who: &Candidate<'_>) {
        if ticket.waiting_since.is_none() {
            ticket.waiting_since = Some(who.settings.now());
            ticket.count_in(self.using, &self.using.state().waiting);
        }
    }

    fn admit(
        &self,
        ticket: &mut Counted<'call>,
        who: &Candidate<'_>,
    ) -> Result<Change, Refusal<'_>> {
        if cfg!(feature = "metrics") && !who.is_optional {
            let waited = ticket
                .waiting_since
                .map(|since| who.settings.now().saturating_duration_since(since));
            observe::queue_left(&self.using.state().subject, waited.unwrap_or_default());
        }
        match self.using.is_nested {
            true => ticket.leave(),
            false => ticket.count_in(self.using, &self.using.state().in_flight),
        }
        Ok(None)
    }

    #[inline(always)]
    fn record(&self, _: &mut Counted<'call>, outcome: &Outcome<'_>) -> Reaction {
        let (state, mut reaction) = (self.using.state(), Reaction::default());
        observe::attempt_ended(&state.subject, outcome.ran_for.unwrap_or_default());
        if outcome.ending != Ending::Response || state.was_silent.load(Relaxed) {
            reaction.change = state.news_of_silence();
        }
        state.publish();
        reaction
    }

    fn look_ahead(&self) -> Option<Objection> {
        let gives_up = self.gives_up && self.using.state().was_silent.load(Relaxed);
        gives_up.then_some(Objection::GiveUp(Reason::CircuitOpen))
    }
}

/// Counts its attempt as waiting or as running, whichever limits it has.
#[derive(Default)]
pub struct Counted<'call> {
    count: Option<(&'call Using, &'call AtomicUsize)>,
    waiting_since: Option<Instant>,
}

impl<'call> Counted<'call> {
    fn count_in(&mut self, using: &'call Using, count: &'call AtomicUsize) {
        self.leave();
        count.fetch_add(1, Relaxed);
        self.count = Some((using, count));
        using.state().publish();
    }

    fn leave(&mut self) {
        if let Some((using, count)) = self.count.take() {
            count.fetch_sub(1, Relaxed);
            using.state().publish();
        }
    }
}

impl Ticket for Counted<'_> {
    fn end(&mut self, _: &mut Now) {
        self.leave();
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.leave();
    }
}
