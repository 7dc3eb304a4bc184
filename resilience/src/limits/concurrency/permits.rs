//! The state of a concurrency limit. It takes no lock, and is told the time.
//!
//! Invariant: while anyone waits, no permit is free, or the next waiter is in the background and its
//! `Allowance` is used up. A permit that comes free goes straight to the
//! next waiter, which is taken out of the queue. So a waiter that is no longer in the queue has a
//! permit, whether or not it knows yet, and must release it if it is dropped.

use super::sharing::{Returned, Sharing};
use crate::limits::adaptive::{Adaptive, Allowance, Bounds, Caller, Finding, Sample};
use crate::limits::queue::{Id, Queue, Queued, Terms, Waiter};
use crate::platform::clock::Instant;

#[derive(Default)]
pub(super) struct Permits {
    pub(super) taken: usize,
    next_id: Id,
    pub(super) limit: usize,
    pub(super) adaptive: Option<Box<Adaptive>>,
    /// Made for the first background attempt under an adaptive limit.
    pub(super) allowance: Option<Box<Allowance>>,
    /// How many of the permits taken belong to attempts that still wait for a rate limit.
    pub(super) parked: usize,
    pub(super) queue: Queue,
    pub(super) sharing: Sharing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Size {
    Fixed(usize),
    Adaptive(Bounds),
}

impl Size {
    pub(crate) const ADAPTIVE: Self = Self::Adaptive(Bounds::WIDEST);
    pub(crate) const UNLIMITED: Self = Self::Fixed(usize::MAX);
}

impl Permits {
    pub(super) fn new(size: Size) -> Self {
        let mut permits = Self { next_id: Id::FIRST_WITHOUT_WAIT, ..Self::default() };
        permits.resize(size);
        permits
    }

    /// A limit that adapts already keeps what it has learned.
    pub(super) fn resize(&mut self, size: Size) {
        match size {
            Size::Fixed(limit) => {
                (self.adaptive, self.allowance, self.limit) = (None, None, limit);
                (self.queue.is_searching, self.queue.is_newest_first) = (false, false);
            }
            Size::Adaptive(bounds) => {
                self.adaptive.get_or_insert_with(|| Adaptive::new(bounds).into()).bounds = bounds;
            }
        }
        self.follow_adaptive();
    }

    /// Opens an adaptive limit, which forgets all that it has learned.
    pub(super) fn reset(&mut self) {
        self.adaptive.iter_mut().for_each(|adaptive| **adaptive = Adaptive::new(adaptive.bounds));
        self.follow_adaptive();
    }

    /// Opens an adaptive limit that nobody has needed for a while. Nobody waits, so nobody is woken.
    pub(super) fn open_if_calm(&mut self, now: impl FnOnce() -> Instant) {
        let may_open = self.queue.is_empty() && self.finding() != Finding::Healthy;
        if let Some(adaptive) = self.adaptive.as_mut().filter(|_| may_open) {
            adaptive.open_if_calm(now());
            self.follow_adaptive();
        }
    }

    /// While an adaptive limit holds nobody back, this is above what is in use.
    pub(super) fn limit(&self) -> usize {
        self.adaptive.as_ref().map_or(self.limit, |adaptive| adaptive.shown_limit(self.taken))
    }

    pub(super) fn finding(&self) -> Finding {
        self.adaptive.as_ref().map_or(Finding::Healthy, |adaptive| adaptive.finding())
    }

    pub(super) fn adapts(&self) -> bool {
        self.adaptive.is_some()
    }

    /// For an attempt that has not waited.
    #[inline]
    pub(super) fn try_take(&mut self, outer: Option<Id>, is_held_to_allowance: bool) -> Option<Id> {
        let id = self.next_id;
        self.next_id.0 += 1;
        self.take(id, outer, is_held_to_allowance).then_some(id)
    }

    /// Sharing comes first, as it leaves the free permits to others.
    #[inline]
    fn take(&mut self, id: Id, outer: Option<Id>, is_held_to_allowance: bool) -> bool {
        if outer.is_some_and(|outer| self.sharing.try_share(outer, id)) {
            return true;
        }
        if self.taken >= self.limit {
            return false;
        }
        if is_held_to_allowance && !self.take_from_allowance(id) {
            return false;
        }
        if !self.queue.is_empty() && !is_held_to_allowance {
            self.queue.count_overtaking(1);
        }
        self.taken += 1;
        true
    }

    #[cold]
    fn take_from_allowance(&mut self, id: Id) -> bool {
        if self.adapts() {
            let allowance = self.allowance.get_or_insert_default();
            if !allowance.has_room() {
                return false;
            }
            allowance.start(id);
        }
        true
    }

    /// Says whether the waiter has a permit now. If not, it is in the queue.
    pub(super) fn ask(
        &mut self,
        waiter: &Waiter,
        caller: Caller,
        has_joined: bool,
        outer: Option<Id>,
        now: Instant,
    ) -> bool {
        if has_joined && !self.queue.contains(waiter.id) {
            if self.taken <= self.limit || self.sharing.is_nested(waiter.id) {
                return true;
            }
            // The limit fell after the grant.
            self.taken -= 1;
            self.forget(waiter.id);
        }
        self.open_if_calm(|| now);
        if self.take(waiter.id, outer, caller.is_held_to_allowance) {
            self.queue.serve(waiter.id);
            return true;
        }
        let aim = self.adaptive.as_ref().and_then(|adaptive| adaptive.aim());
        let terms = aim.map_or(Terms::written(waiter), |aim| Terms::in_overload(waiter, aim));
        self.queue.join(waiter, terms, if aim.is_some() { self.taken } else { 0 }, now);
        if caller.is_held_to_allowance && self.adapts() {
            self.allowance.get_or_insert_default().waiting.insert(waiter.id);
        }
        false
    }

    /// In a silence, the next waiter keeps the time of the next probe.
    pub(super) fn wake_next_prober(&mut self) {
        if let Some(next) = self.queue.next().filter(|_| self.finding() == Finding::Silent) {
            self.queue.wake(next);
        }
    }

    /// Leaves out the background attempts that wait for their allowance.
    fn waiting_for_limit(&self) -> usize {
        match &self.allowance {
            Some(allowance) if !allowance.has_room() => self.queue.urgent_len(),
            _ => self.queue.len(),
        }
    }

    /// For an attempt that gives up, and may have been granted a permit without knowing.
    pub(super) fn leave_or_release(&mut self, id: Id) {
        if self.queue.leave(id) {
            self.forget(id);
            self.grant();
            self.wake_next_prober();
        } else {
            self.release(id);
        }
    }

    #[inline]
    fn forget(&mut self, id: Id) {
        if let Some(allowance) = &mut self.allowance {
            allowance.forget(id);
        }
    }

    #[inline]
    pub(super) fn release(&mut self, id: Id) {
        self.forget(id);
        if self.sharing.is_empty() {
            self.taken -= 1;
        } else {
            self.release_shared(id);
        }
        self.grant();
    }

    #[cold]
    fn release_shared(&mut self, id: Id) {
        // Nested calls that outlive this attempt may find another permit to share further out.
        while let Some(waiter) = self.sharing.next_request(id) {
            self.queue.wake(waiter);
        }
        match self.sharing.end(id) {
            Returned::ToLimit => self.taken -= 1,
            Returned::NotYet => {}
            Returned::ToOuter(outer) => {
                while let Some(waiter) = self.sharing.next_request(outer) {
                    self.queue.wake(waiter);
                    if self.queue.leave(waiter) {
                        self.sharing.try_share(outer, waiter);
                        break;
                    }
                }
            }
        }
    }

    #[inline]
    pub(super) fn record(&mut self, sample: &Sample) {
        self.queue.latency.record(sample.ending, sample.latency);
        // Those who wait while the rate holds attempts up do not wait for this limit.
        let has_waiters = self.parked == 0 && self.waiting_for_limit() > 0;
        let Some(adaptive) = &mut self.adaptive else { return };
        let has_closure = adaptive.record(sample, self.taken, has_waiters);
        if let Some(allowance) = &mut self.allowance {
            allowance.record(sample, self.parked);
        }
        if has_closure {
            self.follow_adaptive();
        }
        self.grant();
    }

    #[cold]
    fn follow_adaptive(&mut self) {
        if let Some(adaptive) = &self.adaptive {
            self.limit = adaptive.limit();
            self.queue.is_newest_first = adaptive.finding() == Finding::Silent;
            self.queue.is_searching =
                matches!(adaptive.finding(), Finding::Silent | Finding::Recovering);
        }
        self.grant();
    }

    /// Restores the invariant.
    #[inline]
    fn grant(&mut self) {
        if !self.queue.is_empty() {
            self.grant_to_waiters();
        }
    }

    #[cold]
    fn grant_to_waiters(&mut self) {
        while let Some(next) = self.queue.next().filter(|_| self.taken < self.limit) {
            let must_wait =
                |allowance: &Allowance| allowance.waiting.contains(&next) && !allowance.has_room();
            if self.allowance.as_deref().is_some_and(must_wait)
                && !self.queue.is_background_overdue()
            {
                return;
            }
            self.queue.wake(next);
            self.serve(next);
        }
    }

    pub(super) fn serve(&mut self, id: Id) {
        self.queue.serve(id);
        self.taken += 1;
        if let Some(allowance) =
            self.allowance.as_mut().filter(|allowance| allowance.waiting.contains(&id))
        {
            allowance.start(id);
        }
    }
}

impl Queued for Permits {
    fn queue(&mut self) -> &mut Queue {
        &mut self.queue
    }
}
