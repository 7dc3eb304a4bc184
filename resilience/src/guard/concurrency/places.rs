//! The state of a concurrency limit. It takes no lock, and is told the time.
//!
//! Invariant: while anyone waits, no place is free. A place that comes free goes straight to the
//! next waiter, which is taken out of the line. So a waiter that is no longer in the line has a
//! place, whether or not it knows yet, and must release it if it is dropped.

use super::adaptive::{Adaptive, Sample};
use super::bounds::Bounds;
use super::loans::{Loans, Returned};
use crate::guard::queue::{Id, Line, Lined, Waiter};
use crate::platform::clock::Instant;
use std::time::Duration;

/// Every attempt writes the first two fields. In this order they share a cache line with the lock.
#[repr(C)]
pub(super) struct Places {
    taken: usize,
    next_id: Id,
    limit: usize,
    adaptive: Option<Box<Adaptive>>,
    /// How many of the places taken belong to attempts that still wait for a rate limit.
    pub(super) parked: usize,
    pub(super) line: Line,
    pub(super) loans: Loans,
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

impl Places {
    pub(super) fn new(size: Size) -> Self {
        let (line, loans, next_id) = (Line::default(), Loans::default(), Id::FIRST_WITHOUT_WAIT);
        let mut places =
            Self { limit: 0, adaptive: None, taken: 0, parked: 0, next_id, line, loans };
        places.resize(size);
        places
    }

    /// A limit that adapts already keeps what it has learned, and its bounds.
    pub(super) fn resize(&mut self, size: Size) {
        self.limit = match size {
            Size::Fixed(limit) => {
                self.adaptive = None;
                limit
            }
            Size::Adaptive(bounds) => {
                self.adaptive.get_or_insert_with(|| Adaptive::new(bounds).into()).limit()
            }
        };
        self.grant();
    }

    pub(super) fn limit(&self) -> usize {
        self.limit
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
    pub(super) fn try_take(&mut self, lender: Option<Id>) -> Option<Id> {
        let id = self.next_id;
        self.next_id.0 += 1;
        self.take(id, lender).then_some(id)
    }

    /// A loan comes first, as it leaves the free places to others.
    #[inline]
    fn take(&mut self, id: Id, lender: Option<Id>) -> bool {
        if lender.is_some_and(|lender| self.loans.try_lend(lender, id)) {
            return true;
        }
        if self.taken >= self.limit {
            return false;
        }
        self.taken += 1;
        true
    }

    /// Says whether the waiter has a place now. If not, it is in the line.
    pub(super) fn ask(
        &mut self,
        waiter: &Waiter,
        has_joined: bool,
        lender: Option<Id>,
        now: Instant,
    ) -> bool {
        if let Some(adaptive) = &mut self.adaptive {
            adaptive.forget_old_trouble(now);
            self.limit = adaptive.limit();
            self.grant();
        }
        if has_joined && !self.line.contains(waiter.id) {
            if self.taken <= self.limit || self.loans.is_borrower(waiter.id) {
                return true;
            }
            // The limit fell after the grant.
            self.taken -= 1;
        }
        if self.take(waiter.id, lender) {
            self.line.leave(waiter.id);
            return true;
        }
        self.line.join(waiter, now);
        false
    }

    /// An adaptive limit may just not have grown yet, which is no reason to refuse anyone. So it makes
    /// one more place for a waiter whose `patience` is running out, unless it sees trouble.
    ///
    /// Otherwise gives the time to ask again, if there is one.
    pub(super) fn stretch_for(
        &mut self,
        waiter: &Waiter,
        patience: Duration,
        now: Instant,
    ) -> Result<(), Option<Instant>> {
        let Some(adaptive) = &mut self.adaptive else { return Err(None) };
        let due = waiter.since + patience.mul_f64(adaptive.wait_before_stretch());
        if now < due {
            return Err(Some(due));
        }
        // More places are no help while the rate is what holds attempts up.
        if 2 * self.parked > self.taken {
            return Err(Some(now + (patience / 16).max(Duration::from_millis(1))));
        }
        if !adaptive.stretch_to(self.taken + 1, waiter.waited(now), now) {
            return Err(None);
        }
        self.limit = adaptive.limit();
        self.taken += 1;
        self.line.serve(waiter.id);
        self.grant();
        Ok(())
    }

    /// Whether it is this limit that callers are waiting for.
    pub(super) fn is_bottleneck(&self) -> bool {
        !self.line.is_empty() && self.parked == 0
    }

    #[inline]
    pub(super) fn release(&mut self, id: Id) {
        if self.loans.is_empty() {
            self.taken -= 1;
        } else {
            self.release_among_loans(id);
        }
        self.grant();
    }

    #[cold]
    fn release_among_loans(&mut self, id: Id) {
        // Nested calls that outlive this attempt may find another lender further out.
        while let Some(waiter) = self.loans.next_request(id) {
            self.line.wake(waiter);
        }
        match self.loans.end(id) {
            Returned::ToLimit => self.taken -= 1,
            Returned::NotYet => {}
            Returned::ToLender(lender) => {
                while let Some(waiter) = self.loans.next_request(lender) {
                    self.line.wake(waiter);
                    if self.line.leave(waiter) {
                        self.loans.try_lend(lender, waiter);
                        break;
                    }
                }
            }
        }
    }

    /// Whether the limit need not hear of an attempt that ends now with an answer.
    #[inline]
    pub(super) fn can_spare_answer(&self, in_use: usize, now: Instant) -> bool {
        self.adaptive.as_ref().is_some_and(|adaptive| adaptive.thinning.spares(in_use, now))
    }

    pub(super) fn record(&mut self, sample: &Sample) {
        self.line.latency.record(sample.ending, sample.ran_for);
        if let Some(adaptive) = &mut self.adaptive {
            adaptive.record(sample);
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
        if !self.line.is_empty() {
            self.grant_to_waiters();
        }
    }

    #[cold]
    fn grant_to_waiters(&mut self) {
        while let Some(next) = self.line.next().filter(|_| self.taken < self.limit) {
            self.line.wake(next);
            self.line.serve(next);
            self.taken += 1;
        }
    }
}

impl Lined for Places {
    #[inline]
    fn line(&mut self) -> &mut Line {
        &mut self.line
    }
}
