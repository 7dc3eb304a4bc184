//! One attempt's place in a concurrency limit, from asking for it to saying how it went.

use super::adaptive::Sample;
use super::concurrency_limit::ConcurrencyLimit;
use super::places::Places;
use crate::context::holders::{self, Address, Holder};
use crate::guard::protocol::Ending;
use crate::guard::queue::{Id, Shared, Waiter};
use crate::platform::clock::{Clock, Instant};
use crate::platform::sync::Arc;
use std::time::Duration;

/// Whoever owns it calls [`abandon`](Self::abandon) before dropping it.
///
/// With only a rate limit, `limit` is `None` and this just times the attempt.
pub(crate) struct Place {
    limit: Option<Arc<Shared<Places>>>,
    id: Id,
    stage: Stage,
    adapts: bool,
    timing: Timing,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Outside,
    /// It joined the line, and may have been granted a place since.
    Joined,
    /// The same, for a nested call that also asked this attempt for a loan.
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
        in_use: usize,
        /// The limit has heard of enough answers for now.
        answer_is_spare: bool,
    },
}

impl Place {
    pub(crate) const NONE: Self =
        Self { limit: None, id: Id(0), stage: Stage::Outside, adapts: false, timing: Timing::Off };

    /// Takes a place if that needs no wait. Either way, it remembers the limit for later steps.
    #[inline(always)]
    pub(crate) fn try_take(&mut self, limit: &ConcurrencyLimit) -> bool {
        let shared = limit.shared();
        let limit: &Shared<Places> = shared;
        self.limit.get_or_insert_with(|| Arc::clone(shared));
        let (lender, mut places) = (lender(limit), limit.lock());
        self.adapts = places.adapts();
        let Some(id) = places.try_take(lender) else { return false };
        (self.id, self.stage) = (id, Stage::Held);
        true
    }

    /// Takes a place, or else waits in line and gives the time to ask again without a signal.
    pub(crate) fn ask(
        &mut self,
        waiter: &Waiter,
        give_up_at: Option<Instant>,
        now: Instant,
    ) -> Result<(), Option<Instant>> {
        let Some(limit) = self.limit.as_ref().filter(|_| !self.is_held()) else { return Ok(()) };
        let patience = give_up_at.map(|at| at.saturating_duration_since(waiter.since));
        let mut recheck_at = None;
        // A future can move from one attempt to another, so each look finds the lender anew.
        let (lender, before) = (lender(limit), self.stage);
        self.id = waiter.id;
        self.stage = limit.update(|places| {
            if let Stage::JoinedAndRequested(lender) = before {
                places.loans.withdraw(lender, waiter.id);
            }
            if places.ask(waiter, before != Stage::Outside, lender, now) {
                return Stage::Held;
            }
            match patience.map_or(Err(None), |patience| places.stretch_for(waiter, patience, now)) {
                Ok(()) => return Stage::Held,
                Err(at) => recheck_at = at,
            }
            let Some(lender) = lender else { return Stage::Joined };
            places.loans.request(lender, waiter.id);
            Stage::JoinedAndRequested(lender)
        });
        if self.is_held() { Ok(()) } else { Err(recheck_at) }
    }

    #[inline]
    pub(crate) fn is_held(&self) -> bool {
        matches!(self.stage, Stage::Held | Stage::Parked)
    }

    #[inline]
    pub(crate) fn adapts(&self) -> bool {
        self.adapts
    }

    pub(crate) fn usual_latency(&self) -> Duration {
        self.limit.as_ref().map_or(Duration::ZERO, |limit| limit.lock().line.latency.enough())
    }

    pub(crate) fn set_parked(&mut self, is_parked: bool) {
        match (&self.limit, self.stage, is_parked) {
            (Some(limit), Stage::Held, true) => limit.lock().parked += 1,
            (Some(limit), Stage::Parked, false) => limit.lock().parked -= 1,
            _ => return,
        }
        self.stage = if is_parked { Stage::Parked } else { Stage::Held };
    }

    /// What nested calls need in order to borrow the place.
    #[inline]
    pub(crate) fn holder(&self) -> Holder {
        let limit = self.limit.as_ref().filter(|_| self.stage == Stage::Held);
        Holder { limit: limit.map_or(0, |limit| address(limit)), attempt: self.id.0, dependency: 0 }
    }

    #[inline]
    pub(crate) fn start_timing(&mut self, since: Instant, clock: Clock) {
        self.timing = Timing::Running { since, clock };
    }

    /// Dropping the place will then say nothing about the service.
    #[inline]
    pub(crate) fn forget_time(&mut self) {
        self.timing = Timing::Off;
    }

    /// The body has ended, or was dropped.
    #[inline(always)]
    pub(crate) fn free(&mut self) {
        let stage = std::mem::take(&mut self.stage);
        let Timing::Running { since, clock } = self.timing else {
            if let (Stage::Held, Some(limit)) = (stage, &self.limit) {
                limit.update(|places| places.release(self.id));
            }
            return;
        };
        let at = clock.now();
        let (in_use, answer_is_spare) = match (stage, &self.limit) {
            (Stage::Held, Some(limit)) => limit.update(|places| {
                let in_use = places.in_use();
                places.release(self.id);
                (in_use, places.can_spare_answer(in_use, at))
            }),
            _ => (0, false),
        };
        self.timing = Timing::Stopped { since, at, in_use, answer_is_spare };
    }

    /// When a timed attempt ended.
    #[inline]
    pub(crate) fn freed_at(&self) -> Option<Instant> {
        if let Timing::Stopped { at, .. } = self.timing { Some(at) } else { None }
    }

    #[inline]
    pub(crate) fn is_worth_recording(&self, ending: Ending) -> bool {
        matches!(self.timing, Timing::Stopped { answer_is_spare, .. } if !answer_is_spare || ending != Ending::Answer)
    }

    /// Tells the limit how a timed attempt ended, and gives its time.
    pub(crate) fn record(&mut self, ending: Ending, timeout: Duration) -> Option<Duration> {
        let Timing::Stopped { since, at, in_use, .. } = std::mem::take(&mut self.timing) else {
            return None;
        };
        let ran_for = at.saturating_duration_since(since);
        if let Some(limit) = &self.limit {
            limit.update(|places| {
                places.record(&Sample {
                    ending,
                    ran_for,
                    in_use,
                    at,
                    timeout,
                    others_wait: places.is_bottleneck(),
                })
            });
        }
        Some(ran_for)
    }

    /// Leaves the line, or gives back a place that the body has not used.
    pub(crate) fn give_back(&mut self) {
        self.set_parked(false);
        let (Some(limit), stage) = (&self.limit, std::mem::take(&mut self.stage)) else { return };
        if stage == Stage::Outside {
            return;
        }
        limit.update(|places| {
            if let Stage::JoinedAndRequested(lender) = stage {
                places.loans.withdraw(lender, self.id);
            }
            if !places.line.leave(self.id) {
                places.release(self.id);
            }
        });
    }

    /// It neither has a place nor waits for one.
    #[inline]
    pub(crate) fn is_outside(&self) -> bool {
        self.stage == Stage::Outside
    }

    /// The attempt is being dropped, at any stage.
    pub(crate) fn abandon(&mut self) {
        if let (Timing::Running { .. }, false) = (self.timing, self.is_outside()) {
            self.free();
            self.record(Ending::Abandoned, Duration::MAX);
        }
        self.give_back();
    }
}

#[inline]
fn address(limit: &Shared<Places>) -> Address {
    std::ptr::from_ref(limit).addr()
}

#[inline]
fn lender(limit: &Shared<Places>) -> Option<Id> {
    holders::place_in(address(limit)).map(Id)
}
