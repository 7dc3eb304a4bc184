//! One attempt's permit in a concurrency limit, from asking for it to saying how it went.

use super::concurrency_limit::ConcurrencyLimit;
use super::permits::Permits;
use crate::call::admission::Candidate;
use crate::call::outcome::Ending;
use crate::call::settings::OperationId;
use crate::limits::adaptive::{Caller, Finding, Sample};
use crate::limits::queue::{Delay, Id, Shared, Waiter};
use crate::platform::ambient::nesting;
use crate::platform::clock::{Clock, Instant, Now};
use crate::platform::sync::Arc;
use std::time::Duration;

/// A background caller whose `queue_timeout` is shorter cannot wait for the allowance to grow, and is
/// not held to it.
const LEAST_BACKGROUND_PATIENCE: Duration = Duration::from_millis(100);

nesting! {
    /// The enclosing attempts: the address of each one's limit, and its id there while it has a permit.
    ///
    /// A nested call shares such a permit. Otherwise, with every permit held by an attempt that waits
    /// for a nested call, none could go on.
    ENCLOSING: (usize, Option<Id>)
}

/// Dropping it, at any stage, gives back what it has.
///
/// With only a rate limit, `limit` is `None` and this just times the attempt.
#[derive(Default)]
pub(crate) struct PermitTicket {
    limit: Option<Arc<Shared<Permits>>>,
    id: Id,
    stage: Stage,
    adapts: bool,
    caller: Caller,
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

impl PermitTicket {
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
        self.caller = Caller { timeout, is_retry: who.attempts > 0, is_held_to_allowance };
        let Some(id) = permits.try_take(outer, is_held_to_allowance) else { return false };
        (self.id, self.stage) = (id, Stage::Held);
        true
    }

    /// Takes a permit, or else waits in the queue.
    pub(crate) fn ask(
        &mut self,
        waiter: &Waiter,
        operation: OperationId,
        now: Instant,
    ) -> Option<Delay> {
        let limit = self.limit.as_ref().filter(|_| !self.is_held())?;
        // A future can move from one attempt to another, so each look finds the outer one anew.
        let (outer, before) = (enclosing_attempt(limit), self.stage);
        let delay;
        (self.stage, delay) = limit.update(|permits| {
            if let Stage::JoinedAndRequested(outer) = before {
                permits.sharing.withdraw(outer, waiter.id);
            }
            let is_granted = permits.ask(waiter, self.caller, before != Stage::Outside, outer, now);
            let delay = (!is_granted).then(|| permits.delay(waiter, self.caller, operation, now));
            let Some(Some(delay)) = delay else { return (Stage::Held, None) };
            outer.inspect(|outer| permits.sharing.request(*outer, waiter.id));
            (outer.map_or(Stage::Joined, Stage::JoinedAndRequested), Some(delay))
        });
        self.id = waiter.id;
        delay
    }

    pub(crate) fn is_held(&self) -> bool {
        matches!(self.stage, Stage::Held | Stage::Parked)
    }

    pub(crate) fn adapts(&self) -> bool {
        self.adapts
    }

    pub(crate) fn is_silent(&self) -> bool {
        self.limit.as_ref().is_some_and(|limit| limit.lock().finding() == Finding::Silent)
    }

    pub(crate) fn sent(&self) -> Option<Instant> {
        if let Timing::Stopped { since, .. } = self.timing { Some(since) } else { None }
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

    /// Lets nested calls share the permit, until the returned value is dropped.
    #[inline]
    pub(crate) fn enter(&self) -> impl Sized {
        let id = (self.stage == Stage::Held).then_some(self.id);
        self.limit.as_ref().map(|limit| ENCLOSING.enter((address(limit), id)))
    }

    #[inline]
    pub(crate) fn start_timing(&mut self, now: &mut Now) {
        self.timing = Timing::Running { since: now.read(), clock: now.clock };
    }

    /// Dropping the permit will then say nothing about the service.
    pub(crate) fn disregard(&mut self) {
        self.timing = Timing::Off;
    }

    /// The body has ended, or was dropped.
    #[inline(always)]
    pub(crate) fn free(&mut self, now: &mut Now) {
        if let (Stage::Held, Some(limit)) = (std::mem::take(&mut self.stage), &self.limit) {
            limit.update(|permits| permits.release(self.id));
        }
        self.stop_timing(now);
    }

    /// The place that it holds is now the caller's to free.
    pub(crate) fn hand_over(&mut self) -> Id {
        self.stage = Stage::Outside;
        self.id
    }

    #[inline(always)]
    pub(crate) fn stop_timing(&mut self, now: &mut Now) {
        if let Timing::Running { since, .. } = self.timing {
            self.timing = Timing::Stopped { since, at: now.read() };
        }
    }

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
            let sample = Sample { id: self.id, caller, ending, sent, ended, latency };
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

impl Drop for PermitTicket {
    #[inline(always)]
    fn drop(&mut self) {
        if self.stage != Stage::Outside {
            self.abandon();
        }
    }
}

/// It tells limits apart for as long as an attempt keeps the limit alive.
fn address(limit: &Shared<Permits>) -> usize {
    std::ptr::from_ref(limit).addr()
}

/// The nearest enclosing attempt that has a permit from this limit.
#[inline]
pub(super) fn enclosing_attempt(limit: &Shared<Permits>) -> Option<Id> {
    let wanted = address(limit);
    ENCLOSING.nearest(move |(limit, id)| *limit == wanted && id.is_some())?.1
}

impl ConcurrencyLimit {
    /// Whether the running code is part of an attempt under this limit.
    pub(crate) fn encloses_caller(&self) -> bool {
        let wanted = address(self.shared());
        ENCLOSING.nearest(move |(limit, _)| *limit == wanted).is_some()
    }
}
