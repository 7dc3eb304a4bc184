//! One attempt's permit in a concurrency limit, from asking for it to saying how it went.

use super::concurrency_limit::ConcurrencyLimit;
use super::permits::{Permits, Reply};
use crate::call::admission::Candidate;
use crate::call::outcome::Ending;
use crate::limits::adaptive::{Caller, Sample};
use crate::limits::queue::{Delay, Id, Shared, TurnedAway, Waiter};
use crate::limits::tuning::LEAST_BACKGROUND_PATIENCE;
use crate::platform::clock::{self, Clock, Instant, Now};
use crate::platform::nesting::nesting;
use crate::platform::sync::Arc;
use std::time::Duration;

nesting! {
    /// The permits of the enclosing attempts: the address of each one's limit, and its id there.
    ///
    /// A nested call shares such a permit. Otherwise, with every permit held by an attempt that waits
    /// for a nested call, none could go on.
    ENCLOSING: (usize, Id)
}

/// Dropping it, at any stage, gives back what it has.
///
/// With only a rate limit, `limit` is `None` and this just times the attempt.
#[derive(Default)]
pub(crate) struct Permit {
    limit: Option<Arc<Shared<Permits>>>,
    id: Id,
    stage: Stage,
    adapts: bool,
    caller: Caller,
    /// How many attempts were at the service when this one got its permit.
    in_flight: usize,
    timing: Timing,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Outside,
    /// It joined the queue, and may have been granted a permit since.
    Joined,
    /// The same, for a nested call that also asked this attempt to share its permit.
    JoinedAndRequested(Id),
    Held,
    /// Held, while the attempt waits for a rate limit.
    Parked,
}

#[derive(Clone, Copy, Default)]
enum Timing {
    #[default]
    Off,
    Running {
        since: Instant,
        clock: Clock,
    },
    Stopped {
        since: Instant,
        at: Instant,
    },
}

impl Permit {
    /// Takes a permit if that needs no wait. Either way, it remembers the limit for later steps.
    #[inline(always)]
    pub(crate) fn try_take(&mut self, limit: &ConcurrencyLimit, who: &Candidate<'_>) -> bool {
        let settings = who.settings;
        let shared = limit.shared();
        let limit: &Shared<Permits> = shared;
        self.limit.get_or_insert_with(|| Arc::clone(shared));
        let (outer, mut permits) = (enclosing_attempt(limit), limit.lock());
        self.adapts = permits.adapts();
        let timeout = settings.timeout.min(settings.deadline);
        let is_held_to_allowance = self.adapts
            && settings.is_background()
            && settings.queue_timeout >= LEAST_BACKGROUND_PATIENCE;
        let (operation, is_retry) = (settings.operation, who.attempts > 0);
        let only_fears_refusal =
            !clock::is_limit(timeout) && clock::is_limit(settings.queue_timeout);
        self.caller =
            Caller { operation, timeout, is_retry, only_fears_refusal, is_held_to_allowance };
        let Some(id) = permits.try_take(outer, is_held_to_allowance) else { return false };
        (self.id, self.stage, self.in_flight) = (id, Stage::Held, permits.in_use());
        true
    }

    /// Takes a permit, or else waits in the queue.
    pub(crate) fn ask(
        &mut self,
        waiter: &Waiter,
        give_up_at: Option<Instant>,
        now: Instant,
    ) -> Option<Delay> {
        let limit = self.limit.as_ref().filter(|_| !self.is_held())?;
        let patience = give_up_at.map(|at| at.saturating_duration_since(waiter.since));
        // A future can move from one attempt to another, so each look finds the outer one anew.
        let (outer, before) = (enclosing_attempt(limit), self.stage);
        let delay;
        (self.stage, delay, self.in_flight) = limit.update(|permits| {
            if let Stage::JoinedAndRequested(outer) = before {
                permits.sharing.withdraw(outer, waiter.id);
            }
            let reply = match permits.ask(waiter, self.caller, before != Stage::Outside, outer, now)
            {
                true => Ok(Reply::Granted),
                false => permits.reconsider(waiter, self.caller, patience, now),
            };
            let delay = match reply {
                Ok(Reply::Granted) => return (Stage::Held, None, permits.in_use()),
                Ok(Reply::AskAgain(recheck_at)) => Delay::Queue { recheck_at },
                Err(TurnedAway) => Delay::TurnedAway,
            };
            outer.inspect(|outer| permits.sharing.request(*outer, waiter.id));
            (outer.map_or(Stage::Joined, Stage::JoinedAndRequested), Some(delay), 0)
        });
        self.id = waiter.id;
        delay
    }

    #[inline]
    pub(crate) fn is_held(&self) -> bool {
        matches!(self.stage, Stage::Held | Stage::Parked)
    }

    #[inline]
    pub(crate) fn adapts(&self) -> bool {
        self.adapts
    }

    /// The caller has nothing but a `queue_timeout`, and the limit has found an overload.
    pub(crate) fn sheds(&self) -> bool {
        self.caller.only_fears_refusal
            && self.limit.as_ref().is_some_and(|limit| limit.lock().is_overloaded())
    }

    pub(crate) fn usual_latency(&self) -> Duration {
        self.limit.as_ref().map_or(Duration::ZERO, |limit| limit.lock().queue.latency.enough())
    }

    pub(crate) fn set_parked(&mut self, is_parked: bool) {
        match (&self.limit, self.stage, is_parked) {
            (Some(limit), Stage::Held, true) => limit.lock().parked += 1,
            (Some(limit), Stage::Parked, false) => limit.lock().parked -= 1,
            _ => return,
        }
        self.stage = if is_parked { Stage::Parked } else { Stage::Held };
    }

    /// Lets the calls that `poll` makes share the permit.
    #[inline]
    pub(crate) fn around<R>(&self, poll: impl FnOnce() -> R) -> R {
        let limit = self.limit.as_ref().filter(|_| self.stage == Stage::Held);
        let _level = limit.map(|limit| ENCLOSING.enter((address(limit), self.id)));
        poll()
    }

    #[inline]
    pub(crate) fn start_timing(&mut self, now: &mut Now) {
        self.timing = Timing::Running { since: now.read(), clock: now.clock };
    }

    /// Dropping the permit will then say nothing about the service.
    #[inline]
    pub(crate) fn disregard(&mut self) {
        self.timing = Timing::Off;
    }

    /// The body has ended, or was dropped.
    #[inline(always)]
    pub(crate) fn free(&mut self, now: &mut Now) {
        if let (Stage::Held, Some(limit)) = (std::mem::take(&mut self.stage), &self.limit) {
            limit.update(|permits| permits.release(self.id));
        }
        if let Timing::Running { since, .. } = self.timing {
            self.timing = Timing::Stopped { since, at: now.read() };
        }
    }

    #[inline]
    pub(crate) fn was_timed(&self) -> bool {
        matches!(self.timing, Timing::Stopped { .. })
    }

    /// Tells the limit how a timed attempt ended, and gives its time.
    #[inline(always)]
    pub(crate) fn record(&mut self, ending: Ending) -> Option<Duration> {
        let Timing::Stopped { since: sent, at: ended } = std::mem::take(&mut self.timing) else {
            return None;
        };
        let (latency, caller) = (ended.saturating_duration_since(sent), self.caller);
        if let Some(limit) = &self.limit {
            let sample = Sample { caller, ending, sent, ended, latency, in_flight: self.in_flight };
            limit.update(|permits| permits.record(&sample));
        }
        Some(latency)
    }

    /// Leaves the queue, or gives back a permit that the body has not used.
    pub(crate) fn give_back(&mut self) {
        self.set_parked(false);
        let (Some(limit), stage) = (&self.limit, std::mem::take(&mut self.stage)) else { return };
        if stage == Stage::Outside {
            return;
        }
        limit.update(|permits| {
            if let Stage::JoinedAndRequested(outer) = stage {
                permits.sharing.withdraw(outer, self.id);
            }
            permits.leave_or_release(self.id);
        });
    }

    #[cold]
    fn abandon(&mut self) {
        if let Timing::Running { clock, .. } = self.timing {
            self.free(&mut Now::on(clock));
            self.record(Ending::Abandoned);
        }
        self.give_back();
    }
}

impl Drop for Permit {
    #[inline(always)]
    fn drop(&mut self) {
        if self.stage != Stage::Outside {
            self.abandon();
        }
    }
}

/// It tells limits apart for as long as an attempt keeps the limit alive.
#[inline]
fn address(limit: &Shared<Permits>) -> usize {
    std::ptr::from_ref(limit).addr()
}

/// The nearest enclosing attempt that has a permit from this limit.
#[inline]
fn enclosing_attempt(limit: &Shared<Permits>) -> Option<Id> {
    let wanted = address(limit);
    ENCLOSING.nearest(move |(limit, _)| *limit == wanted).map(|(_, attempt)| attempt)
}
