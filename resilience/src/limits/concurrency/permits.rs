//! The state of a concurrency limit. It takes no lock, and is told the time.
//!
//! Invariant: while anyone waits, no permit is free. A permit that comes free goes straight to the
//! next waiter, which is taken out of the queue. So a waiter that is no longer in the queue has a
//! permit, whether or not it knows yet, and must release it if it is dropped.

use super::sharing::{Returned, Sharing};
use crate::limits::adaptive::{Adaptive, Bounds, Caller, Load, Sample};
use crate::limits::queue::{Id, Queue, Queued, TurnedAway, Waiter};
use crate::platform::clock::{self, Instant};
use std::time::Duration;

pub(super) struct Permits {
    taken: usize,
    next_id: Id,
    limit: usize,
    adaptive: Option<Box<Adaptive>>,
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
        let mut permits =
            Self { limit: 0, adaptive: None, taken: 0, parked: 0, next_id, queue, sharing };
        permits.resize(size);
        permits
    }

    /// A limit that adapts already keeps what it has learned.
    pub(super) fn resize(&mut self, size: Size) {
        self.limit = match size {
            Size::Fixed(limit) => {
                self.adaptive = None;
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
            Some(adaptive) if self.queue.is_empty() => adaptive.shown_limit(self.taken),
            _ => self.limit,
        }
    }

    pub(super) fn usual_latency(&self) -> Option<Duration> {
        self.adaptive.as_ref()?.usual_latency()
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
    pub(super) fn try_take(&mut self, outer: Option<Id>) -> Option<Id> {
        let id = self.next_id;
        self.next_id.0 += 1;
        self.take(id, outer).then_some(id)
    }

    /// Sharing comes first, as it leaves the free permits to others.
    #[inline]
    fn take(&mut self, id: Id, outer: Option<Id>) -> bool {
        if outer.is_some_and(|outer| self.sharing.try_share(outer, id)) {
            return true;
        }
        if self.taken >= self.limit {
            return false;
        }
        self.taken += 1;
        true
    }

    /// Says whether the waiter has a permit now. If not, it is in the queue.
    pub(super) fn ask(
        &mut self,
        waiter: &Waiter,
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
        }
        if self.take(waiter.id, outer) {
            self.queue.serve(waiter.id);
            return true;
        }
        self.queue.join(waiter, now);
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
        let load = Load { waiting: self.queue.len() - 1, ..self.load() };
        let Some(adaptive) = &mut self.adaptive else { return Ok(Reply::AskAgain(None)) };
        let is_at_max = self.taken >= adaptive.bounds.max;
        let room =
            (!is_at_max).then(|| adaptive.make_room(caller, waiter.since, patience, load, now));
        self.limit = adaptive.limit();
        if let Some(Ok(())) = room {
            self.queue.serve(waiter.id);
            self.taken += 1;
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
            waiting: if self.parked == 0 { self.queue.len() } else { 0 },
        }
    }

    #[inline]
    pub(super) fn release(&mut self, id: Id) {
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
            self.queue.wake(next);
            self.queue.serve(next);
            self.taken += 1;
        }
    }
}

impl Queued for Permits {
    #[inline]
    fn queue(&mut self) -> &mut Queue {
        &mut self.queue
    }
}
