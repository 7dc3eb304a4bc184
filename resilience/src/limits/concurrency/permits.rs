//! The state of a concurrency limit. It takes no lock, and is told the time.
//!
//! Invariant: while anyone waits, no permit is free, or the next waiter is in the background and its
//! `Allowance` is used up. A permit that comes free goes straight to the
//! next waiter, which is taken out of the queue. So a waiter that is no longer in the queue has a
//! permit, whether or not it knows yet, and must release it if it is dropped.

use super::sharing::{Returned, Sharing};
use crate::limits::adaptive::{Adaptive, Allowance, Bounds, Caller, Load, Sample};
use crate::limits::queue::{Id, Queue, Queued, TurnedAway, Waiter};
use crate::platform::clock::{self, Instant};
use std::time::Duration;

pub(super) struct Permits {
    taken: usize,
    next_id: Id,
    limit: usize,
    adaptive: Option<Box<Adaptive>>,
    /// Made for the first background attempt under an adaptive limit.
    allowance: Option<Box<Allowance>>,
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

pub(super) enum Reply {
    Granted,
    AskAgain(Option<Instant>),
}

impl Size {
    pub(crate) const ADAPTIVE: Self = Self::Adaptive(Bounds::WIDEST);
    pub(crate) const UNLIMITED: Self = Self::Fixed(usize::MAX);
}

impl Permits {
    pub(super) fn new(size: Size) -> Self {
        let (queue, sharing, next_id) =
            (Queue::default(), Sharing::default(), Id::FIRST_WITHOUT_WAIT);
        let mut permits = Self {
            limit: 0,
            adaptive: None,
            allowance: None,
            taken: 0,
            parked: 0,
            next_id,
            queue,
            sharing,
        };
        permits.resize(size);
        permits
    }

    /// A limit that adapts already keeps what it has learned.
    pub(super) fn resize(&mut self, size: Size) {
        self.limit = match size {
            Size::Fixed(limit) => {
                (self.adaptive, self.allowance) = (None, None);
                limit
            }
            Size::Adaptive(bounds) => {
                let adaptive = self.adaptive.get_or_insert_with(|| Adaptive::new(bounds).into());
                adaptive.bounds = bounds;
                adaptive.limit()
            }
        };
        self.queue.is_self_tuning = self.adapts();
        self.grant();
    }

    /// While an adaptive limit holds nobody back, this is above what is in use.
    pub(super) fn limit(&self) -> usize {
        match &self.adaptive {
            Some(adaptive) if self.waiting_for_limit() == 0 => adaptive.shown_limit(self.taken),
            _ => self.limit,
        }
    }

    pub(super) fn usual_latency(&self) -> Option<Duration> {
        self.adaptive.as_ref()?.usual_latency()
    }

    pub(super) fn is_overloaded(&self) -> bool {
        self.adaptive.as_ref().is_some_and(|adaptive| !adaptive.is_open())
    }

    pub(super) fn taken(&self) -> usize {
        self.taken
    }

    #[inline]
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
            self.queue.count_overtaking();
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
        if self.take(waiter.id, outer, caller.is_held_to_allowance) {
            self.queue.serve(waiter.id);
            return true;
        }
        self.queue.join(waiter, now);
        if caller.is_held_to_allowance && self.adapts() {
            self.allowance.get_or_insert_default().waiting.insert(waiter.id);
        }
        false
    }

    /// For a waiter that [`ask`](Self::ask) has left in the queue. An adaptive limit may give it a permit
    /// after all, turn it away, or say when to ask again.
    pub(super) fn reconsider(
        &mut self,
        waiter: &Waiter,
        caller: Caller,
        patience: Option<Duration>,
        now: Instant,
    ) -> Result<Reply, TurnedAway> {
        let load = Load { waiting: self.waiting_for_limit().saturating_sub(1), ..self.load() };
        let Some(adaptive) = &mut self.adaptive else { return Ok(Reply::AskAgain(None)) };
        let is_at_max = self.taken >= adaptive.bounds.max;
        let used_up =
            |allowance: &&mut Allowance| caller.is_held_to_allowance && !allowance.has_room();
        let room = (!is_at_max).then(|| match self.allowance.as_deref_mut().filter(used_up) {
            Some(allowance) => allowance.make_room(waiter.since, now),
            None => adaptive.make_room(caller, waiter.since, patience, load, now),
        });
        self.limit = adaptive.limit();
        if let Some(Ok(())) = room {
            self.serve(waiter.id);
            self.grant();
            return Ok(Reply::Granted);
        }
        self.grant();
        let review_at = self.queue.review(waiter, self.taken, now)?;
        Ok(Reply::AskAgain(clock::earliest(review_at, room.and_then(Result::err))))
    }

    /// Those who wait while the rate holds attempts up do not wait for this limit.
    #[inline]
    fn load(&self) -> Load {
        Load {
            in_flight: self.in_use(),
            waiting: if self.parked == 0 { self.waiting_for_limit() } else { 0 },
        }
    }

    /// Leaves out the background attempts that wait for their allowance.
    #[inline]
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
        let load = self.load();
        if let Some(adaptive) = &mut self.adaptive {
            adaptive.record(sample, load);
            if let Some(allowance) = &mut self.allowance {
                allowance.record(sample, self.parked);
            }
            self.limit = adaptive.limit();
            self.grant();
        }
    }

    /// How many attempts are at the service.
    #[inline]
    pub(super) fn in_use(&self) -> usize {
        self.taken.saturating_sub(self.parked)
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

    fn serve(&mut self, id: Id) {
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
    #[inline]
    fn queue(&mut self) -> &mut Queue {
        &mut self.queue
    }
}
